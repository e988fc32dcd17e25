#include "models/dram/controller.h"

// In-band ECC: the data that one sector of check bits covers, and how many such sectors a
// controller keeps. The first is fitted to the T4's traffic, and the second is a guess.
enum { CHECKED_BYTES = 256, CHECK_SECTORS = 1021 };

unsigned sl_dram_sectors_to_read(const sl_config *config, const sl_payload *request) {
  if (sl_op_reads(request->op))
    return request->sectors;
  bool masks = config->dram.masked_writes && config->dram.ecc == SL_ECC_NONE;
  unsigned partial = masks ? 0 : request->sectors & ~sl_sectors_covered(request->bytes);
  if (config->l2.fill_bytes > SL_SECTOR_BYTES)
    partial |= (partial & 5) << 1 | (partial & 10) >> 1;
  return partial;
}

// Whether the request has to move a sector of check bits too, which then stays for its neighbours.
// A written one is counted when it is taken into the cache, not when it leaves.
static bool misses_check_bits(sl_dram_controller *controller, uint64_t map_input, bool writes) {
  uint64_t block = map_input / CHECKED_BYTES;
  uint64_t *tag = &controller->check_tags[(2 * block + writes) % CHECK_SECTORS];
  bool misses = *tag != block + 1;
  *tag = block + 1;
  controller->counters.check_sectors += misses;
  return misses;
}

static void locate(sl_dram_controller *controller, sl_dram_source *source,
                   const sl_payload *request) {
  const sl_config *config = &controller->dram->chip->config;
  uint64_t input = sl_dram_map_input(config, request->address);
  uint32_t index = sl_mapper_index(&controller->map, input), count = controller->channel_count;
  source->channel = &controller->channels[count > 1 ? index % count : 0];
  source->bank = count > 1 ? index / count : index;
  source->row = sl_dram_row(config, input);
  source->columns[0] = (uint16_t)sl_sector_count(sl_dram_sectors_to_read(config, request));
  source->columns[1] = sl_op_reads(request->op) ? 0 : (uint16_t)sl_sector_count(request->sectors);
  for (unsigned writes = 0; controller->check_tags && writes < 2; writes++)
    if (source->columns[writes] && misses_check_bits(controller, input, writes))
      source->columns[writes]++;
}

static void debug(void *context, sl_payload *payload) {
  sl_dram_controller *controller = context;
  sl_error *error = &controller->process.clock->sim->error;
  if (payload->data && sl_op_reads(payload->op))
    sl_memory_read(&controller->dram->memory, payload->address, payload->data->bytes);
  else if (payload->data && error->status == SL_OK)
    sl_memory_write(&controller->dram->memory, payload, error);
}

// Counts the request and moves its data. A write ends here.
static void perform(sl_dram_controller *controller, const sl_dram_source *place,
                    sl_payload *request) {
  unsigned read = place->columns[0], written = place->columns[1];
  controller->counters.reads += read;
  controller->counters.writes += written;
  controller->counters.read_requests += !written;
  place->channel->sectors += read + written;
  if (controller->dram->chip->carries_data)
    debug(controller, request);
  if (written)
    sl_pool_free(&controller->process.clock->sim->pool, request);
}

// Room in the channel comes with a decision, and room for the response wakes the controller.
static bool has_room(sl_dram_source *source, uint64_t now) {
  if (source->columns[0] && !sl_dram_channel_has_room(source->channel, false))
    return false;
  return source->columns[1]
             ? sl_dram_channel_has_room(source->channel, true)
             : sl_queue_has_room(source->socket.responses, source->unanswered + 1, now);
}

SL_NOINLINE SL_FLATTEN static void take(sl_dram_controller *controller, uint32_t number,
                                        uint64_t now) {
  sl_dram_source *source = &controller->sources[number];
  sl_payload *request = sl_queue_peek(source->socket.requests, now);
  bool writes = source->columns[1];
  sl_dram_request queued = {.row = source->row,
                            .arrival = now,
                            .payload = writes ? NULL : request,
                            .source = (uint16_t)number,
                            .columns = source->columns[0]};
  if (queued.columns)
    sl_dram_channel_add(source->channel, source->bank, false, queued);
  queued.columns = source->columns[1];
  if (writes)
    sl_dram_channel_add(source->channel, source->bank, true, queued);
  source->unanswered += !writes;
  sl_queue_pop(source->socket.requests, now);
  perform(controller, source, request);
  source->channel = NULL;
}

SL_FLATTEN static void answer(void *context, const sl_dram_request *read, uint64_t clock) {
  sl_dram_controller *controller = context;
  sl_dram_source *source = &controller->sources[read->source];
  const sl_clock *own = controller->process.clock;
  sl_queue *responses = source->socket.responses;
  source->unanswered--;
  sl_queue_push(responses, read->payload, own->cycle,
                (clock - own->cycle) * own->period_ps / responses->consumer->clock->period_ps);
}

