#include "models/mmu/mmu.h"

void sl_address_space_init(sl_address_space *space, sl_chip *chip) {
  const sl_config *config = &chip->config;
  sl_pages_init(&space->pages, config);
  sl_tlb_init(&space->shared_tlb, &chip->sim.arena, config->tlb.shared_entries,
              config->tlb.shared_page_bytes);
}

// Hardware deals blocks over clusters of unequal sizes, so no stride of blocks stays in one half
// of L2. The parity of the SM's bits has that effect, and splits the SMs evenly.
static uint8_t half_of(uint32_t sm) {
  return (uint8_t)__builtin_parity(sm);
}

void sl_mmu_init(sl_mmu *mmu, sl_chip *chip, const sl_clock *clock, sl_address_space *space,
                 uint32_t sm) {
  const sl_config *config = &chip->config;
  *mmu = (sl_mmu){
      .config = config, .space = space, .has_halves = config->has_halves, .half = half_of(sm)};
  sl_tlb_init(&mmu->tlb, &chip->sim.arena, config->tlb.entries, config->memory.page_bytes);
  sl_mapper_init(&mmu->slice_map, chip, SL_ROLE_L2_SLICE, sl_chip_path(chip, "sm", sm, "l2_slice"),
                 clock);
  sl_chip_list_counters(chip, sl_chip_path(chip, "sm", sm, "mmu"), &mmu->counters,
                        offsetof(sl_counters, mmu), sizeof mmu->counters);
}

static uint32_t translation_cycles(sl_mmu *mmu, uint64_t address) {
  mmu->counters.lookups++;
  if (sl_tlb_look_up(&mmu->tlb, address))
    return 0;
  bool walks = !sl_tlb_look_up(&mmu->space->shared_tlb, address);
  mmu->counters.misses++;
  mmu->counters.walks += walks;
  return mmu->config->tlb.miss_cycles + (walks ? mmu->config->tlb.walk_cycles : 0);
}

static sl_routing look_up(void *context, uint64_t address) {
  sl_mmu *mmu = context;
  address = sl_physical_address(&mmu->space->pages, address);
  return (sl_routing){.address = address, .output = sl_mapper_index(&mmu->slice_map, address)};
}

static sl_routing route(void *context, sl_payload *request) {
  sl_mmu *mmu = context;
  const sl_pages *pages = &mmu->space->pages;
  sl_routing routing = look_up(mmu, request->address);
  if (mmu->has_halves && routing.output % 2 != mmu->half) {
    routing.output ^= 1;
    request->flags |= SL_FLAG_FAR;
  }
  if (mmu->tlb.capacity)
    routing.wait_cycles = translation_cycles(mmu, request->address);
  if (pages->managed_count && mmu->config->memory.snoop_cycles &&
      sl_pages_need_snoop(pages, request->address, sl_op_writes(request->op))) {
    mmu->counters.snoops++;
    request->delay_cycles = (uint16_t)mmu->config->memory.snoop_cycles;
  }
  return routing;
}

static void flush(void *context, const sl_flush *what) {
  sl_mmu *mmu = context;
  if (what->parts & SL_FLUSH_TRANSLATIONS)
    mmu->tlb.count = mmu->space->shared_tlb.count = 0;
}

const sl_router_ops sl_mmu_router = {route, look_up, flush};
