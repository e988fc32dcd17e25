// The options for the two data caches and for shared memory. A cache string is `none`, or
//
//   kind:sets:line:ways,replace:write:alloc:wralloc:index,mshr:entries:merge,missq[:fifo[,port]]
#include "bridges/accelsim/config_import.h"

#include "models/blocks/hash/maps/map.h"
#include "tlm/payload.h"

#include <stdio.h>
#include <string.h>

// clang-format off
enum field { KIND, SETS, LINE, WAYS, REPLACE, WRITE, ALLOC, WRALLOC, INDEX, MSHR, ENTRIES, MERGE,
             MISS_QUEUE, FIFO, PORT, FIELDS };
// clang-format on

enum { KIB = 1024 };

typedef struct cache_string {
  sl_import *in;
  const char *level; // "l1" or "l2"
  sl_import_fields fields;
  uint32_t sets, line_bytes; // 0 for `none`
  uint32_t request_bytes;    // of what GPGPU-Sim looks up at once: a sector, or else a line
} cache_string;

typedef struct key_name {
  char text[32];
} key_name;

static key_name key_of(const cache_string *cache, const char *name) {
  key_name key;
  snprintf(key.text, sizeof key.text, "%s.%s", cache->level, name);
  return key;
}

// The position of a field's letter among `letters`.
static size_t choose(cache_string *cache, enum field field, const char *what, const char *letters) {
  const char *text = cache->fields.text[field];
  const char *found = strlen(text) == 1 ? strchr(letters, *text) : NULL;
  if (!found)
    sl_import_fail(cache->in, "the %s must be one of the letters %s, not '%s'", what, letters,
                   text);
  return found ? (size_t)(found - letters) : 0;
}

// `letters` are in the order of the key's choices.
static void set_choice(cache_string *cache, const char *name, enum field field, const char *what,
                       const char *letters) {
  sl_error unknown;
  key_name key = key_of(cache, name);
  const sl_param *param = sl_param_find(sl_config_keys, key.text, &unknown);
  sl_import_set(cache->in, key.text, param->choices[choose(cache, field, what, letters)]);
}

static void set_field(cache_string *cache, const char *name, enum field field) {
  sl_import_set(cache->in, key_of(cache, name).text, cache->fields.text[field]);
}

static void set_depth(cache_string *cache, const char *name, enum field field) {
  sl_import_set_depth(cache->in, key_of(cache, name).text, cache->fields.text[field]);
}

static void set_masks(cache_string *cache, const sl_number_list *masks) {
  sl_import_set(cache->in, key_of(cache, "set_map").text, "masks");
  sl_import_set_list(cache->in, key_of(cache, "set_masks").text, masks);
}

static void set_fermi_hash(cache_string *cache) {
  static const unsigned upper_bits[] = {13, 14, 15, 17, 19}, sixth_bit = 12;
  if (cache->sets != 32 && cache->sets != 64)
    sl_import_fail(cache->in, "the Fermi hash (H) is defined for 32 or 64 sets, not %u",
                   cache->sets);
  sl_number_list masks = {0};
  for (; masks.count < SL_COUNT(upper_bits); masks.count++)
    masks.values[masks.count] =
        (uint64_t)cache->line_bytes << masks.count | UINT64_C(1) << upper_bits[masks.count];
  if (cache->sets == 64)
    masks.values[masks.count++] = UINT64_C(1) << sixth_bit;
  set_masks(cache, &masks);
}

// Set as masks, since the model's `ipoly` reads all address bits and GPGPU-Sim's only the low ones.
static void set_l1_ipoly_hash(cache_string *cache) {
  sl_number_list masks = {.count = sl_index_bits(cache->sets)};
  sl_gpgpusim_ipoly_masks(masks.values, masks.count, sl_index_bits(cache->line_bytes));
  set_masks(cache, &masks);
}

static void import_set_map(cache_string *cache) {
  enum { LINEAR, XOR, IPOLY, FERMI };
  size_t index = choose(cache, INDEX, "set index", "LXPH");
  if (index == FERMI)
    set_fermi_hash(cache);
  else if (index == IPOLY && !strcmp(cache->level, "l1"))
    set_l1_ipoly_hash(cache);
  else
    set_choice(cache, "set_map", INDEX, "set index", "LXP");
}

// Reads the fields that L1 and L2 have in common. False if the cache is absent.
static bool import_string(cache_string *cache, const char *option, const char *initial) {
  sl_import *in = cache->in;
  if (!strcmp(sl_import_text(in, option, initial), "none")) {
    sl_import_set(in, key_of(cache, "kind").text, "none");
    return false;
  }
  sl_import_cut(in, &cache->fields);
  if (cache->fields.count <= MISS_QUEUE || cache->fields.count > FIELDS)
    sl_import_fail(in, "expected none, or kind:sets:line:ways,replace:write:alloc:wralloc:index,"
                       "mshr:entries:merge,missq[:fifo[,port]]");
  set_choice(cache, "kind", KIND, "kind", "SN");
  bool sectored = *cache->fields.text[KIND] == 'S';
  cache->sets = sl_import_number(in, cache->fields.text[SETS], "the sets", 1, 1 << 16);
  cache->line_bytes = sl_import_number(in, cache->fields.text[LINE], "the line size",
                                       SL_SECTOR_BYTES, SL_MAX_LINE_BYTES);
  cache->request_bytes = sectored ? SL_SECTOR_BYTES : cache->line_bytes;
  sl_import_set_whole(in, "memory.line_bytes", cache->line_bytes);
  set_field(cache, "sets", SETS);
  set_field(cache, "ways", WAYS);
  set_choice(cache, "replacement", REPLACE, "replacement", "LF");
  set_choice(cache, "write", WRITE, "write policy", "TBEL");
  if (choose(cache, ALLOC, "allocation policy", "mfs"))
    sl_import_warn(in, "a miss reserves its way at once, as with m");
  set_choice(cache, "write_miss", WRALLOC, "write allocation", "NWFL");
  import_set_map(cache);
  choose(cache, MSHR, "MSHR type", "AS");
  set_depth(cache, "mshrs", ENTRIES);
  set_depth(cache, "mshr_requests", MERGE);
  return true;
}

