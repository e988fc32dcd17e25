// GPGPU-Sim's configs.
#include "bridges/accelsim/config.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *file = "gpgpusim.config";
  sl_error error = {0};
  sl_gpgpusim_notes notes;
  sl_config config;
  sl_text text;
  if (!sl_text_from_memory(&text, file, (const char *)data, size, &error))
    return 0;
  if (sl_is_gpgpusim_config(&text)) {
    if (sl_config_from_gpgpusim(&config, &notes, &text, &error))
      fuzz_try_config(&config, file);
    else
      fuzz_check_refusal(&error, file);
  }
  sl_text_close(&text);
  return 0;
}
