// The reading thread, against the workloads that it wraps. `./dev test --threads` runs these under
// ThreadSanitizer.
#include "tests/support/files.hpp"
#include "tests/threads/workers.hpp"

#include <atomic>
#include <fcntl.h>
#include <functional>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

extern "C" {
#include "bridges/accelsim/trace.h"
#include "models/workload/read_ahead.h"
}

using std::string;

// A workload made of two functions.
struct Source : sl_workload {
  std::function<bool(sl_command *, sl_error *)> command;
  std::function<bool(Source &, sl_thread_block *, bool *, sl_error *)> block;

  static sl_workload *make(decltype(command) command, decltype(block) block) {
    static const sl_workload_ops functions = {
        [](sl_workload *self, sl_command *next, sl_error *error) {
          return static_cast<Source *>(self)->command(next, error);
        },
        [](sl_workload *self, sl_thread_block *next, bool *found, sl_error *error) {
          return static_cast<Source *>(self)->block(*static_cast<Source *>(self), next, found,
                                                    error);
        },
        [](sl_workload *self) { delete static_cast<Source *>(self); }};
    return new Source{{&functions}, std::move(command), std::move(block)};
  }
};

static bool fill(sl_thread_block *block, size_t words, uint64_t mark, sl_error *error) {
  sl_thread_block_clear(block);
  if (block->capacity < words && !sl_thread_block_grow(block, words, error))
    return false;
  block->used = words;
  block->words[0] = block->words[words - 1] = block->instructions = mark;
  return true;
}

static bool launch_for_ever(sl_command *command, sl_error *) {
  *command = {SL_COMMAND_LAUNCH, {"k"}};
  return true;
}

// Launches of no to many blocks, from tiny to larger than the ring; some fail, and so may the end.
static sl_workload *seeded_source(uint64_t seed) {
  struct State {
    uint64_t commands, blocks, blocks_left;
    string name;
  };
  auto state = std::make_shared<State>();
  auto command = [=](sl_command *next, sl_error *error) {
    uint64_t random = sl_mix(seed << 32 | ++state->commands);
    state->name = "kernel " + std::to_string(random);
    *next = {random % 4 ? SL_COMMAND_LAUNCH : SL_COMMAND_COPY, {state->name.c_str()}, random};
    state->blocks = random;
    state->blocks_left = (random >> 8) % 1500 >> (random >> 20) % 12;
    if (state->commands < 40)
      return true;
    next->kind = SL_COMMAND_END;
    return seed % 2 || sl_fail(error, SL_SYSTEM, "the list of %d breaks off", int(seed));
  };
  auto block = [=](Source &, sl_thread_block *next, bool *found, sl_error *error) {
    uint64_t random = sl_mix(state->blocks++);
    *found = state->blocks_left-- > 0;
    if (random % 700 == 0)
      return sl_fail(error, SL_BAD_INPUT, "%s is damaged", state->name.c_str());
    return fill(next, random % 900 == 1 ? SL_READ_AHEAD_BYTES / 4 : 1 + random % 2000, random,
                error);
  };
  return Source::make(command, block);
}

// All that a user sees who leaves some launches early, and goes on after a damaged one.
static string transcript(sl_workload *workload, uint64_t seed) {
  string seen;
  sl_error error{};
  sl_thread_block block{};
  for (sl_command command;
       workload->ops->next_command(workload, &command, &error) && command.kind;) {
    seen += std::to_string(command.kind) + " " + std::to_string(command.address) + "\n";
    bool found = command.kind == SL_COMMAND_LAUNCH;
    for (uint64_t left = sl_random(&seed) % 3 ? UINT64_MAX : seed % 20; found && left; left--) {
      if (!workload->ops->next_block(workload, &block, &found, &error)) {
        seen += std::to_string(error.status) + error.message;
        break;
      }
      if (found)
        seen += std::to_string(block.used + block.instructions + block.words[0] +
                               block.words[block.used - 1]);
      seen += command.launch.name;
    }
    error = {};
  }
  sl_thread_block_free(&block);
  sl_workload_destroy(workload);
  return seen + std::to_string(error.status) + error.message;
}

static const Workers workers = workers_of(2);

TEST(ReadAhead, GivesWhatItsSourceWould) {
  for (uint64_t seed = 1; seed <= 12; seed++) {
    string direct = transcript(seeded_source(seed), seed);
    ASSERT_NE(direct.find("is damaged"), string::npos);
    ASSERT_EQ(direct.ends_with("breaks off"), seed % 2 == 0);
    ASSERT_TRUE(transcript(sl_read_ahead(seeded_source(seed), workers.get(), nullptr), seed) ==
                direct)
        << seed;
  }
}

TEST(ReadAhead, ReadsOnUnaskedAndStaysWithinItsBytes) {
  for (size_t words : {size_t{1} << 12, size_t{SL_READ_AHEAD_BYTES}}) {
    std::atomic<uint64_t> made = 0, asked = 0, max_ahead = 0;
    auto block = [&](Source &, sl_thread_block *next, bool *found, sl_error *error) {
      uint64_t number = ++made;
      max_ahead = sl_max(max_ahead, number - sl_min(asked, number));
      *found = true;
      return fill(next, words, number, error);
    };
    sl_workload *workload =
        sl_read_ahead(Source::make(launch_for_ever, block), workers.get(), nullptr);
    sl_error error{};
    sl_command command;
    sl_thread_block taken{};
    bool found = workload->ops->next_command(workload, &command, &error);
    while (found && asked < 300) {
      while (made <= asked)
        sched_yield();
      asked++;
      EXPECT_TRUE(workload->ops->next_block(workload, &taken, &found, &error));
      EXPECT_EQ(taken.instructions, asked);
    }
    EXPECT_LE(max_ahead, SL_READ_AHEAD_BYTES / (8 * words) + 1);
    // The rest of this endless launch is not read.
    EXPECT_TRUE(workload->ops->next_command(workload, &command, &error));
    sl_workload_destroy(workload);
    sl_thread_block_free(&taken);
    EXPECT_GT(made, 300u);
  }
}

static void expect_interruption(sl_workload *source) {
  sl_workload *workload = sl_read_ahead(source, workers.get(), [] { return true; });
  sl_error error{};
  sl_command command;
  sl_thread_block block{};
  for (bool found = workload->ops->next_command(workload, &command, &error); found;)
    workload->ops->next_block(workload, &block, &found, &error);
  EXPECT_EQ(error.status, SL_INTERRUPTED) << error.message;
  sl_thread_block_free(&block);
  sl_workload_destroy(workload);
}

TEST(ReadAhead, StopsWhileItsSourceIsBusy) {
  expect_interruption(Source::make(launch_for_ever, [](Source &self, auto, auto, sl_error *error) {
    while (!sl_workload_is_abandoned(&self))
      usleep(1000);
    return sl_fail(error, SL_SYSTEM, "nobody sees this");
  }));
}

TEST(ReadAhead, StopsWhileATraceWaitsForItsPipe) {
  Scratch scratch;
  string path = scratch.path("kernel-1.traceg");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  sl_error error{};
  expect_interruption(sl_trace_open(path.c_str(), &error)); // before there is a writer
  int pipe = open(path.c_str(), O_RDWR);
  string start = "-grid dim = (1,1,1)\n-block dim = (1,1,1)\n#BEGIN_TB\n";
  ASSERT_EQ(write(pipe, start.data(), start.size()), ssize_t(start.size()));
  expect_interruption(sl_trace_open(path.c_str(), &error));
  close(pipe);
}
