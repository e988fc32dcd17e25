// A warp's accesses: their addresses, their bounds, and the values of buffers with contents.
#include "models/workload/language/arithmetic.h"
#include "models/workload/language/warp.h"

#include <inttypes.h>

// The usual shape: all lanes, rising or falling by small even steps.
static bool find_even_shape(sl_slot *address) {
  const int64_t *lanes = address->lanes;
  uint64_t stride = (uint64_t)lanes[1] - (uint64_t)lanes[0], strays = 0, differing = 0;
  for (unsigned lane = 1; lane < SL_WARP_LANES; lane++) {
    strays |= ((uint64_t)lanes[lane] - (uint64_t)lanes[lane - 1]) ^ stride;
    differing |= (uint64_t)(lanes[lane] ^ lanes[0]);
  }
  if (strays || differing >> 48) // so no step wraps round
    return false;
  address->shape = sl_even_shape(lanes[0], (int64_t)stride);
  return true;
}

static void find_shape(sl_slot *address, uint32_t active) {
  if (active == UINT32_MAX && find_even_shape(address))
    return;
  uint32_t others = active & (active - 1);
  int64_t first = address->lanes[sl_lowest_bit(active)], least = first, most = first;
  uint64_t stride = others ? (uint64_t)address->lanes[sl_lowest_bit(others)] - (uint64_t)first : 0;
  uint64_t expected = (uint64_t)first, strays = 0, differing = 0;
  SL_EACH_LANE(lane, others) {
    int64_t offset = address->lanes[lane];
    expected += stride;
    strays |= expected ^ (uint64_t)offset;
    differing |= (uint64_t)first ^ (uint64_t)offset;
    least = offset < least ? offset : least;
    most = offset > most ? offset : most;
  }
  address->shape = (sl_address_shape){.lanes = active,
                                      .is_strided = !strays,
                                      .first = first,
                                      .stride = (int64_t)stride,
                                      .least = least,
                                      .most = most,
                                      .differing_bits = differing};
}

static bool fits(const sl_step *step, int64_t offset) {
  return !__builtin_add_overflow(offset, step->operands[0].constant, &offset) && offset >= 0 &&
         (uint64_t)offset + step->variant <= step->array->bytes;
}

static bool is_aligned(const sl_step *step, uint64_t offset) {
  return !((step->array->address + offset + (uint64_t)step->operands[0].constant) &
           (step->variant - 1));
}

// Finds the first lane at fault.
static bool refuse(const sl_kernel_warp *warp, const sl_step *step, const sl_slot *address) {
  const sl_kernel_array *array = step->array;
  int64_t size = (int64_t)array->element_bytes;
  SL_EACH_LANE(lane, warp->active) {
    int64_t offset = address->lanes[lane], index;
    if (__builtin_add_overflow(offset / size, step->operands[0].constant / size, &index))
      return sl_kernel_warp_fail(warp, step, lane, SL_KERNEL_OVERFLOW);
    if (!fits(step, offset))
      return sl_kernel_warp_fail(warp, step, lane,
                                 "%s[%" PRId64 "] reaches outside the %" PRIu64 " elements",
                                 array->name, index, sl_kernel_elements(array));
    if (!is_aligned(step, (uint64_t)offset))
      return sl_kernel_warp_fail(warp, step, lane,
                                 "%s[%" PRId64 "] is not aligned to the width of %u bytes",
                                 array->name, index, step->variant);
  }
  return false;
}

static unsigned list_addresses(const sl_slot *address, uint64_t base, uint64_t *addresses) {
  unsigned count = 0;
  SL_EACH_LANE(lane, address->shape.lanes) {
    addresses[count++] = base + (uint64_t)address->lanes[lane];
  }
  return count;
}

// Adding whole words to every address only turns the banks round, so the passes stay the same.
static void issue_shared(const sl_kernel_warp *warp, const sl_step *step, sl_slot *address,
                         uint64_t base) {
  sl_shared_op op = sl_shared_op_of(step->inst);
  uint8_t key = (uint8_t)((op == SL_SHARED_ATOMIC ? 0x80U : 0) | step->variant << 2 | (base & 3));
  if (address->shape.passes_key != key) {
    uint64_t addresses[SL_WARP_LANES];
    unsigned count = list_addresses(address, base, addresses);
    address->shape.passes = sl_shared_passes(addresses, count, step->variant, op);
    address->shape.passes_key = key;
  }
  sl_inst inst = step->inst;
  inst.argument = address->shape.passes;
  sl_thread_block_add(warp->block, inst);
}

