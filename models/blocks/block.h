// The three blocks that exist both in C and in Verilog, and how a GPU asks for one.
#pragma once

#include "tlm/pins.h"
#include "tlm/sim.h"

typedef enum sl_block_kind { SL_MERGE_BUFFER, SL_SET_HASH, SL_BANK_ARBITER } sl_block_kind;

// The places in a GPU where a block sits.
typedef enum sl_block_role {
  SL_ROLE_MERGE,
  SL_ROLE_ARBITER,
  SL_ROLE_L1_SET,
  SL_ROLE_L2_SLICE,
  SL_ROLE_L2_SET,
  SL_ROLE_DRAM,
  SL_ROLES,
} sl_block_role;

// A block and its Verilog parameters.
typedef struct sl_block_shape {
  sl_block_kind kind;
  uint32_t entries;     // merge buffer: 1 to 64
  uint32_t entry_bytes; // merge buffer: 32, 64 or 128
  uint32_t requesters;  // bank arbiter: 1 to 256
  bool carries_data;    // merge buffer: if false, the C twin leaves the data pins alone
} sl_block_shape;

typedef struct sl_block_site {
  sl_block_shape shape;
  sl_block_role role;
  const char *name;      // a path such as "sm3.merge"; lives as long as the GPU
  const sl_clock *clock; // `clock->cycle` is current whenever a timed run calls the block
  // Of a hash: the map's own function if `set_hash` cannot express it, or else NULL.
  // The masks on the pins are then 0.
  uint32_t (*native_map)(const void *context, uint64_t address);
  const void *native_context;
} sl_block_site;

// Lets the owner of a GPU put something else in a block's place.
typedef struct sl_block_factory {
  // Sets `*block`, which the GPU destroys; or leaves it NULL for the plain C version.
  bool (*make)(void *context, const sl_block_site *site, sl_block **block, sl_error *error);
  void *context;
} sl_block_factory;

// The C twin of that shape, or NULL if there is no memory.
sl_block *sl_reference_create(const sl_block_shape *shape);

enum { SL_MAX_PORTS = 32 };

// Fills in the ports of that shape, all but the clock, and returns how many there are.
size_t sl_block_ports(const sl_block_shape *shape, sl_port ports[SL_MAX_PORTS]);

// The size of the block's struct of pins.
size_t sl_block_pins_size(sl_block_kind kind);

// The name of its Verilog module, such as "merge_buffer".
const char *sl_block_kind_name(sl_block_kind kind);

// The name by which users choose it: "merge", "hash" or "arbiter".
const char *sl_block_word(sl_block_kind kind);

typedef struct sl_size_text {
  char text[24];
} sl_size_text;

// A shape's parameters as users write them: "32x128" for ENTRIES and ENTRY_BYTES, "30" for
// REQUESTERS, and nothing for a hash.
sl_size_text sl_shape_size(const sl_block_shape *shape);

// The reverse, for a shape whose kind is set. A merge buffer then carries data.
bool sl_shape_read_size(sl_block_shape *shape, const char *text, sl_error *error);

// The name by which users choose the role, such as "hash.l1-set".
const char *sl_block_role_name(sl_block_role role);

static inline sl_block_kind sl_block_kind_of(sl_block_role role) {
  return role == SL_ROLE_MERGE     ? SL_MERGE_BUFFER
         : role == SL_ROLE_ARBITER ? SL_BANK_ARBITER
                                   : SL_SET_HASH;
}

// The cycle that the site is in; 0 if it has no clock.
static inline uint64_t sl_site_cycle(const sl_block_site *site) {
  return site->clock ? site->clock->cycle : 0;
}

// Sets SL_CHECK_FAILED with "cycle N, INSTANCE: cause".
void sl_site_error(const sl_block_site *site, sl_error *error, const char *format, ...)
    SL_PRINTF(3);
#define sl_site_fail(...) (sl_site_error(__VA_ARGS__), sl_failed())
