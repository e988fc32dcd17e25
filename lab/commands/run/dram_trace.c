#include "lab/commands/run/dram_trace.h"

#include "lab/cli/outcome.h"
#include "lab/report/text.h"

static void write_sectors(lab_dram_trace *trace, const char *start, uint64_t address,
                          unsigned sectors) {
  for (; sectors; sectors &= sectors - 1) {
    char line[32];
    uint64_t offset = (uint64_t)sl_lowest_bit(sectors) * SL_SECTOR_BYTES;
    stpcpy(sl_put_digits(stpcpy(line, start), address + offset, 16), "\n");
    fputs(line, trace->file.stream);
    trace->lines++;
  }
}

static void notify(void *context, const sl_monitor_event *event) {
  if (event->kind != SL_SAW_POP || event->link != SL_TO_DRAM || event->is_response)
    return;
  write_sectors(context, "LD 0x", event->payload->address, event->pop.read_sectors);
  write_sectors(context, "ST 0x", event->payload->address, event->pop.written_sectors);
}

// The format has no room for a mark or a seal, so any file of that name may be the user's.
bool lab_dram_trace_open(lab_dram_trace *trace, const char *path, sl_gpu *gpu, sl_error *error) {
  sl_monitor *monitor = sl_gpu_monitor(gpu, error);
  if (!monitor || !lab_output_open(&trace->file, path, &sl_plain_file, error))
    return false;
  trace->listener = (sl_listener){.notify = notify, .context = trace};
  sl_monitor_add(monitor, &trace->listener);
  if (sl_monitor_config(monitor)->dram.ecc == SL_ECC_IN_BAND)
    sl_warn(&lab_warnings, SL_NOTE, "%s lacks the sectors of ECC, which have no address", path);
  return true;
}

void lab_dram_trace_close(lab_dram_trace *trace, uint64_t flushed_sectors, sl_error *error) {
  if (!trace->file.stream)
    return;
  if (error->status == SL_OK && flushed_sectors)
    sl_warn(&lab_warnings, SL_NOTE, "%s lacks the %s flushed from L2 between kernels",
            trace->file.output.name, lab_count(flushed_sectors, "sector").text);
  if (error->status == SL_OK && !trace->lines)
    sl_warn(&lab_warnings, SL_WARNING, "%s is empty: nothing reached DRAM during a kernel",
            trace->file.output.name);
  if (error->status == SL_OK)
    (void)sl_output_commit(&trace->file, error);
  sl_output_discard(&trace->file);
}