// With the carve-out, L1 has all of the unified size until a launch takes some of it.
static void import_shared_memory(sl_import *in, const cache_string *l1) {
  bool adaptive = sl_import_flag(in, "-gpgpu_adaptive_cache_config", "0") && l1->sets;
  sl_import_set(in, "l1.carve_out", adaptive ? "yes" : "no");
  if (!adaptive) {
    sl_import_set_whole(in, "sm.shared_kib",
                        sl_import_whole(in, "-gpgpu_shmem_size", "16384", 0, UINT32_MAX) / KIB);
    return;
  }
  if (!sl_import_has(in, "-gpgpu_unified_l1d_size") || !sl_import_has(in, "-gpgpu_shmem_option"))
    sl_import_fail(in, "it needs -gpgpu_unified_l1d_size and -gpgpu_shmem_option, both in KiB");
  sl_import_set(in, "sm.shared_kib", sl_import_text(in, "-gpgpu_shmem_option", ""));
  uint64_t unified_kib = sl_import_whole(in, "-gpgpu_unified_l1d_size", "", 1, UINT32_MAX);
  sl_import_set_whole(in, "l1.ways", unified_kib * KIB / l1->sets / l1->line_bytes);
}

static void import_l1(sl_import *in, cache_string *l1) {
  if (import_string(l1, "-gpgpu_cache:dl1", "none")) {
    set_depth(l1, "queue_depth", MISS_QUEUE);
    uint64_t banks = sl_import_whole(in, "-gpgpu_l1_banks", "1", 1, UINT32_MAX);
    sl_import_set_whole(in, "l1.bytes_per_cycle",
                        sl_min(banks * l1->request_bytes, SL_MAX_LINE_BYTES));
    sl_import_set_whole(in, "l1.lookups_per_cycle", sl_min(banks, 4));
  }
  enum { MIN_LATENCY = 3 };
  uint32_t latency = sl_import_whole(in, "-gpgpu_l1_latency", "1", 0, UINT32_MAX);
  sl_import_set_whole(in, "l1.latency_cycles", sl_max(latency, MIN_LATENCY));
  if (latency < MIN_LATENCY && in->current.line)
    sl_import_warn(in, "a hit takes %d cycles, the model's minimum", MIN_LATENCY);
  sl_import_set(in, "l1.bypass_global",
                sl_import_flag(in, "-gpgpu_gmem_skip_L1D", "0") ? "yes" : "no");
  import_shared_memory(in, l1);
}

static void import_l2(sl_import *in, cache_string *l2, uint32_t l1_line_bytes) {
  if (import_string(l2, "-gpgpu_cache:dl2", "S:32:128:24,L:B:m:L:P,A:192:4,32:0,32")) {
    if (l1_line_bytes && l2->line_bytes != l1_line_bytes)
      sl_import_fail(in, "its lines have %u bytes and L1's have %u; the model needs one size",
                     l2->line_bytes, l1_line_bytes);
    const char *port = l2->fields.text[PORT];
    uint32_t bytes = *port ? sl_import_number(in, port, "the port width", 0, UINT32_MAX) : 0;
    sl_import_set_whole(in, "l2.bytes_per_cycle",
                        bytes ? sl_min(bytes, l2->request_bytes) : l2->request_bytes);
    if (sl_import_flag(in, "-gpgpu_cache:dl2_texture_only", "1")) {
      sl_import_set(in, "l2.kind", "none");
      sl_import_warn(in, "loads and stores bypass L2 unless this is 0");
    }
  }
  uint32_t core_cycles = sl_import_whole(in, "-gpgpu_l2_rop_latency", "85", 0, UINT32_MAX);
  double cycles = core_cycles * sl_config_l2_mhz(in->config) / in->config->clock.sm_mhz;
  sl_import_set_whole(in, "l2.latency_cycles", sl_max((uint64_t)(cycles + 0.5), 1));
  sl_import_fields depths;
  sl_import_text(in, "-gpgpu_dram_partition_queues", "8:8:8:8");
  sl_import_cut(in, &depths);
  sl_import_set_depth(in, "l2.queue_depth", depths.text[0]);
}

void sl_import_caches(sl_import *in) {
  cache_string l1 = {.in = in, .level = "l1"}, l2 = {.in = in, .level = "l2"};
  import_l1(in, &l1);
  import_l2(in, &l2, l1.line_bytes);
}
