// sectorlab verify: one block's RTL under directed and random stimulus.
#include "lab/cli/model_options.h"
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/signals.h"
#include "lab/commands/commands.h"
#include "lab/commands/verify/campaign.h"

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
    {"--size", "SIZE", "the module's parameters, such as 32x128 or 30; repeatable", take_size, 0},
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

static bool choose_sizes(lab_campaign *campaign, const verify_options *options, sl_error *error) {
  sl_block_shape shape = campaign->subject.site.shape;
  const sl_block_descriptor *block = sl_descriptor_of(&shape);
  const char *const *defaults =
      campaign->subject.choice.source ? block->users_sizes : block->our_sizes;
  for (const char *const *size = options->sizes[0] ? options->sizes : defaults; *size; size++) {
    if (!sl_shape_read_size(&shape, *size, error))
      return sl_fail(error, SL_BAD_INPUT, "--size: %s", error->message);
    campaign->sizes[campaign->size_count++].shape = shape;
  }
  return true;
}

static bool names_a_gpu(const lab_model_options *model) {
  return lab_options_name_a_gpu(model) || model->setting_count;
}

// The block with the settings of one role in a GPU, and against its native map if it has one.
static bool run_in_role(lab_campaign *campaign, const verify_options *options, sl_error *error) {
  lab_model model;
  sl_block_placement placement;
  sl_arena arena = {0};
  sl_block_site *site = &campaign->subject.site;
  bool passed = lab_model_load(&model, &options->model, error) &&
                sl_block_place(&placement, site->role, &model.config, &arena, error);
  if (passed && placement.site.native_map && !campaign->subject.choice.source)
    passed = sl_fail(error, SL_BAD_INPUT, "%s cannot express the %s of %s; give --rtl FILE",
                     sl_block_kind_name(site->shape.kind), campaign->block, model.config.name);
  if (passed && placement.missing)
    passed = sl_fail(error, SL_BAD_INPUT, "%s has %s", model.config.name, placement.missing);
  if (passed) {
    *site = placement.site;
    if (!options->sizes[0]) { // the GPU's
      campaign->sizes[0].shape = site->shape;
      campaign->size_count = 1;
    }
    campaign->fixed_settings = &placement.settings;
    passed = lab_campaign_run(campaign, error);
    site->native_context = campaign->fixed_settings = NULL;
  }
  sl_arena_free(&arena);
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
  sl_block_kind kind = replay.stimulus.shape.kind;
  if (kind != campaign->subject.site.shape.kind)
    sl_error_set_at(error, options->replay_path, 0, "this is a replay for `sectorlab verify %s`",
                    sl_block_word(kind));
  else if (replay.check == SL_CHECK_INDEX && !campaign->subject.choice.source)
    sl_error_set_at(error, options->replay_path, 0,
                    "this replay is of a map that %s cannot express; give --rtl FILE",
                    sl_block_kind_name(kind));
  else
    lab_campaign_replay(campaign, &replay, options->waves_path, error);
  sl_stimulus_free(&replay.stimulus);
  return error->status == SL_OK;
}

static bool run_campaign(lab_campaign *campaign, const verify_options *options, bool is_one_role,
                         sl_error *error) {
  if (options->replay_path)
    return run_replay(campaign, options, error);
  if (options->waves_path)
    return sl_fail(error, SL_BAD_INPUT,
                   "--waves needs --replay; a failure gets its waveform without being asked");
  if (!is_one_role && names_a_gpu(&options->model))
    return sl_fail(
        error, SL_BAD_INPUT,
        "a GPU matters only to one map or cache, such as hash.l2-slice; --size sets a size");
  return choose_sizes(campaign, options, error) &&
         (is_one_role ? run_in_role(campaign, options, error) : lab_campaign_run(campaign, error));
}

static bool verify(lab_arguments *arguments, sl_error *error) {
  verify_options options = {.seed = DEFAULT_SEED, .random_cycles = DEFAULT_RANDOM_CYCLES};
  const lab_option_group groups[] = {{"Verilog", lab_module_options, &options.module},
                                     {"Stimulus", stimulus_options, &options},
                                     {"GPU, for one map or cache", lab_gpu_options, &options.model},
                                     {"Failures", sl_rtl_failure_options, &options.failure},
                                     {"Output", output_options, &options},
                                     {"Output", lab_force_options, NULL},
                                     {0}};
  if (!lab_parse_arguments(arguments, groups, error))
    return false;
  const char *block = arguments->words[0];
  unsigned roles = sl_roles_named(block, error);
  sl_rtl_source source;
  if (!roles || !lab_rtl_source_of(&options.module, roles, &source, error))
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
  bool is_one_role = strcmp(block, sl_block_word(kind)) != 0;
  options.failure.any_hash_settings = !is_one_role;
  lab_catch_signals();
  if (!run_campaign(&campaign, &options, is_one_role, error) && error->status != SL_CHECK_FAILED)
    return false;
  (options.format == LAB_JSON ? lab_campaign_print_json : lab_campaign_print_table)(&campaign,
                                                                                    error);
  return error->status == SL_OK;
}

const lab_command lab_verify_command = {
    .name = "verify",
    .summary = "test one block's Verilog against its C reference model or its contract",
    .operands = "BLOCK",
    .min_operands = 1,
    .max_operands = 1,
    .details =
        "BLOCK is one of:" SL_BLOCK_WORDS ", with any settings; or one role of a block with\n"
        "the settings of a GPU, such as hash.l2-slice. Without --rtl it tests our module.\n"
        "A failure exits with 1, and is saved as a short replay file and a waveform.\n"
        "A module is compiled to native code and runs with your rights.\n\n"
        "Example:\n"
        "  sectorlab starter arbiter -o mine.sv\n"
        "  sectorlab verify arbiter --rtl mine.sv --contract\n",
    .main = verify,
};
