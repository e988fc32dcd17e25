#include "models/merge/writes.h"

void sl_merge_acknowledge(sl_merge_stage *stage, sl_payload *write, unsigned epoch) {
  stage->counters.acknowledged += write->stores;
  stage->writes_unanswered--;
  for (uint32_t i = 0; i < stage->fence_count; i++)
    stage->fences[i].unanswered -=
        stage->fences[i].unanswered && (int16_t)(stage->fences[i].epoch - epoch) >= 0;
  sl_pool_free(&stage->sim->pool, write);
}

SL_NOINLINE static void send_blocking(sl_merge_stage *stage, sl_payload *write) {
  uint64_t time_ps = stage->cycle * stage->process.clock->period_ps;
  sl_transport(&stage->below, write, &time_ps);
  if (!stage->posts_writes)
    sl_merge_acknowledge(stage, write, stage->epoch);
}

void sl_merge_send_write(sl_merge_stage *stage, sl_payload *write, uint64_t now) {
  if (write->op != SL_OP_REDUCTION)
    stage->counters.sectors_out += sl_sector_count(write->sectors);
  write->route_length = 0; // it was posted to this stage, so nobody above waits for it
  sl_route_push(write, stage->epoch);
  if (stage->posts_writes)
    stage->counters.acknowledged += write->stores;
  else
    stage->writes_unanswered++;
  if (stage->is_blocking)
    send_blocking(stage, write);
  else
    sl_queue_push(stage->below.requests, write, now, 0);
}

static sl_payload *take_first_kept(sl_merge_stage *stage) {
  sl_payload *store = sl_list_take(&stage->allocating_stores);
  stage->allocating_store_count--;
  stage->kept_by_tag[sl_partial_tag(store->address)]--;
  return store;
}

// Another design may allocate more entries than it ever sends, so the list has a bound.
void sl_merge_keep_store(sl_merge_stage *stage, sl_payload *store, uint64_t address) {
  store->address = address;
  sl_list_append(&stage->allocating_stores, store);
  stage->kept_by_tag[sl_partial_tag(address)]++;
  if (SL_UNLIKELY(stage->allocating_store_count++ == SL_MERGE_MAX_ENTRIES + 1))
    sl_pool_free(&stage->sim->pool, take_first_kept(stage));
}

SL_NOINLINE static sl_payload *search_kept(sl_merge_stage *stage, uint64_t address) {
  sl_payload *found = NULL;
  for (uint32_t left = stage->allocating_store_count; left; left--) {
    sl_payload *store = take_first_kept(stage);
    if (!found && store->address == address)
      found = store;
    else
      sl_merge_keep_store(stage, store, store->address);
  }
  return found ? found
               : sl_pool_alloc(
                     &stage->sim->pool,
                     &(sl_payload){.virtual_address = address & -(uint64_t)stage->line_bytes,
                                   .sm = stage->sm});
}

// Our buffer's writes leave in order, so the first store is theirs. Another design's may not, or
// may have none.
sl_payload *sl_merge_take_store(sl_merge_stage *stage, uint64_t address) {
  if (!stage->allocating_store_count || stage->allocating_stores.first->address != address)
    return search_kept(stage, address);
  sl_payload *store = take_first_kept(stage);
  sl_prefetch(stage->allocating_stores.first);
  return store;
}

// A write counts as on its way for as long as others press behind it.
void sl_merge_note_sent(sl_merge_stage *stage, const sl_payload *write) {
  stage->sent_lines[stage->sent_count % SL_MAX_BUSY_WRITES] = write->address;
  stage->sent_count = stage->allocating_store_count ? stage->sent_count + 1 : 0;
}

SL_NOINLINE bool sl_merge_finds_line_busy(const sl_merge_stage *stage, const sl_payload *store,
                                          uint64_t address) {
  if (store->flags & SL_FLAG_BYPASS_L1)
    return false;
  for (uint32_t age = 1; age <= sl_min(stage->busy_writes, stage->sent_count); age++)
    if (stage->sent_lines[(stage->sent_count - age) % SL_MAX_BUSY_WRITES] == store->address)
      return true;
  if (!stage->kept_by_tag[sl_partial_tag(address)])
    return false;
  for (const sl_payload *kept = stage->allocating_stores.first; kept; kept = kept->next.payload)
    if (kept->address == address)
      return true;
  return false;
}
