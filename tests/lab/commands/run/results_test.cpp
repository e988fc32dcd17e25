// What `run` exports, and what it holds back.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>

#include <map>
#include <sstream>

using testing::HasSubstr;
using testing::Not;

namespace {

// The first row of a CSV by column. Only its last field may be quoted.
std::map<std::string, std::string> first_row(const Words &words) {
  std::istringstream lines(sectorlab(words + Words{"--format", "csv"}).out);
  std::string header, row, name;
  std::getline(std::getline(lines, header), row);
  std::istringstream names(header), values(row);
  std::map<std::string, std::string> fields;
  while (std::getline(names, name, ','))
    std::getline(values, fields[name], names.eof() ? '\n' : ',');
  return fields;
}

} // namespace

TEST(Results, FastModeGivesNoTime) {
  Words fast = {"run", "copy", "--mode", "fast"};
  auto row = first_row(fast);
  Json kernel = sectorlab_json(fast)["kernels"][0];
  for (const char *time :
       {"gpu__time_duration.sum", "gpc__cycles_elapsed.avg", "sm__cycles_elapsed.avg"}) {
    EXPECT_EQ(row.at(time), "");
    EXPECT_TRUE(kernel["ncu"][time].is_null());
  }
  EXPECT_EQ(row.at("cycles"), "");
  EXPECT_NE(row.at("dram__sectors_read.sum"), "");
  EXPECT_TRUE(kernel["cycles"].is_null());
  std::string lines = sectorlab(fast + Words{"--format", "accelsim"}).out;
  EXPECT_THAT(lines, HasSubstr("gpu_sim_insn"));
  for (const char *time : {"sim_cycle", "ipc", "L2_BW"})
    EXPECT_THAT(lines, Not(HasSubstr(time)));
}

TEST(Results, CarryTheirWarnings) {
  Words words = {"run", "strided", "--gpu", "rtx4090", "--set", "l2.slices=32"};
  EXPECT_THAT(first_row(words).at("warnings"), HasSubstr("l2.slice_map = ipoly"));
  EXPECT_THAT(sectorlab_json(words)["warnings"][0].text(), HasSubstr("l2.slice_map = ipoly"));
  EXPECT_EQ(sectorlab_json({"run", "strided"})["warnings"].dump(), "[]");
}

TEST(Results, ShowWhatTheFlushBetweenKernelsWrites) {
  Scratch scratch;
  Words words = {"run", scratch.write("pipe.kernel", "buffer a f32[1024]\n"
                                                     "launch w\nblock 1024\nstore a[tid]\nend\n"
                                                     "launch r\nblock 1024\nload a[tid]\nend\n")};
  EXPECT_EQ(sectorlab_json(words)["kernels"][1]["flushed_sectors"].integer(), 128);
  EXPECT_THAT(sectorlab(words).out, testing::ContainsRegex("flushed +128 "));
}
