// sectorlab hash eval: the index of each address.
#include "lab/cli/outcome.h"
#include "lab/commands/hash/actions.h"
#include "lab/commands/hash/chosen_map.h"

static bool parse_address(const char *word, uint64_t *address, sl_error *error) {
  return sl_parse_u64(word, address) ||
         sl_fail(error, SL_BAD_INPUT,
                 "'%.100s' is not an address; give a decimal or 0x number of up to 64 bits", word);
}

static bool print_indices(lab_map *map, char *const *words, lab_format format, sl_error *error) {
  json_t *indices = json_array();
  for (uint64_t address = 0; *words && parse_address(*words, &address, error); words++) {
    uint32_t index = lab_map_index(map, address);
    if (!lab_map_check(map, error))
      break;
    if (format == LAB_JSON)
      json_array_append_new(indices, json_integer(index));
    else
      printf("%u\n", index);
  }
  if (format == LAB_JSON && !*words)
    LAB_PRINT_JSON({"indices", LAB_NESTED(json_incref(indices))}, LAB_WARNINGS_CELL);
  json_decref(indices);
  return !*words;
}

static bool eval(lab_arguments *arguments, sl_error *error) {
  lab_map_choice choice = {0};
  lab_format format = LAB_TABLE;
  const lab_option_group groups[] = {
      LAB_MAP_GROUPS(choice), {"Output", lab_format_options, &format}, {0}};
  if (!lab_parse_arguments(arguments, groups, error))
    return false;
  // A bad address leaves standard output empty.
  for (size_t i = 0; i < arguments->operand_count; i++)
    if (!parse_address(arguments->words[i], &(uint64_t){0}, error))
      return false;
  lab_map *map = lab_map_open(&choice, error);
  bool ok = map && print_indices(map, arguments->words, format, error);
  lab_map_close(map, error);
  return ok;
}

const lab_command lab_hash_eval_command = {
    .name = "hash eval",
    .summary = "print the index of each address, one on a line",
    .operands = "--map MAP ADDRESS...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .details =
        "An ADDRESS is in bytes, decimal or 0x: virtual for l1-set, and else physical.\n"
        "An l2-set index counts within the slice, and a dram index within the controller.\n\n"
        "Example:\n"
        "  sectorlab hash eval --gpu rtx4090 --map l2-slice 0 0x100 0x400\n",
    .main = eval,
};
