// Shows that every check of the contracts and of lockstep can fail, with models whose pins are
// tampered with, and that correct blocks pass; and that a failure can be recorded, shrunk and
// replayed.
extern "C" {
#include "bridges/testbench/checker.h"
#include "bridges/testbench/driver.h"
#include "bridges/testbench/lockstep.h"
#include "bridges/testbench/recording.h"
#include "bridges/testbench/replay.h"
#include "bridges/testbench/shrink.h"
}

#include "tests/models/blocks/shapes.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <functional>
#include <utility>

namespace {

using testing::HasSubstr;

constexpr sl_block_shape merge4 = merge(4, 128);
constexpr sl_block_shape arbiter3 = arbiter(3);

using Tamper = void (*)(AnyPins &pins);

// A reference model that sees inputs changed by `before`, and shows outputs changed by `after`.
struct Faulty {
  sl_block block;
  sl_block_shape shape;
  sl_block *reference;
  Tamper before, after;
  AnyPins inner;

  static bool evaluate(sl_block *block, void *pins, sl_error *error) {
    auto &self = *reinterpret_cast<Faulty *>(block);
    std::memcpy(&self.inner, pins, sl_pins_size(&self.shape));
    if (self.before)
      self.before(self.inner);
    sl_block_evaluate(self.reference, &self.inner, error);
    AnyPins shown = self.inner;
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
    return sl_block_tick(self.reference, &self.inner, error);
  }

  static void destroy(sl_block *block) {
    auto *self = reinterpret_cast<Faulty *>(block);
    sl_block_destroy(self->reference);
    delete self;
  }

  static sl_block *create(const sl_block_shape &shape, Tamper before, Tamper after) {
    static const sl_block_ops ops = {evaluate, tick, destroy};
    return &(new Faulty{{&ops}, shape, sl_reference_create(&shape), before, after})->block;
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
    sl_traffic traffic = sl_traffic_start(&site.shape, 1);
    return outcome(sl_traffic_play(&traffic, block, &clock, cycles, &error));
  }

