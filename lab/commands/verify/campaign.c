#include "lab/commands/verify/campaign.h"

#include "bridges/testbench/driver.h"
#include "lab/cli/output.h"
#include "lab/cli/pool.h"
#include "lab/cli/signals.h"

// Random stimulus starts anew this often, so that all of it is still recorded at a failure.
enum { EPISODE_CYCLES = 100000 };

static bool keep_going(sl_error *error) {
  return !lab_stop_requested() || sl_fail(error, SL_INTERRUPTED, "interrupted");
}

// Passes calls on, until a signal has come.
typedef struct interruptible {
  sl_block block;
  sl_block *inner;
} interruptible;

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  return keep_going(error) && sl_block_evaluate(((interruptible *)block)->inner, pins, error);
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  return sl_block_tick(((interruptible *)block)->inner, pins, error);
}

// Drives a new block with the stimulus if there is one, or else with so many cycles of `random`.
static bool drive(lab_bench *bench, lab_size_result *size, const sl_stimulus *stimulus,
                  sl_traffic *random, uint64_t cycles, sl_error *error) {
  static const sl_block_ops ops = {.evaluate = evaluate, .tick = tick};
  if (!lab_bench_renew(bench, error))
    return false;
  bench->block = sl_coverage_create(&bench->site, bench->block, size->cover_counts);
  if (!bench->block || (stimulus && stimulus->failed))
    return sl_fail_memory(error);
  size_t last = size->stimulus_count - 1;
  lab_status("%s %s: %s", bench->site.name, sl_shape_size(&size->shape).text,
             size->stimuli[last].name);
  interruptible block = {{&ops}, bench->block};
  bool passed = stimulus ? sl_stimulus_play(stimulus, &block.block, bench->clock, error)
                         : sl_traffic_play(random, &block.block, bench->clock, cycles, error);
  size->stimuli[last].cycles += bench->clock->cycle;
  lab_clear_status();
  return passed;
}

static void begin_stimulus(lab_size_result *size, const char *name) {
  assert(size->stimulus_count < LAB_MAX_STIMULI);
  size->stimuli[size->stimulus_count++].name = name;
}

static bool run_directed(const lab_campaign *campaign, lab_bench *bench, lab_size_result *size,
                         sl_error *error) {
  bool passed = true;
  for (const sl_scenario *scenario = sl_descriptor_of(&size->shape)->stimulus->scenarios;
       passed && scenario->name; scenario++) {
    sl_stimulus stimulus = sl_stimulus_start(&size->shape);
    stimulus.fixed_settings = campaign->fixed_settings;
    scenario->write(&stimulus);
    begin_stimulus(size, scenario->name);
    passed = drive(bench, size, &stimulus, NULL, 0, error);
    sl_stimulus_free(&stimulus);
  }
  return passed;
}

static bool run_random(const lab_campaign *campaign, lab_bench *bench, lab_size_result *size,
                       sl_error *error) {
  begin_stimulus(size, "random");
  uint64_t seed = campaign->seed;
  for (uint64_t done = 0; done < campaign->random_cycles; done += EPISODE_CYCLES) {
    sl_traffic random = sl_traffic_start(&size->shape, sl_random(&seed));
    random.keeps_settings = done / EPISODE_CYCLES % 4 == 1;
    random.fixed_settings = campaign->fixed_settings;
    if (!drive(bench, size, NULL, &random, sl_min(campaign->random_cycles - done, EPISODE_CYCLES),
               error))
      return false;
  }
  return true;
}

enum { MAX_AT_ONCE = 4 }; // a compiler takes about 200 MB

static void print(void *context, const char *text) {
  (void)context;
  fputs(text, stderr);
}

static void build_size(void *context, size_t size, FILE *output, sl_error *error) {
  (void)output;
  const lab_campaign *campaign = context;
  sl_module_load(&campaign->sizes[size].shape, campaign->subject.choice.source,
                 &(sl_rtl_options){.print = print}, error);
}

// Builds a user's module at all sizes side by side. This only fills the cache: a size that does not
// build gives its error when it is loaded.
static void prebuild(lab_campaign *campaign, sl_error *error) {
  lab_pool pool = {.job_count = campaign->size_count,
                   .workers = MAX_AT_ONCE,
                   .noun = "build",
                   .lets_jobs_end = true,
                   .context = campaign,
                   .run = build_size};
  if (campaign->size_count > 1)
    lab_pool_run(&pool, error);
}

bool lab_campaign_run(lab_campaign *campaign, sl_error *error) {
  lab_subject *subject = &campaign->subject;
  if (subject->choice.source)
    prebuild(campaign, error);
  while (error->status == SL_OK && keep_going(error) &&
         campaign->sizes_begun < campaign->size_count) {
    lab_size_result *size = &campaign->sizes[campaign->sizes_begun++];
    subject->site.shape = size->shape;
    lab_bench bench;
    bool is_open = lab_bench_open(&bench, subject, (lab_bench_options){.keeps_steps = true}, error);
    size->shape = bench.site.shape; // with the module's optional ports
    if (is_open &&
        !(run_directed(campaign, &bench, size, error) && run_random(campaign, &bench, size, error)))
      campaign->files = lab_failure_save(bench.cosim, subject->options, error);
    lab_bench_close(&bench, NULL, error);
  }
  return error->status == SL_OK;
}

bool lab_campaign_replay(lab_campaign *campaign, const sl_replay *replay, const char *waves_path,
                         sl_error *error) {
  lab_subject *subject = &campaign->subject;
  lab_size_result *size = campaign->sizes;
  campaign->size_count = campaign->sizes_begun = 1;
  subject->site.shape = size->shape = replay->stimulus.shape;
  subject->site.native_map =
      replay->check == SL_CHECK_INDEX ? sl_descriptor_of(&size->shape)->replayed_map : NULL;
  subject->site.native_context = &replay->stimulus;
  if (replay->check == SL_CHECK_CONTRACT)
    subject->choice.mode = SL_COSIM_RTL;
  begin_stimulus(size, "replay");
  lab_bench bench;
  if (lab_bench_open(&bench, subject, (lab_bench_options){.waves_path = waves_path}, error))
    drive(&bench, size, &replay->stimulus, NULL, 0, error);
  sl_error problem;
  if (!lab_bench_close(&bench, error, &problem))
    lab_keep_first_error(error, &problem);
  else if (waves_path)
    snprintf(campaign->files.waves_path, sizeof campaign->files.waves_path, "%s", waves_path);
  if (!waves_path)
    campaign->files = lab_failure_draw(subject, &replay->stimulus, error);
  return error->status == SL_OK;
}
