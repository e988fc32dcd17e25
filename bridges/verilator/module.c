#include "bridges/verilator/module.h"

#include "bridges/verilator/cache.h"

#include <stdlib.h>
#include <string.h>

#ifdef SL_WITHOUT_VERILATOR
const sl_module *sl_module_load(const sl_block_shape *shape, const sl_rtl_source *source,
                                const sl_rtl_options *options, sl_error *error) {
  (void)shape, (void)source, (void)options;
  sl_error_set(error, SL_BAD_INPUT,
               "this build has left out Verilog; build with -DSECTORLAB_VERILATOR=ON");
  return NULL;
}
#else
extern const sl_shim sl_shim_merge_16x128, sl_shim_arbiter_64, sl_shim_arbiter_256, sl_shim_hash;

static const sl_module *built_in(const sl_block_shape *shape) {
  if (shape->kind == SL_SET_HASH)
    return &sl_shim_hash;
  if (shape->kind == SL_BANK_ARBITER) // requesters that never ask change nothing
    return shape->requesters <= 64 ? &sl_shim_arbiter_64 : &sl_shim_arbiter_256;
  return strcmp(sl_shape_size(shape).text, SL_BUILT_IN_MERGE_SIZE) == 0 ? &sl_shim_merge_16x128
                                                                        : NULL;
}

const sl_module *sl_module_load(const sl_block_shape *shape, const sl_rtl_source *source,
                                const sl_rtl_options *options, sl_error *error) {
  const sl_module *module = source || options->shows_signals ? NULL : built_in(shape);
  return module ? module : sl_cache_load(shape, source, options, error);
}
#endif

typedef struct instance {
  sl_block block;
  sl_shim_instance *verilated;
  sl_block_ops ops;
  const sl_shim *shim;
  sl_block_site site;
  sl_rtl_options options;
  bool is_finishing;
  bool was_stopped; // in the call under way, by the watchdog
  sl_error stop;    // and why
} instance;

_Static_assert(offsetof(instance, verilated) == SL_SHIM_INSTANCE_OFFSET, "the shim looks there");

static void pass_on(const instance *self, const char *printed) {
  if (printed && self->options.print)
    self->options.print(self->options.print_context, printed);
}

static bool ask_watchdog(sl_block *block, uint64_t turns) {
  instance *self = (instance *)block;
  self->was_stopped = self->options.watchdog &&
                      !self->options.watchdog(self->options.watchdog_context,
                                              turns == SL_SHIM_TURNS_UNWATCHED, &self->stop);
  return !self->was_stopped;
}

// A module's last words are the ones that say why it stopped.
static void append_last_lines(sl_error *error, const char *printed) {
  enum { MOST_LINES = 8 };
  size_t end = strlen(printed), lines = 0;
  end -= printed[end - 1] == '\n';
  size_t first = end;
  while (first && end - first < sizeof error->message / 2 &&
         (printed[first - 1] != '\n' || ++lines < MOST_LINES))
    first--;
  sl_error_append(error, "\n%.*s", (int)(end - first), printed + first);
}

static bool take_report(sl_block *block, sl_shim_report report, sl_error *error) {
  instance *self = (instance *)block;
  if (!report.failure || self->is_finishing) {
    pass_on(self, report.printed);
    return true;
  }
  bool by_watchdog = self->was_stopped;
  self->was_stopped = false;
  if (by_watchdog && self->stop.status != SL_CHECK_FAILED) {
    *error = self->stop;
    return false;
  }
  sl_site_error(&self->site, error, "the module stopped: %s",
                by_watchdog ? self->stop.message : report.failure);
  if (report.printed)
    append_last_lines(error, report.printed);
  return false;
}

static void destroy(sl_block *block) {
  instance *self = (instance *)block;
  sl_error too_late; // final blocks run when the results are out
  self->is_finishing = true;
  self->shim->finish(block, &too_late);
  self->shim->destroy(self->verilated);
  free(self);
}

static void find_offsets(const sl_shim *shim, const sl_block_shape *shape, uint32_t *offsets) {
  sl_port ports[SL_MAX_PORTS];
  size_t count = sl_block_ports(shape, ports), found = 0;
  for (size_t i = 0; shim->port_names[i]; i++)
    for (size_t p = 0; p < count; p++)
      if (strcmp(ports[p].name, shim->port_names[i]) == 0)
        offsets[found++] = ports[p].offset;
  assert(found == count && !shim->port_names[count]);
}

sl_block *sl_module_instance(const sl_module *module, const sl_block_site *site,
                             const sl_rtl_options *options) {
  static const uint64_t no_cycle = 0;
  instance *self = malloc(sizeof *self);
  if (!self)
    return NULL;
  uint32_t offsets[SL_MAX_PORTS];
  find_offsets(module, &site->shape, offsets);
  *self = (instance){.block = {&self->ops},
                     .ops = {module->evaluate, module->tick, destroy, NULL},
                     .shim = module,
                     .site = *site,
                     .options = *options};
  sl_shim_host host = {&self->block, site->clock ? &site->clock->cycle : &no_cycle, take_report,
                       ask_watchdog};
  self->verilated = module->create(site->name, offsets, host);
  if (self->verilated)
    return &self->block;
  free(self);
  return NULL;
}

size_t sl_module_signals(sl_block *block, const sl_shim_signal **signals) {
  const instance *self = (instance *)block;
  return self->shim->signals(self->verilated, signals);
}
