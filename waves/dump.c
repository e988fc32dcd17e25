#include "waves/dump.h"

#include "tlm/util/text.h"

#include <string.h>

sl_lane_value sl_lane_value_of(const sl_payload *payload) {
  return (sl_lane_value){.address = payload->address,
                         .id = payload->id,
                         .pc = payload->pc,
                         .sm = payload->sm,
                         .warp = payload->warp,
                         .op = payload->op,
                         .space = payload->space,
                         .sectors = payload->sectors};
}

void sl_lane_describe(const sl_lane_value *value, const char *place,
                      char text[SL_SIGNAL_TEXT_BYTES]) {
  sl_payload payload = {.address = value->address,
                        .sm = value->sm,
                        .warp = value->warp,
                        .op = value->op,
                        .space = value->space,
                        .sectors = value->sectors};
  char *at = sl_payload_describe(&payload, stpcpy(text, place));
  at = sl_put_digits(stpcpy(at, " pc 0x"), value->pc, 16);
  sl_put_digits(stpcpy(at, " #"), value->id, 10);
}

static void write_value(sl_dump *dump, const sl_signal *signal, const uint64_t *value) {
  if (signal->kind == SL_SIGNAL_BITS) {
    sl_fst_write_bits(&dump->file, signal, value);
  } else if (signal->kind == SL_SIGNAL_TEXT) {
    sl_fst_write_text(&dump->file, signal, (const char *)value);
  } else if (signal->kind == SL_SIGNAL_LABEL) {
    char text[SL_SIGNAL_TEXT_BYTES];
    signal->describe(value, text);
    sl_fst_write_text(&dump->file, signal, text);
  } else {
    sl_lane_value lane;
    char text[SL_SIGNAL_TEXT_BYTES];
    memcpy(&lane, value, sizeof lane);
    sl_lane_describe(&lane, "", text);
    sl_fst_write_text(&dump->file, signal, text);
  }
}

// Writes a blank, or the 0 of a one-bit pulse.
static void write_rest(sl_dump *dump, const sl_signal *signal) {
  if (signal->kind == SL_SIGNAL_BITS)
    sl_fst_write_bits(&dump->file, signal, &(uint64_t){0});
  else
    sl_fst_write_text(&dump->file, signal, "");
}

static void push_pulse(sl_dump *dump, sl_pulse pulse) {
  size_t at = dump->pulse_count++;
  for (; at && dump->pulses[(at - 1) / 2].end_ps > pulse.end_ps; at = (at - 1) / 2)
    dump->pulses[at] = dump->pulses[(at - 1) / 2];
  dump->pulses[at] = pulse;
}

static sl_pulse pop_pulse(sl_dump *dump) {
  sl_pulse *heap = dump->pulses, first = heap[0], last = heap[--dump->pulse_count];
  size_t at = 0;
  for (size_t child = 1; child < dump->pulse_count; at = child, child = 2 * at + 1) {
    child += child + 1 < dump->pulse_count && heap[child + 1].end_ps < heap[child].end_ps;
    if (heap[child].end_ps >= last.end_ps)
      break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return first;
}

static void move_to(sl_dump *dump, uint64_t time_ps) {
  sl_fst_advance(&dump->file, time_ps);
  if (time_ps < dump->next_cycle_ps)
    return;
  uint64_t cycle = time_ps / dump->period_ps;
  dump->next_cycle_ps = (cycle + 1) * dump->period_ps;
  sl_fst_write_bits(&dump->file, dump->cycle, &cycle);
}

static void end_pulses_before(sl_dump *dump, uint64_t time_ps) {
  while (dump->pulse_count && dump->pulses[0].end_ps < time_ps) {
    sl_pulse pulse = pop_pulse(dump);
    if (pulse.signal->pulse_end_ps > pulse.end_ps) {
      push_pulse(dump, (sl_pulse){pulse.signal->pulse_end_ps, pulse.signal});
      continue;
    }
    pulse.signal->pulse_end_ps = 0;
    move_to(dump, pulse.end_ps);
    write_rest(dump, pulse.signal);
  }
}

bool sl_dump_declare(sl_dump *dump, sl_arena *arena, sl_error *error) {
  size_t pulsed = 0;
  for (const sl_signal *signal = dump->signals; signal; signal = signal->next)
    pulsed += signal->pulse_ps != 0;
  dump->pulses = sl_arena_alloc(arena, pulsed, sizeof *dump->pulses);
  sl_focus_init(&dump->focus, dump->signals, dump->period_ps, arena);
  return sl_fst_declare(&dump->file, dump->signals, arena, error);
}

void sl_dump_begin(sl_dump *dump, uint64_t time_ps) {
  dump->has_begun = true;
  dump->begin_ps = time_ps;
  move_to(dump, time_ps);
  for (const sl_signal *signal = dump->signals; signal; signal = signal->next) {
    if (signal == dump->cycle)
      continue;
    if (signal->has_initial && !signal->pulse_ps)
      write_value(dump, signal, signal->initial);
    else if (signal->pulse_ps || signal->kind != SL_SIGNAL_BITS)
      write_rest(dump, signal);
    else // GTKWave would fill an x with red, as for a fault
      sl_fst_write_undriven(&dump->file, signal);
  }
}

void sl_dump_change(sl_dump *dump, uint64_t time_ps, sl_signal *signal, const uint64_t *value) {
  end_pulses_before(dump, time_ps);
  move_to(dump, time_ps);
  write_value(dump, signal, value);
  if (dump->file.error.status == SL_OK)
    sl_focus_count(&dump->focus, time_ps, signal, value);
  if (!signal->pulse_ps)
    return;
  if (!signal->pulse_end_ps)
    push_pulse(dump, (sl_pulse){time_ps + signal->pulse_ps, signal});
  signal->pulse_end_ps = time_ps + signal->pulse_ps;
}

void sl_dump_end(sl_dump *dump, uint64_t time_ps) {
  end_pulses_before(dump, time_ps);
  move_to(dump, time_ps);
}
