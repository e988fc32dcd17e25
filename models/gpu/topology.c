// Makes a GPU's stages and joins their sockets. Latencies are those of the links.
#include "models/gpu/parts.h"
#include "models/l1/l1.h"
#include "models/l2/l2.h"

#include <stdlib.h>

static sl_clock *sm_clock(const sl_gpu *gpu, uint32_t sm) {
  return sl_gpu_clock_at_sm(gpu, sm, gpu->sm_clock->period_ps);
}

// Each controller serves a run of neighbouring slices.
static uint32_t first_slice_of(const sl_config *config, uint32_t controller) {
  return controller * config->slices / config->dram.controllers;
}

static sl_clock *slice_clock(const sl_gpu *gpu, uint32_t slice) {
  uint32_t controller = 0;
  while (first_slice_of(&gpu->chip.config, controller + 1) <= slice)
    controller++;
  return sl_gpu_clock_at_controller(gpu, controller, gpu->l2_period_ps);
}

// A slice's latency is added behind the crossbar's output, where it lengthens the quantum. It has
// to stay on the slice's link if a component from outside may answer in the slice's place.
static uint32_t cycles_on_l2_link(const sl_gpu *gpu) {
  const sl_outside *outside = gpu->options.outside;
  return outside && outside->splices_l2 ? gpu->chip.config.l2.latency_cycles : 1;
}

// From the crossbar's output to the SM's queue, which has one more cycle. A hub has one each way.
static uint32_t return_cycles(const sl_gpu *gpu) {
  const sl_config *config = &gpu->chip.config;
  uint32_t cycles = config->l2.latency_cycles - cycles_on_l2_link(gpu);
  uint32_t elsewhere = config->has_halves ? 3 : 1;
  return (uint32_t)sl_max(cycles + config->crossbar.latency_cycles, elsewhere + 1) - elsewhere;
}

static void make_crossbar(sl_gpu *gpu) {
  sl_chip *chip = &gpu->chip;
  const sl_config *config = &chip->config;
  sl_switch_config crossbar = {.inputs = config->sm.count,
                               .outputs = config->slices,
                               .latency_cycles = config->crossbar.latency_cycles,
                               .return_cycles = return_cycles(gpu),
                               .queue_depth = config->crossbar.queue_depth,
                               .request_bytes_per_cycle = config->crossbar.request_bytes_per_cycle,
                               .response_bytes_per_cycle =
                                   config->crossbar.response_bytes_per_cycle,
                               .output_bytes_per_cycle = config->l2.bytes_per_cycle,
                               .arbiter = config->arbiter,
                               .router = &sl_mmu_router,
                               .translates = gpu->space.pages.shuffled};
  sl_switch_init(&gpu->crossbar, chip, &crossbar);
  for (uint32_t sm = 0; sm < config->sm.count && !sl_chip_failed(chip); sm++) {
    sl_clock *clock = sl_gpu_clock_at_sm(gpu, sm, gpu->l2_period_ps);
    sl_mmu_init(&gpu->mmus[sm], chip, clock, &gpu->space, sm);
    sl_switch_input_init(&gpu->crossbar, sm, clock, sl_chip_path(chip, "sm", sm, "port"),
                         &gpu->mmus[sm]);
  }
  for (uint32_t slice = 0; slice < config->slices && !sl_chip_failed(chip); slice++) {
    sl_switch_output *output = &gpu->crossbar.outputs[slice];
    sl_switch_output_init(&gpu->crossbar, slice, slice_clock(gpu, slice), chip, "slice");
    sl_chip_list_counters(chip, output->granter.name, &output->counters,
                          offsetof(sl_counters, arbiter), sizeof output->counters);
    sl_chip_list_counters(chip, output->granter.name, &output->sectors,
                          offsetof(sl_counters, slice_sectors) + slice * sizeof(uint64_t),
                          sizeof output->sectors);
  }
  sl_switch_connect(&gpu->crossbar, chip);
}

