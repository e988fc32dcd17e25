// An SM as far as memory can see it: when each warp issues its accesses.
//
// A warp waits for its source registers, its scheduler, the pipe of its instruction, and its
// block's barriers. It is issued ahead of time until its next access, booking its cycles in
// calendars, so whichever warp was ready first goes first. Traces name no predicates, so a branch
// waits for the warp's last comparison. Left out: instruction fetch, register banks, mbarriers,
// clusters and textures.
#pragma once

#include "models/gpu/chip.h"
#include "models/sm/calendar.h"
#include "models/sm/coalescer.h"
#include "models/sm/pipe.h"

// A register holds the cycle from which it can be read, less the SM's `epoch`. One that waits for
// memory holds this plus the number of requests that it waits for. Only blocking transport can
// answer more than 2^30 cycles ahead; the register is then ready too early.
#define SL_REGISTER_PENDING (UINT32_C(1) << 31)

enum { SL_ASYNC_GROUPS = 16, SL_LONGEST_BOOKING_CYCLES = 64 };

typedef enum sl_warp_state {
  SL_WARP_FREE,
  SL_WARP_SLEEPING, // on the agenda, to be issued further
  SL_WARP_ISSUED,   // on the agenda, for its instruction or its end to take effect
  SL_WARP_WAITING,  // for responses
  SL_WARP_HELD,     // at a barrier, a fence or the load-store unit
} sl_warp_state;

// One of the host's cache lines.
typedef struct sl_warp {
  const uint64_t *next, *end;
  uint64_t cycle; // the first in which it may issue
  uint64_t predicate_cycle;
  uint64_t access_cycle;   // the first in which it may issue another global or local access
  uint64_t answered_cycle; // when its last response is there
  uint32_t unanswered;
  sl_warp_state state;
  uint16_t number, block;
  uint8_t scheduler;
  bool has_groups;           // a warp in this place has closed a group of copies
  bool has_stored, branched; // the latter since its last store
} sl_warp;

// A warp's registers, with RZ before R0 so that those in use lie together, and its groups of
// asynchronous copies.
typedef struct sl_scoreboard {
  uint32_t skipped; // so that RZ starts one of the host's cache lines
  uint32_t registers[SL_NO_REGISTER + 1];
  uint32_t open_group, oldest_group;
  uint32_t group_unanswered[SL_ASYNC_GROUPS]; // by group, modulo their number
  uint32_t padding[29];                       // to an odd number of the host's cache lines
} sl_scoreboard;

typedef struct sl_scheduler {
  sl_pipe *pipes[SL_INST_BRANCH]; // by kind; NULL if the pipe takes all that a scheduler issues
  uint64_t tensor_cycle;          // the first in which the tensor pipe is free, times SL_MMA_UNITS
  sl_pipe own_pipes[SL_INST_SPECIAL];
  sl_calendar calendar;
} sl_scheduler;

typedef struct sl_barrier {
  uint32_t arrived, waiting;   // masks of warps
  uint16_t arrivals, expected; // the latter is 0 for all warps
} sl_barrier;

typedef struct sl_resident_block {
  uint32_t live_warps, at_barrier; // masks
  bool has_written, has_arrivals;
  sl_barrier barriers[SL_BARRIERS];
} sl_resident_block;

// The load-store unit takes warps in the order in which they come, but stays with one whose
// accesses issue back to back. It sends one instruction's lines at a time.
typedef struct sl_lsu {
  uint32_t first_waiting, waiting_count; // in the ring `waiting_warps`
  uint64_t take_cycle;                   // the first in which it can take another
  uint32_t sent, count;                  // of `lines`
  uint32_t batch_lines;     // how many it may hold back while L1's queue still has enough
  uint64_t last_line_cycle; // before which the banks' conflicts keep the last line from L1
  uint64_t requests_made;
  uint64_t *requested;                 // the counter of this instruction's sectors
  uint64_t free_cycle, answered_cycle; // of blocking transport
  uint16_t tag;                        // what waits for the lines; see lsu.c
  uint8_t waiting_warps[SL_MAX_WARPS];
  sl_payload model; // what the lines have in common
  sl_coalesced lines;
} sl_lsu;

typedef enum sl_sm_state {
  SL_SM_RESTING,
  SL_SM_RUNNING,
  SL_SM_ENDING,  // no more blocks will come
  SL_SM_CLOSING, // waits for the fence that ends its part of the kernel
} sl_sm_state;

