// Building a switch, and its untimed transport.
#include "models/interconnect/switch.h"

void sl_switch_init(sl_switch *self, sl_chip *chip, const sl_switch_config *config) {
  *self = (sl_switch){
      .config = *config,
      .credits = (int16_t)(config->queue_depth + config->return_cycles - 1),
      .requests = {"switch.requests", 0, sl_switch_receive_requests, self},
      .returns = {"switch.returns", config->return_cycles, sl_switch_receive_returns, self},
      .request_times = sl_transfer_times_at(config->request_bytes_per_cycle),
      .response_times = sl_transfer_times_at(config->output_bytes_per_cycle),
      .inputs = sl_chip_alloc(chip, config->inputs, sizeof *self->inputs),
      .outputs = sl_chip_alloc(chip, config->outputs, sizeof *self->outputs)};
}

static void transport(void *context, sl_payload *request, uint64_t *time_ps) {
  sl_switch_input *input = context;
  const sl_switch_config *config = &input->owner->config;
  sl_routing routing = config->router->route(input->router, request);
  sl_switch_output *output = &input->owner->outputs[routing.output];
  uint64_t cycles = 2 * (uint64_t)config->latency_cycles + routing.wait_cycles;
  *time_ps += (cycles + request->delay_cycles) * input->sender.clock->period_ps;
  request->address = routing.address;
  output->sectors += sl_sector_count(request->sectors);
  request->delay_cycles = 0;
  sl_transport(&output->socket, request, time_ps);
}

static void debug(void *context, sl_payload *payload) {
  sl_switch_input *input = context;
  uint64_t address = payload->address;
  sl_routing routing = input->owner->config.router->look_up(input->router, address);
  payload->address = routing.address;
  sl_debug(&input->owner->outputs[routing.output].socket, payload);
  payload->address = address;
}

static void flush(void *context, const sl_flush *what) {
  sl_switch_input *input = context;
  if (input->owner->config.router->flush)
    input->owner->config.router->flush(input->router, what);
}

static uint64_t idle_from_ps(const void *context) {
  const sl_switch_input *input = context;
  return input->credits == input->owner->credits && !input->unanswered ? 0 : SL_NEVER;
}

void sl_switch_input_init(sl_switch *self, uint32_t number, sl_clock *clock, const char *name,
                          void *router) {
  static const sl_target_ops ops = {transport, debug, flush, idle_from_ps};
  sl_switch_input *input = &self->inputs[number];
  *input = (sl_switch_input){
      .owner = self, .number = (uint16_t)number, .credits = self->credits, .router = router};
  sl_process_init_in_group(&input->sender, clock, SL_BY_PRIORITY, name, sl_switch_run_senders,
                           input);
  input->socket = sl_socket_of(&input->sender, &ops);
}

// Returns the process that drives it.
static sl_group_fn *add_arbiter(sl_switch_output *output, sl_chip *chip, const sl_clock *clock,
                                const char *name) {
  sl_block_site site = {
      .shape = {.kind = SL_BANK_ARBITER, .parameters = {output->owner->config.inputs}},
      .role = SL_ROLE_ARBITER,
      .name = name,
      .clock = clock};
  output->arbiter = sl_chip_custom_block(chip, &site);
  if (!output->arbiter) {
    output->arbiter = sl_chip_reference_block(chip, site.shape);
    if (sl_arbiter_changes_only_at_grants(&output->pins))
      return sl_switch_run_inlined_granters;
  } else if (site.shape.optional_ports) {
    sl_switch_describe_requests(output, chip, &site.shape);
  }
  return sl_switch_run_granters;
}

void sl_switch_output_init(sl_switch *self, uint32_t number, sl_clock *clock, sl_chip *chip,
                           const char *unit) {
  const sl_arbiter_config *arbiter = &self->config.arbiter;
  sl_switch_output *output = &self->outputs[number];
  *output = (sl_switch_output){
      .owner = self,
      .waiting = sl_chip_alloc(chip, self->config.inputs + 1, sizeof(sl_payload_list)),
      .pins = {.rst_ni = 1,
               .policy_i = (uint8_t)arbiter->policy,
               .busy_cycles_i = (uint8_t)arbiter->busy_cycles,
               .conflict_window_cycles_i = (uint8_t)arbiter->conflict_window_cycles,
               .conflict_cycles_i = (uint8_t)arbiter->conflict_cycles,
               .retry_cycles_i = (uint8_t)arbiter->retry_cycles}};
  const char *name = sl_chip_path(chip, unit, number, "arbiter");
  sl_group_fn *run = chip->fast ? sl_switch_run_granters : add_arbiter(output, chip, clock, name);
  sl_process_init_in_group(&output->granter, clock, SL_COMMIT, name, run, output);
  sl_process_init_in_group(&output->responder, clock, SL_BY_PRIORITY,
                           sl_chip_path(chip, unit, number, "port"), sl_switch_run_responders,
                           output);
  output->socket = sl_socket_of(&output->granter, NULL);
  output->socket.response_process = &output->responder;
}

// Neighbours in one partition have the same outboxes, and share a table of them.

static void connect_inputs(sl_switch *self, sl_chip *chip) {
  for (uint32_t from = 0; from < self->config.inputs; from++) {
    sl_switch_input *input = &self->inputs[from];
    if (from && input[-1].sender.clock == input->sender.clock) {
      input->to_outputs = input[-1].to_outputs;
      continue;
    }
    input->to_outputs = sl_chip_alloc(chip, self->config.outputs, sizeof(sl_outbox *));
    for (uint32_t to = 0; to < self->config.outputs && !sl_chip_failed(chip); to++)
      input->to_outputs[to] =
          sl_connect(input->sender.clock, self->outputs[to].granter.clock, &self->requests);
  }
}

static void connect_outputs(sl_switch *self, sl_chip *chip) {
  for (uint32_t from = 0; from < self->config.outputs; from++) {
    sl_switch_output *output = &self->outputs[from];
    if (from && output[-1].granter.clock == output->granter.clock) {
      output->to_inputs = output[-1].to_inputs;
      continue;
    }
    output->to_inputs = sl_chip_alloc(chip, self->config.inputs, sizeof(sl_outbox *));
    for (uint32_t to = 0; to < self->config.inputs && !sl_chip_failed(chip); to++)
      output->to_inputs[to] =
          sl_connect(output->granter.clock, self->inputs[to].sender.clock, &self->returns);
  }
}

void sl_switch_connect(sl_switch *self, sl_chip *chip) {
  if (sl_chip_failed(chip))
    return;
  connect_inputs(self, chip);
  connect_outputs(self, chip);
}
