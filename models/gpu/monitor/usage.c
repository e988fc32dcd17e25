#include "models/gpu/monitor/usage.h"

#include "models/gpu/parts.h"

#include <math.h>
#include <stdlib.h>

// A resource bounds a kernel if it is the busiest, and busy for this share of the time after the
// launch. Nsight Compute, too, calls a kernel latency-bound below 60%.
static const double SATURATED = 0.6;
static const double HOT_SLICE_RATIO = 2; // of the busiest slice to the mean

enum { PIPES = SL_INST_TENSOR + 1 }; // by the first kind of instruction that uses each

typedef struct sm_tally {
  uint64_t issued[SL_MAX_SCHEDULERS];
  double pipe_cycles[SL_MAX_SCHEDULERS][PIPES];
  uint64_t warps, shared_cycles, accesses, grants;
  uint64_t l1_ps, request_ps, response_sectors;
} sm_tally;

typedef struct slice_tally {
  uint64_t lookup_ps, response_ps, grants, fabric_ps[2];
} slice_tally;

typedef struct channel_tally {
  uint64_t activates, bank_activates[SL_MAX_BANKS];
} channel_tally;

typedef struct tallies {
  sm_tally sms[SL_MAX_SMS];
  slice_tally slices[SL_MAX_SLICES];
  channel_tally channels[SL_MAX_CHANNELS];
  uint64_t resident_blocks, changed_ps;
  double block_ps; // the blocks' times on the SMs, summed
} tallies;

struct sl_usage {
  sl_listener listener;
  const sl_gpu *gpu;
  tallies tally;
};

const char *sl_resource_name(sl_resource resource) {
  static const char *const names[] = {"launch", "issue", "pipe",   "shared", "l1",     "crossbar",
                                      "slice",  "l2",    "fabric", "dram",   "latency"};
  return names[resource];
}

static void count_instruction(const sl_sm *sm, sm_tally *tally, unsigned scheduler, sl_inst inst) {
  const sl_sm_config *config = sm->config;
  sl_pipe *const *pipes = sm->schedulers[scheduler].pipes;
  tally->issued[scheduler] += inst.kind != SL_INST_GAP;
  tally->accesses += inst.kind >= SL_INST_LOAD;
  if (inst.kind == SL_INST_TENSOR) {
    tally->pipe_cycles[scheduler][inst.kind] +=
        (inst.argument + 1.0) * config->tensor_issue_cycles / SL_MMA_UNITS;
  } else if (inst.kind == SL_INST_SHARED) {
    uint64_t each = sl_shared_op_of(inst) == SL_SHARED_ATOMIC ? config->shared_atomic_cycles
                                                              : config->wavefront_cycles;
    tally->shared_cycles +=
        sl_max(sl_min(inst.argument * each, SL_LONGEST_BOOKING_CYCLES), config->lsu_issue_cycles);
  } else if (inst.kind < SL_INST_BRANCH && pipes[inst.kind]) {
    const sl_pipe *pipe = pipes[inst.kind];
    unsigned first = 0;
    while (pipes[first] != pipe)
      first++;
    tally->pipe_cycles[pipe == &sm->double_pipe ? 0 : scheduler][first] +=
        (double)pipe->slot_cycles;
  }
}

static void count_block(sl_usage *usage, const sl_monitor_event *event) {
  tallies *all = &usage->tally;
  const sl_thread_block *code = event->block.code;
  all->block_ps += (double)all->resident_blocks * (double)(event->time_ps - all->changed_ps);
  all->changed_ps = event->time_ps;
  all->resident_blocks = code ? all->resident_blocks + 1 : all->resident_blocks - 1;
  const sl_sm *sm = &usage->gpu->dispatcher.sms[event->unit];
  for (uint32_t i = 0; code && i < sm->warps_per_block; i++) {
    unsigned scheduler = (event->block.place * sm->warps_per_block + i) % sm->config->schedulers;
    all->sms[event->unit].warps++;
    for (uint32_t at = code->warps[i].begin; at < code->warps[i].end;
         at += (uint32_t)sl_inst_words(code->words + at))
      count_instruction(sm, &all->sms[event->unit], scheduler, sl_inst_at(code->words + at));
  }
}

static void count_transfer(sl_usage *usage, const sl_monitor_event *event) {
  sm_tally *sm = &usage->tally.sms[event->payload->sm];
  slice_tally *slice = &usage->tally.slices[event->unit];
  bool is_push = event->kind == SL_SAW_PUSH;
  if (event->link == SL_TO_L1) {
    sm->l1_ps += event->busy_ps;
  } else if (event->link == SL_TO_PORT) {
    sm->request_ps += event->busy_ps;
    if (is_push && event->is_response && sl_op_reads(event->payload->op))
      sm->response_sectors += sl_sector_count(event->payload->sectors);
  } else if (event->link == SL_TO_FABRIC) {
    slice->fabric_ps[event->is_response] += event->busy_ps;
  } else if (event->is_response) {
    slice->response_ps += event->busy_ps;
  } else {
    bool is_grant = is_push && event->link == (usage->gpu->hubs ? SL_TO_HUB : SL_TO_L2);
    slice->lookup_ps += event->busy_ps;
    slice->grants += is_grant;
    sm->grants += is_grant;
  }
}

