#include "bridges/testbench/lockstep.h"

#include "bridges/testbench/monitor.h"

#include <string.h>

enum { WIDEST_SHOWN_BITS = 128 };

typedef struct lockstep {
  sl_monitor monitor; // of the reference model
  sl_block *rtl;
  sl_lockstep_tally *tally;
  size_t pins_size;
} lockstep;

static bool mismatch(const lockstep *self, const sl_block_port *port, const uint8_t *c,
                     const uint8_t *rtl, sl_error *error) {
  self->tally->mismatches++;
  memcpy(&self->tally->rtl_pins, rtl, self->pins_size);
  sl_site_error(&self->monitor.site, error, "mismatch on %s: C has ", port->name);
  if (port->bits <= WIDEST_SHOWN_BITS) {
    sl_append_port_value(error, port, c);
    sl_error_append(error, ", RTL has ");
    sl_append_port_value(error, port, rtl);
    return false;
  }
  unsigned byte = 0;
  while (c[port->offset + byte] == rtl[port->offset + byte])
    byte++;
  sl_error_append(error, "0x%02x, RTL has 0x%02x in byte %u, the first that differs",
                  c[port->offset + byte], rtl[port->offset + byte], byte);
  return false;
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  lockstep *self = (lockstep *)block;
  _Alignas(64) uint8_t rtl_pins[sizeof(sl_any_pins)]; // the C side works on the caller's
  memcpy(rtl_pins, pins, self->pins_size);
  if (!sl_block_evaluate(self->monitor.inner, pins, error) ||
      !sl_block_evaluate(self->rtl, rtl_pins, error))
    return false;
  self->tally->compared++;
  sl_block_port port;
  if (memcmp(pins, rtl_pins, self->pins_size) != 0 &&
      sl_pins_differ(&self->monitor.site.shape, SL_OUTPUT, pins, rtl_pins, &port))
    return mismatch(self, &port, pins, rtl_pins, error);
  return true;
}

// The two sides agreed on the pins at the last evaluation, so one set serves both.
static bool tick(sl_block *block, void *pins, sl_error *error) {
  lockstep *self = (lockstep *)block;
  return sl_block_tick(self->monitor.inner, pins, error) && sl_block_tick(self->rtl, pins, error);
}

static void destroy(sl_block *block) {
  sl_block *rtl = ((lockstep *)block)->rtl;
  sl_monitor_destroy(block);
  sl_block_destroy(rtl);
}

sl_block *sl_lockstep_create(const sl_block_site *site, sl_block *c, sl_block *rtl,
                             sl_lockstep_tally *tally) {
  static const sl_block_ops ops = {evaluate, tick, destroy, NULL};
  lockstep *self = sl_monitor_create(sizeof *self, &ops, site, c);
  if (!self) {
    sl_block_destroy(rtl);
    return NULL;
  }
  *self = (lockstep){self->monitor, rtl, tally, sl_pins_size(&site->shape)};
  if (rtl)
    return &self->monitor.block;
  destroy(&self->monitor.block);
  return NULL;
}
