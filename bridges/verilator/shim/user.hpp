// unit.c includes this between Verilator's headers and the code of a module that is built at run
// time.
#pragma once

#include "hooks.hpp"

#include <verilated.h>

namespace sl_hooks {

// unit.c puts these in the place of Verilator's VL_RAND_RESET_*, which give each variable its
// power-on value and each X a value.
template <typename... Seeds> QData unknown(uint32_t site, const char *cause, int bits, Seeds...) {
  return call ? call->host.unknown(call->host.block, site, cause) & VL_MASK_Q(bits) : 0;
}

template <typename... Seeds>
WDataOutP unknown_wide(uint32_t site, const char *cause, int bits, WDataOutP words, Seeds...) {
  for (int i = 0; 32 * i < bits; i++)
    words[i] = unknown(site, cause, std::min(bits - 32 * i, 32));
  return words;
}

// Verilator has one stream of random numbers for a thread. With one for each instance, a shadow
// draws what its module draws, and a replay what the run drew.
inline IData random_word() {
  return call->random() >> 32;
}

inline IData random_between(IData a, IData b) {
  QData low = std::min(a, b), high = std::max(a, b);
  return low + call->random() % (high - low + 1);
}

inline WDataOutP random_wide(int bits, WDataOutP words) {
  for (int i = 0; 32 * i < bits; i++)
    words[i] = random_word();
  return words;
}

struct ReadingTable {
  ReadingTable() { call->reads_table = true; }
  ~ReadingTable() { call->reads_table = false; }
};

} // namespace sl_hooks

#define VL_RANDOM_I() sl_hooks::random_word()
#define VL_RANDOM_Q() sl_hooks::call->random()
#define VL_RANDOM_W sl_hooks::random_wide
#define VL_URANDOM_RANGE_I sl_hooks::random_between
#define VL_RANDOM_SEEDED_II(seed) (sl_hooks::call->random_state = (seed), (seed) = VL_RANDOM_I())
#define VL_URANDOM_SEEDED_II(seed)                                                                 \
  (sl_hooks::call->random_state = sl_hooks::call->random_seed = (seed), VL_RANDOM_I())

#define VL_READMEM_N(...) (sl_hooks::ReadingTable(), VL_READMEM_N(__VA_ARGS__))

// A shadow leaves no trace.
#define SL_UNLESS_SHADOW(action, otherwise) (sl_hooks::call->host.is_shadow ? otherwise : action)
#define VL_FWRITEF(...) SL_UNLESS_SHADOW(VL_FWRITEF(__VA_ARGS__), void())
#define VL_FWRITEF_NX(...) SL_UNLESS_SHADOW(VL_FWRITEF_NX(__VA_ARGS__), void())
#define VL_SYSTEM_II(...) SL_UNLESS_SHADOW(VL_SYSTEM_II(__VA_ARGS__), 0)
#define VL_SYSTEM_IQ(...) SL_UNLESS_SHADOW(VL_SYSTEM_IQ(__VA_ARGS__), 0)
#define VL_SYSTEM_IW(...) SL_UNLESS_SHADOW(VL_SYSTEM_IW(__VA_ARGS__), 0)
#define VL_SYSTEM_IN(...) SL_UNLESS_SHADOW(VL_SYSTEM_IN(__VA_ARGS__), 0)

// Verilator writes every procedural loop with `while`.
// clang-format off
#define while(...) while ((__VA_ARGS__) && sl_hooks::turn())
// clang-format on