static void notify(void *context, const sl_monitor_event *event) {
  sl_usage *usage = context;
  if (event->payload) {
    count_transfer(usage, event);
  } else if (event->kind == SL_SAW_BLOCK) {
    count_block(usage, event);
  } else if (event->dram.command == SL_ACTIVATE) {
    channel_tally *channel = &usage->tally.channels[event->dram.place.channel];
    channel->activates++;
    channel->bank_activates[event->dram.place.bank]++;
  }
}

// Until the end of sl_usage_take, a `share` is a time in picoseconds.
static void offer(sl_use *use, double busy_ps, uint32_t unit, const char *part) {
  if (busy_ps > use->share)
    *use = (sl_use){busy_ps, unit, part};
}

static void offer_sm(const sl_usage *usage, uint32_t number, sl_use *uses) {
  static const char *const pipes[PIPES] = {
      [SL_INST_INTEGER] = "integer", [SL_INST_FLOAT] = "FP32",   [SL_INST_MULTIPLY] = "multiply",
      [SL_INST_HALF] = "FP16",       [SL_INST_SLOW] = "SFU",     [SL_INST_SPECIAL] = "shuffle",
      [SL_INST_DOUBLE] = "FP64",     [SL_INST_TENSOR] = "tensor"};
  const sl_config *config = &usage->gpu->chip.config;
  const sm_tally *sm = &usage->tally.sms[number];
  const sl_sm_counters *counted = &usage->gpu->dispatcher.sms[number].counters;
  double cycle_ps = (double)usage->gpu->sm_clock->period_ps;
  for (uint32_t i = 0; i < config->sm.schedulers; i++) {
    offer(&uses[SL_USE_ISSUE], (double)sm->issued[i] * cycle_ps, number, "issue slots");
    for (unsigned pipe = 0; pipe < PIPES; pipe++)
      offer(&uses[SL_USE_PIPE], sm->pipe_cycles[i][pipe] * cycle_ps, number,
            pipes[pipe] ? pipes[pipe] : "ALU");
  }
  uint64_t passes = 0, conflicts = 0;
  for (unsigned op = 0; op < SL_SHARED_OPS; op++) {
    passes += counted->shared_wavefronts[op];
    conflicts += counted->bank_conflicts[op];
  }
  offer(&uses[SL_USE_SHARED], (double)sm->shared_cycles * cycle_ps, number,
        2 * conflicts >= passes ? "bank conflicts" : "banks");
  sl_use *l1 = &uses[SL_USE_L1];
  offer(l1, (double)(counted->data_wavefronts * config->sm.wavefront_cycles) * cycle_ps, number,
        "banks");
  offer(l1, fmax((double)counted->tag_wavefronts * cycle_ps, (double)sm->l1_ps), number, "lookups");
  offer(l1, (double)(sm->accesses * config->sm.lsu_issue_cycles) * cycle_ps, number,
        "load-store unit");
  offer(&uses[SL_USE_CROSSBAR], (double)sm->request_ps, number, "requests");
  offer(&uses[SL_USE_CROSSBAR],
        (double)(sm->response_sectors * SL_SECTOR_BYTES * usage->gpu->l2_period_ps) /
            config->crossbar.response_bytes_per_cycle,
        number, "responses");
}

static void offer_slices(const sl_usage *usage, sl_use *uses) {
  const sl_config *config = &usage->gpu->chip.config;
  uint64_t grant_ps = sl_max(config->arbiter.busy_cycles, 1) * usage->gpu->l2_period_ps;
  for (uint32_t number = 0; number < config->slices; number++) {
    const slice_tally *slice = &usage->tally.slices[number];
    sl_use own = {0};
    offer(&own, (double)slice->lookup_ps, number, "lookups");
    offer(&own, (double)slice->response_ps, number, "responses");
    offer(&own, (double)(slice->grants * grant_ps), number, "grants");
    offer(&uses[SL_USE_SLICE], own.share, number, own.part);
    uses[SL_USE_L2].share += own.share / config->slices;
    offer(&uses[SL_USE_FABRIC], (double)slice->fabric_ps[0], number, "requests");
    offer(&uses[SL_USE_FABRIC], (double)slice->fabric_ps[1], number, "responses");
  }
  uses[SL_USE_L2].part = uses[SL_USE_SLICE].part;
}

