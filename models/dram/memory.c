#include "models/dram/memory.h"

#include <string.h>

void sl_memory_init(sl_memory *memory) {
  memory->lines = (sl_index){.record_bytes = SL_MAX_LINE_BYTES};
}

void sl_memory_free(sl_memory *memory) {
  sl_index_free(&memory->lines);
}

void sl_memory_background(uint64_t address, uint8_t bytes[SL_MAX_LINE_BYTES]) {
  sl_synthetic_bytes(~address, bytes);
}

void sl_memory_read(const sl_memory *memory, uint64_t address, uint8_t bytes[SL_MAX_LINE_BYTES]) {
  const uint8_t *line = sl_index_find(&memory->lines, address);
  if (line)
    memcpy(bytes, line, SL_MAX_LINE_BYTES);
  else
    sl_memory_background(address, bytes);
}

bool sl_memory_write(sl_memory *memory, const sl_payload *write, sl_error *error) {
  size_t before = memory->lines.count;
  uint8_t *line = sl_index_add(&memory->lines, write->address);
  if (!line)
    return sl_fail_memory(error);
  if (memory->lines.count != before)
    sl_memory_background(write->address, line);
  sl_copy_masked(line, write->data->bytes, write->bytes);
  return true;
}
