// sectorlab verify: one block's RTL under directed and random stimulus.
#include "lab/cli/model_options.h"
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/signals.h"
#include "lab/commands/commands.h"
#include "lab/commands/verify/campaign.h"
#include "models/blocks/hash/maps/map.h"

#include <string.h>

enum { DEFAULT_SEED = 1, DEFAULT_RANDOM_CYCLES = 200000 };

typedef struct verify_options {
  lab_format format;
  bool contract, has_stimulus_option;
  uint64_t seed, random_cycles;
  const char *replay_path, *waves_path;
  const char *sizes[LAB_MAX_SIZES + 1];
  sl_role_settings module;
  sl_failure_options failure;
  lab_model_options model;
} verify_options;

static verify_options *of_stimulus(void *target) {
  ((verify_options *)target)->has_stimulus_option = true;
  return target;
}

static bool take_seed(void *target, const char *value, sl_error *error) {
  return sl_take_number(value, 0, INT64_MAX, &((verify_options *)target)->seed, error);
}

static bool take_cycles(void *target, const char *value, sl_error *error) {
  return sl_take_number(value, 0, UINT64_C(1) << 48, &of_stimulus(target)->random_cycles, error);
}

static bool take_size(void *target, const char *value, sl_error *error) {
  return sl_add_word(of_stimulus(target)->sizes, LAB_MAX_SIZES, value, error);
}

static const lab_option stimulus_options[] = {
    {"--contract", NULL, "check only what any correct block must do, not equality with ours", NULL,
     offsetof(verify_options, contract)},
    {"--seed", "N", "of the random stimulus (default: 1)", take_seed, 0},
    {"--cycles", "N", "of random stimulus at each size (default: 200000)", take_cycles, 0},
    {"--size", "SIZE", "ENTRIESxENTRY_BYTES such as 32x128, or REQUESTERS; repeatable", take_size,
     0},
    {"--replay", "FILE", "play this stimulus and no other", NULL,
     offsetof(verify_options, replay_path)},
    {0},
};

static const lab_option output_options[] = {
    {"--format", "FORMAT", "table (default) or json", lab_take_table_or_json, 0},
    {"--waves", "FILE.fst", "write the replay's waveform here, even if it passes", NULL,
     offsetof(verify_options, waves_path)},
    {"--internals", NULL, "add the module's own signals to the waveform", NULL,
     offsetof(verify_options, failure.shows_internals)},
    {0},
};

// Each size of a module that is not built in costs a build, so those get few.
static const char *const *default_sizes(sl_block_kind kind, bool is_users) {
  static const char *const our_merge[] = {SL_BUILT_IN_MERGE_SIZE, NULL};
  static const char *const users_merge[] = {SL_BUILT_IN_MERGE_SIZE, "3x32", "1x64", NULL};
  static const char *const our_arbiter[] = {"30", "1", "2", "64", "65", "256", NULL};
  static const char *const users_arbiter[] = {"30", "1", "144", NULL};
  if (kind == SL_MERGE_BUFFER)
    return is_users ? users_merge : our_merge;
  return is_users ? users_arbiter : our_arbiter;
}

static bool choose_sizes(lab_campaign *campaign, const verify_options *options, sl_error *error) {
  sl_block_shape shape = campaign->subject.site.shape;
  if (shape.kind == SL_SET_HASH && !options->sizes[0]) {
    campaign->sizes[campaign->size_count++].shape = shape;
    return true;
  }
  const char *const *size = options->sizes[0]
                                ? options->sizes
                                : default_sizes(shape.kind, campaign->subject.choice.source);
  for (; *size; size++) {
    if (!sl_shape_read_size(&shape, *size, error))
      return sl_fail(error, SL_BAD_INPUT, "--size: %s", error->message);
    campaign->sizes[campaign->size_count++].shape = shape;
  }
  return true;
}

static bool names_a_gpu(const lab_model_options *model) {
  return lab_options_name_a_gpu(model) || model->setting_count;
}

// A hash with the settings of one map of a GPU, and against its C function if it has its own.
static bool run_map(lab_campaign *campaign, const verify_options *options, sl_error *error) {
  lab_model model;
  if (!lab_model_load(&model, &options->model, error))
    return false;
  sl_map map;
  sl_block_site *site = &campaign->subject.site;
  sl_map_init(&map, &model.config, site->role);
  if (map.native && !campaign->subject.choice.source)
    return sl_fail(error, SL_BAD_INPUT, "set_hash cannot express the %s of %s; give --rtl FILE",
                   campaign->block, model.config.name);
  sl_hash_pins settings = {.divisor_i = map.divisor, .count_i = map.count};
  if (!map.native)
    memcpy(settings.masks_i, map.masks, sizeof map.masks);
  site->native_map = map.native;
  site->native_context = &map;
  campaign->map = &settings;
  bool passed = lab_campaign_run(campaign, error);
  site->native_context = campaign->map = NULL;
  return passed;
}

