#include "waves/focus.h"

#include <ctype.h>
#include <string.h>

enum { FULL_SCORE_CHANGES = 2, PORT_SCORE = 16, LANE_SCORE = 32, WRITE_SCORE = 128 };

static sl_unit *unit_of(sl_focus *focus, const char *path, sl_arena *arena) {
  size_t length = strcspn(path, "."), kind_length = length;
  while (kind_length && isdigit((unsigned char)path[kind_length - 1]))
    kind_length--;
  sl_unit **link = &focus->units, *first_of_kind = NULL;
  for (; *link; link = &(*link)->next) {
    const sl_unit *unit = *link;
    if (strncmp(unit->name, path, length) == 0 && !unit->name[length])
      return *link;
    if (unit->kind_length == kind_length && strncmp(unit->name, path, kind_length) == 0)
      first_of_kind = unit->first_of_kind;
  }
  sl_unit *unit = *link = sl_arena_alloc(arena, 1, sizeof *unit);
  if (unit)
    *unit = (sl_unit){.name = sl_arena_format(arena, "%.*s", (int)length, path),
                      .kind_length = kind_length,
                      .first_of_kind = first_of_kind ? first_of_kind : unit,
                      .leader = unit,
                      .shown = unit};
  return unit;
}

void sl_focus_init(sl_focus *focus, sl_signal *signals, uint64_t period_ps, sl_arena *arena) {
  *focus = (sl_focus){.stretch_ps = SL_STRETCH_CYCLES * period_ps};
  for (sl_signal *signal = signals; signal && !arena->failed; signal = signal->next)
    signal->unit = unit_of(focus, signal->path, arena);
}

static void show_leaders(sl_focus *focus) {
  for (sl_unit *unit = focus->units; unit; unit = unit->next)
    if (!unit->is_pinned)
      unit->shown = unit->leader;
}

static void end_stretch(sl_focus *focus) {
  if (focus->score > focus->best_score) {
    focus->best_score = focus->score;
    focus->best_stretch = focus->stretch;
    show_leaders(focus);
  }
  focus->score = 0;
}

static uint64_t score_of(const sl_signal *signal, const uint64_t *value) {
  if (signal->kind != SL_SIGNAL_LANE)
    return signal->bits == 1 || signal->role == SL_SIGNAL_OUTPUT ? PORT_SCORE : 0;
  sl_lane_value lane;
  memcpy(&lane, value, sizeof lane);
  return sl_op_writes(lane.op) ? WRITE_SCORE : LANE_SCORE;
}

static uint64_t current_score(const sl_focus *focus, const sl_unit *unit) {
  return unit->stretch == focus->stretch ? unit->score : 0;
}

void sl_focus_count(sl_focus *focus, uint64_t time_ps, sl_signal *signal, const uint64_t *value) {
  if (time_ps >= (focus->stretch + 1) * focus->stretch_ps) {
    end_stretch(focus);
    focus->stretch = time_ps / focus->stretch_ps;
  }
  if (signal->stretch != focus->stretch) {
    signal->stretch = focus->stretch;
    signal->writes_in_stretch = signal->others_in_stretch = 0;
  }
  uint64_t score = score_of(signal, value);
  uint32_t *count = score == WRITE_SCORE ? &signal->writes_in_stretch : &signal->others_in_stretch;
  if (++*count > FULL_SCORE_CHANGES)
    score = sl_min(score, 1);
  sl_unit *unit = signal->unit, *kind = unit->first_of_kind;
  uint64_t lead = current_score(focus, kind->leader);
  unit->score = current_score(focus, unit) + score;
  unit->stretch = focus->stretch;
  if (unit->score > lead) {
    kind->leader = unit;
    focus->score += unit->score - lead;
  }
}

static bool has_word(const char *text, const char *word) {
  for (const char *at = strstr(text, word); at && *at; at = strstr(at + 1, word))
    if ((at == text || !isalnum((unsigned char)at[-1])) &&
        !isalnum((unsigned char)at[strlen(word)]))
      return true;
  return false;
}

void sl_focus_pin(sl_focus *focus, const char *text) {
  for (sl_unit *unit = focus->units; unit; unit = unit->next) {
    if (has_word(text, unit->name)) {
      unit->first_of_kind->shown = unit;
      unit->first_of_kind->is_pinned = true;
    }
  }
}

static void show_consumer(sl_focus *focus, const sl_signal *lane) {
  for (sl_unit *unit = focus->units; unit; unit = unit->next) {
    sl_unit *kind = unit->first_of_kind;
    if (kind != lane->unit->first_of_kind && !kind->is_pinned &&
        !strcmp(unit->name, lane->consumer))
      kind->shown = unit;
  }
}

void sl_focus_finish(sl_focus *focus, const sl_signal *signals, bool shows_best) {
  end_stretch(focus);
  if (!shows_best)
    show_leaders(focus);
  for (const sl_signal *signal = signals; signal; signal = signal->next)
    if (signal->consumer && signal->unit && sl_focus_shows(signal))
      show_consumer(focus, signal);
}
