#include "models/crossbar/crossbar.h"

static void init_sm_port(sl_sm_port *port, sl_crossbar *crossbar, uint32_t number) {
  sl_chip *chip = crossbar->chip;
  sl_arena *arena = &chip->sim.arena;
  const char *name = sl_arena_format(arena, "sm%u.port", number);
  *port = (sl_sm_port){.crossbar = crossbar,
                       .number = (uint16_t)number,
                       .credits = (uint16_t)chip->config.crossbar.queue_depth,
                       .has_tlb = chip->config.tlb.entries};
  sl_process_init(&port->sender, chip->l2_clock, SL_BY_PRIORITY, name, sl_crossbar_send, port);
  port->sender.run_team = sl_crossbar_send_all;
  port->socket = sl_socket_of(&port->sender, sl_crossbar_transport);
  chip->sim.pool.capacity += chip->config.crossbar.queue_depth;
  sl_tlb_init(&port->tlb, arena, chip->config.tlb.entries, chip->config.memory.page_bytes);
  sl_mapper_init(&port->slice_map, chip, SL_ROLE_L2_SLICE,
                 sl_arena_format(arena, "sm%u.l2_slice", number), chip->l2_clock);
}

static void init_slice_port(sl_slice_port *port, sl_crossbar *crossbar, uint32_t number) {
  sl_chip *chip = crossbar->chip;
  const sl_config *config = &chip->config;
  const char *name = sl_arena_format(&chip->sim.arena, "slice%u.arbiter", number);
  *port = (sl_slice_port){
      .crossbar = crossbar,
      .waiting = sl_chip_take(chip, config->sm.count, sizeof(sl_payload *)),
      .pins = {.rst_ni = 1,
               .policy_i = (uint8_t)config->arbiter.policy,
               .busy_cycles_i = (uint8_t)config->arbiter.busy_cycles,
               .conflict_window_cycles_i = (uint8_t)config->arbiter.conflict_window_cycles,
               .conflict_cycles_i = (uint8_t)config->arbiter.conflict_cycles,
               .retry_cycles_i = (uint8_t)config->arbiter.retry_cycles}};
  sl_process_init(&port->arbiter, chip->l2_clock, SL_COMMIT, name, sl_crossbar_arbitrate, port);
  sl_process_init(&port->responder, chip->l2_clock, SL_BY_PRIORITY,
                  sl_arena_format(&chip->sim.arena, "slice%u.port", number), sl_crossbar_respond,
                  port);
  port->responder.run_team = sl_crossbar_respond_all;
  port->socket = sl_socket_of(&port->arbiter, NULL);
  port->socket.response_process = &port->responder;
  if (chip->fast)
    return;
  sl_block_site site = {.shape = {.kind = SL_BANK_ARBITER, .requesters = config->sm.count},
                        .role = SL_ROLE_ARBITER,
                        .name = name,
                        .clock = chip->l2_clock};
  port->block = sl_chip_custom_block(chip, &site);
  port->has_timers = port->pins.busy_cycles_i || port->pins.conflict_window_cycles_i;
  port->twin = port->block ? sl_block_twin_inside(port->block) : sl_chip_twin(chip, site.shape);
  if (port->twin)
    sl_process_switch(&port->arbiter,
                      port->block ? sl_crossbar_arbitrate_watched : sl_crossbar_arbitrate_twin);
  if (!port->block)
    port->arbiter.run_team = sl_crossbar_arbitrate_twins;
}

void sl_crossbar_init(sl_crossbar *crossbar, sl_chip *chip) {
  const sl_config *config = &chip->config;
  *crossbar =
      (sl_crossbar){.chip = chip,
                    .from_sm = sl_transfer_times_at(config->crossbar.request_bytes_per_cycle),
                    .from_slice = sl_transfer_times_at(config->l2.bytes_per_cycle),
                    .response_bytes_per_cycle = config->crossbar.response_bytes_per_cycle,
                    .sm_ports = sl_chip_take(chip, config->sm.count, sizeof(sl_sm_port)),
                    .slice_ports = sl_chip_take(chip, config->slices, sizeof(sl_slice_port))};
  if (sl_chip_failed(chip))
    return;
  sl_pages_init(&crossbar->pages, config);
  sl_tlb_init(&crossbar->shared_tlb, &chip->sim.arena, config->tlb.shared_entries,
              config->tlb.shared_page_bytes);
  for (uint32_t sm = 0; sm < config->sm.count; sm++)
    init_sm_port(&crossbar->sm_ports[sm], crossbar, sm);
  for (uint32_t slice = 0; slice < config->slices; slice++)
    init_slice_port(&crossbar->slice_ports[slice], crossbar, slice);
}

void sl_crossbar_empty_tlbs(sl_crossbar *crossbar) {
  crossbar->shared_tlb.count = 0;
  for (uint32_t sm = 0; sm < crossbar->chip->config.sm.count; sm++)
    crossbar->sm_ports[sm].tlb.count = 0;
}
