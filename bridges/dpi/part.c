#include "bridges/dpi/part.h"

#include "bridges/testbench/checker.h"
#include "bridges/testbench/driver.h"

#include <stdlib.h>
#include <string.h>

// A pipeline's clock and reset are optional ports too, but here the test bench drives the stages.
static sl_block_shape with_optional_inputs(sl_block_shape shape) {
  if (!sl_descriptor_of(&shape)->may_be_pipelined)
    shape.optional_ports = (uint8_t)((1U << sl_optional_ports_of(&shape).count) - 1);
  return shape;
}

// A block without a reset gets one, in the byte after its pins.
static size_t reset_offset(const sl_block_shape *shape) {
  return sl_is_clocked(shape) ? sl_descriptor_of(shape)->reset_offset : sl_pins_size(shape);
}

sl_port_list sl_dpi_ports_of(const sl_block_shape *shape) {
  sl_block_shape whole = with_optional_inputs(*shape);
  sl_port_list ports = sl_ports_of(&whole);
  assert(ports.count < SL_MAX_PORTS && reset_offset(&whole) < SL_MAX_PINS_BYTES);
  if (sl_is_clocked(shape))
    return ports;
  memmove(ports.at + 1, ports.at, ports.count++ * sizeof *ports.at);
  ports.at[0] = (sl_block_port){"rst_ni", (uint32_t)reset_offset(&whole), 1, SL_PORT_RESET, NULL};
  return ports;
}

static bool in_reset(const sl_dpi_part *self) {
  return !self->pins.bytes[reset_offset(&self->site.shape)];
}

static void copy_outputs(const sl_dpi_part *self, sl_any_pins *to, const sl_any_pins *from) {
  SL_EACH_PORT(port, self->ports) {
    if (port->traits & SL_PORT_OUT)
      memcpy(to->bytes + port->offset, from->bytes + port->offset, sl_port_bytes(port));
  }
}

static void draw_inputs(sl_dpi_part *self) {
  const sl_block_shape *shape = &self->site.shape;
  uint64_t resets = self->traffic.resets;
  copy_outputs(self, &self->traffic.pins, &self->pins);
  sl_traffic_next(&self->traffic);
  memcpy(&self->pins, &self->traffic.pins, sl_pins_size(shape));
  if (!sl_is_clocked(shape))
    self->pins.bytes[reset_offset(shape)] = !self->latency_cycles || resets == self->traffic.resets;
}

// Stands for the user's design, whose outputs are on the pins already.
static sl_block *passive_block(void) {
  static const sl_block_ops ops = {sl_block_pass, sl_block_pass, sl_block_free, NULL};
  sl_block *block = malloc(sizeof *block);
  if (block)
    block->ops = &ops;
  return block;
}

bool sl_dpi_part_open(sl_dpi_part *self, sl_dpi_job job, const sl_block_shape *shape,
                      uint32_t latency_cycles, const char *name) {
  sl_block_site *site = &self->site;
  *site = (sl_block_site){.shape = with_optional_inputs(*shape),
                          .name = sl_arena_format(&self->arena, "%s", name),
                          .clock = &self->clock};
  self->job = job;
  self->ports = sl_dpi_ports_of(shape);
  self->latency_cycles = latency_cycles;
  self->stages = sl_arena_alloc(&self->arena, latency_cycles + 1, sizeof *self->stages);
  self->pins.bytes[reset_offset(&site->shape)] = !sl_is_clocked(shape);
  if (job == SL_DPI_STIMULUS)
    sl_dpi_part_seed(self, 1);
  else
    self->block = job == SL_DPI_MODEL ? sl_reference_create(&site->shape)
                  : job == SL_DPI_CONTRACT
                      ? sl_contract_create(site, passive_block())
                      : sl_lockstep_create(site, sl_reference_create(&site->shape), passive_block(),
                                           &self->tally);
  return (!self->arena.failed && (self->block || job == SL_DPI_STIMULUS)) ||
         sl_fail_memory(&self->error);
}

void sl_dpi_part_seed(sl_dpi_part *self, uint64_t seed) {
  self->traffic = sl_traffic_start(&self->site.shape, seed);
  draw_inputs(self);
}

void sl_dpi_part_close(sl_dpi_part *self) {
  sl_block_destroy(self->block);
  sl_arena_free(&self->arena);
}

static bool same_settings(const sl_dpi_part *self, const sl_any_pins *other) {
  sl_byte_range range = sl_settings_of(&self->site.shape);
  return !memcmp(self->pins.bytes + range.offset, other->bytes + range.offset, range.size);
}

