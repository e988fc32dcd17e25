// Everything that describes a GPU. keys.c has each field's key, range and meaning.
#pragma once

#include "tlm/util/params.h"
#include "tlm/util/text.h"

enum {
  SL_MAX_SMS = 256,
  SL_MAX_SLICES = 256,
  SL_MAX_CHANNELS = 256,
  SL_MAX_BANKS = 64,
  SL_MAX_WARPS = 64,
  SL_MAX_SCHEDULERS = 8,
  SL_MAX_BUSY_WRITES = 16,
  SL_MAX_KEYS = 256,
};

typedef enum sl_map_kind {
  SL_MAP_LINEAR,
  SL_MAP_XOR,
  SL_MAP_IPOLY,
  SL_MAP_MASKS,
  SL_MAP_RTX4090,
  SL_MAP_GPGPUSIM,
} sl_map_kind;

typedef struct sl_map_config {
  uint32_t kind; // sl_map_kind
  sl_number_list masks;
} sl_map_config;

enum sl_cache_kind { SL_CACHE_SECTORED, SL_CACHE_LINES, SL_CACHE_NONE };
enum sl_write_policy { SL_WRITE_THROUGH, SL_WRITE_BACK, SL_WRITE_EVICT, SL_WRITE_LOCAL_BACK };
enum sl_miss_policy { SL_MISS_NO_ALLOCATE, SL_MISS_ALLOCATE, SL_MISS_FETCH, SL_MISS_LAZY };
enum sl_store_hit { SL_STORE_HITS_SECTOR, SL_STORE_HITS_LINE };
enum sl_copy_policy { SL_COPY_FILLS, SL_COPY_INVALIDATES, SL_COPY_IS_IGNORED };
enum sl_drain { SL_DRAIN_NONE, SL_DRAIN_ACKNOWLEDGED, SL_DRAIN_SENT };
enum sl_placement { SL_PLACE_LINEAR, SL_PLACE_RANDOM };
enum sl_refresh { SL_REFRESH_OFF, SL_REFRESH_CHANNEL, SL_REFRESH_BANK };
enum sl_ecc { SL_ECC_NONE, SL_ECC_IN_BAND, SL_ECC_SIDE_BAND };
enum sl_index_hash {
  SL_INDEX_PLAIN,
  SL_INDEX_XOR,
  SL_INDEX_IPOLY,
  SL_INDEX_RANDOM,
  SL_INDEX_IPOLY_MODULO
};

typedef struct sl_cache_config {
  uint32_t kind, sets, ways;
  uint32_t fill_bytes, write_back_bytes;
  uint32_t write, write_miss, replacement, clean_at_lines;
  uint32_t mshrs, mshr_requests;
  uint32_t latency_cycles, bytes_per_cycle, queue_depth;
  uint32_t write_allocate_cycles, store_bytes_per_cycle, ecc_fill;                // L2 only
  uint32_t spares_partial_lines;                                                  // L2 only
  double atomic_cycles;                                                           // L2 only
  uint32_t prefetch_bytes, skips_small_stores, lookups_per_cycle, reserved_bytes; // L1 only
  uint32_t has_data_pool, carve_out_blocks, store_hit;                            // L1 only
  sl_map_config set_map;
  double partial_store_cycles; // L2 only
} sl_cache_config;

typedef struct sl_merge_config {
  uint32_t entries, entry_bytes, max_stores, max_age_cycles, pause_cycles, busy_writes;
} sl_merge_config;

typedef struct sl_arbiter_config {
  uint32_t policy, busy_cycles, conflict_window_cycles, conflict_cycles, retry_cycles;
} sl_arbiter_config;

typedef struct sl_sm_config {
  uint32_t count, version, warps, blocks, registers, schedulers, issue_percent;
  sl_number_list shared_kib;
  uint32_t shared_reserved_bytes, carve_out, bypass_l1, split_on_branch;
  uint32_t alu_cycles, multiply_cycles, half_cycles, slow_cycles, special_cycles, compare_cycles;
  uint32_t branch_cycles, double_cycles, double_issue_cycles, shared_cycles, barrier_cycles;
  uint32_t lsu_issue_cycles, memory_issue_cycles;
  uint32_t integer_issue_cycles, float_issue_cycles, half_issue_cycles, slow_issue_cycles;
  uint32_t tensor_cycles, tensor_issue_cycles, wavefront_cycles, shared_atomic_cycles;
  struct {
    uint32_t near_bytes, far_bytes, far_cycles, miss_cycles;
  } constant;
  uint32_t fence_cycles[3]; // by sl_fence_scope
} sl_sm_config;

// In command clocks, under JEDEC's names.
typedef struct sl_dram_timing {
  uint32_t burst, cl, cwl, rcd_read, rcd_write, rp, ras, rc, wr, rtp;
  uint32_t ccd_short, ccd_long, rrd_short, rrd_long, wtr_short, wtr_long, rtw, faw, rfc, rrefd,
      refi;
} sl_dram_timing;

