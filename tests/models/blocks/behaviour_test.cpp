// Directed cases with expectations of their own. Each runs the reference model and the RTL in
// lockstep, under the block's contract.
extern "C" {
#include "bridges/testbench/checker.h"
#include "bridges/testbench/lockstep.h"
#include "bridges/verilator/module.h"
#include "models/blocks/arbiter/ports.h"
#include "models/blocks/hash/ports.h"
#include "models/blocks/merge/ports.h"
}

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <stdexcept>
#include <vector>

namespace {

template <typename Pins> class Bench : public testing::Test {
protected:
  ~Bench() override { sl_block_destroy(block_); }

  void start(const sl_block_shape &shape) {
    sl_block_site site = {.shape = shape, .name = "bench", .clock = &clock};
    sl_rtl_options options = {};
    const sl_module *module = sl_module_load(&shape, nullptr, &options, &error_);
    check(module != nullptr);
    sl_block_destroy(block_);
    block_ = sl_contract_create(
        &site, sl_lockstep_create(&site, sl_reference_create(&shape),
                                  sl_module_instance(module, &site, &options), &tally_));
  }

  const Pins &look() {
    check(sl_block_evaluate(block_, &pins, &error_));
    return pins;
  }

  // Runs one cycle, and returns the pins as they were in it.
  Pins step() {
    look();
    check(sl_block_tick(block_, &pins, &error_));
    clock.cycle++;
    return pins;
  }

  Pins pins = {};
  sl_clock clock = {};

private:
  void check(bool done) const {
    if (!done)
      throw std::runtime_error(error_.message);
  }

  sl_block *block_ = nullptr;
  sl_lockstep_tally tally_ = {};
  sl_error error_ = {};
};

class MergeBuffer : public Bench<sl_merge_pins> {
protected:
  static constexpr uint64_t entries = 32, line = 128;

  MergeBuffer() {
    start({.kind = SL_MERGE_BUFFER, .parameters = {entries, line}, .carries_data = true});
    pins.rst_ni = 1;
  }

  void offer(uint64_t address, unsigned byte = 0, uint8_t value = 1) {
    pins.in_valid_i = 1;
    pins.in_address_i = address;
    pins.in_mask_i = {};
    pins.in_mask_i.sector[byte / 32] = 1U << byte % 32;
    std::memset(pins.in_data_i, value, line);
  }

  // Stores one byte in one cycle, and says whether it merged.
  bool store(uint64_t address, unsigned byte = 0, uint8_t value = 1) {
    offer(address, byte, value);
    sl_merge_pins seen = step();
    EXPECT_TRUE(seen.in_ready_o);
    pins.in_valid_i = 0;
    return seen.in_merged_o;
  }

  // Takes the writes that follow each other at once: the address and the stores of each.
  using Writes = std::vector<std::pair<uint64_t, unsigned>>;
  Writes drain() {
    Writes writes;
    for (; look().out_valid_o; pins.out_ready_i = 0) {
      writes.emplace_back(pins.out_address_o, pins.out_stores_o);
      pins.out_ready_i = 1;
      step();
    }
    return writes;
  }

  void wait_for_a_write() {
    for (int patience = 70000; patience && !look().out_valid_o; patience--) {
      ASSERT_FALSE(pins.idle_o);
      step();
    }
  }

