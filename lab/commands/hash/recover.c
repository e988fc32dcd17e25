// sectorlab hash recover: XOR masks from addresses that are labelled by group.
#include "lab/cli/outcome.h"
#include "lab/commands/hash/actions.h"
#include "lab/commands/hash/chosen_map.h"
#include "lab/commands/hash/recovered_files.h"
#include "models/blocks/hash/maps/map.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct recover_options {
  lab_format format;
  unsigned radix;
  const char *gpu;
  lab_mask_files files;
} recover_options;

static bool take_radix(void *radix, const char *value, sl_error *error) {
  unsigned index = 0;
  bool known = sl_take_choice(value, (const char *const[]){"10", "16", NULL}, &index, error);
  *(unsigned *)radix = index ? 16 : 10;
  return known;
}

static const lab_option input_options[] = {
    {"--radix", "10|16", "of addresses without 0x (default: told from the file)", take_radix, 0},
    {0},
};

static const lab_option output_options[] = {
    {"--format", "FORMAT", "table (default) or json", lab_take_table_or_json, 0},
    {"--save-config", "FILE", "write the masks as a config, for --config", NULL,
     offsetof(recover_options, files.config_path)},
    {"--save-rtl", "FILE", "write them as a Verilog module, for --rtl", NULL,
     offsetof(recover_options, files.rtl_path)},
    {"--gpu", "NAME", "the preset that the config starts from (default: " LAB_DEFAULT_GPU ")", NULL,
     offsetof(recover_options, gpu)},
    {0},
};

// As "0-6 9 33-63".
static void print_bits(uint64_t bits) {
  fputs(bits ? "" : " none", stdout);
  while (bits) {
    unsigned first = sl_lowest_bit(bits), last = first;
    while (last < 63 && bits >> (last + 1) & 1)
      last++;
    if (last - first >= 2)
      printf(" %u-%u", first, last);
    else
      printf(" %u", last = first);
    bits &= ~sl_low_bits(last + 1);
  }
  putchar('\n');
}

static void print_masks(const lab_masks *masks) {
  for (unsigned i = 0; i < masks->count; i++) {
    printf("  0x%-12" PRIx64 " bits", masks->values[i]);
    print_bits(masks->values[i]);
  }
}

static void print_open_bits(const lab_recovery *recovery) {
  fputs("Bits that the samples leave open, and no mask has:", stdout);
  print_bits(recovery->open_bits);
  if (!recovery->ties.count)
    return;
  puts("Parities that never vary, so that any mask may also hold one:");
  print_masks(&recovery->ties);
}

static void print_fit(const lab_recovery *recovery) {
  enum { SHOWN_LINES = 8 };
  unsigned count = recovery->masks.count;
  printf("An XOR hash of %u mask%s fits %s of the %s samples.\n\n", count, count == 1 ? "" : "s",
         lab_grouped(recovery->samples - recovery->misfits).text,
         lab_grouped(recovery->samples).text);
  print_masks(&recovery->masks);
  printf("\nGroups with a sample: %s of %s\n", lab_grouped(recovery->groups_seen).text,
         count < 64 ? lab_grouped(UINT64_C(1) << count).text : "2^64");
  fputs("Bits that vary and do not matter:", stdout);
  print_bits(recovery->unused_bits);
  print_open_bits(recovery);
  if (!recovery->misfits)
    return;
  printf("Samples that disagree: %s (%.1f%%), in line%s", lab_grouped(recovery->misfits).text,
         100.0 * (double)recovery->misfits / (double)recovery->samples,
         recovery->misfits == 1 ? "" : "s");
  for (size_t i = 0; i < sl_min(recovery->misfits, SHOWN_LINES); i++)
    printf(" %u", recovery->misfit_lines[i]);
  puts(recovery->misfits > SHOWN_LINES ? " ..." : "");
}

static void print_no_fit(const lab_recovery *recovery) {
  printf("No XOR hash fits: the best one found puts %s of the %s samples outside their group.\n",
         lab_grouped(recovery->misfits).text, lab_grouped(recovery->samples).text);
  if (!sl_is_power_of_two(recovery->groups))
    printf("If there are just these %s groups, the map needs a division or a table.\n",
           lab_grouped(recovery->groups).text);
  if (!recovery->partial_masks.count)
    return;
  puts("Part of the map is XOR. These parities are the same within nearly every group:");
  print_masks(&recovery->partial_masks);
}