typedef struct sl_dram_config {
  uint32_t controllers, channels_per_controller, banks, bank_groups, row_bytes;
  uint32_t scheduler, row_policy, refresh, masked_writes, ecc;
  uint32_t queue_depth, write_high_percent, write_low_percent, row_hit_limit;
  double latency_ns;
  sl_map_config map;
  sl_dram_timing timing;
} sl_dram_config;

typedef struct sl_gpgpusim_map {
  uint32_t channel_shift, slice_hash, bank_hash, groups_from_high_bits;
  sl_number_list bank_bits, row_bits;
} sl_gpgpusim_map;

// How well a value is known.
typedef enum sl_label {
  SL_LABEL_ASSUMED,
  SL_LABEL_MEASURED,
  SL_LABEL_SECOND_HAND,
  SL_LABEL_DERIVED,
  SL_LABEL_FITTED,
  SL_LABEL_ESTIMATED,
  SL_LABEL_UNVERIFIED,
  SL_LABEL_SET, // by the user
  SL_LABELS,
} sl_label;

typedef struct sl_origin {
  sl_label label;
  char source[SL_PARAM_TEXT_BYTES];
  char place[SL_PARAM_TEXT_BYTES]; // where a user set it, such as "my.gpu:7"; else empty
} sl_origin;

typedef struct sl_config {
  char name[SL_PARAM_TEXT_BYTES];
  struct {
    char description[SL_PARAM_TEXT_BYTES], device[SL_PARAM_TEXT_BYTES], notice[SL_PARAM_TEXT_BYTES];
  } gpu;
  struct {
    double sm_mhz, l2_mhz, dram_mhz;
  } clock;
  struct {
    uint32_t kernel_cycles, block_cycles, warp_cycles, jitter_cycles, first_access_ns, drain;
    double dispatch_cycles;
  } launch;
  struct {
    uint32_t line_bytes, page_bytes, placement, seed, copy, snoop_cycles;
  } memory;
  sl_sm_config sm;
  sl_cache_config l1, l2;
  sl_merge_config merge, combine;
  struct {
    uint32_t entries, miss_cycles, shared_entries, shared_page_bytes, walk_cycles;
  } tlb;
  struct {
    uint32_t latency_cycles, request_bytes_per_cycle, response_bytes_per_cycle;
    uint32_t queue_depth, response_depth;
  } crossbar;
  sl_arbiter_config arbiter;
  uint32_t slices, has_halves, flush_cycles;
  struct {
    uint32_t latency_cycles, bytes_per_cycle, entries, eviction_notices, launch_sectors;
  } fabric;
  struct {
    uint32_t missing_ways, extra_cycles;
  } upper_slices;
  sl_map_config slice_map;
  sl_dram_config dram;
  sl_gpgpusim_map gpgpusim;
  char adapted[2 * SL_PARAM_TEXT_BYTES]; // what sl_config_settle has changed, for a note
  sl_origin origins[SL_MAX_KEYS];        // in the order of sl_config_keys
} sl_config;

extern const sl_param sl_config_keys[];
extern const char *const sl_label_names[SL_LABELS];

// The presets. Those without a description are generations and kinds of memory, which boards build
// on.
extern const sl_embedded sl_presets[];
bool sl_preset_is_gpu(const sl_embedded *preset);

// Gives every key its initial value.
void sl_config_init(sl_config *config, const char *name);

bool sl_config_from_preset(sl_config *config, const char *name, sl_error *error);

// As a config file that has only `base`, which may be a generation or a kind of memory.
bool sl_config_from_base(sl_config *config, const char *name, const char *base, sl_error *error);

// Reads a config in our own format. It starts from its `base`, or else from the initial values.
bool sl_config_from_text(sl_config *config, sl_text *text, sl_error *error);

// `place` says where the user wrote this, for messages.
bool sl_config_set(sl_config *config, const char *key, const char *value, const char *place,
                   sl_error *error);

// Call once all keys are set. It replaces maps and regroups controllers that do not fit the slice
// or set count, and then validates.
bool sl_config_settle(sl_config *config, sl_error *error);

// Refuses values that are each in range but impossible together.
bool sl_config_validate(const sl_config *config, sl_error *error);

bool sl_config_slice_map_fits(const sl_config *config);

// The key of a field of `config`.
const sl_param *sl_config_key_at(const sl_config *config, const void *field);

static inline double sl_config_l2_mhz(const sl_config *config) {
  return config->clock.l2_mhz > 0 ? config->clock.l2_mhz : config->clock.sm_mhz;
}

static inline uint64_t sl_config_l2_bytes(const sl_config *config) {
  uint64_t ways =
      config->slices * config->l2.ways - config->slices / 2 * config->upper_slices.missing_ways;
  return ways * config->l2.sets * config->memory.line_bytes;
}

static inline uint32_t sl_config_channels(const sl_config *config) {
  return config->dram.controllers * config->dram.channels_per_controller;
}

// What the DRAM's data pins can carry, in GB/s.
double sl_config_peak_dram_gbs(const sl_config *config);

// What the slices can send through the crossbar, in GB/s.
double sl_config_peak_l2_gbs(const sl_config *config);