  void fence() {
    pins.fence_i = 1;
    step();
    pins.fence_i = 0;
  }
};

TEST_F(MergeBuffer, MergesByMaskAndTheLaterByteWins) {
  EXPECT_FALSE(store(line, 5, 0x11));
  EXPECT_TRUE(store(line, 127, 0x22));
  EXPECT_TRUE(store(line, 5, 0x33));
  EXPECT_FALSE(look().empty_o);
  fence();
  std::vector<uint8_t> expected(line);
  expected[5] = 0x33;
  expected[127] = 0x22;
  look();
  EXPECT_EQ(std::vector<uint8_t>(pins.out_data_o, pins.out_data_o + line), expected);
  EXPECT_EQ(pins.out_mask_o.sector[0], 1U << 5);
  EXPECT_EQ(pins.out_mask_o.sector[3], 1U << 31);
  EXPECT_EQ(drain(), (Writes{{line, 3}}));
  EXPECT_TRUE(look().empty_o);
}

TEST_F(MergeBuffer, IsIdleWhenNothingCanChange) {
  EXPECT_TRUE(look().idle_o);
  store(0);
  EXPECT_TRUE(look().idle_o) << "an open entry with no timer";
  fence();
  EXPECT_TRUE(look().idle_o) << "a write that is not taken";
}

TEST_F(MergeBuffer, LackOfRoomClosesTheOldest) {
  for (uint64_t i = 0; i < entries; i++)
    store(i * line);
  EXPECT_TRUE(store(7 * line)) << "a full buffer still merges";
  offer(entries * line);
  EXPECT_FALSE(step().in_ready_o);
  pins.out_ready_i = 1;
  EXPECT_EQ(step().out_address_o, 0U);
  EXPECT_TRUE(step().in_ready_o);
  pins.in_valid_i = 0;
  EXPECT_FALSE(look().out_valid_o);
}

TEST_F(MergeBuffer, StoreCountCloses) {
  pins.max_stores_i = 3;
  for (int i = 0; i < 7; i++)
    EXPECT_EQ(store(line), i % 3 != 0);
  EXPECT_EQ(drain(), (Writes{{line, 3}, {line, 3}}));
}

TEST_F(MergeBuffer, StoreCountNeverOverflows) {
  for (int i = 0; i < 300; i++)
    store(line);
  fence();
  EXPECT_EQ(drain(), (Writes{{line, 255}, {line, 45}}));
}

TEST_F(MergeBuffer, AgeClosesEvenAsTheStampsWrap) {
  pins.max_age_cycles_i = 40000;
  for (int round = 0; round < 2; round++) {
    uint64_t allocated = clock.cycle;
    store(line);
    store(line); // does not renew it
    wait_for_a_write();
    EXPECT_EQ(clock.cycle, allocated + 40000 + 1);
    EXPECT_EQ(drain(), (Writes{{line, 2}}));
  }
}

TEST_F(MergeBuffer, APauseClosesOneEntryACycleUntilStoresResume) {
  pins.pause_cycles_i = 7;
  for (uint64_t i = 0; i < 3; i++)
    store(i * line);
  for (int i = 0; i < 7; i++)
    step();
  EXPECT_TRUE(store(0)) << "seven cycles are no pause yet";
  for (int i = 0; i < 9; i++)
    step();
  EXPECT_TRUE(store(2 * line));
  EXPECT_EQ(drain(), (Writes{{0, 2}, {line, 1}}));
}

TEST_F(MergeBuffer, ASplitTakesANewEntryAndOrderHolds) {
  store(0);
  store(line);
  pins.in_split_i = 1;
  EXPECT_FALSE(store(line));
  pins.in_split_i = 0;
  EXPECT_TRUE(store(line));
  EXPECT_FALSE(look().out_valid_o) << "the closed entry waits behind an open one";
  fence();
  EXPECT_EQ(drain(), (Writes{{0, 1}, {line, 1}, {line, 2}}));
}

TEST_F(MergeBuffer, ALoadClosesEntriesUpToItsOwn) {
  for (uint64_t i = 0; i < 3; i++)
    store(i * line);
  pins.load_valid_i = 1;
  pins.load_address_i = 9 * line;
  EXPECT_FALSE(step().load_blocked_o);
  pins.load_address_i = line;
  EXPECT_TRUE(step().load_blocked_o);
  EXPECT_EQ(drain(), (Writes{{0, 1}, {line, 1}}));
  EXPECT_FALSE(look().load_blocked_o);
}

TEST_F(MergeBuffer, AResetForgetsEverything) {
  store(line);
  pins.rst_ni = 0;
  EXPECT_FALSE(step().idle_o);
  pins.rst_ni = 1;
  EXPECT_TRUE(look().empty_o);
  EXPECT_FALSE(store(line));
}

TEST_F(MergeBuffer, MemoryEndsUpAsIfNothingHadMerged) {
  pins.max_age_cycles_i = 112;
  pins.pause_cycles_i = 7;
  std::map<uint64_t, uint8_t> direct, buffered;
  uint64_t random = 1, accepted = 0, acknowledged = 0, writes = 0;
  unsigned byte = 0;
  while (accepted < 5000 || !look().empty_o) {
    pins.in_valid_i &= !pins.in_ready_o; // a store holds until it is accepted
    if (accepted < 5000 && !pins.in_valid_i)
      offer(sl_random(&random) % 40 * line, byte = sl_random(&random) % 4 * 37,
            static_cast<uint8_t>(accepted));
    pins.out_ready_i = sl_random(&random) % 2;
    step();
    if (pins.in_valid_i && pins.in_ready_o) {
      direct[pins.in_address_i + byte] = pins.in_data_i[byte];
      accepted++;
    }
    if (!pins.out_valid_o || !pins.out_ready_i)
      continue;
    writes++;
    acknowledged += pins.out_stores_o;
    for (unsigned b = 0; b < line; b++)
      if (pins.out_mask_o.sector[b / 32] >> b % 32 & 1)
        buffered[pins.out_address_o + b] = pins.out_data_o[b];
  }
  EXPECT_EQ(buffered, direct);
  EXPECT_EQ(acknowledged, accepted);
  EXPECT_LT(writes, accepted / 2);
}

class BankArbiter : public Bench<sl_arbiter_pins> {
protected:
  void start_with(uint32_t requesters, sl_arbiter_policy policy) {
    start({.kind = SL_BANK_ARBITER, .parameters = {requesters}});
    pins = {.rst_ni = 1, .policy_i = static_cast<uint8_t>(policy), .ready_i = 1};
  }

  bool asks(unsigned who) { return pins.request_i[who / 64] >> who % 64 & 1; }
  void ask(unsigned who) { pins.request_i[who / 64] |= UINT64_C(1) << who % 64; }