// Stages of one kind are made together, so that their processes form groups.
static void make_stages(sl_gpu *gpu) {
  sl_chip *chip = &gpu->chip;
  const sl_config *config = &chip->config;
  gpu->l1s = sl_chip_alloc(chip, config->sm.count, sizeof *gpu->l1s);
  gpu->merges = sl_chip_alloc(chip, config->sm.count, sizeof *gpu->merges);
  gpu->mmus = sl_chip_alloc(chip, config->sm.count, sizeof *gpu->mmus);
  gpu->slices = sl_chip_alloc(chip, config->slices, sizeof *gpu->slices);
  if (config->has_halves)
    gpu->hubs = sl_chip_alloc(chip, config->slices, sizeof *gpu->hubs);
  if (config->combine.entries)
    gpu->combiners = sl_chip_alloc(chip, config->slices, sizeof *gpu->combiners);
  gpu->controllers = sl_chip_alloc(chip, config->dram.controllers, sizeof *gpu->controllers);
  sl_address_space_init(&gpu->space, chip);
  if (sl_chip_failed(chip))
    return;
  sl_dispatcher_init(&gpu->dispatcher, chip, gpu->sm_clock);
  for (uint32_t sm = 0; sm < config->sm.count && !sl_chip_failed(chip); sm++)
    sl_dispatcher_add_sm(&gpu->dispatcher, sm_clock(gpu, sm), sm);
  for (uint32_t sm = 0; sm < config->sm.count; sm++)
    sl_cache_stage_init(&gpu->l1s[sm], chip, sm_clock(gpu, sm), &sl_l1_role, sm);
  for (uint32_t sm = 0; sm < config->sm.count; sm++)
    sl_merge_stage_init(&gpu->merges[sm], chip, sm_clock(gpu, sm), &sl_merge_buffer_role, sm);
  make_crossbar(gpu);
  for (uint32_t slice = 0; slice < config->slices; slice++)
    sl_cache_stage_init(&gpu->slices[slice], chip, slice_clock(gpu, slice), &sl_l2_role, slice);
  for (uint32_t slice = 0; gpu->hubs && slice < config->slices; slice++)
    sl_hub_init(gpu->hubs, slice, chip, &gpu->slices[slice], 1 + cycles_on_l2_link(gpu));
  for (uint32_t slice = 0; gpu->combiners && slice < config->slices; slice++)
    sl_merge_stage_init(&gpu->combiners[slice], chip, slice_clock(gpu, slice),
                        &sl_write_combiner_role, slice);
  for (uint32_t number = 0; number < config->dram.controllers; number++)
    sl_dram_controller_init(&gpu->controllers[number], &gpu->dram,
                            sl_gpu_clock_at_controller(gpu, number, gpu->dram_period_ps), number,
                            first_slice_of(config, number), first_slice_of(config, number + 1));
}

// True if a component from outside sits on the link.
static bool join(sl_gpu *gpu, sl_link_kind kind, uint32_t number, sl_socket *initiator,
                 sl_socket *target, sl_link link) {
  const sl_outside *outside = gpu->options.outside;
  sl_link_site site = {&gpu->chip, kind, number, initiator, target, link};
  if (outside && outside->splice(outside->context, &site))
    return true;
  sl_bind(initiator, target, link);
  return false;
}

// A link into a stage whose address map may be a pipeline.
static sl_link through(const sl_mapper *map, sl_link link) {
  link.request_cycles += map->latency_cycles;
  return link;
}

static void bind_sm(sl_gpu *gpu, uint32_t sm) {
  const sl_config *config = &gpu->chip.config;
  uint32_t depth = config->l1.queue_depth;
  uint32_t round_trip_cycles = 2 * config->crossbar.latency_cycles + config->l2.latency_cycles;
  sl_sm *issuer = &gpu->dispatcher.sms[sm];
  sl_link to_l1 = through(&gpu->l1s[sm].cache.set_map, sl_l1_link(config));
  if (!join(gpu, SL_LINK_L1, sm, &issuer->below, &gpu->l1s[sm].above, to_l1))
    issuer->lsu.batch_lines = sl_l1_spare_places(config, to_l1);
  join(gpu, SL_LINK_MERGE, sm, &gpu->l1s[sm].below, &gpu->merges[sm].above,
       (sl_link){depth, 1, depth, 1});
  join(gpu, SL_LINK_CROSSBAR, sm, &gpu->merges[sm].below, &gpu->crossbar.inputs[sm].socket,
       through(&gpu->mmus[sm].slice_map,
               (sl_link){config->crossbar.queue_depth, 1,
                         config->crossbar.response_depth + round_trip_cycles, 1}));
}

// The link into a slice. The upper half of the slices may be slower, and smaller.
static sl_link fit_slice(sl_gpu *gpu, uint32_t slice, sl_link link) {
  const sl_config *config = &gpu->chip.config;
  sl_cache_stage *stage = &gpu->slices[slice];
  if (2 * slice < config->slices)
    return link;
  link.response_depth += config->upper_slices.extra_cycles;
  link.response_cycles += config->upper_slices.extra_cycles;
  stage->latency_ps += config->upper_slices.extra_cycles * stage->process.clock->period_ps;
  if (config->upper_slices.missing_ways)
    sl_cache_resize(&stage->cache,
                    config->l2.sets * (config->l2.ways - config->upper_slices.missing_ways));
  return link;
}

static void bind_hub(sl_gpu *gpu, uint32_t slice) {
  const sl_config *config = &gpu->chip.config;
  uint32_t depth = config->l2.queue_depth;
  sl_hub *hub = &gpu->hubs[slice];
  const sl_mapper *map = &gpu->slices[slice].cache.set_map;
  sl_bind(&gpu->crossbar.outputs[slice].socket, &hub->above, through(map, sl_l2_link(config, 1)));
  sl_bind(&hub->partner->to_partner, &hub->from_partner, through(map, sl_fabric_link(config)));
  // A component may change any line of the slice unseen, so this pair can keep no copies.
  if (join(gpu, SL_LINK_L2, slice, &hub->below, &gpu->slices[slice].above,
           fit_slice(gpu, slice, (sl_link){depth, 1, depth, cycles_on_l2_link(gpu)})))
    hub->copies.keeps = hub->partner->copies.keeps = false;
}

