#include "bridges/api/caveats.h"

#include "models/blocks/hash/maps/map.h"

#include <inttypes.h>

void sl_warn_of_config(const sl_config *config, const sl_gpgpusim_notes *notes,
                       sl_warnings *warnings) {
  if (notes->ignored_count)
    sl_warn(warnings, SL_NOTE, "%s: ignored %zu option%s: %s", config->name, notes->ignored_count,
            notes->ignored_count == 1 ? "" : "s", notes->ignored);
  for (size_t i = 0; i < notes->warning_count; i++)
    sl_warn(warnings, SL_WARNING, "%s", notes->warnings[i]);
  uint32_t doubled = sl_gpgpusim_doubled_slices(config);
  if (doubled)
    sl_warn(warnings, SL_WARNING,
            "GPGPU-Sim's IPOLY slice map is uneven: %u of the %u slices get twice the load of the "
            "others; --set l2.slice_map=ipoly spreads it evenly",
            doubled, config->slices);
  sl_warn_of_masks(config, warnings);
  if (*config->gpu.notice)
    sl_warn(warnings, SL_WARNING, "%s", config->gpu.notice);
  if (*config->adapted)
    sl_warn(warnings, SL_NOTE, "to fit the L2's shape, %s", config->adapted);
}

void sl_warn_of_kernel(sl_caveats *caveats, const sl_config *config, const sl_kernel_result *kernel,
                       sl_warnings *warnings) {
  uint32_t traced = kernel->launch.sm_version;
  if (traced && config->sm.version && traced != config->sm.version)
    sl_warn(warnings, SL_WARNING, "the trace was made for sm_%u, and %s is sm_%u", traced,
            config->name, config->sm.version);
  caveats->unknown_instructions += kernel->counters.sm.unknown_instructions;
  caveats->unmodelled_instructions += kernel->counters.sm.unmodelled_instructions;
}

void sl_warn_of_totals(const sl_caveats *caveats, sl_warnings *warnings) {
  if (caveats->unknown_instructions)
    sl_warn(warnings, SL_NOTE,
            "%" PRIu64 " instructions had unknown opcodes, and were timed as integer ones",
            caveats->unknown_instructions);
  if (caveats->unmodelled_instructions)
    sl_warn(warnings, SL_LEFT_OUT,
            "%" PRIu64 " instructions only took time: texture and surface traffic, waits on an "
            "mbarrier or a cluster, and rare cache controls are not modelled",
            caveats->unmodelled_instructions);
}