static void print_table(const lab_recovery *recovery) {
  if (recovery->verdict == LAB_HASH_FITS)
    print_fit(recovery);
  else if (recovery->verdict == LAB_HASH_NO_FIT)
    print_no_fit(recovery);
  else
    printf("Too few samples to tell: %s in %s group%s.\nIt takes two or more groups, and about 20 "
           "more addresses than there are groups and varying bits.\n",
           lab_grouped(recovery->samples).text, lab_grouped(recovery->groups).text,
           recovery->groups == 1 ? "" : "s");
}

static json_t *masks_json(const lab_masks *masks) {
  json_t *list = json_array();
  for (unsigned i = 0; i < masks->count; i++)
    json_array_append_new(list, json_sprintf("0x%" PRIx64, masks->values[i]));
  return list;
}

static json_t *bits_json(uint64_t bits) {
  json_t *list = json_array();
  for (; bits; bits &= bits - 1)
    json_array_append_new(list, json_integer(sl_lowest_bit(bits)));
  return list;
}

static void print_json(const lab_recovery *recovery) {
  static const char *const verdicts[] = {"fits", "no-fit", "too-few-samples"};
  json_t *lines = json_array();
  for (size_t i = 0; i < LAB_LISTED_MISFITS && recovery->misfit_lines[i]; i++)
    json_array_append_new(lines, json_integer(recovery->misfit_lines[i]));
  LAB_PRINT_JSON({"verdict", LAB_TEXT(verdicts[recovery->verdict])},
                 {"masks", LAB_NESTED(masks_json(&recovery->masks))},
                 {"samples", LAB_COUNT(recovery->samples)}, {"groups", LAB_COUNT(recovery->groups)},
                 {"open_bits", LAB_NESTED(bits_json(recovery->open_bits))},
                 {"unused_bits", LAB_NESTED(bits_json(recovery->unused_bits))},
                 {"constant_parities", LAB_NESTED(masks_json(&recovery->ties))},
                 {"partial_masks", LAB_NESTED(masks_json(&recovery->partial_masks))},
                 {"misfits", LAB_COUNT(recovery->misfits)}, {"misfit_lines", LAB_NESTED(lines)},
                 LAB_WARNINGS_CELL);
}

static bool save_files(const lab_mask_files *files, const lab_recovery *recovery, sl_error *error) {
  const lab_masks *masks = &recovery->masks;
  uint32_t line_bytes = files->base.memory.line_bytes;
  uint64_t bits = sl_mask_bits_inside_line(masks->values, masks->count, line_bytes);
  if (bits)
    sl_warn(&lab_warnings, SL_WARNING,
            "bit %u lies inside a line of %u bytes, and the model's maps place whole lines; are "
            "the addresses in bytes, and the GPU's lines that long?",
            sl_lowest_bit(bits), line_bytes);
  if (recovery->verdict == LAB_HASH_FITS)
    return lab_save_mask_files(files, recovery, error);
  if (files->config_path || files->rtl_path)
    sl_warn(&lab_warnings, SL_WARNING, "there are no masks, so no file was written");
  return true;
}

static bool recover(lab_arguments *arguments, sl_error *error) {
  recover_options options = {.files.role = SL_ROLE_L1_SET, .gpu = LAB_DEFAULT_GPU};
  const lab_option_group groups[] = {
      {"Input", input_options, &options.radix},
      {"Output", output_options, &options},
      {"Output", lab_force_options, NULL},
      {"Where the config puts the masks (default: l1-set)", lab_map_options, &options.files.role},
      {0}};
  lab_samples samples;
  if (!lab_parse_arguments(arguments, groups, error) ||
      !lab_check_mask_files(&options.files, error) ||
      !sl_config_from_preset(&options.files.base, options.gpu, error) ||
      !lab_samples_read(&samples, arguments->words[0], options.radix, &lab_warnings, error))
    return false;
  lab_recovery recovery;
  bool solved = lab_recover(&samples, &recovery, error);
  free(samples.list);
  if (!solved)
    return false;
  // The files come first, so that a pipe that closes early does not cost them.
  bool saved = save_files(&options.files, &recovery, error);
  (options.format == LAB_JSON ? print_json : print_table)(&recovery);
  return saved;
}

const lab_command lab_hash_recover_command = {
    .name = "hash recover",
    .summary = "solve for XOR masks, from addresses that are labelled by group",
    .operands = "FILE.csv",
    .min_operands = 1,
    .max_operands = 1,
    .details =
        "The file has the columns address,group. A group is any name for addresses that share an\n"
        "index, so the masks are one basis of many. A few labels may be wrong.\n\n"
        "Example:\n"
        "  sectorlab hash recover sets.csv --map l1-set --save-config mine.gpu --save-rtl "
        "mine.sv\n",
    .main = recover,
};
