// Drives one of the built-in modules, either through the bridge or in a bare Verilator loop.
//
// Both run the same compiled module under the same traffic. The bare loop writes only the inputs
// that change, straight into the model, and calls eval() once for each level of the clock.
#include "tests/bench/stopwatch.h"

#include <sl_shim_arbiter_64/Vsl_shim_arbiter_64.h>
#include <sl_shim_hash/Vsl_shim_hash.h>
#include <sl_shim_merge_16x128/Vsl_shim_merge_16x128.h>

#include <cstring>
#include <string_view>

extern "C" {
#include "bridges/verilator/module.h"
#include "models/blocks/arbiter/ports.h"
#include "models/blocks/hash/ports.h"
#include "models/blocks/merge/ports.h"
}

namespace {

// A model's ports and the pins have the same names and bytes, but not the same types.
template <typename Port, typename Value> void put(Port &port, const Value &value) {
  static_assert(sizeof value <= sizeof port);
  std::memcpy(static_cast<void *>(&port), &value, sizeof value);
}

template <typename Port> uint64_t first_word(const Port &port) {
  uint64_t word;
  std::memcpy(&word, &port, sizeof word);
  return word;
}

// A store in every other cycle, to a few lines at a time, and now and then a load.
struct MergeTraffic {
  using Model = Vsl_shim_merge_16x128;
  using Pins = sl_merge_pins;
  static constexpr sl_block_shape shape = {SL_MERGE_BUFFER, {16, 128}, true};
  bool waits = false;

  static void configure(auto &pins) { pins.max_age_cycles_i = 160; }

  void drive(auto &pins, uint64_t cycle, uint64_t random) {
    pins.out_ready_i = (random & 3) != 0;
    if (waits)
      return;
    pins.in_valid_i = random >> 2 & 1;
    pins.load_valid_i = !pins.in_valid_i && (random >> 3 & 15) == 0;
    uint64_t address = (cycle / 8 + (random >> 8 & 3)) * SL_MAX_LINE_BYTES;
    if (pins.load_valid_i)
      pins.load_address_i = address;
    if (!pins.in_valid_i)
      return;
    pins.in_address_i = address;
    put(pins.in_mask_i, sl_bytes_of_sectors(1 + (random >> 16) % 15));
    put(pins.in_data_i, random);
  }

  uint64_t observe(const auto &pins) {
    waits = (pins.in_valid_i && !pins.in_ready_o) || pins.load_blocked_o;
    return pins.in_merged_o + pins.out_stores_o + pins.out_address_o + first_word(pins.out_mask_o) +
           first_word(pins.out_data_o);
  }
};

// One of 48 requesters asks in each cycle, and the bank is mostly ready.
struct ArbiterTraffic {
  using Model = Vsl_shim_arbiter_64;
  using Pins = sl_arbiter_pins;
  static constexpr sl_block_shape shape = {SL_BANK_ARBITER, {48}};
  uint64_t requests = 0;

  static void configure(auto &pins) { pins.policy_i = SL_ROUND_ROBIN; }

  void drive(auto &pins, uint64_t, uint64_t random) {
    requests |= UINT64_C(1) << (random >> 8) % shape.parameters[SL_ARBITER_REQUESTERS];
    put(pins.request_i, requests);
    pins.ready_i = (random & 15) != 0;
  }

  uint64_t observe(const auto &pins) {
    requests &= ~(uint64_t{pins.grant_valid_o} << pins.grant_index_o);
    return pins.grant_index_o + pins.penalty_cycles_o;
  }
};

struct HashTraffic {
  using Model = Vsl_shim_hash;
  using Pins = sl_hash_pins;
  static constexpr sl_block_shape shape = {SL_SET_HASH};

  static void configure(auto &pins) {
    uint64_t masks[SL_HASH_BITS];
    for (uint64_t i = 0; i < SL_HASH_BITS; i++)
      masks[i] = sl_mix(i + 1);
    put(pins.masks_i, masks);
    pins.divisor_i = 24;
    pins.count_i = 64;
  }

  static void drive(auto &pins, uint64_t, uint64_t random) { pins.address_i = random; }
  static uint64_t observe(const auto &pins) { return pins.index_o; }
};

template <typename Traffic> constexpr bool is_clocked = Traffic::shape.kind != SL_SET_HASH;

template <typename Traffic> void run(auto &pins, uint64_t cycles, auto evaluate, auto tick) {
  Traffic traffic;
  uint64_t checksum = 0;
  double start = stopwatch_seconds();
  for (uint64_t cycle = 0; cycle < cycles; cycle++) {
    traffic.drive(pins, cycle, sl_mix(cycle));
    evaluate();
    checksum = 3 * checksum + traffic.observe(pins);
    if constexpr (is_clocked<Traffic>)
      tick();
  }
  stopwatch_report(checksum, start);
}

template <typename Traffic> void run_bare(uint64_t cycles) {
  VerilatedContext context;
  context.threads(1);
  typename Traffic::Model model(&context);
  auto settle_at = [&](bool level) {
    if constexpr (is_clocked<Traffic>)
      model.clk_i = level;
    model.eval();
  };
  Traffic::configure(model);
  if constexpr (is_clocked<Traffic>) {
    settle_at(false);
    settle_at(true);
    model.rst_ni = 1;
  }
  run<Traffic>(
      model, cycles, [&] { settle_at(false); }, [&] { settle_at(true); });
}

template <typename Traffic> void run_bridged(uint64_t cycles) {
  sl_error error = {};
  auto require = [&](bool holds) {
    if (holds)
      return;
    std::fprintf(stderr, "bridge: %s\n", error.message);
    std::exit(1);
  };
  sl_rtl_options options = {};
  sl_clock clock = {};
  sl_block_site site = {.shape = Traffic::shape, .name = "bench", .clock = &clock};
  const sl_module *module = sl_module_load(&site.shape, nullptr, &options, &error);
  require(module);
  sl_block *block = sl_module_instance(module, &site, &options);
  require(block);
  typename Traffic::Pins pins = {};
  Traffic::configure(pins);
  if constexpr (is_clocked<Traffic>)
    pins.rst_ni = 1;
  run<Traffic>(
      pins, cycles, [&] { require(sl_block_evaluate(block, &pins, &error)); },
      [&] { require(sl_block_tick(block, &pins, &error)); });
  sl_block_destroy(block);
}

} // namespace

int main(int argc, char **argv) {
  const struct {
    std::string_view block, way;
    void (*run)(uint64_t cycles);
  } loops[] = {
      {"merge", "bare", run_bare<MergeTraffic>},
      {"merge", "bridged", run_bridged<MergeTraffic>},
      {"arbiter", "bare", run_bare<ArbiterTraffic>},
      {"arbiter", "bridged", run_bridged<ArbiterTraffic>},
      {"hash", "bare", run_bare<HashTraffic>},
      {"hash", "bridged", run_bridged<HashTraffic>},
  };
  for (const auto &loop : loops) {
    if (argc == 4 && loop.block == argv[1] && loop.way == argv[2]) {
      loop.run(std::strtoull(argv[3], nullptr, 10));
      return 0;
    }
  }
  std::fputs("usage: bridge merge|arbiter|hash bare|bridged CYCLES\n", stderr);
  return 2;
}
