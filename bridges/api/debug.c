// A debugger's access, which is refused whenever it could be wrong.
#include "bridges/api/jobs.h"
#include "bridges/api/splice.h"

static const char *fault_of(const sectorlab_gpu *gpu, const sectorlab_access *access) {
  if (!gpu->ports)
    return "a GPU holds data only if it has a port";
  if (access->op == SECTORLAB_LOAD)
    return access->read_bytes ? NULL : "read_bytes is NULL";
  if (access->op != SECTORLAB_STORE)
    return "op is not a load or a store";
  return gpu->settings.check_data ? "check_data knows only a workload's stores" : NULL;
}

static const char *obstacle_to(const sectorlab_gpu *gpu, const sectorlab_access *access) {
  if (!sl_gpu_is_still(gpu->model))
    return "accesses are under way or in a merge buffer; drain and fence, or flush, first";
  for (const sectorlab_port *port = gpu->ports; port; port = port->next)
    if (port->may_hold)
      return "a component may hold these bytes; flush first";
  for (size_t first = 0; access->op == SECTORLAB_LOAD && first < access->size;) {
    sl_piece piece = sl_piece_at(access, first, gpu->config.memory.line_bytes);
    if (!sl_gpu_peek(gpu->model, piece.line, (uint8_t[SL_MAX_LINE_BYTES]){0}))
      return "an L1 has newer bytes than L2; fence first";
    first += piece.size;
  }
  return NULL;
}

static bool perform(sectorlab_gpu *gpu, const sectorlab_access *access, sl_error *error) {
  for (size_t first = 0; first < access->size;) {
    sl_piece piece = sl_piece_at(access, first, gpu->config.memory.line_bytes);
    sl_line_data data = {0};
    first += piece.size;
    if (access->op == SECTORLAB_LOAD) {
      sl_gpu_peek(gpu->model, piece.line, data.bytes);
      sl_piece_read(access, &piece, &data);
      continue;
    }
    sl_piece_write(access, &piece, &data);
    if (!sl_gpu_poke(gpu->model, piece.line, &data, piece.mask, error))
      return false;
  }
  return true;
}

sectorlab_status sectorlab_debug(sectorlab_gpu *gpu, const sectorlab_access *access) {
  sectorlab_access checked;
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_STARTED, access);
  if (status || (status = sl_access_read(gpu, __func__, access, &checked)))
    return status;
  const char *fault = fault_of(gpu, &checked), *why = fault ? fault : obstacle_to(gpu, &checked);
  if (why)
    return sl_api_fail(gpu, fault ? SECTORLAB_MISUSE : SECTORLAB_BUSY, "%s: %s", __func__, why);
  sl_error error;
  return sl_api_simulated(gpu, perform(gpu, &checked, &error), &error); // half a store ends the run
}
