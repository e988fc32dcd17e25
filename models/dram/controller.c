#include "models/dram/controller.h"

static void locate(sl_dram_controller *controller, sl_dram_source *source, uint64_t address) {
  const sl_config *config = &controller->dram->chip->config;
  uint64_t input = sl_dram_map_input(config, address);
  uint32_t index = sl_mapper_index(&controller->map, input);
  source->channel = index % controller->channel_count;
  source->bank = index / controller->channel_count;
  source->row = sl_dram_row(config, input);
}

// The sectors to read for this request. Without masked writes, a write reads those it has in part.
static unsigned sectors_to_read(const sl_config *config, const sl_payload *request) {
  if (sl_op_reads(request->op))
    return request->sectors;
  return config->dram.masked_writes ? 0 : request->sectors & ~sl_sectors_covered(request->bytes);
}

// Counts the request and moves its data. A write ends here.
static void perform(sl_dram_controller *controller, uint32_t channel, sl_payload *request) {
  sl_chip *chip = controller->dram->chip;
  bool reads = sl_op_reads(request->op);
  unsigned read = sl_sector_count(sectors_to_read(&chip->config, request));
  unsigned written = reads ? 0 : sl_sector_count(request->sectors);
  chip->counters.dram_reads += read;
  chip->counters.dram_writes += written;
  chip->counters.dram_read_requests += reads;
  chip->counters.channel_sectors[controller->first_channel + channel] += read + written;
  if (request->data && reads)
    sl_memory_read(&controller->dram->memory, request->address, request->data->bytes);
  else if (request->data && chip->sim.error.status == SL_OK)
    sl_memory_write(&controller->dram->memory, request, &chip->sim.error);
  if (!reads)
    sl_pool_give(&chip->sim.pool, request);
}

static bool take(sl_dram_controller *controller, uint32_t number) {
  sl_dram_source *source = &controller->sources[number];
  uint64_t now = controller->process.clock->cycle;
  sl_payload *request = sl_queue_peek(source->socket.requests, now);
  if (!request)
    return false;
  if (!source->located)
    locate(controller, source, request->address);
  source->located = true;
  sl_dram_channel *channel = &controller->channels[source->channel];
  bool writes = !sl_op_reads(request->op);
  unsigned read = sectors_to_read(&controller->dram->chip->config, request);
  if ((read && !sl_dram_channel_has_room(channel, false)) ||
      (writes ? !sl_dram_channel_has_room(channel, true)
              : !sl_queue_has_room(source->socket.responses, source->unanswered + 1)))
    return false;
  sl_dram_request queued = {.row = source->row,
                            .arrival = now,
                            .payload = writes ? NULL : request,
                            .source = (uint16_t)number,
                            .columns = (uint8_t)sl_sector_count(read)};
  if (read)
    sl_dram_channel_add(channel, source->bank, false, queued);
  queued.columns = (uint8_t)sl_sector_count(request->sectors);
  if (writes)
    sl_dram_channel_add(channel, source->bank, true, queued);
  source->unanswered += !writes;
  source->located = false;
  sl_queue_pop(source->socket.requests, now);
  perform(controller, source->channel, request);
  return true;
}

static void answer(void *context, const sl_dram_request *read, uint64_t clock) {
  sl_dram_controller *controller = context;
  sl_dram_source *source = &controller->sources[read->source];
  const sl_clock *own = controller->process.clock;
  sl_queue *responses = source->socket.responses;
  source->unanswered--;
  sl_queue_push(responses, read->payload,
                (clock - own->cycle) * own->period_ps / responses->consumer->clock->period_ps);
}

static void run_controller(void *context) {
  sl_dram_controller *controller = context;
  uint64_t now = controller->process.clock->cycle, next = SL_NEVER;
  for (uint32_t i = 0, number = controller->favoured; i < controller->source_count; i++) {
    uint32_t following = number + 1 < controller->source_count ? number + 1 : 0;
    if (take(controller, number))
      controller->favoured = following;
    number = following;
  }
  for (uint32_t i = 0; i < controller->channel_count; i++) {
    sl_dram_channel *channel = &controller->channels[i];
    if (channel->decide_at <= now) {
      bool was_full =
          !sl_dram_channel_has_room(channel, false) || !sl_dram_channel_has_room(channel, true);
      uint32_t waiting = channel->waiting[0] + channel->waiting[1];
      sl_dram_channel_decide(channel, now);
      if (was_full && channel->waiting[0] + channel->waiting[1] < waiting)
        next = now + 1; // a source may be waiting for the place
    }
    next = sl_min(next, channel->decide_at);
  }
  if (next != SL_NEVER)
    sl_wake(&controller->process, next);
}

static void transport(void *context, sl_payload *request, uint64_t *time_ps) {
  sl_dram_controller *controller = context;
  sl_dram_source place = {0};
  if (controller->channel_count > 1 || controller->map.block)
    locate(controller, &place, request->address);
  perform(controller, place.channel, request);
  *time_ps += controller->read_ps;
}

void sl_dram_controller_init(sl_dram_controller *controller, sl_dram *dram, uint32_t number,
                             uint32_t first_slice, uint32_t end_slice) {
  sl_chip *chip = dram->chip;
  sl_arena *arena = &chip->sim.arena;
  const sl_dram_config *config = &chip->config.dram;
  uint64_t read_clocks =
      (uint64_t)config->timing.rcd_read + config->timing.cl + config->timing.burst;
  *controller = (sl_dram_controller){
      .dram = dram,
      .first_channel = number * config->channels_per_controller,
      .channel_count = config->channels_per_controller,
      .source_count = end_slice - first_slice,
      .read_ps = (uint64_t)(config->latency_ns * 1e3) + read_clocks * chip->dram_clock->period_ps,
      .channels = sl_chip_take(chip, config->channels_per_controller, sizeof(sl_dram_channel)),
      .sources = sl_chip_take(chip, end_slice - first_slice, sizeof(sl_dram_source))};
  if (sl_chip_failed(chip))
    return;
  sl_process_init(&controller->process, chip->dram_clock, SL_EVALUATE,
                  sl_arena_format(arena, "controller%u", number), run_controller, controller);
  sl_mapper_init(&controller->map, chip, SL_ROLE_DRAM,
                 sl_arena_format(arena, "controller%u.dram_map", number), chip->dram_clock);
  for (uint32_t i = 0; i < controller->channel_count; i++) {
    sl_dram_channel *channel = &controller->channels[i];
    sl_dram_channel_init(channel, arena, config, &dram->rules, dram->log,
                         controller->first_channel + i);
    channel->counters = &chip->counters;
    channel->answer = answer;
    channel->context = controller;
    chip->sim.pool.capacity += config->queue_depth;
  }
  for (uint32_t i = 0; i < controller->source_count; i++) {
    controller->sources[i].socket = sl_socket_of(&controller->process, transport);
    controller->sources[i].socket.name = sl_arena_format(arena, "slice%u.dram", first_slice + i);
  }
}
