// Runs the clock of a pipelined module within one evaluation, so that the rest of the program sees
// a combinational block. unit.c defines:
//
//   SL_LATENCY             edges from an operand to its result
//   SL_OPERANDS            as SL_PORTS, for the inputs that are not settings
//   SL_PINS_BYTES, SL_SETTINGS_OFFSET, SL_SETTINGS_BYTES
//   SL_PIPELINE_HAS_RESET  if the module has `rst_ni`
//
// An operand stays on its port for one edge only, and earlier operands follow it down the pipeline.
// So a module that is not as deep as it says, or whose later stages read the port, gives wrong
// results, as it would under a stream of requests.
#pragma once

#include "hooks.hpp"

#include <cstring>

namespace sl_pipeline {

class Driver {
public:
  // The model's inputs are those on `pins`. Afterwards its outputs are the result for them.
  void run(SL_MODEL &model, const unsigned char *pins, sl_hooks::Call &call) {
    if (!started_ ||
        std::memcmp(last_ + SL_SETTINGS_OFFSET, pins + SL_SETTINGS_OFFSET, SL_SETTINGS_BYTES) != 0)
      restart(model, pins, call);
    for (int stage = 0; stage < SL_LATENCY; stage++) {
      edge(model);
#define SL_PORT(port, is_output, is_reset, offset)                                                 \
  std::memcpy(&model.port, last_ + (offset), sizeof model.port);
      SL_OPERANDS
#undef SL_PORT
    }
    model.clk_i = 0;
    model.eval();
    std::memcpy(last_, pins, sizeof last_);
  }

private:
  static void edge(SL_MODEL &model) {
    model.clk_i = 0;
    model.eval();
    model.clk_i = 1;
    model.eval();
  }

  // In a chip the settings hold still from the reset on, so a module may keep them in registers.
  // This gives new ones a reset, and the time to pass through every stage.
  void restart(SL_MODEL &model, const unsigned char *pins, sl_hooks::Call &call) {
    call.ignores_stops = true; // the stages do not yet hold anything that an assertion expects
#ifdef SL_PIPELINE_HAS_RESET
    model.rst_ni = 1;
    model.eval();
    model.rst_ni = 0;
    edge(model);
    model.rst_ni = 1;
#endif
    for (int stage = 0; stage <= SL_LATENCY; stage++)
      edge(model);
    call.ignores_stops = call.host.is_shadow;
    std::memcpy(last_, pins, sizeof last_);
    started_ = true;
  }

  bool started_ = false;
  unsigned char last_[SL_PINS_BYTES]; // the pins of the evaluation before
};

} // namespace sl_pipeline