static void bind_slice(sl_gpu *gpu, uint32_t slice, sl_socket *dram) {
  const sl_config *config = &gpu->chip.config;
  uint32_t depth = config->l2.queue_depth;
  sl_socket *below = &gpu->slices[slice].below;
  if (gpu->hubs)
    bind_hub(gpu, slice);
  else
    join(gpu, SL_LINK_L2, slice, &gpu->crossbar.outputs[slice].socket, &gpu->slices[slice].above,
         through(&gpu->slices[slice].cache.set_map,
                 fit_slice(gpu, slice, sl_l2_link(config, cycles_on_l2_link(gpu)))));
  if (gpu->combiners) {
    sl_bind(below, &gpu->combiners[slice].above, (sl_link){depth, 1, depth, 1});
    below = &gpu->combiners[slice].below;
  }
  join(gpu, SL_LINK_DRAM, slice, below, dram,
       through(&gpu->controllers->map, sl_dram_link(config)));
}

static void bind_all(sl_gpu *gpu) {
  const sl_config *config = &gpu->chip.config;
  for (uint32_t sm = 0; sm < config->sm.count; sm++)
    bind_sm(gpu, sm);
  for (uint32_t number = 0, slice = 0; number < config->dram.controllers; number++)
    for (uint32_t i = 0; i < gpu->controllers[number].source_count; i++)
      bind_slice(gpu, slice++, &gpu->controllers[number].sources[i].socket);
}

static void tap_links(sl_gpu *gpu) {
  const sl_config *config = &gpu->chip.config;
  sl_data_check_init(&gpu->check, &gpu->chip, &gpu->space.pages);
  for (uint32_t sm = 0; sm < config->sm.count; sm++)
    sl_data_check_tap(&gpu->check, &gpu->dispatcher.sms[sm].below, false);
  for (uint32_t slice = 0; slice < config->slices; slice++)
    sl_data_check_tap(&gpu->check,
                      gpu->hubs ? &gpu->hubs[slice].below : &gpu->crossbar.outputs[slice].socket,
                      true);
}

static bool build(sl_gpu *gpu, sl_error *error) {
  sl_chip *chip = &gpu->chip;
  const sl_config *config = &chip->config;
  sl_chip_init(chip);
  gpu->sm_clock = sl_sim_clock(&chip->sim, sl_period_ps(config->clock.sm_mhz));
  gpu->l2_period_ps = sl_period_ps(sl_config_l2_mhz(config));
  gpu->dram_period_ps = sl_period_ps(config->clock.dram_mhz);
  sl_gpu_partition(gpu);
  gpu->dram = (sl_dram){
      .chip = chip, .rules = sl_dram_rules_of(&config->dram.timing), .log = gpu->options.dram_log};
  sl_memory_init(&gpu->dram.memory);
  make_stages(gpu);
  if (!sl_gpu_still_runs(gpu, error))
    return false;
  if (!sl_chip_failed(chip))
    bind_all(gpu);
  sl_sim_options options = {chip->carries_data, gpu->options.reversed,
                            gpu->options.check_data ? sizeof(sl_shadow_ticket) : 0};
  if (!sl_partitions_start(&gpu->partitions, options, error))
    return false;
  if (gpu->options.check_data)
    tap_links(gpu);
  return !sl_chip_failed(chip) || sl_fail_memory(error);
}

sl_gpu *sl_gpu_create(const sl_config *config, const sl_gpu_options *options, sl_error *error) {
  sl_gpu *gpu = calloc(1, sizeof *gpu);
  if (!gpu) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  gpu->options = *options;
  gpu->chip.config = *config;
  gpu->chip.fast = options->fast;
  gpu->chip.carries_data = options->check_data || options->outside;
  gpu->chip.factory = options->factory;
  if (sl_config_settle(&gpu->chip.config, error) && build(gpu, error))
    return gpu;
  sl_gpu_destroy(gpu);
  return NULL;
}

void sl_gpu_destroy(sl_gpu *gpu) {
  if (!gpu)
    return;
  sl_dispatcher_free(&gpu->dispatcher);
  sl_shadow_free(&gpu->check.shadow);
  sl_memory_free(&gpu->dram.memory);
  for (size_t i = 0; i + 1 < gpu->partitions.count; i++)
    sl_sim_free(gpu->partitions.all[i]);
  sl_chip_free(&gpu->chip);
  free(gpu);
}

sl_sim *sl_gpu_sim(sl_gpu *gpu) {
  return &gpu->chip.sim;
}

sl_sim *sl_gpu_sim_to_observe(sl_gpu *gpu) {
  assert(!gpu->options.workers);
  return &gpu->chip.sim;
}

const sl_clock *sl_gpu_sm_clock(const sl_gpu *gpu) {
  return gpu->sm_clock;
}

void sl_gpu_counters(const sl_gpu *gpu, const char *instance, sl_counters *counters) {
  sl_counters_sum(counters, gpu->chip.counters, instance);
}

uint64_t sl_gpu_loads_checked(const sl_gpu *gpu) {
  return gpu->check.shadow.loads_checked;
}