  // The failure while the inputs stay put, or nothing.
  std::string run_steady(AnyPins pins) {
    bool passed = true;
    for (int cycle = 0; passed && cycle < 4000; cycle++, clock.cycle++)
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

#define DO(...) [](AnyPins &p) { __VA_ARGS__; }

struct Fault {
  sl_block_shape shape;
  Tamper before, after;
  const char *message;
};

TEST_F(Checker, EachBrokenRuleIsNamed) {
  const Fault faults[] = {
      {merge4, DO(p.merge.in_mask_i.sector[1] &= ~4U), nullptr, "loses byte 34 of it"},
      {merge4, DO(p.merge.in_mask_i.sector[3] |= 1), nullptr, "invents byte 96"},
      {merge4, DO(p.merge.in_data_i[9] ^= 1), nullptr, "in byte 9, but 0x"},
      {merge4, nullptr, DO(p.merge.out_address_o += 1), "where no store is buffered"},
      {merge4, nullptr, DO(p.merge.out_stores_o = p.merge.out_valid_o), "have not left"},
      {merge4, nullptr, DO(p.merge.out_stores_o += 100), "but only"},
      {merge4, nullptr, DO(p.merge.out_stores_o = 0, p.merge.out_mask_o = {}), "has no byte and"},
      {merge4, nullptr,
       DO(p.merge.out_data_o[5] ^=
          p.merge.in_valid_i && !p.merge.out_ready_i && p.merge.out_stores_o > 1),
       "the write to"},
      {merge4, DO(p.merge.in_split_i = 0), nullptr, "high for a store with in_split_i"},
      {merge4, nullptr, DO(p.merge.in_merged_o = !p.merge.in_split_i), "high, but no store to"},
      {merge4, DO(p.merge.out_ready_i = 1), nullptr, "did not hold until out_ready_i"},
      {merge4, nullptr, DO(p.merge.out_valid_o &= p.merge.out_ready_i, p.merge.idle_o = 0),
       "out_valid_o depends on out_ready_i"},
      {merge4, DO(p.merge.load_valid_i = 0), nullptr, "a load passes a buffered store"},
      {merge4, nullptr, DO(p.merge.empty_o = !p.merge.out_valid_o), "empty_o is high while"},
      {merge4, nullptr, DO(p.merge.idle_o = 1), "idle_o is high while a store enters"},
      {merge4, DO(p.merge.fence_i = 0), nullptr, "idle_o is high while a fence waits"},
      {arbiter3, nullptr, DO(p.arbiter.grant_index_o = 0), "to 0, which is not requesting"},
      {arbiter3, nullptr, DO(p.arbiter.grant_index_o = 200), "to 200, which is not requesting"},
      {arbiter3, DO(p.arbiter.ready_i = 1), nullptr, "a grant while ready_i is low"},
      {arbiter3, DO(p.arbiter.busy_cycles_i /= 2), nullptr, "of the busy cycles left"},
      {arbiter3, DO(p.arbiter.ready_i = 0), nullptr, "idle_o is high while a request waits"},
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
  const AnyPins store = {.merge = {.rst_ni = 1, .in_valid_i = 1, .out_ready_i = 1}};
  const AnyPins load = {.merge = {.rst_ni = 1, .load_valid_i = 1}};
  const AnyPins fence = {.merge = {.rst_ni = 1, .fence_i = 1}};
  const AnyPins requests = {.arbiter = {.rst_ni = 1, .request_i = {5}, .ready_i = 1}};
  const std::pair<AnyPins, Fault> faults[] = {
      {store,
       {merge4, DO(p.merge.in_valid_i = 0), DO(p.merge.in_ready_o = p.merge.idle_o = 0),
        "a store waits, and no write was offered in 1024 cycles"}},
      {load,
       {merge4, nullptr, DO(p.merge.load_blocked_o = 1, p.merge.idle_o = 0), "a load waits,"}},
      {fence, {merge4, nullptr, DO(p.merge.empty_o = p.merge.idle_o = 0), "a fence waits,"}},
      {store,
       {merge4, DO(p.merge.in_valid_i = 0), DO(p.merge.empty_o = p.merge.idle_o = 0),
        "13 entries were taken and have not left"}},
      {store,
       {merge4, DO(p.merge.in_valid_i = 0),
        DO(static bool taken; p.merge.in_merged_o = taken; taken = true;
           p.merge.empty_o = p.merge.idle_o = 0),
        "3062 stores are unacknowledged"}},
      {requests,
       {arbiter3, DO(p.arbiter.ready_i = 0), DO(p.arbiter.idle_o = 0), "no grant in 1024 cycles"}},
      {requests,
       {arbiter3, DO(p.arbiter.policy_i = SL_FIXED_PRIORITY), nullptr, "requester 2 starves"}},
  };
  for (const auto &[pins, fault] : faults) {
    under_contract(fault.shape, Faulty::create(fault.shape, fault.before, fault.after));
    EXPECT_THAT(run_steady(pins), HasSubstr(fault.message));
  }
}

TEST_F(Checker, ATimerThatRunsUnderIdleIsFound) {
  Tamper hide_timers = DO(p.merge.idle_o |= !p.merge.in_valid_i && !p.merge.load_valid_i &&
                                            !p.merge.fence_i && !p.merge.out_valid_o);
  under_contract(merge4, Faulty::create(merge4, nullptr, hide_timers));
  EXPECT_THAT(run_random(), HasSubstr("idle_o was high, yet out_valid_o changed"));
}

TEST_F(Checker, OtherPoliciesPass) {
  const Fault others[] = {
      {merge4},
      {merge4, DO(p.merge.max_age_cycles_i = 3, p.merge.max_stores_i = 2)},
      {merge4, DO(p.merge.in_split_i = 1)},
      // A wire: each store leaves in the cycle of its arrival.
      {merge4, nullptr,
       DO(auto &m = p.merge; m.in_ready_o = m.out_ready_i; m.out_valid_o = m.in_valid_i;
          m.in_merged_o = m.load_blocked_o = 0; m.empty_o = m.idle_o = m.out_stores_o = 1;
          m.out_address_o = m.in_address_i; m.out_mask_o = m.in_mask_i;
          std::memcpy(m.out_data_o, m.in_data_i, sizeof m.out_data_o))},
      {arbiter3, DO(p.arbiter.policy_i = SL_OLDEST_FIRST, p.arbiter.busy_cycles_i |= 1)},
      {hash, DO(p.hash.address_i = sl_mix(p.hash.address_i))},
  };
  for (const Fault &other : others) {
    under_contract(other.shape, Faulty::create(other.shape, other.before, other.after));
    EXPECT_EQ(run_random(50000), "");
  }
}

// One cycle at address 0, whose byte 0 and byte 1 are stored or written if they are not 0.
struct Move {
  bool is_write;
  uint8_t byte0, byte1, acknowledges;
};

Move put(uint8_t byte0, uint8_t byte1 = 0) {
  return {false, byte0, byte1};
}

Move send(uint8_t byte0, uint8_t byte1, uint8_t acknowledges) {
  return {true, byte0, byte1, acknowledges};
}

TEST_F(Checker, StoresMayLeaveInAnyGroupingThatKeepsTheirOrder) {
  const std::pair<std::vector<Move>, const char *> histories[] = {
      {{put(1, 2), send(0, 2, 0), send(1, 0, 1)}, ""},
      {{put(1, 2), send(1, 2, 0), send(0, 0, 1)}, ""},
      {{put(1), put(2), put(3), send(2, 0, 2), send(3, 0, 1)}, ""},
      {{put(1), put(0, 2), send(0, 2, 1), send(1, 0, 1)}, ""},
      {{put(5), put(7), put(5), send(5, 0, 3)}, ""},
      {{put(5), put(7), put(5), send(5, 0, 1), send(7, 0, 1), send(5, 0, 1)}, ""},
      {{put(1, 2), send(1, 0, 1)}, "loses byte 1"},
      {{put(1), put(2), send(1, 0, 2)}, "loses byte 0"},
      {{put(1), put(2), send(2, 0, 1), send(1, 0, 1)}, "invents byte 0"},
      {{put(1, 2), send(1, 0, 0), send(1, 2, 1)}, "invents byte 0"},
      {{put(5), put(7), put(5), send(5, 0, 0), send(7, 0, 3)}, "loses byte 0"},
      {{put(5, 9), put(7), put(5), send(5, 0, 2), send(7, 9, 1)}, "invents byte 0"},
      {{put(1), send(1, 0, 0)}, "is unacknowledged"},
  };
  static const sl_block_ops as_told = {[](sl_block *, void *, sl_error *) { return true; },
                                       [](sl_block *, void *, sl_error *) { return true; },
                                       [](sl_block *) {}};
  static sl_block nothing = {&as_told};
  for (const auto &[moves, message] : histories) {
    under_contract(merge4, &nothing);
    bool passed = true;
    for (const Move &move : moves) {
      sl_merge_pins pins = {.rst_ni = 1, .in_ready_o = 1, .out_ready_i = 1};
      (move.is_write ? pins.out_valid_o : pins.in_valid_i) = 1;
      pins.in_mask_i = pins.out_mask_o = {{!!move.byte0 + 2U * !!move.byte1}};
      pins.in_data_i[0] = pins.out_data_o[0] = move.byte0;
      pins.in_data_i[1] = pins.out_data_o[1] = move.byte1;
      pins.out_stores_o = move.acknowledges;
      passed =
          passed && sl_block_evaluate(block, &pins, &error) && sl_block_tick(block, &pins, &error);
    }
    sl_merge_pins done = {.rst_ni = 1, .empty_o = 1};
    std::string verdict = outcome(passed && sl_block_evaluate(block, &done, &error));
    EXPECT_THAT(verdict, HasSubstr(message));
    EXPECT_EQ(verdict.empty(), !*message) << verdict;
  }
}

class Stimuli : public Checker {
protected:
  ~Stimuli() override { sl_stimulus_free(&stimulus); }

  // Records random stimulus on a faulty model up to its failure, keeping about so many steps.
  void record(const Fault &fault, size_t steps) {
    sl_recordings shared = {.bytes = steps * sl_stimulus_start(&fault.shape).step_bytes};
    under_contract(fault.shape, Faulty::create(fault.shape, fault.before, fault.after));
    block = sl_recording_create(&site, block, &shared);
    failure = run_random();
    ASSERT_THAT(failure, HasSubstr(fault.message));
    sl_stimulus_free(&stimulus);
    stimulus = sl_recording_stimulus(shared.failed);
    EXPECT_LE(stimulus.count, steps);
    sl_block_destroy(std::exchange(block, nullptr));
  }

  std::string play(const Fault &fault, const sl_stimulus &played) {
    under_contract(fault.shape, Faulty::create(fault.shape, fault.before, fault.after));
    clock.cycle = 0;
    return outcome(sl_stimulus_play(&played, block, &clock, &error));
  }

  bool shrink(const Fault &fault) {
    std::function<bool(const sl_stimulus &)> fails = [&](const sl_stimulus &trial) {
      return sl_same_failure(failure.c_str(), play(fault, trial).c_str());
    };
    sl_shrink_oracle oracle = {[](void *context, const sl_stimulus *trial) {
                                 return (*static_cast<decltype(fails) *>(context))(*trial)
                                            ? SL_STIMULUS_FAILS
                                            : SL_STIMULUS_PASSES;
                               },
                               &fails};
    return sl_shrink(&stimulus, &oracle);
  }

  std::string text_of(const sl_replay &replay) {
    FILE *file = fopen(scratch.path("x").c_str(), "w");
    sl_replay_write(&replay, "why\nnot this", file);
    fclose(file);
    return read_file(scratch.path("x"));
  }

  std::string rewritten(const std::string &text) {
    sl_replay replay;
    if (!sl_replay_read(&replay, scratch.write("in.replay", text).c_str(), &error))
      return error.message;
    std::string again = text_of(replay);
    sl_stimulus_free(&replay.stimulus);
    return again;
  }

  Scratch scratch;
  sl_stimulus stimulus = {};
  std::string failure;
};

TEST_F(Stimuli, AFailureShrinksToTheLeastThatShowsIt) {
  const std::pair<Fault, const char *> cases[] = {
      {{merge4, DO(p.merge.in_mask_i.sector[0] |= p.merge.in_mask_i.sector[0] >> 9 & 1), nullptr,
        "invents"},
       " in_valid_i=1 in_mask_i=0x200"},
      {{arbiter3, DO(p.arbiter.ready_i |= p.arbiter.request_i[0] == 6), nullptr, "ready_i is low"},
       "retry_cycles_i=0\ncycles 1 request_i=0x6\n"},
      {{hash, nullptr, DO(p.hash.index_o |= (p.hash.address_i >> 40 & 1) << 31), "but count_i"},
       "settings masks_i=0x0 divisor_i=0 count_i=0\ncycles 1 address_i=0x10000000000\n"},
  };
  for (const auto &[fault, least] : cases) {
    record(fault, 1000);
    ASSERT_TRUE(shrink(fault));
    EXPECT_LE(sl_stimulus_cycles(&stimulus), 3U);
    EXPECT_THAT(play(fault, stimulus), HasSubstr(fault.message));
    EXPECT_EQ(play({fault.shape}, stimulus), "") << "on a correct block";
    std::string text = text_of({stimulus, SL_CHECK_CONTRACT});
    EXPECT_THAT(text, HasSubstr(least));
    EXPECT_EQ(rewritten(text), text);
  }
}

TEST_F(Stimuli, ARecordingPlaysAsItRan) {
  Fault rare = {merge4, nullptr, DO(p.merge.out_address_o += p.merge.out_stores_o > 40),
                "no store"};
  record(rare, 120000);
  EXPECT_GT(stimulus.count, 1000U);
  EXPECT_EQ(play(rare, stimulus), failure) << "the same cycle and address";
  std::string text = text_of({stimulus, SL_CHECK_REFERENCE});
  EXPECT_NE(text.find("\nlook"), std::string::npos);
  EXPECT_TRUE(rewritten(text) == text) << error.message;
}

TEST_F(Stimuli, AShortRecordingIsTheEndOfALongOne) {
  Fault rare = {merge4, nullptr, DO(p.merge.out_address_o += p.merge.out_stores_o > 40),
                "no store"};
  auto last_steps = [&](size_t kept, size_t count) {
    clock.cycle = 0;
    record(rare, kept);
    std::vector<std::string> steps;
    for (size_t i = stimulus.count - std::min(count, stimulus.count); i < stimulus.count; i++) {
      const sl_step *step = sl_stimulus_at(&stimulus, i);
      steps.push_back(
          testing::PrintToString(std::tuple(step->cycle, step->repeats, step->ticks)) +
          std::string(reinterpret_cast<const char *>(step->pins), sizeof(sl_merge_pins)));
    }
    return steps;
  };
  std::vector<std::string> wrapped = last_steps(37, 36);
  EXPECT_EQ(wrapped.size(), 36U);
  EXPECT_TRUE(wrapped == last_steps(120000, 36));
}

TEST_F(Stimuli, AFailureThatDoesNotComeAgainLeavesTheTapeAlone) {
  record(
      {
        arbiter3, DO(static int calls; p.arbiter.ready_i |= ++calls > 5000), nullptr,
            "ready_i is low"
      },
      64);
  std::string before = text_of({stimulus});
  EXPECT_FALSE(shrink({arbiter3}));
  EXPECT_EQ(text_of({stimulus}), before);
}

// The count is beyond what the recording holds.
TEST_F(Stimuli, ACounterIsFoundByLoopingAndShrinksToOneStep) {
  static uint32_t writes;
  static const sl_clock *clock_now;
  Fault counts = {
    merge4,
    nullptr,
    DO(writes = clock_now->cycle ? writes + (p.merge.out_valid_o && p.merge.out_ready_i) : 0;
       p.merge.empty_o |= writes > 700),
    "empty_o is high while"
  };
  clock_now = &clock;
  record(counts, 300);
  ASSERT_TRUE(shrink(counts));
  EXPECT_EQ(stimulus.count, 1U);
  EXPECT_THAT(play(counts, stimulus), HasSubstr(counts.message));
  sl_stimulus_at(&stimulus, 0)->repeats--;
  EXPECT_EQ(play(counts, stimulus), "") << "one cycle less";
}

TEST_F(Stimuli, OurModelsKeepTheContractInEveryScenario) {
  for (const sl_block_shape &shape : {merge4, arbiter3, hash, merge(64, 32)}) {
    for (const sl_scenario *scenario = sl_descriptor_of(&shape)->stimulus->scenarios;
         scenario->name; scenario++) {
      sl_stimulus_free(&stimulus);
      stimulus = sl_stimulus_start(&shape);
      scenario->write(&stimulus);
      EXPECT_GT(sl_stimulus_cycles(&stimulus), 40U) << scenario->name;
      EXPECT_EQ(play({shape}, stimulus), "") << scenario->name;
    }
  }
}

TEST_F(Stimuli, AReplayIsReadAsPeopleSaveIt) {
  EXPECT_EQ(
      rewritten(
          "\xEF\xBB\xBF# mine\r\nsectorlab-replay 1\r\n\r\nblock\tarbiter  70\r\ncheck twin\r\n"
          "  cycles 0x10 request_i=590295810358705651712 ready_i=0X1 # 2 to the 69th"),
      "sectorlab-replay 1\n# why\nblock arbiter 70\ncheck twin\nsettings policy_i=0 "
      "busy_cycles_i=0 "
      "conflict_window_cycles_i=0 conflict_cycles_i=0 retry_cycles_i=0\n"
      "cycles 16 request_i=0x200000000000000000 ready_i=1\n");
}

TEST_F(Stimuli, ABadReplayGetsItsLineAndCause) {
  const std::string start = "sectorlab-replay 1\n", head = start + "block merge 2x32\ncheck twin\n";
  const std::pair<std::string, const char *> cases[] = {
      {"", "in.replay: this is no replay file"},
      {"module m;", ":1: this is no replay file"},
      {"sectorlab-replay 2", ":1: format 2 needs a later sectorlab"},
      {start + "cycles 1", ":2: expected the line 'block"},
      {start + "block cache", ":2: the block 'cache' is not"},
      {start + "block merge 65x32", ":2: the size '65x32' is not"},
      {start + "block arbiter", ":2: the size '' is not"},
      {start + "block hash 3", ":2: unexpected '3'"},
      {start + "block arbiter 3\ncheck index", ":3: the check 'index' is not"},
      {start + "block arbiter 3\ncheck twin\nsettings policy_i=3", ":4: policy_i is not"},
      {start + "block arbiter 3\ncheck twin\nlook request_i=8",
       ":4: request_i: '8' is not a number of 3 bits"},
      {head, ":3: the replay has no 'cycles' line"},
      {head + "tick", ":4: expected 'settings', 'cycles' or 'look'"},
      {head + "cycles 0", ":4: 'cycles' needs a count"},
      {head + "cycles 16777216\nlook", ":5: a replay may have 16777216 cycles"},
      {head + "look fence_i", ":4: expected PORT=VALUE"},
      {head + "look fence=1", ":4: unknown port 'fence'; did you mean fence_i?"},
      {head + "look fence_i=", ":4: fence_i: '' is not a number"},
      {head + "look in_mask_i=0x100000000", ":4: in_mask_i: '0x100000000' is not a number of 32"},
      {head + "look empty_o=1", ":4: empty_o is an output"},
      {head + "look max_age_cycles_i=1", ":4: max_age_cycles_i is a setting"},
      {head + "settings fence_i=1", ":4: fence_i is no setting"},
      {head + "look in_valid_i=1", ":4: a store needs a byte"},
      {head + "look in_valid_i=1 load_valid_i=1", ":4: a store and a load"},
      {head + "look load_address_i=16", ":4: an address is not a multiple of 32"},
      {head + "cycles 1\nsettings max_age_cycles_i=1\ncycles 1", ":5: new settings need a reset"},
  };
  for (const auto &[text, message] : cases) {
    EXPECT_THAT(rewritten(text), HasSubstr(message));
    EXPECT_EQ(error.status, SL_BAD_INPUT);
  }
}

TEST_F(Checker, LockstepNamesTheCycleThePortAndBothValues) {
  sl_lockstep_tally tally = {};
  site.shape = arbiter3;
  block = sl_lockstep_create(
      &site, sl_reference_create(&arbiter3),
      Faulty::create(arbiter3, nullptr,
                     DO(p.arbiter.penalty_cycles_o = p.arbiter.grant_index_o * 7)),
      &tally);
  clock.cycle = 500;
  EXPECT_EQ(run_steady({.arbiter = {.rst_ni = 1, .request_i = {5}, .ready_i = 1}}),
            "cycle 501, sm3.block: mismatch on penalty_cycles_o: C has 0, RTL has 14");
  EXPECT_EQ(tally.compared, 2U);
  EXPECT_EQ(tally.mismatches, 1U);
}

// Flips the top bit of the output with this index.
size_t flipped_port;
sl_block_shape flipped_shape;

void flip(AnyPins &pins) {
  sl_port ports[SL_MAX_PORTS];
  sl_block_ports(&flipped_shape, ports);
  uint32_t top = ports[flipped_port].bits - 1;
  reinterpret_cast<uint8_t *>(&pins)[ports[flipped_port].offset + top / 8] ^= 1U << top % 8;
}

TEST_F(Checker, LockstepComparesEveryOutput) {
  for (const sl_block_shape &shape : {merge4, arbiter3, hash, replacement(4)}) {
    site.shape = flipped_shape = shape;
    sl_port ports[SL_MAX_PORTS];
    for (flipped_port = sl_block_ports(&shape, ports); flipped_port--;) {
      if (ports[flipped_port].direction == SL_INPUT)
        continue;
      sl_lockstep_tally tally = {};
      sl_block_destroy(block);
      block = sl_lockstep_create(&site, sl_reference_create(&shape),
                                 Faulty::create(shape, nullptr, flip), &tally);
      EXPECT_THAT(run_random(1), HasSubstr(std::string("on ") + ports[flipped_port].name + ":"));
    }
  }
}

} // namespace
