// Takes the place of `sectorlab cost`, which reads Yosys's report with jansson.
#include "lab/commands/commands.h"

static bool refuse(lab_arguments *arguments, sl_error *error) {
  if (!lab_parse_arguments(arguments, &(lab_option_group){0}, error) && error->status == SL_OK)
    return true; // --help
  return sl_fail(error, SL_BAD_INPUT, "this build has left out cost; build with jansson");
}

const lab_command lab_cost_command = {
    .name = "cost",
    .summary = "left out of this build, as it needs jansson",
    .operands = "",
    .details = "",
    .main = refuse,
};