static uint64_t run_controller(void *context, uint64_t now) {
  sl_dram_controller *controller = context;
  uint64_t next = SL_NEVER;
  bool is_blocked = false;
  for (uint32_t left = controller->source_count, number = controller->favoured; left; left--) {
    sl_dram_source *source = &controller->sources[number];
    uint32_t following = number + 1 < controller->source_count ? number + 1 : 0;
    const sl_payload *request = sl_queue_peek(source->socket.requests, now);
    if (request && !source->channel)
      locate(controller, source, request);
    if (request && has_room(source, now)) {
      take(controller, number, now);
      controller->favoured = following;
    }
    is_blocked |= source->channel != NULL;
    next = sl_min(next, source->channel ? SL_NEVER : sl_queue_due(source->socket.requests));
    number = following;
  }
  for (uint32_t i = 0; i < controller->channel_count; i++) {
    sl_dram_channel *channel = &controller->channels[i];
    if (channel->decide_at <= now) {
      uint32_t waiting = channel->waiting[0] + channel->waiting[1];
      sl_dram_channel_decide(channel, now);
      uint32_t served = waiting - channel->waiting[0] - channel->waiting[1];
      controller->process.clock->sim->moves += served;
      if (is_blocked && served)
        next = now + 1;
    }
    next = sl_min(next, channel->decide_at);
  }
  return next;
}

SL_GROUP_RUNNER(static, run_controllers, run_controller);

SL_FLATTEN static void transport(void *context, sl_payload *request, uint64_t *time_ps) {
  sl_dram_controller *controller = context;
  sl_dram_source place;
  locate(controller, &place, request);
  perform(controller, &place, request);
  *time_ps += controller->read_ps;
}

static void flush(void *context, const sl_flush *what) {
  sl_dram_controller *controller = context;
  if (controller->check_tags && what->parts & SL_FLUSH_LINES)
    memset(controller->check_tags, 0, CHECK_SECTORS * sizeof *controller->check_tags);
}

static uint64_t idle_from_ps(const void *context) {
  const sl_dram_controller *controller = context;
  uint64_t last_clock = 0;
  for (uint32_t i = 0; i < controller->channel_count; i++) {
    const sl_dram_channel *channel = &controller->channels[i];
    if (channel->waiting[0] || channel->waiting[1])
      return SL_NEVER;
    last_clock = sl_max(last_clock, channel->data_end);
  }
  return last_clock * controller->process.clock->period_ps;
}

void sl_dram_controller_init(sl_dram_controller *controller, sl_dram *dram, sl_clock *clock,
                             uint32_t number, uint32_t first_slice, uint32_t end_slice) {
  static const sl_target_ops ops = {transport, debug, flush, idle_from_ps};
  sl_chip *chip = dram->chip;
  const sl_dram_config *config = &chip->config.dram;
  uint64_t read_clocks =
      (uint64_t)config->timing.rcd_read + config->timing.cl + config->timing.burst;
  *controller = (sl_dram_controller){
      .dram = dram,
      .channel_count = config->channels_per_controller,
      .source_count = end_slice - first_slice,
      .read_ps = (uint64_t)(config->latency_ns * 1e3) + read_clocks * clock->period_ps,
      .channels = sl_chip_alloc(chip, config->channels_per_controller, sizeof(sl_dram_channel)),
      .sources = sl_chip_alloc(chip, end_slice - first_slice, sizeof(sl_dram_source))};
  if (config->ecc == SL_ECC_IN_BAND)
    controller->check_tags = sl_chip_alloc(chip, CHECK_SECTORS, sizeof *controller->check_tags);
  if (sl_chip_failed(chip))
    return;
  const char *name = sl_chip_path(chip, "controller", number, "");
  sl_process_init_in_group(&controller->process, clock, SL_EVALUATE, name, run_controllers,
                           controller);
  sl_chip_list_counters(chip, name, &controller->counters, offsetof(sl_counters, dram),
                        sizeof controller->counters);
  sl_mapper_init(&controller->map, chip, SL_ROLE_DRAM,
                 sl_chip_path(chip, "controller", number, "dram_map"), clock);
  for (uint32_t i = 0; i < controller->channel_count; i++) {
    sl_dram_channel *channel = &controller->channels[i];
    uint32_t in_gpu = number * controller->channel_count + i;
    sl_dram_channel_init(channel, &chip->sim.arena, config, &dram->rules, dram->log, in_gpu);
    channel->counters = &controller->counters;
    channel->answer = answer;
    channel->context = controller;
    sl_chip_list_counters(chip, name, &channel->sectors,
                          offsetof(sl_counters, channel_sectors) + in_gpu * sizeof(uint64_t),
                          sizeof channel->sectors);
  }
  for (uint32_t i = 0; i < controller->source_count; i++) {
    controller->sources[i].socket = sl_socket_of(&controller->process, &ops);
    controller->sources[i].socket.name = sl_chip_path(chip, "slice", first_slice + i, "dram");
  }
}

sl_link sl_dram_link(const sl_config *config) {
  uint32_t cycles = (uint32_t)(config->dram.latency_ns * sl_config_l2_mhz(config) / 1e3);
  return (sl_link){config->l2.queue_depth, 1, config->dram.queue_depth, cycles};
}
