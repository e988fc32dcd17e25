// A block exists both as a C reference model and in Verilog, and is defined by its pins. This is
// how a GPU asks for one. registry.h lists the blocks, and descriptor.h is what each must provide.
#pragma once

#include "models/blocks/registry.h"
#include "tlm/pins.h"
#include "tlm/sim.h"

#define SL_KIND_OF_LINE(word, kind, ...) kind,
#define SL_ROLES_OF_LINE(word, kind, ...) __VA_ARGS__,
#define SL_WORD_OF_LINE(word, ...) " " #word
typedef enum sl_block_kind { SL_BLOCKS(SL_KIND_OF_LINE) SL_BLOCK_KINDS } sl_block_kind;
typedef enum sl_block_role { SL_BLOCKS(SL_ROLES_OF_LINE) SL_ROLES } sl_block_role;
#define SL_BLOCK_WORDS SL_BLOCKS(SL_WORD_OF_LINE) // " merge arbiter hash", for messages

enum { SL_MAX_PARAMETERS = 3 };

// A block and its Verilog parameters.
typedef struct sl_block_shape {
  sl_block_kind kind;
  uint32_t parameters[SL_MAX_PARAMETERS]; // in the descriptor's order
  bool carries_data; // if false, the reference model leaves the SL_PORT_DATA pins alone
  // These two come from a user's module, and are 0 for ours and for the reference model.
  uint8_t optional_ports; // bit n: the module has port n of sl_optional_ports_of
  uint8_t latency_cycles; // of a pipelined module
} sl_block_shape;

// A C function that a site computes in place of the reference model, such as an address map that
// masks cannot express.
typedef uint32_t sl_native_map(const void *context, uint64_t address);

// One instance of a block.
typedef struct sl_block_site {
  sl_block_shape shape;
  sl_block_role role;
  const char *name;          // a path such as "sm3.merge"; lives as long as the GPU
  const sl_clock *clock;     // `clock->cycle` is current whenever a timed run calls the block
  sl_native_map *native_map; // or NULL
  const void *native_context;
} sl_block_site;

// Lets the owner of a GPU put something else in a block's place.
typedef struct sl_block_factory {
  // Sets `*block`, which the GPU destroys; or leaves it NULL for the reference model.
  bool (*make)(void *context, const sl_block_site *site, sl_block **block, sl_error *error);
  void *context;
  // Puts into the site's shape the optional ports and the latency of what `make` would make there.
  // NULL if there never are any.
  bool (*fit)(void *context, sl_block_site *site, sl_error *error);
} sl_block_factory;

// The reference model of that shape, or NULL if there is no memory.
sl_block *sl_reference_create(const sl_block_shape *shape);

// The same, unless the site has a native map.
sl_block *sl_site_reference(const sl_block_site *site);

// Members of sl_block_ops: for a block that is one allocation, and for a call that does nothing.
void sl_block_free(sl_block *block);
bool sl_block_pass(sl_block *block, void *pins, sl_error *error);

const char *sl_block_kind_name(sl_block_kind kind); // of its Verilog module: "set_hash"
const char *sl_block_word(sl_block_kind kind);      // as users choose it: "hash"
const char *sl_block_role_name(sl_block_role role); // "hash.l1-set"
sl_block_kind sl_block_kind_of(sl_block_role role);

// The roles that the block's word alone stands for, as a mask: all but the opt-in ones, or all if
// there are no others.
unsigned sl_main_roles(sl_block_kind kind);

typedef struct sl_size_text {
  char text[12 * SL_MAX_PARAMETERS];
} sl_size_text;

// A shape's parameters as users write them: "32x128" for two, "30" for one, and "" for none.
sl_size_text sl_shape_size(const sl_block_shape *shape);

// The reverse, for a shape whose kind is set. It then carries data.
bool sl_shape_read_size(sl_block_shape *shape, const char *text, sl_error *error);

// The cycle that the site is in; 0 if it has no clock.
static inline uint64_t sl_site_cycle(const sl_block_site *site) {
  return site->clock ? site->clock->cycle : 0;
}

// Sets SL_CHECK_FAILED with "cycle N, INSTANCE: cause".
void sl_site_error(const sl_block_site *site, sl_error *error, const char *format, ...)
    SL_PRINTF(3);
#define sl_site_fail(...) (sl_site_error(__VA_ARGS__), sl_failed())