static bool run_replay(lab_campaign *campaign, const verify_options *options, sl_error *error) {
  sl_replay replay;
  if (options->has_stimulus_option || names_a_gpu(&options->model))
    return sl_fail(error, SL_BAD_INPUT,
                   "a replay brings its own size, cycles and settings; leave out those options");
  lab_note_input(options->replay_path);
  if (!sl_replay_read(&replay, options->replay_path, error))
    return false;
  sl_block_kind kind = replay.tape.shape.kind;
  if (kind != campaign->subject.site.shape.kind)
    sl_error_set_at(error, options->replay_path, 0, "this is a replay for `sectorlab verify %s`",
                    sl_block_word(kind));
  else if (replay.check == SL_CHECK_INDEX && !campaign->subject.choice.source)
    sl_error_set_at(error, options->replay_path, 0,
                    "this replay is of a map that set_hash cannot express; give --rtl FILE");
  else
    lab_campaign_replay(campaign, &replay, options->waves_path, error);
  sl_stimulus_free(&replay.tape);
  return error->status == SL_OK;
}

static bool run_campaign(lab_campaign *campaign, const verify_options *options, bool is_one_map,
                         sl_error *error) {
  if (options->replay_path)
    return run_replay(campaign, options, error);
  if (options->waves_path)
    return sl_fail(error, SL_BAD_INPUT,
                   "--waves needs --replay; a failure gets its waveform without being asked");
  if (!is_one_map && names_a_gpu(&options->model))
    return sl_fail(error, SL_BAD_INPUT,
                   "a GPU matters only to one map, such as hash.l2-slice; --size sets a size");
  return choose_sizes(campaign, options, error) &&
         (is_one_map ? run_map(campaign, options, error) : lab_campaign_run(campaign, error));
}

// `run` spells its options BLOCK=VALUE, and people will do so here too.
static void drop_block_names(const char **values, const char *block) {
  size_t length = strlen(block);
  for (; *values; values++)
    if (!strncmp(*values, block, length) && (*values)[length] == '=')
      *values += length + 1;
}

static bool verify(lab_arguments *arguments, sl_error *error) {
  verify_options options = {.seed = DEFAULT_SEED, .random_cycles = DEFAULT_RANDOM_CYCLES};
  const lab_option_group groups[] = {{"Verilog", lab_module_options, &options.module},
                                     {"Stimulus", stimulus_options, &options},
                                     {"GPU, for one map", lab_gpu_options, &options.model},
                                     {"Failures", sl_rtl_failure_options, &options.failure},
                                     {"Output", output_options, &options},
                                     {"Output", lab_force_options, NULL},
                                     {0}};
  if (!lab_parse_arguments(arguments, groups, error))
    return false;
  const char *block = arguments->words[0];
  unsigned roles = sl_roles_named(block, error);
  drop_block_names(options.module.files, block);
  sl_rtl_source source;
  if (!roles || !lab_rtl_source_of(&options.module, &source, error))
    return false;
  sl_block_role role = (sl_block_role)sl_lowest_bit(roles);
  sl_block_kind kind = sl_block_kind_of(role);
  lab_campaign campaign = {
      .block = block,
      .subject = {.site = {.shape.kind = kind, .role = role},
                  .choice = {options.contract ? SL_COSIM_RTL : SL_COSIM_LOCKSTEP,
                             source.files[0] ? &source : NULL, false},
                  .options = &options.failure},
      .seed = options.seed,
      .random_cycles = options.random_cycles};
  bool is_one_map = kind == SL_SET_HASH && sl_popcount(roles) == 1;
  options.failure.any_hash_settings = !is_one_map;
  lab_catch_signals();
  if (!run_campaign(&campaign, &options, is_one_map, error) && error->status != SL_CHECK_FAILED)
    return false;
  sl_error outcome = *error;
  if (options.format == LAB_JSON)
    lab_campaign_print_json(&campaign, &outcome, error);
  else
    lab_campaign_print_table(&campaign, &outcome);
  return error->status == SL_OK;
}

const lab_command lab_verify_command = {
    .name = "verify",
    .summary = "test one block's Verilog against its C twin or its contract",
    .operands = "BLOCK",
    .min_operands = 1,
    .max_operands = 1,
    .details =
        "BLOCK is merge, arbiter, hash (with any settings), or one map with the settings of a "
        "GPU:\n"
        "hash.l1-set, hash.l2-slice, hash.l2-set or hash.dram. Without --rtl it tests our module.\n"
        "A failure exits with 1, and is saved as a short replay file and a waveform.\n"
        "A module is compiled to native code and runs with your rights.\n\n"
        "Example:\n"
        "  sectorlab starter arbiter -o mine.sv\n"
        "  sectorlab verify arbiter --rtl mine.sv --contract\n",
    .main = verify,
};
