// start_with_key KEY VALUE: starts a GPU, prints the library's message, and exits with its status.
#include <sectorlab/gpu.h>

#include <stdio.h>

int main(int count, char **words) {
  sectorlab_gpu *gpu = sectorlab_create();
  sectorlab_status status = count == 3 ? sectorlab_load_preset(gpu, "a4000") : SECTORLAB_MISUSE;
  if (!status && !(status = sectorlab_set(gpu, words[1], words[2])))
    status = sectorlab_start(gpu);
  puts(sectorlab_message(gpu));
  sectorlab_destroy(gpu);
  return (int)status;
}
