// The real traces and the generated ones of the reference material, through the whole program.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"

#include <map>
#include <sstream>

using Totals = std::map<std::string, int64_t>;

static Totals totals_of(const Json &result) {
  Totals totals;
  for (const Json &kernel : result["kernels"].items()) {
    totals["kernels"]++;
    totals["warp_instructions"] += kernel["warp_instructions"].integer();
    for (const std::string &type : kernel["sectors"].keys())
      totals[type] += kernel["sectors"][type].integer();
  }
  return totals;
}

static std::vector<std::string> fields_of(const std::string &line) {
  std::vector<std::string> fields;
  std::istringstream in(line);
  for (std::string field; std::getline(in, field, ',');)
    fields.push_back(field.substr(0, field.find('\r')));
  return fields;
}

TEST(RealTraces, GiveTheExpectedTotalsAndPassTheDataCheck) {
  SKIP_WITHOUT_SHARED();
  std::istringstream table(read_file(shared_path("traces/expected.csv")));
  std::string line;
  std::getline(table, line);
  std::vector<std::string> header = fields_of(line);
  int traces = 0;
  for (; std::getline(table, line); traces++) {
    std::vector<std::string> row = fields_of(line);
    Totals totals =
        totals_of(sectorlab_json({"run", shared_path("traces/" + row[0]), "--check-data"}));
    for (size_t column = 1; column < header.size(); column++)
      EXPECT_EQ(totals.at(header[column]), std::stoll(row[column]))
          << row[0] << " " << header[column];
  }
  EXPECT_GE(traces, 10);
}

TEST(RealTraces, GiveOneResultInCInRtlAndInLockstep) {
  SKIP_WITHOUT_SHARED();
  std::string trace = shared_path("traces/bfs-sm80");
  std::string in_c = sectorlab_json({"run", trace})["kernels"].dump();
  EXPECT_TRUE(sectorlab_json({"run", trace, "--cosim", "rtl"})["kernels"].dump() == in_c);
  Json lockstep = sectorlab_json({"run", trace, "--cosim", "lockstep"});
  EXPECT_TRUE(lockstep["kernels"].dump() == in_c);
  for (const char *block : {"merge", "hash", "arbiter"}) {
    EXPECT_EQ(lockstep["cosim"][block]["mode"].text(), "lockstep");
    EXPECT_GT(lockstep["cosim"][block]["compared"].integer(), 10000);
    EXPECT_EQ(lockstep["cosim"][block]["mismatches"].integer(), 0);
  }
}

TEST(GeneratedTraces, EveryPatternGivesItsGeneratorsTotals) {
  SKIP_WITHOUT_SHARED();
  for (const std::string pattern :
       {"vecadd", "stream_write", "byte_stores", "fill_then_move", "sweep_then_revisit",
        "array_fill", "async_copy", "strided", "transpose", "gather", "stencil", "spill", "chase",
        "chase_cg", "atomics"}) {
    SCOPED_TRACE(pattern);
    Scratch scratch;
    Outcome made = run_program(
        {"python3", "-B", shared_path("tools/make_trace.py"), pattern, "64", scratch.path()});
    ASSERT_EQ(made.status, 0) << made.err;
    Json expected(made.out);
    auto sectors = [&](const std::string &opcode) {
      return expected.has("sectors_" + opcode) ? expected["sectors_" + opcode].integer() : 0;
    };
    Totals totals = totals_of(sectorlab_json({"run", scratch.path(), "--check-data"}));
    EXPECT_EQ(totals["warp_instructions"], expected["warp_insts"].integer());
    EXPECT_EQ(totals["global_load"], sectors("LDG") + sectors("LDGSTS"));
    EXPECT_EQ(totals["local_load"], sectors("LDL"));
    EXPECT_EQ(totals["atomic"], sectors("RED") + sectors("ATOMG"));
    int64_t generic = pattern == "async_copy" ? 64 * 4 / 32 : 0; // a word a thread, to each space
    EXPECT_EQ(totals["global_store"], sectors("STG") + generic);
    EXPECT_EQ(totals["local_store"], sectors("STL") + generic);
  }
}
