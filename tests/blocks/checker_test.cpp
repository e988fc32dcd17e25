// Shows that every check of the contracts and of lockstep can fail, with twins whose pins are
// tampered with, and that correct blocks pass.
extern "C" {
#include "models/blocks/contract.h"
#include "models/blocks/lockstep.h"
#include "models/blocks/stimulus.h"
}

#include <gmock/gmock.h>

#include <cstring>

namespace {

using testing::HasSubstr;

constexpr sl_block_shape merge = {SL_MERGE_BUFFER, 4, 128, 0, true};
constexpr sl_block_shape arbiter = {SL_BANK_ARBITER, 0, 0, 3};
constexpr sl_block_shape hash = {SL_SET_HASH};

using Tamper = void (*)(sl_any_pins &pins);

// A twin that sees inputs changed by `before`, and shows outputs changed by `after`.
struct Faulty {
  sl_block block;
  sl_block_shape shape;
  sl_block *twin;
  Tamper before, after;
  sl_any_pins inner;

  static bool evaluate(sl_block *block, void *pins, sl_error *error) {
    auto &self = *reinterpret_cast<Faulty *>(block);
    std::memcpy(&self.inner, pins, sl_block_pins_size(self.shape.kind));
    if (self.before)
      self.before(self.inner);
    sl_block_evaluate(self.twin, &self.inner, error);
    sl_any_pins shown = self.inner;
    if (self.after)
      self.after(shown);
    sl_port ports[SL_MAX_PORTS];
    for (size_t p = sl_block_ports(&self.shape, ports); p--;)
      if (ports[p].direction == SL_OUTPUT)
        std::memcpy(static_cast<char *>(pins) + ports[p].offset,
                    reinterpret_cast<char *>(&shown) + ports[p].offset, (ports[p].bits + 7) / 8);
    return true;
  }

  static bool tick(sl_block *block, void * /*pins*/, sl_error *error) {
    auto &self = *reinterpret_cast<Faulty *>(block);
    return sl_block_tick(self.twin, &self.inner, error);
  }

  static void destroy(sl_block *block) {
    auto *self = reinterpret_cast<Faulty *>(block);
    sl_block_destroy(self->twin);
    delete self;
  }

  static sl_block *create(const sl_block_shape &shape, Tamper before, Tamper after) {
    static const sl_block_ops ops = {evaluate, tick, destroy};
    return &(new Faulty{{&ops}, shape, sl_twin_create(&shape), before, after})->block;
  }
};

class Checker : public testing::Test {
protected:
  ~Checker() override { sl_block_destroy(block); }

  void under_contract(const sl_block_shape &shape, sl_block *inner) {
    site.shape = shape;
    sl_block_destroy(block);
    block = sl_contract_create(&site, inner);
  }

  // The failure under random stimulus, or nothing.
  std::string run_random(uint64_t cycles = 100000) {
    sl_stimulus stimulus = sl_stimulus_start(&site.shape, 1);
    return outcome(sl_stimulus_run(&stimulus, block, &clock, cycles, &error));
  }

  // The failure while the inputs stay put, or nothing.
  std::string run_steady(sl_any_pins pins) {
    bool passed = true;
    for (int cycle = 0; passed && cycle < 3000; cycle++, clock.cycle++)
      passed = sl_block_evaluate(block, &pins, &error) && sl_block_tick(block, &pins, &error);
    return outcome(passed);
  }

  std::string outcome(bool passed) const {
    if (passed)
      return "";
    EXPECT_EQ(error.status, SL_CHECK_FAILED);
    return error.message;
  }