// Scattered accesses leave the bus idle, and run into the rate at which rows can be opened.
static void offer_channels(const sl_usage *usage, const sl_counters *counters, sl_use *use) {
  const sl_config *config = &usage->gpu->chip.config;
  const sl_dram_timing *timing = &config->dram.timing;
  double clock_ps = (double)usage->gpu->dram_period_ps;
  double activate_clocks = fmax((double)timing->faw / SL_ACTIVATES_IN_WINDOW, timing->rrd_short);
  for (uint32_t number = 0; number < sl_config_channels(config); number++) {
    const channel_tally *channel = &usage->tally.channels[number];
    offer(use, (double)(counters->channel_sectors[number] * timing->burst) * clock_ps, number,
          "data bus");
    offer(use, (double)channel->activates * activate_clocks * clock_ps, number, "activates");
    for (uint32_t bank = 0; bank < config->dram.banks; bank++)
      offer(use, (double)(channel->bank_activates[bank] * timing->rc) * clock_ps, number,
            "one bank");
  }
}

// The fixed cost; then the dispatcher hands out a block a cycle, and an SM starts warps at a rate.
static void offer_launch(const sl_usage *usage, const sl_kernel_result *kernel, sl_use *use) {
  const sl_config *config = &usage->gpu->chip.config;
  double cycle_ps = (double)usage->gpu->sm_clock->period_ps;
  offer(use, config->launch.kernel_cycles * cycle_ps, 0, "fixed cost");
  offer(use, (double)kernel->counters.sm.blocks * cycle_ps, 0, "blocks");
  for (uint32_t sm = 0; sm < config->sm.count; sm++) {
    uint64_t warps = usage->tally.sms[sm].warps;
    uint64_t waves = warps / kernel->occupancy.warps_per_block / kernel->occupancy.blocks_per_sm;
    offer(use, (double)(warps * config->launch.warp_cycles) * cycle_ps, sm, "warps");
    offer(use, (double)(waves * config->launch.block_cycles) * cycle_ps, sm, "blocks");
  }
}

// `running` is the share of the time that follows the launch's fixed cost.
static sl_resource bound_of(const sl_use *uses, double running) {
  double shares[SL_RESOURCES];
  for (sl_resource resource = 0; resource < SL_RESOURCES; resource++)
    shares[resource] = uses[resource].share;
  // Shared memory and L1 take turns on one load-store unit.
  shares[shares[SL_USE_SHARED] > shares[SL_USE_L1] ? SL_USE_SHARED : SL_USE_L1] =
      shares[SL_USE_SHARED] + shares[SL_USE_L1];
  if (shares[SL_USE_LAUNCH] > 0.5)
    return SL_USE_LAUNCH;
  sl_resource busiest = SL_USE_ISSUE;
  for (sl_resource resource = busiest; resource < SL_RESOURCES; resource++)
    busiest = shares[resource] > shares[busiest] ? resource : busiest;
  if (shares[busiest] < SATURATED * running)
    return SL_USE_LATENCY;
  bool is_even = shares[SL_USE_SLICE] < HOT_SLICE_RATIO * shares[SL_USE_L2];
  return busiest == SL_USE_SLICE && is_even ? SL_USE_L2 : busiest;
}

void sl_usage_take(sl_usage *usage, const sl_kernel_result *kernel, sl_usage_report *report) {
  const sl_config *config = &usage->gpu->chip.config;
  double cycle_ps = (double)usage->gpu->sm_clock->period_ps;
  double cycles = fmax((double)kernel->cycles, 1);
  double running = fmax(cycles - config->launch.kernel_cycles, 1) / cycles;
  *report = (sl_usage_report){0};
  sl_use *uses = report->uses;
  offer_launch(usage, kernel, &uses[SL_USE_LAUNCH]);
  for (uint32_t sm = 0; sm < config->sm.count; sm++) {
    offer_sm(usage, sm, uses);
    report->grants[sm] = usage->tally.sms[sm].grants;
  }
  offer_slices(usage, uses);
  offer_channels(usage, &kernel->counters, &uses[SL_USE_DRAM]);
  for (sl_resource resource = 0; resource < SL_RESOURCES; resource++)
    uses[resource].share = fmin(uses[resource].share / cycle_ps / cycles, 1);
  report->bound = bound_of(uses, running);
  report->occupancy = usage->tally.block_ps / cycle_ps / cycles *
                      kernel->occupancy.warps_per_block / config->sm.warps / config->sm.count;
  memset(&usage->tally, 0, sizeof usage->tally);
}

sl_usage *sl_usage_create(sl_gpu *gpu, sl_error *error) {
  sl_monitor *monitor = sl_gpu_monitor(gpu, error);
  if (!monitor)
    return NULL;
  sl_usage *usage = calloc(1, sizeof *usage);
  if (!usage) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  usage->listener = (sl_listener){.notify = notify, .context = usage};
  usage->gpu = gpu;
  sl_monitor_add(monitor, &usage->listener);
  return usage;
}

void sl_usage_destroy(sl_usage *usage) {
  free(usage);
}
