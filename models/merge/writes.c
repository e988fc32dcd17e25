// The writes that leave the merge stage, and their acknowledgements.
#include "models/merge/parts.h"

void sl_merge_acknowledge(sl_merge_stage *stage, sl_payload *write) {
  stage->counters->acknowledged += write->stores;
  stage->writes_unanswered--;
  for (uint32_t i = 0; i < stage->fence_count; i++)
    stage->fences[i].unanswered -= (int32_t)(write->tag - stage->fences[i].writes_before) < 0;
  sl_pool_give(&stage->chip->sim.pool, write);
}

void sl_merge_send_write(sl_merge_stage *stage, sl_merge_way how, sl_payload *write, uint64_t now) {
  if (write->op != SL_OP_REDUCTION)
    stage->counters->sectors_out += sl_sector_count(write->sectors);
  write->owner = stage->owner;
  write->tag = stage->writes_sent++;
  if (stage->behind_l1)
    stage->writes_unanswered++;
  else
    stage->counters->acknowledged += write->stores;
  if (!how.blocking) {
    sl_queue_push(stage->below.requests, write, now, 0);
    return;
  }
  uint64_t ps = stage->cycle * stage->process.clock->period_ps;
  sl_transport(&stage->below, write, &ps);
  if (stage->behind_l1)
    sl_merge_acknowledge(stage, write);
}

void sl_merge_keep_opener(sl_merge_stage *stage, sl_payload *store, uint64_t address) {
  sl_list_append(&stage->openers, store);
  store->next.ready_cycle = address;
  if (SL_UNLIKELY(stage->opener_count == SL_MERGE_MAX_ENTRIES + 1))
    sl_pool_give(&stage->chip->sim.pool, sl_list_take(&stage->openers));
  else
    stage->opener_count++;
}

// Our buffer's writes leave in order, so the first opener is theirs. Another design's may not, or
// may have none.
SL_APART static sl_payload *find_opener(sl_merge_stage *stage, uint64_t address) {
  sl_payload *found = NULL;
  for (uint32_t left = stage->opener_count; left; left--) {
    sl_payload *opener = sl_list_take(&stage->openers);
    if (!found && opener->next.ready_cycle == address)
      found = opener;
    else
      sl_list_append(&stage->openers, opener);
  }
  stage->opener_count -= found != NULL;
  return found ? found : sl_pool_take(&stage->chip->sim.pool, &(sl_payload){.sm = stage->sm});
}

static sl_payload *take_opener(sl_merge_stage *stage, sl_merge_way how, uint64_t address) {
  if (!how.plain && (!stage->opener_count || stage->openers.first->next.ready_cycle != address))
    return find_opener(stage, address);
  stage->opener_count--;
  return sl_list_take(&stage->openers);
}

// Moves a write that is part of a line to its place, with its data.
static void place_in_line(const sl_merge_stage *stage, const sl_merge_pins *pins,
                          sl_payload *write) {
  uint64_t line = pins->out_address_o & -(uint64_t)stage->chip->config.memory.line_bytes;
  unsigned first = (unsigned)(pins->out_address_o - line) / SL_SECTOR_BYTES;
  write->address = write->virtual_address = line;
  for (unsigned s = 0; first && s < SL_MAX_SECTORS; s++)
    write->bytes.sector[s] = s < first ? 0 : pins->out_mask_o.sector[s - first];
  size_t offset = (size_t)first * SL_SECTOR_BYTES;
  if (write->data)
    memcpy(write->data->bytes + offset, pins->out_data_o, SL_MAX_LINE_BYTES - offset);
}

void sl_merge_send_entry(sl_merge_stage *stage, sl_merge_way how, const sl_merge_pins *pins,
                         uint64_t now) {
  sl_payload *write = take_opener(stage, how, pins->out_address_o);
  write->bytes = pins->out_mask_o;
  if (!how.plain)
    place_in_line(stage, pins, write);
  write->sectors = sl_sectors_touched(write->bytes);
  write->stores = pins->out_stores_o;
  write->op = SL_OP_STORE;
  write->flags = write->missed = write->repeats = 0;
  if (how.plain || write->sectors) {
    sl_merge_send_write(stage, how, write, now);
    return;
  }
  stage->counters->acknowledged += write->stores; // another design may acknowledge on its own
  sl_pool_give(&stage->chip->sim.pool, write);
}