  // Runs one cycle, and returns the winner or -1.
  int serve() {
    if (!step().grant_valid_o)
      return -1;
    pins.request_i[pins.grant_index_o / 64] &= ~(UINT64_C(1) << pins.grant_index_o % 64);
    return pins.grant_index_o;
  }
};

TEST_F(BankArbiter, SharesUnderSaturation) {
  for (unsigned requesters : {1U, 30U, 64U, 65U, 144U})
    for (sl_arbiter_policy policy : {SL_ROUND_ROBIN, SL_FIXED_PRIORITY, SL_OLDEST_FIRST}) {
      start_with(requesters, policy);
      std::vector<unsigned> grants(requesters), expected(requesters, 5);
      for (unsigned cycle = 0; cycle < 5 * requesters; cycle++) {
        for (unsigned who = 0; who < requesters; who++)
          ask(who);
        grants.at(serve())++;
      }
      if (policy == SL_FIXED_PRIORITY) {
        expected.assign(requesters, 0);
        expected[0] = 5 * requesters;
      }
      EXPECT_EQ(grants, expected) << requesters << " requesters, policy " << policy;
    }
}

TEST_F(BankArbiter, RoundRobinGoesOnFromTheLastWinner) {
  start_with(144, SL_ROUND_ROBIN);
  ask(70);
  EXPECT_EQ(serve(), 70);
  for (unsigned who : {3, 70, 71, 143})
    ask(who);
  for (int expected : {71, 143, 3, 70, -1})
    EXPECT_EQ(serve(), expected);
}

TEST_F(BankArbiter, OldestFirstIsAQueue) {
  start_with(256, SL_OLDEST_FIRST);
  std::deque<int> queue;
  size_t longest = 0;
  uint64_t random = 2;
  for (int cycle = 0; cycle < 4000; cycle++) {
    for (unsigned who = 0; who < 256; who++)
      if (!asks(who) && sl_random(&random) % 100 == 0) {
        ask(who);
        queue.push_back(static_cast<int>(who));
      }
    longest = std::max(longest, queue.size());
    pins.ready_i = cycle % 2000 > 1000;
    bool due = pins.ready_i && !queue.empty();
    ASSERT_EQ(serve(), due ? queue.front() : -1) << "cycle " << cycle;
    if (due)
      queue.pop_front();
  }
  EXPECT_EQ(longest, 256U);
}

TEST_F(BankArbiter, RestsForItsBusyTime) {
  start_with(4, SL_ROUND_ROBIN);
  pins.busy_cycles_i = 2;
  ask(1);
  ask(2);
  for (int expected : {1, -1, -1, 2, -1, -1}) {
    EXPECT_FALSE(look().idle_o);
    EXPECT_EQ(serve(), expected);
  }
  EXPECT_TRUE(look().idle_o);
}

TEST_F(BankArbiter, IsIdleWhileRequestsWaitForTheBank) {
  for (sl_arbiter_policy policy : {SL_ROUND_ROBIN, SL_OLDEST_FIRST}) {
    start_with(4, policy);
    pins.ready_i = 0;
    ask(2);
    EXPECT_EQ(step().idle_o, policy != SL_OLDEST_FIRST) << "only an age needs noting";
    EXPECT_TRUE(look().idle_o);
  }
}

TEST_F(BankArbiter, ChargesForConflictsAndRetries) {
  for (uint8_t retry_penalty : {0, 24}) {
    start_with(4, SL_ROUND_ROBIN);
    pins.conflict_window_cycles_i = 5;
    pins.conflict_cycles_i = 17;
    pins.retry_cycles_i = retry_penalty;
    for (auto [distance, expected] : {std::pair{1, 0}, {1, 17}, {5, 17}, {6, 0}}) {
      for (int i = 1; i < distance; i++)
        serve();
      ask(0);
      serve();
      EXPECT_EQ(pins.penalty_cycles_o, expected) << distance << " cycles after the last grant";
    }
    ask(1);
    ask(2);
    for (int expected : {17, retry_penalty ? 24 : 17}) {
      serve();
      EXPECT_EQ(pins.penalty_cycles_o, expected);
    }
  }
}

using SetHash = Bench<sl_hash_pins>;

TEST_F(SetHash, EqualsParityTakenBitByBit) {
  start({.kind = SL_SET_HASH});
  uint64_t random = 3;
  for (uint32_t divisor : {0U, 1U, 24U, UINT32_MAX})
    for (uint32_t count : {0U, 1U, 2U, 36U, 144U, 1U << 31, UINT32_MAX})
      for (int i = 0; i < 10; i++) {
        pins = {.divisor_i = divisor, .count_i = count, .address_i = sl_random(&random)};
        uint64_t hash = 0;
        for (unsigned row = 0; row < SL_HASH_BITS; row++) {
          pins.masks_i[row] = sl_random(&random);
          for (unsigned bit = 0; bit < 64; bit++)
            hash ^= (pins.address_i >> bit & pins.masks_i[row] >> bit & 1) << row;
        }
        ASSERT_EQ(look().index_o, hash / std::max(divisor, 1U) % std::max(count, 1U));
      }
}

} // namespace
