// Replay files. One that is read must be written as a file that is read to the same steps.
#include "bridges/testbench/replay.h"
#include "tests/fuzz/harness.h"

#include <string.h>

// An optional port that is always 0 is not written, so the steps that are read again may be
// narrower.
static sl_any_pins widened(const sl_stimulus *stimulus, const sl_step *step) {
  sl_any_pins pins = {0};
  memcpy(pins.bytes, step->pins, sl_pins_size(&stimulus->shape));
  return pins;
}

static void check_round_trip(const sl_replay *replay) {
  const char *file = "again.replay";
  remove(file);
  FILE *to = fopen(file, "w");
  sl_replay_write(replay, "", to);
  fclose(to);
  sl_error error = {0};
  sl_replay again;
  fuzz_require(sl_replay_read(&again, file, &error), "%s", error.message);
  const sl_stimulus *first = &replay->stimulus, *second = &again.stimulus;
  fuzz_require(again.check == replay->check && first->count == second->count,
               "%zu steps became %zu", first->count, second->count);
  for (size_t i = 0; i < first->count; i++) {
    const sl_step *a = sl_stimulus_at(first, i), *b = sl_stimulus_at(second, i);
    sl_any_pins before = widened(first, a), after = widened(second, b);
    fuzz_require(a->repeats == b->repeats && a->ticks == b->ticks &&
                     !memcmp(before.bytes, after.bytes, sizeof before.bytes),
                 "step %zu has changed", i);
  }
  sl_stimulus_free(&again.stimulus);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *file = fuzz_write("input.replay", data, size);
  sl_error error = {0};
  sl_replay replay;
  if (!sl_replay_read(&replay, file, &error)) {
    fuzz_check_refusal(&error, file);
    return 0;
  }
  check_round_trip(&replay);
  sl_stimulus_free(&replay.stimulus);
  return 0;
}
