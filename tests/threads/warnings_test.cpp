// Warnings cross the reading thread as the source would have given them.
#include "tests/support/files.hpp"
#include "tests/threads/workers.hpp"

extern "C" {
#include "bridges/accelsim/trace.h"
#include "models/workload/read_ahead.h"
}

// Reads the blocks of every other launch, and gives the warnings after each, a line a launch.
static std::string warnings_of(sl_workload *workload) {
  std::string text;
  sl_error error{};
  sl_thread_block block{};
  for (sl_command command;
       workload->ops->next_command(workload, &command, &error) && command.kind;) {
    for (bool found = command.launch.id % 2; found;)
      found = workload->ops->next_block(workload, &block, &found, &error) && found;
    sl_warnings warnings{};
    sl_workload_warn(workload, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
      text += std::string(warnings.items[i].text).substr(0, 7);
    text += "\n";
    sl_warnings_clear(&warnings);
  }
  sl_thread_block_free(&block);
  sl_workload_destroy(workload);
  return text + error.message;
}

static const Workers workers = workers_of(2);

TEST(ReadAhead, GivesNoWarningEarlyAndNoneOfASkippedLaunch) {
  Scratch scratch;
  std::string list;
  for (std::string id : {"1", "2", "3", "4"}) {
    list += id + ".trace\n";
    scratch.write(id + ".trace", "-kernel id = " + id +
                                     "\n-grid dim = (2,1,1)\n-block dim = (1,1,1)\n#\n"
                                     "0 0 0 0 0000 00000001 0 EXIT 0 0\n");
  }
  std::string path = scratch.write("kernelslist", list), expected = "1.trace\n\n3.trace\n\n";
  sl_error error{};
  EXPECT_EQ(warnings_of(sl_trace_open_partial(path.c_str(), &error)), expected);
  EXPECT_EQ(warnings_of(
                sl_read_ahead(sl_trace_open_partial(path.c_str(), &error), workers.get(), nullptr)),
            expected);
}