typedef struct sl_sm {
  alignas(SL_HOST_LINE_BYTES) sl_chip *chip;
  const sl_sm_config *config;
  sl_sim *sim;
  sl_warp *warps;
  sl_scoreboard *scoreboards;
  sl_scheduler *schedulers;
  uint64_t calendar_word; // the calendars have forgotten what is before it
  sl_socket below;
  uint64_t epoch;
  uint16_t latency[SL_INST_KINDS];
  uint32_t number;
  sl_sm_state state;
  uint32_t warps_per_block;
  uint64_t used_blocks; // mask
  sl_resident_block *blocks;
  // The warps to wake, as a heap of their cycle times SL_MAX_WARPS plus their number.
  uint32_t agenda_count;
  uint64_t agenda[SL_MAX_WARPS];
  uint64_t launch_cycle; // the first in which another warp can start
  uint64_t end_cycle;    // of its last kernel
  sl_outbox *dispatcher; // is told when a block ends
  sl_sm_counters counters;
  sl_process process;
  sl_lsu lsu;
  sl_calendar lsu_calendar;
  uint64_t lost_cycles; // a mask: those of each 64 in which the schedulers cannot issue
  sl_pipe double_pipe;
  uint32_t *constant_tags;
  bool has_constants;
} sl_sm;

void sl_sm_init(sl_sm *sm, sl_chip *chip, sl_clock *clock, sl_outbox *dispatcher, uint32_t number);

// Starts a block in a free place. The code stays as it is until the block has ended.
void sl_sm_start_block(sl_sm *sm, unsigned block, const sl_thread_block *code, uint64_t now);

// Says that no more blocks will come.
void sl_sm_end_kernel(sl_sm *sm, uint64_t now);

// Between the SM's own files.

SL_NOINLINE void sl_sm_end_block(sl_sm *sm, unsigned block);
void sl_sm_plan(sl_sm *sm, sl_warp *warp, sl_warp_state state, uint64_t cycle);
// Issues the warp's instructions until one needs the present time, or the warp has to wait.
SL_NOINLINE void sl_warp_issue(sl_sm *sm, sl_warp *warp, uint64_t now);
// Returns when it can next take an instruction, or SL_NEVER if it has none or waits for room.
uint64_t sl_lsu_send(sl_sm *sm, bool blocking, uint64_t now);
sl_prefetch_fn sl_lsu_prefetch;
void sl_lsu_receive(sl_sm *sm, uint64_t now);
// Sends the fence that ends the kernel on this SM, unless there is no room yet.
SL_COLD void sl_lsu_close(sl_sm *sm, uint64_t now);

void sl_barrier_arrive(sl_sm *sm, sl_warp *warp, sl_inst inst, uint64_t now);
// Lets warps go on that waited only for warps that have ended or cannot come.
void sl_barriers_review(sl_sm *sm, unsigned block);

void sl_constants_init(sl_sm *sm);
void sl_constants_clear(sl_sm *sm);
// Returns the latency of the load at `words`, and sets the number of its distinct addresses.
uint32_t sl_constants_load(sl_sm *sm, const uint64_t *words, uint32_t *passes);

// Holds the load-store unit for `cycles` or its least time, and returns when that starts.
static inline uint64_t sl_lsu_book(sl_sm *sm, uint64_t from, uint32_t *cycles) {
  *cycles =
      (uint32_t)sl_max(sl_min(*cycles, SL_LONGEST_BOOKING_CYCLES), sm->config->lsu_issue_cycles);
  return sl_calendar_book_many(&sm->lsu_calendar, from, *cycles);
}

// As a signed byte, RZ is -1.
static inline uint32_t *sl_register(sl_scoreboard *scoreboard, unsigned number) {
  enum { R0 = (SL_NO_REGISTER + 1) / 2 };
  return scoreboard->registers + R0 + (ptrdiff_t)(int8_t)number;
}

// Has the host fetch what issuing the warp will read first: its code and its lowest registers.
static inline void sl_warp_prefetch(const sl_sm *sm, unsigned number) {
  const char *code = (const char *)sm->warps[number].next;
  const char *registers = (const char *)sl_register(&sm->scoreboards[number], SL_NO_REGISTER);
  for (size_t at = 0; at < 2 * (size_t)SL_HOST_LINE_BYTES; at += SL_HOST_LINE_BYTES) {
    sl_prefetch(code + at);
    sl_prefetch(registers + at);
  }
}

// How many registers the instruction's result fills.
static inline unsigned sl_result_count(unsigned result, unsigned wide) {
  return (unsigned)sl_min(1U << wide, SL_NO_REGISTER - result);
}
