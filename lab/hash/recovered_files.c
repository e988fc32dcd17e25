#include "lab/hash/recovered_files.h"

#include "lab/cli/result_file.h"
#include "lab/hash/chosen_map.h"

#include <inttypes.h>
#include <stdlib.h>

static void write_counts(FILE *to, const sl_config *base, sl_block_role role, uint64_t count) {
  if (role != SL_ROLE_DRAM) {
    const char *key = role == SL_ROLE_L1_SET   ? "l1.sets"
                      : role == SL_ROLE_L2_SET ? "l2.sets"
                                               : "l2.slices";
    fprintf(to, "%s = %" PRIu64 "\n", key, count);
    return;
  }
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
  write_counts(to, base, role, UINT64_C(1) << masks->count);
  fprintf(to, "%s = masks\n%s = ", names->kind_key, names->masks_key);
  for (unsigned i = 0; i < masks->count; i++)
    fprintf(to, "%s0x%" PRIx64, i ? ", " : "", masks->values[i]);
  fprintf(to, "  # derived: fits %zu of %zu samples\n", recovery->samples - recovery->misfits,
          recovery->samples);
}

static bool is_valid(sl_config *config, const char *path, const char *bytes, size_t size,
                     sl_error *error) {
  sl_text text;
  bool ok = sl_text_from_memory(&text, path, bytes, size, error) &&
            sl_config_from_text(config, &text, error) && sl_config_settle(config, error);
  sl_text_close(&text);
  return ok || sl_fail(error, error->status, "the masks do not suit this --map and --gpu: %s",
                       error->message);
}

static bool check_width(const char *path, const lab_masks *masks, sl_error *error) {
  return masks->count <= SL_HASH_BITS ||
         sl_fail_at(error, path, 0, "a map takes at most %d masks, not %u", SL_HASH_BITS,
                    masks->count);
}

bool lab_save_config(const char *path, const char *base, sl_block_role role,
                     const lab_recovery *recovery, sl_error *error) {
  sl_config config;
  if (!check_width(path, &recovery->masks, error) || !sl_config_from_preset(&config, base, error))
    return false;
  char *bytes = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&bytes, &size);
  if (!memory)
    return sl_fail_memory(error);
  write_config(memory, &config, role, recovery);
  lab_result_file file;
  bool ok = ((!fclose(memory) && bytes) || sl_fail_memory(error)) &&
            is_valid(&config, path, bytes, size, error) && lab_result_file_open(&file, path, error);
  if (ok)
    fputs(bytes, file.stream);
  free(bytes);
  return ok && lab_result_file_commit(&file, error);
}

bool lab_save_rtl(const char *path, const lab_recovery *recovery, sl_error *error) {
  const lab_masks *masks = &recovery->masks;
  lab_result_file file;
  if (!check_width(path, masks, error) || !lab_result_file_open(&file, path, error))
    return false;
  fprintf(file.stream,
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
    fprintf(file.stream, "  assign hash[%u] = ^(address_i & 64'h%" PRIx64 ");\n", i,
            masks->values[i]);
  fputs("\n  assign index_o = count_i > 32'd1 ? 32'(hash) % count_i : '0;\nendmodule\n",
        file.stream);
  return lab_result_file_commit(&file, error);
}
