// Takes the place of `sectorlab cost`, which reads Yosys's report with jansson.
#include "lab/commands.h"

static bool refuse(lab_arguments *arguments, sl_error *error) {
  (void)arguments;
  return sl_fail(error, SL_BAD_INPUT, "this build has left out cost; build with jansson");
}

const lab_command lab_cost_command = {
    .name = "cost",
    .summary = "left out of this build, as it needs jansson",
    .main = refuse,
};
