// An SM as far as memory can see it: when each warp issues its accesses.
//
// A warp waits for its source registers, its scheduler, the load-store and FP64 units, and its
// block's barriers. It is issued ahead of time until its next access, booking its cycles in
// calendars, so whichever warp was ready first goes first. Traces name no predicates, so a branch
// waits for the warp's last comparison. Left out: instruction fetch, register banks, the width of
// the other units, and the constant and texture caches.
#pragma once

#include "models/chip.h"
#include "models/sm/calendar.h"
#include "models/sm/coalescer.h"

// A register that waits for memory holds this plus the number of requests that it waits for.
#define SL_REGISTER_PENDING (UINT64_C(1) << 63)

enum { SL_ASYNC_GROUPS = 16 };

typedef enum sl_warp_state {
  SL_WARP_FREE,
  SL_WARP_SLEEPING, // on the agenda, to be issued further
  SL_WARP_ISSUED,   // on the agenda, for its instruction or its end to take effect
  SL_WARP_WAITING,  // for responses
  SL_WARP_HELD,     // at a barrier, a fence or the load-store unit
} sl_warp_state;

typedef struct sl_warp {
  const uint64_t *next, *end;
  uint64_t cycle; // the first in which it may issue
  uint64_t predicate_cycle;
  uint64_t access_cycle;   // the first in which it may issue another global or local access
  uint64_t answered_cycle; // when its last response is there
  sl_calendar *scheduler;
  sl_warp_state state;
  uint32_t unanswered;
  uint8_t number, block;
  bool has_stored, branched;                   // the latter since its last store
  uint32_t open_group, oldest_group;           // of asynchronous copies
  uint32_t group_unanswered[SL_ASYNC_GROUPS];  // by group, modulo their number
  uint64_t register_cycle[SL_NO_REGISTER + 9]; // when each can be read
} sl_warp;

typedef struct sl_resident_block {
  sl_thread_block code;
  uint32_t live_warps, at_barrier; // masks
  bool has_written;
} sl_resident_block;

// The load-store unit takes the oldest warp that waits, and sends one instruction's lines at a
// time.
typedef struct sl_lsu {
  uint64_t waiting_warps; // mask
  uint64_t take_cycle;    // the first in which it can take another
  uint32_t sent;
  uint64_t requests_made;
  uint64_t free_cycle, answered_cycle; // of blocking transport
  sl_payload model;                    // what the lines have in common
  sl_coalesced lines;
} sl_lsu;

typedef enum sl_sm_state {
  SL_SM_RESTING,
  SL_SM_RUNNING,
  SL_SM_ENDING,  // no more blocks will come
  SL_SM_CLOSING, // waits for the fence that ends its part of the kernel
} sl_sm_state;

typedef struct sl_sm {
  sl_process process;
  sl_socket below;
  sl_chip *chip;
  const sl_sm_config *config;
  const sl_process *dispatcher; // woken when a block ends
  uint32_t number;
  sl_sm_state state;
  uint32_t warps_per_block;
  uint64_t used_blocks;  // mask
  uint64_t launch_cycle; // the first in which another warp can start
  uint64_t end_cycle;    // of its last kernel
  uint16_t latency[SL_INST_KINDS];
  // The warps to wake, as a heap of their cycle times SL_MAX_WARPS plus their number.
  uint32_t agenda_count;
  uint64_t agenda[SL_MAX_WARPS];
  uint64_t calendar_word; // the calendars have forgotten what is before it
  sl_calendar *calendars; // the load-store unit's, the FP64 unit's, then the schedulers'
  sl_warp *warps;
  sl_resident_block *blocks;
  uint8_t blocks_by_age[SL_MAX_WARPS]; // those in use, the oldest first
  sl_lsu lsu;
} sl_sm;

enum { SL_LSU_CALENDAR, SL_DOUBLE_CALENDAR, SL_SCHEDULER_CALENDARS };

void sl_sm_init(sl_sm *sm, sl_chip *chip, const sl_process *dispatcher, uint32_t number);
void sl_sm_free(sl_sm *sm);

// Starts a block in a free place, swapping buffers with `code`. For the commit phase.
void sl_sm_start_block(sl_sm *sm, sl_thread_block *code);

// Says that no more blocks will come. For the commit phase.
void sl_sm_end_kernel(sl_sm *sm);

// Between the SM's own files.

void sl_sm_end_block(sl_sm *sm, unsigned block);
void sl_sm_plan(sl_sm *sm, sl_warp *warp, sl_warp_state state, uint64_t cycle);
// Issues the warp's instructions until one needs the present time, or the warp has to wait.
void sl_warp_issue(sl_sm *sm, sl_warp *warp);
void sl_lsu_send(sl_sm *sm);
void sl_lsu_receive(sl_sm *sm);
// Sends the fence that ends the kernel on this SM, unless there is no room yet.
void sl_lsu_close(sl_sm *sm);
