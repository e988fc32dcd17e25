// Configs in our own format.
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *file = "input.gpu";
  sl_error error = {0};
  sl_config config;
  sl_text text;
  if (sl_text_from_memory(&text, file, (const char *)data, size, &error) &&
      sl_config_from_text(&config, &text, &error))
    fuzz_try_config(&config, file);
  else
    fuzz_check_refusal(&error, file);
  sl_text_close(&text);
  return 0;
}