// Fails with a bare cause unless the block has to take these inputs after those at the edge before.
static bool check_inputs(const sl_dpi_part *self, const sl_any_pins *pins, const sl_any_pins *last,
                         sl_error *error) {
  const sl_block_shape *shape = &self->site.shape;
  const sl_stimulus_rules *rules = sl_descriptor_of(shape)->stimulus;
  if (!sl_inputs_are_valid(shape, pins, error))
    return false;
  if (!rules->hold_requests || sl_pins_in_reset(shape, last))
    return true;
  sl_any_pins held;
  sl_block_port port;
  memcpy(&held, pins, sl_pins_size(shape));
  rules->hold_requests(shape, &held, last);
  sl_block_shape plain = *shape; // the optional inputs may hold anything beside a request
  plain.optional_ports = 0;
  return !sl_pins_differ(&plain, SL_INPUT, pins, &held, &port) ||
         sl_fail(error, SL_BAD_INPUT,
                 sl_is_clocked(shape) ? "%s did not hold until the request was served"
                                      : "%s does not fit the other inputs",
                 port.name);
}

static const sl_any_pins no_pins;

// Where the pins are kept that entered a pipeline as many cycles ago as it is long.
static sl_any_pins *oldest_stage(const sl_dpi_part *self) {
  return &self->stages[self->clock.cycle % self->latency_cycles];
}

// Runs the block on the inputs that the present outputs answer. A model's outputs go to the bench.
static bool evaluate(sl_dpi_part *self, sl_any_pins *pins) {
  memcpy(pins, self->latency_cycles ? oldest_stage(self) : &self->pins,
         sl_pins_size(&self->site.shape));
  copy_outputs(self, pins, &self->pins);
  if (!sl_block_evaluate(self->block, pins, &self->error))
    return false;
  if (self->job == SL_DPI_MODEL)
    copy_outputs(self, &self->pins, pins);
  return true;
}

bool sl_dpi_part_evaluate(sl_dpi_part *self) {
  sl_any_pins pins;
  sl_error glitch;
  return (self->latency_cycles || check_inputs(self, &self->pins, &no_pins, &glitch)) &&
         evaluate(self, &pins);
}

static bool blame_bench(sl_dpi_part *self) {
  return sl_site_fail(&self->site, &self->error, "wrong input: %s", self->error.message);
}

// In a reset the outputs are free, and so are the inputs but for the settings.
static bool tick_in_reset(sl_dpi_part *self) {
  sl_any_pins pins = {0};
  sl_byte_range settings = sl_settings_of(&self->site.shape);
  memcpy(pins.bytes + settings.offset, self->pins.bytes + settings.offset, settings.size);
  self->last = pins;
  self->has_been_reset = true;
  if (self->job == SL_DPI_MODEL)
    (void)sl_dpi_part_evaluate(self);
  return sl_block_tick(self->block, &pins, &self->error);
}

static bool tick_clocked(sl_dpi_part *self) {
  if (in_reset(self))
    return tick_in_reset(self);
  if (!self->has_been_reset && self->job != SL_DPI_MODEL)
    return true;
  if (self->has_been_reset && !same_settings(self, &self->last))
    return sl_site_fail(&self->site, &self->error,
                        "wrong input: a setting changed without a reset");
  if (!check_inputs(self, &self->pins, &self->last, &self->error))
    return blame_bench(self);
  self->checked_cycles++;
  return evaluate(self, &self->last) && sl_block_tick(self->block, &self->last, &self->error);
}

// A pipeline may keep its settings in registers. So an operand counts only if they have had the
// time to pass through every stage before it, and have held until its result.
static bool tick_combinational(sl_dpi_part *self) {
  uint32_t latency = self->latency_cycles;
  bool is_steady = !in_reset(self) && (!latency || same_settings(self, &self->last));
  self->steady_cycles = is_steady ? self->steady_cycles + 1 : 0;
  if (!in_reset(self) && !check_inputs(self, &self->pins, &no_pins, &self->error))
    return blame_bench(self);
  bool counts = self->steady_cycles > (latency ? 2 * latency + 1 : 0);
  self->checked_cycles += counts;
  sl_any_pins pins;
  if (self->job == SL_DPI_MODEL)
    (void)sl_dpi_part_evaluate(self);
  else if (counts && !evaluate(self, &pins))
    return false;
  if (latency)
    self->last = *oldest_stage(self) = self->pins;
  return true;
}

bool sl_dpi_part_tick(sl_dpi_part *self) {
  bool ok = true;
  if (self->job == SL_DPI_STIMULUS)
    draw_inputs(self);
  else
    ok = sl_is_clocked(&self->site.shape) ? tick_clocked(self) : tick_combinational(self);
  self->clock.cycle++;
  return ok;
}