static bool read_contents(const sl_kernel_warp *warp, const sl_step *step, const sl_slot *address) {
  const sl_kernel_array *array = step->array;
  sl_slot *slots = warp->contents_slots;
  unsigned shift = sl_lowest_bit(array->element_bytes);
  int64_t *indices = sl_slot_changed(&slots[SL_CONTENTS_INDEX_SLOT]);
  int64_t *values = sl_slot_changed(&warp->slots[step->result]);
  SL_EACH_LANE(lane, warp->active) {
    indices[lane] = (address->lanes[lane] + step->operands[0].constant) >> shift;
  }
  for (uint32_t i = 0; i < array->contents.count; i++)
    if (!sl_kernel_warp_evaluate(warp, &array->contents.steps[i], slots))
      return false;
  SL_EACH_LANE(lane, warp->active) {
    int64_t value =
        array->values ? array->values[indices[lane]] : sl_operand_in(slots, array->element, lane);
    if (value < 0 || (uint64_t)value > sl_low_bits(8 * step->variant))
      return sl_kernel_warp_fail(warp, step, lane,
                                 "%s[%" PRId64 "] would hold %" PRId64 ", which is no u%u",
                                 array->name, indices[lane], value, 8 * step->variant);
    values[lane] = value;
  }
  return true;
}

static inline bool check_place(const sl_kernel_warp *warp, const sl_step *step) {
  sl_slot *address = &warp->slots[step->operands[0].slot];
  const sl_address_shape *shape = &address->shape;
  if (shape->lanes != warp->active)
    find_shape(address, warp->active);
  return (fits(step, shape->least) && fits(step, shape->most) &&
          is_aligned(step, (uint64_t)shape->first) &&
          !(shape->differing_bits & (step->variant - 1))) ||
         refuse(warp, step, address);
}

static bool check_target(const sl_kernel_warp *warp, sl_step copy) {
  copy.array = copy.target;
  copy.operands[0] = copy.operands[1];
  return check_place(warp, &copy);
}

static bool access_array(sl_kernel_warp *warp, const sl_step *step) {
  sl_slot *address = &warp->slots[step->operands[0].slot];
  const sl_address_shape *shape = &address->shape;
  if (!check_place(warp, step) || (step->target && !check_target(warp, *step)))
    return false;
  uint64_t base = step->array->address + (uint64_t)step->operands[0].constant;
  sl_access access = {.pc = step->pc, .lanes = warp->active};
  if (step->array->space == SL_KERNEL_SHARED) {
    issue_shared(warp, step, address, base);
  } else if (shape->is_strided) {
    sl_thread_block_add_strided(warp->block, step->inst, access, base + (uint64_t)shape->first,
                                shape->stride);
  } else {
    uint64_t addresses[SL_WARP_LANES];
    list_addresses(address, base, addresses);
    sl_thread_block_add_listed(warp->block, step->inst, access, addresses);
  }
  return !step->array->has_contents || !step->result || read_contents(warp, step, address);
}

// A cursor holds its place along the ring, from which the node's address is computed.
bool sl_kernel_warp_cursor(sl_kernel_warp *warp, const sl_step *step) {
  uint64_t nodes = sl_kernel_elements(step->array);
  SL_EACH_LANE(lane, warp->active) {
    int64_t place = sl_operand_in(warp->slots, step->operands[0], lane);
    if (place < 0 || (uint64_t)place >= nodes)
      return sl_kernel_warp_fail(warp, step, lane,
                                 "%s[%" PRId64 "] reaches outside the %" PRIu64 " nodes",
                                 step->array->name, place, nodes);
    sl_slot_changed(&warp->slots[step->result])[lane] = place;
  }
  return true;
}

static void chase(sl_kernel_warp *warp, const sl_step *step) {
  const sl_kernel_array *ring = step->array;
  uint64_t nodes = sl_kernel_elements(ring), addresses[SL_WARP_LANES];
  int64_t *places = sl_slot_changed(&warp->slots[step->result]);
  unsigned count = 0;
  SL_EACH_LANE(lane, warp->active) {
    uint64_t place = (uint64_t)places[lane];
    uint64_t node = ring->shuffled ? sl_kernel_shuffle((uint64_t)ring->seed, place, nodes) : place;
    addresses[count++] = ring->address + node * ring->element_bytes;
    places[lane] = place + 1 == nodes ? 0 : (int64_t)place + 1;
  }
  sl_thread_block_add_listed(warp->block, step->inst,
                             (sl_access){.pc = step->pc, .lanes = warp->active}, addresses);
}

// An access with no lane left only takes its issue slot.
bool sl_kernel_warp_access(sl_kernel_warp *warp, const sl_step *step) {
  uint32_t entered = warp->active;
  bool ok = true;
  if (step->is_guarded)
    warp->active = sl_kernel_warp_lanes_where(warp, step->guard);
  if (step->clears_result)
    sl_slot_fill(&warp->slots[step->result], 0, 0);
  if (!warp->active) {
    sl_inst idle = {.kind = SL_INST_ALU, .result = SL_NO_REGISTER};
    memcpy(idle.sources, step->inst.sources, sizeof idle.sources);
    sl_thread_block_add(warp->block, idle);
  } else if (step->kind == SL_STEP_CHASE) {
    chase(warp, step);
  } else {
    ok = access_array(warp, step);
  }
  warp->active = entered;
  return ok;
}
