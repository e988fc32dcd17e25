// Mail between partitions, and the threads that run them.
#include <gmock/gmock.h>

#include <atomic>
#include <deque>
#include <thread>

extern "C" {
#include "tlm/partitions.h"
}

namespace {

using Workers = std::unique_ptr<sl_workers, decltype(&sl_workers_destroy)>;
using Arrival = std::pair<uint64_t, unsigned>; // the cycle, and the caller

enum { CALLERS = 6, CALLS = 300, LATENCY_CYCLES = 50, PERIOD_PS = 700 };

// Caller n sends a message in each of its first CALLS multiples of n + 1 cycles. A server sends
// each straight back.
struct Echo {
  struct Caller {
    sl_process process;
    sl_outbox *to_server, *from_server;
    unsigned number;
    std::vector<uint64_t> answered;
  } callers[CALLERS]{};
  std::deque<sl_sim> sims;
  std::unique_ptr<sl_partitions> partitions = std::make_unique<sl_partitions>();
  sl_mail_kind calls{}, answers{};
  std::vector<Arrival> served;

  ~Echo() {
    for (sl_sim &sim : sims)
      sl_sim_free(&sim);
  }
};

uint64_t call(void *context, uint64_t now) {
  auto *caller = static_cast<Echo::Caller *>(context);
  uint64_t step = caller->number + 1;
  sl_send(caller->to_server, now, nullptr, caller->number, 0);
  return now < step * CALLS ? now + step : SL_NEVER;
}

uint64_t serve(void *context, uint64_t now) {
  auto *mailbox = static_cast<sl_mailbox *>(context);
  auto *echo = static_cast<Echo *>(mailbox->context);
  for (sl_message message; sl_receive(mailbox, now, &message);) {
    echo->served.emplace_back(now, message.from);
    sl_send(echo->callers[message.from].from_server, now, nullptr, 0, message.from);
  }
  return sl_mail_due(mailbox, now);
}

uint64_t hear(void *context, uint64_t now) {
  auto *mailbox = static_cast<sl_mailbox *>(context);
  for (sl_message message; sl_receive(mailbox, now, &message);)
    static_cast<Echo *>(mailbox->context)->callers[message.to].answered.push_back(now);
  return sl_mail_due(mailbox, now);
}

SL_GROUP_RUNNER(static, run_servers, serve);
SL_GROUP_RUNNER(static, run_hearers, hear);

// Without leaders, all is in the one partition.
void run_echo(Echo &echo, size_t leaders, sl_workers *workers) {
  echo.calls = {"calls", 0, run_servers, &echo};
  echo.answers = {"answers", LATENCY_CYCLES, run_hearers, &echo};
  sl_partitions &all = *echo.partitions;
  all.workers = workers;
  all.leader_count = leaders;
  while (all.count <= leaders)
    all.all[all.count++] = &echo.sims.emplace_back();
  sl_clock *server = sl_sim_clock(all.all[leaders], PERIOD_PS);
  for (unsigned number = 0; number < CALLERS; number++) {
    Echo::Caller &caller = echo.callers[number];
    sl_clock *clock = sl_sim_clock(all.all[number * leaders / CALLERS], PERIOD_PS);
    sl_process_init(&caller.process, clock, SL_BY_PRIORITY, "caller", call, &caller);
    caller.number = number;
    caller.to_server = sl_connect(clock, server, &echo.calls);
    caller.from_server = sl_connect(server, clock, &echo.answers);
  }
  sl_error error{};
  ASSERT_TRUE(sl_partitions_start(&all, {}, &error));
  for (Echo::Caller &caller : echo.callers)
    sl_wake_after(&caller.process, caller.number + 1);
  for (uint64_t limit_ps : {uint64_t{12345}, SL_NEVER})
    sl_partitions_run(&all, limit_ps);
}

TEST(Partitions, MailArrivesOnTimeAndInTheOrderOfItsSenders) {
  std::vector<Arrival> expected;
  for (unsigned number = 0; number < CALLERS; number++)
    for (uint64_t count = 1; count <= CALLS; count++)
      expected.emplace_back(count * (number + 1), number);
  std::sort(expected.begin(), expected.end());
  for (auto [leaders, threads] : {std::pair{0, 1}, {1, 1}, {3, 2}, {6, 4}}) {
    SCOPED_TRACE(std::to_string(leaders) + " leaders");
    Workers workers(sl_workers_create(threads), sl_workers_destroy);
    Echo echo;
    run_echo(echo, leaders, workers.get());
    EXPECT_EQ(echo.served, expected);
    for (const Echo::Caller &caller : echo.callers) {
      ASSERT_EQ(caller.answered.size(), CALLS);
      for (uint64_t i = 0; i < CALLS; i++)
        ASSERT_EQ(caller.answered[i], (i + 1) * (caller.number + 1) + LATENCY_CYCLES);
    }
    EXPECT_EQ(sl_partitions_next_ps(echo.partitions.get()), SL_NEVER);
  }
}

TEST(Workers, RunEachTaskOnceAndKeepTheLastForTheCaller) {
  enum { TASKS = 9, BATCHES = 200 };
  struct Tally {
    pthread_t caller = pthread_self();
    int runs[TASKS]{};
    std::atomic<int> strays{};
  } tally;
  auto task = [](void *context, size_t number) {
    auto *own = static_cast<Tally *>(context);
    own->runs[number]++;
    own->strays += number == TASKS - 1 && !pthread_equal(own->caller, pthread_self());
    std::this_thread::sleep_for(std::chrono::microseconds(20)); // long enough to be worth sharing
  };
  Workers workers(sl_workers_create(3), sl_workers_destroy);
  sl_tasks tasks = {task, &tally, 1, TASKS - 1, TASKS};
  for (int batch = 1; batch <= BATCHES; batch++) {
    sl_workers_run(workers.get(), &tasks);
    ASSERT_EQ(std::count(tally.runs + 1, tally.runs + TASKS, batch), TASKS - 1);
  }
  EXPECT_EQ(tally.runs[0], 0);
  EXPECT_EQ(tally.strays, 0);
}

} // namespace
