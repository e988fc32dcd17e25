// Follows every request through the GPU, and accounts for each picosecond of its time.
//
// A journey is a run of steps without gaps, each at one place, and each either fixed (an idle GPU
// takes as long) or a wait. A load that misses is answered by a fetch, its own or another load's.
// It then takes over that fetch's steps for the time in which it waited, so a journey is the load's
// critical path, and names the cause wherever that lies.
#pragma once

#include "models/gpu/monitor/monitor.h"

typedef enum sl_place {
  SL_AT_LSU,
  SL_AT_L1,
  SL_AT_MERGE,
  SL_AT_TLB,
  SL_AT_CROSSBAR,
  SL_AT_ARBITER,
  SL_AT_FABRIC,
  SL_AT_L2,
  SL_AT_DRAM,
  SL_AT_DRAM_ROW,
  SL_AT_DRAM_REFRESH,
  SL_PLACES,
} sl_place;

// The name that scripts see, such as "dram_refresh".
const char *sl_place_name(sl_place place);

// The kind of unit that a step's number counts there: "sm", "slice" or "channel".
const char *sl_place_unit(sl_place place);

// The kinds from SL_STEP_WAIT on are waits.
typedef enum sl_step_kind {
  SL_STEP_FIXED,
  SL_STEP_LOOKUP,   // takes no time; `note` is the outcome
  SL_STEP_TRANSFER, // DRAM reads the columns; `note` is an sl_row_outcome
  SL_STEP_WAIT,
  SL_STEP_STALL, // `note` is the sl_stall
} sl_step_kind;

typedef enum sl_row_outcome { SL_ROW_HIT, SL_ROW_CLOSED, SL_ROW_CONFLICT } sl_row_outcome;

typedef struct sl_journey_step {
  uint64_t end_ps; // it starts where the one before ends
  uint64_t where;  // the set of a lookup, or the row in DRAM
  uint16_t unit;
  uint8_t bank;
  uint8_t place, kind, note;
  bool is_located;  // in DRAM: `unit`, `bank` and `where` are known
  bool is_borrowed; // from the fetch of another request
} sl_journey_step;

static inline bool sl_step_waits(const sl_journey_step *step) {
  return step->kind >= SL_STEP_WAIT;
}

// All zeros is an empty one.
typedef struct sl_journey {
  uint64_t id, address; // virtual
  uint32_t pc;
  uint16_t sm;
  uint8_t warp, op, space, sectors;
  uint64_t start_ps;
  sl_journey_step *steps;
  size_t count, capacity;
} sl_journey;

static inline uint64_t sl_journey_end_ps(const sl_journey *journey) {
  return journey->count ? journey->steps[journey->count - 1].end_ps : journey->start_ps;
}

// Reuses the memory of `to`. False if there is too little, which leaves it without steps.
bool sl_journey_copy(sl_journey *to, const sl_journey *from);
void sl_journey_free(sl_journey *journey);

// Says in a few words what happens in a step, such as "waits for refresh".
const char *sl_step_text(const sl_journey_step *step);
const char *sl_row_outcome_name(sl_row_outcome outcome);

typedef struct sl_journeys sl_journeys;

// `on_end` gets the journey of each load, atomic and fence as its SM takes the answer. Destroy the
// result once the GPU has stopped running.
sl_journeys *sl_journeys_create(sl_gpu *gpu, void (*on_end)(void *context, const sl_journey *),
                                void *context, sl_error *error);
void sl_journeys_destroy(sl_journeys *journeys);

// Nobody waits for a store or a reduction, so its journey is kept only if it is asked for, before
// the run. It goes as far as the write can be told from others, and is empty until it has begun.
const sl_journey *sl_journeys_follow_write(sl_journeys *journeys, uint64_t id);

// False if memory has run out, so that journeys were lost.
bool sl_journeys_check(const sl_journeys *journeys, sl_error *error);
