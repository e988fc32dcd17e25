#include "lab/commands/hash/recovered_files.h"

#include "lab/cli/distinct_files.h"
#include "lab/cli/outcome.h"
#include "lab/commands/hash/chosen_map.h"
#include "models/blocks/hash/maps/map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Writes a new count, and scales a second key so that the product of the two is kept.
static void write_shape(FILE *to, const char *key, uint64_t count, const char *scaled_key,
                        uint64_t product) {
  sl_error unused;
  uint64_t max = sl_param_find(sl_config_keys, scaled_key, &unused)->max;
  fprintf(to, "%s = %" PRIu64 "\n%s = %" PRIu64 "  # derived: nearest to the preset's capacity\n",
          key, count, scaled_key, sl_min(sl_max((product + count / 2) / count, 1), max));
}

static void write_banks(FILE *to, const sl_config *base, uint64_t count) {
  uint64_t channels = count >> sl_index_bits(base->dram.banks);
  channels = channels ? sl_min(channels, SL_MAX_CHANNELS) : 1;
  fprintf(to,
          "# The map is given the address divided by the controller count, and the masks are for\n"
          "# the address itself. So one controller has all the channels.\n"
          "dram.controllers = 1\ndram.channels_per_controller = %" PRIu64 "\ndram.banks = %" PRIu64
          "\n",
          channels, count / channels);
}

static void write_config(FILE *to, const sl_config *base, sl_block_role role,
                         const lab_recovery *recovery) {
  const lab_map_names *names = lab_map_names_of(role);
  const lab_masks *masks = &recovery->masks;
  fprintf(to, "# Written by `sectorlab hash recover`.\nformat = 1\nbase = %s\n\n", base->name);
  uint64_t count = UINT64_C(1) << masks->count;
  if (role == SL_ROLE_L1_SET)
    write_shape(to, "l1.sets", count, "l1.ways", (uint64_t)base->l1.sets * base->l1.ways);
  else if (role == SL_ROLE_L2_SET)
    write_shape(to, "l2.sets", count, "l2.ways", (uint64_t)base->l2.sets * base->l2.ways);
  else if (role == SL_ROLE_L2_SLICE)
    write_shape(to, "l2.slices", count, "l2.sets", (uint64_t)base->slices * base->l2.sets);
  else
    write_banks(to, base, count);
  fprintf(to, "%s = masks\n%s = ", names->kind_key, names->masks_key);
  for (unsigned i = 0; i < masks->count; i++)
    fprintf(to, "%s0x%" PRIx64, i ? ", " : "", masks->values[i]);
  fprintf(to, "  # derived: fits %zu of %zu samples\n", recovery->samples - recovery->misfits,
          recovery->samples);
}

static void write_rtl(FILE *to, const lab_recovery *recovery) {
  const lab_masks *masks = &recovery->masks;
  fprintf(to,
          "// Written by `sectorlab hash recover`: it fits %zu of %zu samples.\n"
          "// It has %" PRIu64 " indices, and wraps round if the count is less.\n"
          "/* verilator lint_off DECLFILENAME */\n"
          "module set_hash (\n"
          "    /* verilator lint_off UNUSEDSIGNAL */\n"
          "    input  logic [2047:0] masks_i,  // the masks are built in\n"
          "    input  logic [  31:0] divisor_i,\n"
          "    /* verilator lint_on UNUSEDSIGNAL */\n"
          "    input  logic [  31:0] count_i,\n"
          "    input  logic [  63:0] address_i,\n"
          "    output logic [  31:0] index_o\n"
          ");\n"
          "  logic [%u:0] hash;\n\n",
          recovery->samples - recovery->misfits, recovery->samples, UINT64_C(1) << masks->count,
          masks->count - 1);
  for (unsigned i = 0; i < masks->count; i++)
    fprintf(to, "  assign hash[%u] = ^(address_i & 64'h%" PRIx64 ");\n", i, masks->values[i]);
  fputs("\n  assign index_o = count_i > 32'd1 ? 32'(hash) % count_i : '0;\nendmodule\n", to);
}

// Writes the config to memory, and reads it back.
static bool check_config(const lab_mask_files *files, const lab_recovery *recovery,
                         sl_error *error) {
  char *bytes = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&bytes, &size);
  if (!memory)
    return sl_fail_memory(error);
  write_config(memory, &files->base, files->role, recovery);
  sl_text text = {0};
  sl_config config;
  bool ok = ((!fclose(memory) && bytes) || sl_fail_memory(error)) &&
            sl_text_from_memory(&text, files->config_path, bytes, size, error) &&
            sl_config_from_text(&config, &text, error) && sl_config_settle(&config, error);
  sl_text_close(&text);
  free(bytes);
  return ok || sl_fail(error, error->status, "the masks do not suit this --map and --gpu: %s",
                       error->message);
}

static bool check_masks(const lab_mask_files *files, const lab_recovery *recovery,
                        sl_error *error) {
  const lab_masks *masks = &recovery->masks;
  const char *path = files->config_path ? files->config_path : files->rtl_path;
  uint64_t bits =
      sl_mask_bits_inside_line(masks->values, masks->count, files->base.memory.line_bytes);
  if (path && bits)
    return sl_fail_at(error, path, 0,
                      "not written: bit %u lies inside a line, so the saved map would ignore it",
                      sl_lowest_bit(bits));
  if (path && masks->count > SL_HASH_BITS)
    return sl_fail_at(error, path, 0, "a map takes at most %d masks, not %u", SL_HASH_BITS,
                      masks->count);
  return !files->config_path || check_config(files, recovery, error);
}

bool lab_check_mask_files(const lab_mask_files *files, sl_error *error) {
  return (!files->config_path || lab_output_check(files->config_path, &sl_config_file, error)) &&
         (!files->rtl_path || lab_output_check(files->rtl_path, &sl_code_file, error)) &&
         lab_check_distinct_files("--save-config", files->config_path, "--save-rtl",
                                  files->rtl_path, error);
}

// Commits an open file if all has gone well so far, and else discards it.
static bool finish(sl_output_file *file, bool ok, sl_error *error) {
  if (file->stream && !ok)
    sl_output_discard(file);
  return ok && (!file->stream || sl_output_commit(file, error));
}

bool lab_save_mask_files(const lab_mask_files *files, const lab_recovery *recovery,
                         sl_error *error) {
  sl_output_file config = {0}, rtl = {0};
  bool ok = check_masks(files, recovery, error) &&
            (!files->config_path ||
             lab_output_open(&config, files->config_path, &sl_config_file, error)) &&
            (!files->rtl_path || lab_output_open(&rtl, files->rtl_path, &sl_code_file, error));
  if (ok && config.stream)
    write_config(config.stream, &files->base, files->role, recovery);
  if (ok && rtl.stream)
    write_rtl(rtl.stream, recovery);
  return finish(&rtl, finish(&config, ok, error), error);
}
