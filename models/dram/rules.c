#include "models/dram/rules.h"

#include "tlm/util/bits.h"

#include <assert.h>

enum { TURNAROUND_CLOCKS = 2 }; // of the data bus, from reading to writing

sl_dram_rules sl_dram_rules_of(const sl_dram_timing *t) {
  uint64_t column = sl_max(t->ccd_short, t->burst), write_data_end = (uint64_t)t->cwl + t->burst;
  uint64_t bus_free = (uint64_t)t->cl + t->burst + TURNAROUND_CLOCKS;
  const struct {
    sl_dram_command earlier, later;
    sl_dram_scope scope;
    uint64_t clocks;
  } table[] = {
      {SL_ACTIVATE, SL_READ, SL_SAME_BANK, t->rcd_read},
      {SL_ACTIVATE, SL_WRITE, SL_SAME_BANK, t->rcd_write},
      {SL_ACTIVATE, SL_PRECHARGE, SL_SAME_BANK, t->ras},
      {SL_ACTIVATE, SL_ACTIVATE, SL_SAME_BANK, t->rc},
      {SL_ACTIVATE, SL_ACTIVATE, SL_SAME_GROUP, t->rrd_long},
      {SL_ACTIVATE, SL_ACTIVATE, SL_SAME_CHANNEL, t->rrd_short},
      {SL_PRECHARGE, SL_ACTIVATE, SL_SAME_BANK, t->rp},
      {SL_READ, SL_PRECHARGE, SL_SAME_BANK, sl_max(t->rtp, 1)},
      {SL_READ, SL_READ, SL_SAME_GROUP, t->ccd_long},
      {SL_READ, SL_READ, SL_SAME_CHANNEL, column},
      {SL_READ, SL_WRITE, SL_SAME_GROUP, t->ccd_long},
      {SL_READ, SL_WRITE, SL_SAME_CHANNEL,
       sl_max(sl_max(bus_free, t->cwl + column) - t->cwl, t->rtw)},
      {SL_WRITE, SL_PRECHARGE, SL_SAME_BANK, write_data_end + t->wr},
      {SL_WRITE, SL_WRITE, SL_SAME_GROUP, t->ccd_long},
      {SL_WRITE, SL_WRITE, SL_SAME_CHANNEL, column},
      {SL_WRITE, SL_READ, SL_SAME_GROUP, sl_max(write_data_end + t->wtr_long, t->ccd_long)},
      {SL_WRITE, SL_READ, SL_SAME_CHANNEL, sl_max(write_data_end + t->wtr_short, column)},
  };
  sl_dram_rules rules = {0};
  for (size_t i = 0; i < SL_COUNT(table); i++) {
    assert(sl_dram_rule_exists(table[i].earlier, table[i].scope, table[i].later));
    rules.clocks[table[i].earlier][table[i].scope][table[i].later] = table[i].clocks;
  }
  return rules;
}