  sl_clock clock = {};
  sl_block_site site = {.name = "sm3.block", .clock = &clock};
  sl_block *block = nullptr;
  sl_error error = {};
};

#define DO(...) [](sl_any_pins &p) { __VA_ARGS__; }

struct Fault {
  sl_block_shape shape;
  Tamper before, after;
  const char *message;
};

TEST_F(Checker, EachBrokenRuleIsNamed) {
  const Fault faults[] = {
      {merge, DO(p.merge.in_mask_i.sector[1] &= ~4U), nullptr, "loses byte 34"},
      {merge, DO(p.merge.in_mask_i.sector[3] |= 1), nullptr, "invents byte 96"},
      {merge, DO(p.merge.in_data_i[9] ^= 1), nullptr, "in byte 9, but 0x"},
      {merge, nullptr, DO(p.merge.out_address_o += 1), "where no store is buffered"},
      {merge, nullptr, DO(p.merge.out_stores_o = p.merge.out_valid_o), "out_stores_o is 1, but"},
      {merge, DO(p.merge.in_split_i = 0), nullptr, "high for a store with in_split_i"},
      {merge, nullptr, DO(p.merge.in_merged_o = !p.merge.in_split_i), "high, but no store to"},
      {merge, DO(p.merge.out_ready_i = 1), nullptr, "did not hold until out_ready_i"},
      {merge, nullptr, DO(p.merge.out_valid_o &= p.merge.out_ready_i, p.merge.idle_o = 0),
       "out_valid_o depends on out_ready_i"},
      {merge, DO(p.merge.load_valid_i = 0), nullptr, "a load passes a buffered store"},
      {merge, nullptr, DO(p.merge.empty_o = !p.merge.out_valid_o), "empty_o is high while"},
      {merge, nullptr, DO(p.merge.idle_o = 1), "idle_o is high while a store enters"},
      {merge, DO(p.merge.fence_i = 0), nullptr, "idle_o is high while a fence waits"},
      {arbiter, nullptr, DO(p.arbiter.grant_index_o = 0), "to 0, which is not requesting"},
      {arbiter, nullptr, DO(p.arbiter.grant_index_o = 200), "to 200, which is not requesting"},
      {arbiter, DO(p.arbiter.ready_i = 1), nullptr, "a grant while ready_i is low"},
      {arbiter, DO(p.arbiter.busy_cycles_i /= 2), nullptr, "of the busy cycles left"},
      {arbiter, DO(p.arbiter.ready_i = 0), nullptr, "idle_o is high while a request waits"},
      {hash, DO(p.hash.count_i++), nullptr, "but count_i is"},
      {hash, DO(static uint64_t calls; p.hash.address_i ^= sl_mix(calls++)), nullptr, "before"},
  };
  for (const Fault &fault : faults) {
    under_contract(fault.shape, Faulty::create(fault.shape, fault.before, fault.after));
    EXPECT_THAT(run_random(), testing::AllOf(HasSubstr(", sm3.block: broken contract: "),
                                             HasSubstr(fault.message)));
  }
}

TEST_F(Checker, EachLackOfProgressIsNamed) {
  const sl_any_pins store = {.merge = {.rst_ni = 1, .in_valid_i = 1, .out_ready_i = 1}};
  const sl_any_pins load = {.merge = {.rst_ni = 1, .load_valid_i = 1}};
  const sl_any_pins fence = {.merge = {.rst_ni = 1, .fence_i = 1}};
  const sl_any_pins requests = {.arbiter = {.rst_ni = 1, .request_i = {5}, .ready_i = 1}};
  const std::pair<sl_any_pins, Fault> faults[] = {
      {store,
       {merge, DO(p.merge.in_valid_i = 0), DO(p.merge.in_ready_o = p.merge.idle_o = 0),
        "a store waits, and no write was offered in 1024 cycles"}},
      {load, {merge, nullptr, DO(p.merge.load_blocked_o = 1, p.merge.idle_o = 0), "a load waits,"}},
      {fence, {merge, nullptr, DO(p.merge.empty_o = p.merge.idle_o = 0), "a fence waits,"}},
      {store,
       {merge, DO(p.merge.in_valid_i = 0), DO(p.merge.empty_o = p.merge.idle_o = 0),
        "13 entries were taken and have not left"}},
      {requests,
       {arbiter, DO(p.arbiter.ready_i = 0), DO(p.arbiter.idle_o = 0), "no grant in 1024 cycles"}},
      {requests,
       {arbiter, DO(p.arbiter.policy_i = SL_FIXED_PRIORITY), nullptr, "requester 2 starves"}},
  };
  for (const auto &[pins, fault] : faults) {
    under_contract(fault.shape, Faulty::create(fault.shape, fault.before, fault.after));
    EXPECT_THAT(run_steady(pins), HasSubstr(fault.message));
  }
}

TEST_F(Checker, ATimerThatRunsUnderIdleIsFound) {
  Tamper hide_timers = DO(p.merge.idle_o |= !p.merge.in_valid_i && !p.merge.load_valid_i &&
                                            !p.merge.fence_i && !p.merge.out_valid_o);
  under_contract(merge, Faulty::create(merge, nullptr, hide_timers));
  EXPECT_THAT(run_random(), HasSubstr("idle_o was high, yet out_valid_o changed"));
}

TEST_F(Checker, OtherPoliciesPass) {
  const Fault others[] = {
      {merge},
      {merge, DO(p.merge.max_age_i = 3, p.merge.max_stores_i = 2)},
      {merge, DO(p.merge.in_split_i = 1)},
      // A wire: each store leaves in the cycle of its arrival.
      {merge, nullptr,
       DO(auto &m = p.merge; m.in_ready_o = m.out_ready_i; m.out_valid_o = m.in_valid_i;
          m.in_merged_o = m.load_blocked_o = 0; m.empty_o = m.idle_o = m.out_stores_o = 1;
          m.out_address_o = m.in_address_i; m.out_mask_o = m.in_mask_i;
          std::memcpy(m.out_data_o, m.in_data_i, sizeof m.out_data_o))},
      {arbiter, DO(p.arbiter.policy_i = SL_OLDEST_FIRST, p.arbiter.busy_cycles_i |= 1)},
      {hash, DO(p.hash.address_i = sl_mix(p.hash.address_i))},
  };
  for (const Fault &other : others) {
    under_contract(other.shape, Faulty::create(other.shape, other.before, other.after));
    EXPECT_EQ(run_random(50000), "");
  }
}

TEST_F(Checker, LockstepNamesTheCycleThePortAndBothValues) {
  sl_lockstep_tally tally = {};
  site.shape = arbiter;
  block = sl_lockstep_create(
      &site, sl_twin_create(&arbiter),
      Faulty::create(arbiter, nullptr, DO(p.arbiter.penalty_o = p.arbiter.grant_index_o * 7)),
      &tally);
  clock.cycle = 500;
  EXPECT_EQ(run_steady({.arbiter = {.rst_ni = 1, .request_i = {5}, .ready_i = 1}}),
            "cycle 501, sm3.block: mismatch on penalty_o: C has 0, RTL has 14");
  EXPECT_EQ(tally.compared, 2U);
  EXPECT_EQ(tally.mismatches, 1U);
}

// Flips the top bit of the output with this index.
size_t flipped_port;
sl_block_shape flipped_shape;

void flip(sl_any_pins &pins) {
  sl_port ports[SL_MAX_PORTS];
  sl_block_ports(&flipped_shape, ports);
  uint32_t top = ports[flipped_port].bits - 1;
  reinterpret_cast<uint8_t *>(&pins)[ports[flipped_port].offset + top / 8] ^= 1U << top % 8;
}

TEST_F(Checker, LockstepComparesEveryOutput) {
  for (const sl_block_shape &shape : {merge, arbiter, hash}) {
    site.shape = flipped_shape = shape;
    sl_port ports[SL_MAX_PORTS];
    for (flipped_port = sl_block_ports(&shape, ports); flipped_port--;) {
      if (ports[flipped_port].direction == SL_INPUT)
        continue;
      sl_lockstep_tally tally = {};
      sl_block_destroy(block);
      block = sl_lockstep_create(&site, sl_twin_create(&shape),
                                 Faulty::create(shape, nullptr, flip), &tally);
      EXPECT_THAT(run_random(1), HasSubstr(std::string("on ") + ports[flipped_port].name + ":"));
    }
  }
}

} // namespace
