// The monitor's taps on the DRAM channels.
#include "models/gpu/monitor/taps.h"

void sl_monitor_locate(sl_monitor_event *event) {
  const sl_dram_controller *controller = event->queue->consumer->context;
  const sl_dram_source *source = controller->sources;
  while (source->socket.requests != event->queue)
    source++;
  const sl_payload *request = event->payload;
  bool writes = source->columns[1];
  event->pop.place = (sl_dram_place){source->row, source->channel->device.number, source->bank};
  event->pop.written_sectors = writes ? request->sectors : 0;
  event->pop.read_sectors =
      (uint8_t)sl_dram_sectors_to_read(&controller->dram->chip->config, request);
}

static void tell(const sl_channel_tap *tap, const sl_dram_device *device, sl_dram_place place,
                 sl_dram_command command, uint64_t clock) {
  const sl_gpu *gpu = tap->monitor->gpu;
  uint64_t period_ps = gpu->dram_period_ps;
  bool is_forecast = device == &tap->forecast;
  // A channel gives no other command while a refresh is overdue.
  bool is_for_refresh = is_forecast || device->refresh_due <= gpu->chip.sim.now_ps / period_ps;
  sl_monitor_event event = {
      .kind = SL_SAW_COMMAND,
      .unit = place.channel / gpu->chip.config.dram.channels_per_controller,
      .time_ps = clock * period_ps,
      .dram = {command, place, .is_for_refresh = is_for_refresh, .is_forecast = is_forecast}};
  if (command == SL_REFRESH) {
    event.dram.due_ps = device->refresh_due * period_ps;
    event.dram.end_ps = device->refreshed_until[place.bank] * period_ps;
  }
  sl_monitor_tell(tap->monitor, &event);
}

static void note_command(void *context, uint32_t channel, uint32_t bank, sl_dram_command command,
                         uint64_t row, uint64_t clock) {
  const sl_channel_tap *tap = context;
  tell(tap, tap->device, (sl_dram_place){row, channel, bank}, command, clock);
}

static void note_forecast(void *context, uint32_t channel, uint32_t bank, sl_dram_command command,
                          uint64_t row, uint64_t clock) {
  const sl_channel_tap *tap = context;
  tell(tap, &tap->forecast, (sl_dram_place){row, channel, bank}, command, clock);
}

// The forecast is exact, since the channel's next act will be these same refreshes.
uint64_t sl_monitor_forecast(sl_monitor *monitor, uint64_t until_ps) {
  uint64_t period_ps = monitor->gpu->dram_period_ps, now = until_ps / period_ps, next = SL_NEVER;
  for (uint32_t i = 0; i < sl_config_channels(sl_monitor_config(monitor)); i++) {
    sl_channel_tap *tap = &monitor->channels[i];
    sl_dram_device *ahead =
        tap->forecast.refreshes > tap->device->refreshes ? &tap->forecast : tap->device;
    if (ahead->refresh_due <= now) {
      if (ahead == tap->device)
        tap->forecast = *tap->device;
      ahead = &tap->forecast;
      ahead->log = &tap->forecast_log;
      (void)sl_dram_refresh(ahead, now);
    }
    next = sl_min(next, ahead->refresh_due);
  }
  return next == SL_NEVER ? SL_NEVER : next * period_ps;
}

void sl_monitor_recall_refreshes(sl_monitor *monitor, uint64_t from_ps) {
  const sl_dram_config *config = &sl_monitor_config(monitor)->dram;
  for (uint32_t i = 0; i < sl_config_channels(sl_monitor_config(monitor)); i++) {
    sl_channel_tap *tap = &monitor->channels[i];
    tap->forecast = *tap->device;
    for (uint32_t bank = 0; bank < config->banks; bank++) {
      uint64_t until = tap->forecast.refreshed_until[bank];
      if (until * monitor->gpu->dram_period_ps > from_ps)
        note_forecast(tap, i, bank, SL_REFRESH, SL_NO_ROW, until - config->timing.rfc);
    }
  }
}

uint32_t sl_monitor_dram_depth(const sl_monitor *monitor, uint32_t controller) {
  const sl_dram_controller *own = &monitor->gpu->controllers[controller];
  uint32_t depth = 0;
  for (uint32_t i = 0; i < own->channel_count; i++)
    depth += own->channels[i].waiting[0] + own->channels[i].waiting[1];
  return depth;
}

void sl_monitor_tap_channels(sl_monitor *monitor) {
  sl_gpu *gpu = monitor->gpu;
  uint32_t count = sl_config_channels(&gpu->chip.config);
  uint32_t each = gpu->chip.config.dram.channels_per_controller;
  monitor->channels = sl_chip_alloc(&gpu->chip, count, sizeof *monitor->channels);
  for (uint32_t i = 0; monitor->channels && i < count; i++) {
    sl_channel_tap *tap = &monitor->channels[i];
    tap->log = (sl_dram_log){note_command, tap};
    tap->forecast_log = (sl_dram_log){note_forecast, tap};
    tap->monitor = monitor;
    tap->device = &gpu->controllers[i / each].channels[i % each].device;
  }
}
