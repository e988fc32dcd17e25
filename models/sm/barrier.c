// A block's numbered barriers.
//
// One that names no count of warps waits for all that have not ended, since real traces have warps
// that never come. Older traces lack a barrier's number or its count, so when all of a block's
// warps wait, the barrier with the highest number lets its warps go.
#include "models/sm/sm.h"

static void release(sl_sm *sm, unsigned block, sl_barrier *barrier) {
  sm->blocks[block].at_barrier &= ~barrier->waiting;
  for (uint32_t left = barrier->waiting; left; left &= left - 1) {
    sl_warp *warp = &sm->warps[block * sm->warps_per_block + sl_lowest_bit(left)];
    warp->cycle = sm->process.clock->cycle + sm->config->barrier_cycles;
    sl_sm_plan(sm, warp, SL_WARP_SLEEPING, warp->cycle);
  }
  *barrier = (sl_barrier){0};
}

static bool is_complete(const sl_resident_block *resident, const sl_barrier *barrier) {
  return barrier->expected ? barrier->arrivals >= barrier->expected
                           : !(resident->live_warps & ~barrier->arrived);
}

void sl_barriers_review(sl_sm *sm, unsigned block) {
  sl_resident_block *resident = &sm->blocks[block];
  for (unsigned number = 0; number < SL_BARRIERS; number++)
    if (resident->barriers[number].waiting && is_complete(resident, &resident->barriers[number]))
      release(sm, block, &resident->barriers[number]);
  for (unsigned number = SL_BARRIERS; resident->at_barrier == resident->live_warps && number--;)
    if (resident->barriers[number].waiting)
      release(sm, block, &resident->barriers[number]);
}

void sl_barrier_arrive(sl_sm *sm, sl_warp *warp, sl_inst inst, uint64_t now) {
  sl_resident_block *resident = &sm->blocks[warp->block];
  sl_barrier *barrier = &resident->barriers[inst.argument % SL_BARRIERS];
  uint32_t bit = UINT32_C(1) << (warp->number - warp->block * sm->warps_per_block);
  resident->has_arrivals = true;
  barrier->arrived |= bit;
  barrier->arrivals++;
  barrier->expected = (uint16_t)(inst.flags >> SL_INST_BARRIER_WARPS_SHIFT);
  if (inst.flags & SL_INST_ARRIVES) {
    sl_sm_plan(sm, warp, SL_WARP_SLEEPING, now + 1);
  } else {
    warp->state = SL_WARP_HELD;
    barrier->waiting |= bit;
    resident->at_barrier |= bit;
  }
  if (is_complete(resident, barrier))
    release(sm, warp->block, barrier);
  if (resident->at_barrier == resident->live_warps)
    sl_barriers_review(sm, warp->block);
}
