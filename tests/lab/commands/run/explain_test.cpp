// What `run` says of why: --explain, --follow, the waveform's causes, and the DRAM trace. And
// --kernels, with the names and the summary of a long list.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"
#include "tests/waves/waveform.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

namespace {

using std::string;
using std::to_string;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const char ONE_LOAD[] = "buffer a f32[32]\nlaunch k\n load a[tid]\nend\n";

Json run(const Words &words) {
  return sectorlab_json(Words{"run", "--threads", "1"} + words);
}

double sum_of(const Json &parts) {
  double sum = 0;
  for (const string &place : parts.keys())
    sum += parts[place].number();
  return sum;
}

// The histogram comes from another observer, which only subtracts two cycles.
void expect_parts_to_add_up(const Json &explain) {
  std::vector<double> latencies;
  for (const Json &pair : explain["load_latency_cycles"].items())
    latencies.insert(latencies.begin(), pair[1].integer(), pair[0].number());
  for (auto [parts, count] : {std::pair{explain, latencies.size()},
                              {explain["slowest"], (latencies.size() + 99) / 100}}) {
    double mean = 0;
    for (size_t i = 0; i < count; i++)
      mean += latencies[i] / static_cast<double>(count);
    EXPECT_EQ(parts["loads"].integer(), count);
    EXPECT_NEAR(sum_of(parts["load_latency_parts"]), mean, 0.01);
    EXPECT_NEAR(sum_of(parts["fixed_parts"]) + sum_of(parts["waiting_parts"]), mean, 0.02);
  }
}

TEST(Explain, ItsPartsAddUpOnEveryBuiltInKernel) {
  for (const auto &file :
       std::filesystem::directory_iterator(source_path("models/workload/language/builtin"))) {
    SCOPED_TRACE(file.path());
    for (const Json &kernel : run({file.path().stem(), "--explain"})["kernels"].items())
      expect_parts_to_add_up(kernel["explain"]);
  }
}

TEST(Explain, ChangesNoResultOnAnyPath) {
  const Words paths[] = {{"--gpu", "rtx4090"},
                         {"--gpu", "a100", "--set", "combine.entries=2", "--check-data"},
                         {"--gpu", "t4", "--set", "l1.mshrs=2", "--set", "dram.refresh=channel"},
                         {"--set", "l1.kind=none", "--set", "l2.kind=none"}};
  for (const Words &path : paths) {
    SCOPED_TRACE(path[1]);
    Scratch scratch;
    Json plain = run(Words{"gather"} + path)["kernels"][0];
    Json seen = run(Words{"gather", "--explain", "--follow", "slowest", "--waves",
                          scratch.path("x.fst"), "--dram-trace", scratch.path("x.ldst")} +
                    path)["kernels"][0];
    for (const string &key : plain.keys())
      EXPECT_EQ(seen[key].dump(), plain[key].dump()) << key;
    expect_parts_to_add_up(seen["explain"]);
    EXPECT_EQ(seen["follow"]["latency_cycles"].integer(),
              seen["explain"]["load_latency_cycles"].items().back()[0].integer());
  }
}

TEST(Explain, ChargesEachLatencyToItsPlace) {
  Scratch scratch;
  auto parts_with = [&](const string &setting) {
    return run({scratch.write("k.kernel", ONE_LOAD), "--explain", "--gpu", "rtx4090", "--set",
                "dram.refresh=off", "--set", "clock.sm_mhz=1000", "--set", "clock.l2_mhz=1000",
                "--set", "clock.dram_mhz=1000", "--set", setting})["kernels"][0]["explain"];
  };
  const std::tuple<string, string, string, int> cases[] = {
      {"l1.latency_cycles", "fixed_parts", "l1", 100},
      {"tlb.miss_cycles", "waiting_parts", "tlb", 100},
      {"crossbar.latency_cycles", "fixed_parts", "crossbar", 200},
      {"l2.latency_cycles", "fixed_parts", "l2", 100},
      {"dram.latency_ns", "fixed_parts", "dram", 100},
      {"dram.timing.rcd_read", "fixed_parts", "dram_row", 100}};
  for (const auto &[key, kind, place, added] : cases) {
    Json before = parts_with(key + "=50"), after = parts_with(key + "=150");
    EXPECT_NEAR(after[kind][place].number() - before[kind][place].number(), added, 0.01) << key;
    EXPECT_NEAR(after["load_latency_mean"].number() - before["load_latency_mean"].number(), added,
                0.01);
    EXPECT_EQ(sum_of(after["waiting_parts"]), after["waiting_parts"]["tlb"].number()) << "alone";
  }
}

TEST(Explain, PutsAPendingHitDownToWhatItsFetchWaitedFor) {
  Scratch scratch;
  string kernel = scratch.write("k.kernel", "buffer a f32[32]\nlaunch k\n grid 2\n block 256\n"
                                            " load a[lane]\nend\n");
  Json explain = run({kernel, "--explain", "--set", "dram.refresh=off"})["kernels"][0]["explain"];
  EXPECT_EQ(explain["loads"].integer(), 16);
  EXPECT_LT(sum_of(explain["waiting_parts"]), 10);
  EXPECT_GT(explain["fixed_parts"]["dram"].number(), 100);
}

TEST(Explain, PutsTheTailOfBfsDownToRefresh) {
  SKIP_WITHOUT_SHARED();
  Words bfs = {shared_path("traces/bfs-sm80"), "--explain"};
  Json with = run(bfs), without = run(bfs + Words{"--set", "dram.refresh=off"});
  for (const Json &kernel : with["kernels"].items())
    expect_parts_to_add_up(kernel["explain"]);
  Json tail = with["explain"]["slowest"], quick_tail = without["explain"]["slowest"];
  EXPECT_EQ(tail["longest_wait"].text(), "dram_refresh");
  EXPECT_EQ(quick_tail["load_latency_parts"]["dram_refresh"].number(), 0);
  EXPECT_GT(tail["load_latency_mean"].number() - quick_tail["load_latency_mean"].number(),
            tail["waiting_parts"]["dram_refresh"].number() / 2);
}

TEST(Explain, NamesTheBoundOfAKernelBuiltForEach) {
  string file = source_path("tests/lab/commands/run/bounds.kernel");
  std::vector<Json> kernels = run({file, "--explain"})["kernels"].items();
  EXPECT_EQ(kernels.size(), 10U);
  for (const Json &kernel : kernels)
    EXPECT_EQ(kernel["explain"]["bound"].text(), kernel["name"].text())
        << kernel["explain"]["use_percent"].dump();
  Json far = run({file, "--explain", "--kernels", "dram", "--gpu", "a100", "--set",
                  "fabric.bytes_per_cycle=4"})["kernels"][0];
  EXPECT_EQ(far["explain"]["bound"].text(), "fabric");
  EXPECT_NEAR(kernels[8]["explain"]["use_percent"]["dram"].number(),
              kernels[8]["ncu"]["dram__throughput.avg.pct_of_peak_sustained_elapsed"].number(), 1);
  EXPECT_THAT(sectorlab({"run", file, "--explain", "--kernels", "shared"}).out,
              HasSubstr("bound by shared memory (sm0: bank conflicts)"));
}

TEST(Explain, ShowsThatFixedPriorityIsUnfair) {
  auto explain_with = [](const string &policy) {
    return run({source_path("tests/lab/commands/run/bounds.kernel"), "--explain", "--kernels",
                "slice", "--set", "arbiter.policy=" + policy})["kernels"][0]["explain"];
  };
  Json fair = explain_with("round-robin"), unfair = explain_with("fixed");
  EXPECT_GT(fair["fairness"]["latency"].number(), 0.99);
  EXPECT_LT(unfair["fairness"]["latency"].number(), 0.9);
  EXPECT_LT(unfair["sms"][0]["load_latency_mean"].number(),
            unfair["sms"][7]["load_latency_mean"].number());
  EXPECT_NEAR(fair["sms"][7]["grants_percent"].number(), 100.0 / 8, 0.01);
  EXPECT_TRUE(fair["sms"][8]["load_latency_mean"].is_null());
}

TEST(Follow, TellsALoadsHopsWithoutAGap) {
  Scratch scratch;
  Json follow = run({scratch.write("k.kernel", ONE_LOAD), "--gpu", "rtx4090", "--set",
                     "memory.placement=linear", "--follow", "256"})["follow"];
  auto index_in = [&](const string &map) {
    return std::stoll(
        sectorlab({"hash", "eval", "--gpu", "rtx4090", "--map", map, follow["address"].text()})
            .out);
  };
  Words outcomes;
  int64_t start = follow["hops"][0]["cycle"].integer(), cycle = start;
  for (const Json &hop : follow["hops"].items()) {
    string place = hop["place"].text();
    EXPECT_EQ(hop["cycle"].integer(), cycle);
    cycle += hop["fixed_cycles"].integer() + hop["wait_cycles"].integer();
    if (!hop["outcome"].is_null())
      outcomes.push_back(place + ": " + hop["outcome"].text());
    if (!hop["set"].is_null()) {
      EXPECT_EQ(hop["set"].integer(), index_in(place + "-set"));
    }
    if (place == "l2") {
      EXPECT_EQ(hop["slice"].integer(), index_in("l2-slice"));
    }
  }
  EXPECT_EQ(cycle - start, follow["latency_cycles"].integer());
  EXPECT_THAT(outcomes, ElementsAre("l1: line miss", "l2: line miss", "dram: row miss"));
}

TEST(Follow, TakesAStoreAndRefusesWhatIsNotThere) {
  EXPECT_THAT(sectorlab({"run", "stream_write", "--follow", "256"}).out,
              testing::ContainsRegex("request 256: store.*waits at the merge buffer.* l2 "));
  EXPECT_THAT(sectorlab({"run", "stream_write", "--follow", "slowest"}).err, HasSubstr("no load"));
  const std::pair<Words, string> mistakes[] = {
      {{"--follow", "7"}, "no request has the id 7"},
      {{"--follow", "fastest"}, "neither slowest nor"},
      {{"--follow", "slowest", "--mode", "fast"}, "--follow needs --mode timed"},
      {{"--dram-trace", "x", "--mode", "fast"}, "--dram-trace needs --mode timed"},
      {{"--explain", "--format", "csv"}, "--explain needs --format table or json"},
      {{"--waves-trigger", "slowest"}, "need --waves"},
      {{"--kernels", "9-5"}, "'9-5' is not"},
      {{"--kernels", "1,,2"}, "'' is not"},
      {{"--kernels", "2"}, "there is no launch 2"},
      {{"--kernels", "paste*"}, "no kernel's name matches 'paste*'"}};
  for (const auto &[words, message] : mistakes) {
    Outcome outcome = sectorlab(Words{"run", "copy"} + words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

// The changes of all signals whose path ends so, and whose text starts so.
size_t count_in(const Waveform &wave, const string &path_end, const string &start) {
  size_t count = 0;
  for (const auto &[path, changes] : wave.signals)
    for (size_t i = 0; path.ends_with(path_end) && i < changes.size(); i++)
      count += changes[i].value.starts_with(start);
  return count;
}

int64_t counted(const Json &result, const string &start) {
  int64_t sum = 0;
  for (const Json &kernel : result["kernels"].items())
    for (const string &name : kernel["counters"].keys())
      sum += name.starts_with(start) ? kernel["counters"][name].integer() : 0;
  return sum;
}

TEST(WaveCauses, AgreeWithTheCounters) {
  Scratch scratch;
  Json result = run({"stencil", "--set", "l1.mshrs=2", "--set", "l2.write=through", "--waves",
                     scratch.path("x.fst")});
  Waveform wave(scratch.path("x.fst"));
  EXPECT_EQ(count_in(wave, ".command", "ACT bank "), counted(result, "dram.activates"));
  EXPECT_EQ(count_in(wave, ".command", "RD "), counted(result, "dram.reads"));
  EXPECT_EQ(count_in(wave, ".command", "WR "), counted(result, "dram.writes"));
  EXPECT_EQ(count_in(wave, ".l1.outcome", "line miss"),
            counted(result, "l1.sectors.global_load.line_miss") +
                counted(result, "l1.sectors.global_store.line_miss"));
  EXPECT_GT(count_in(wave, ".l2.outcome", "hit, set "), 0U);
  EXPECT_GE(count_in(wave, ".l1.stall", "no MSHR"), 1U);
  EXPECT_THAT(wave.texts("sm0.l1.request").at(0).value, testing::ContainsRegex(" pc 0x[1-9a-f]"));
  EXPECT_EQ(count_in(wave, "", "?") + count_in(wave, "", "x") + count_in(wave, "", "z"), 0U);

  // Each rate is that of 128 cycles, and lasts until the next that differs.
  double bytes = 0, step_ps = 128e6 / result["sm_mhz"].number();
  const std::vector<Change> &rates = wave.signals.at("run.dram_gbs");
  for (size_t i = 0; i < rates.size(); i++) {
    auto held_ps =
        static_cast<double>(rates[std::min(i + 1, rates.size() - 1)].time_ps - rates[i].time_ps);
    bytes += std::stoi(rates[i].value, nullptr, 2) *
             std::ceil(std::max(held_ps / step_ps - 0.01, 1.0)) * step_ps / 1e3;
  }
  auto sectors = counted(result, "dram.reads") + counted(result, "dram.writes");
  EXPECT_NEAR(bytes / 32, sectors, sectors / 20.0);
  EXPECT_EQ(wave.number_at("run.occupancy_percent", wave.end_ps), 0U);
  EXPECT_GT(wave.signals.at("run.occupancy_percent").size(), 4U);
}

// An idle channel refreshes late, and the waveform still has to show it on time.
TEST(WaveCauses, NoRowOpensInABankThatIsShownAsRefreshing) {
  Scratch scratch;
  run({"chase_cg", "-D", "reps=1", "--set", "dram.controllers=1", "--set", "clock.dram_mhz=1000",
       "--set", "dram.timing.refi=3200", "--set", "dram.timing.rfc=150", "--set",
       "dram.refresh=bank", "--waves", scratch.path("x.fst"), "--waves-scope", "controller0"});
  Waveform wave(scratch.path("x.fst"));
  uint64_t refreshes = 0, activates = 0;
  for (const Change &command : wave.texts("controller0.command")) {
    string kind, bank, ignored;
    std::istringstream(command.value) >> kind >> ignored >> bank;
    string refreshing = wave.at("controller0.channel0.refresh", command.time_ps) + ",";
    EXPECT_EQ(refreshing.find(" " + bank + ",") != string::npos, kind == "REF") << command;
    refreshes += kind == "REF";
    activates += kind == "ACT";
  }
  EXPECT_GT(activates, 100U);
  EXPECT_NEAR(refreshes, wave.end_ps / (3200e3 / 16), 16);
}

TEST(WaveCauses, AWindowStartsWithTheRefreshesThatAreUnderWay) {
  Scratch scratch;
  Words words = {"gather", "--waves-scope", "*.refresh", "--waves"};
  run(words + Words{scratch.path("whole.fst")});
  run(words + Words{scratch.path("part.fst"), "--waves-window", "3000:"});
  Waveform whole(scratch.path("whole.fst")), part(scratch.path("part.fst"));
  size_t under_way = 0;
  for (const auto &signal : part.signals) {
    const string &path = signal.first;
    for (uint64_t ps = part.begin_ps; path.ends_with(".refresh") && ps < part.end_ps; ps += 9999)
      ASSERT_EQ(part.at(path, ps), whole.at(path, ps)) << path << " at " << ps;
    under_way += part.at(path, part.begin_ps).starts_with("bank");
  }
  EXPECT_GT(under_way, 0U);
}

TEST(WaveCauses, ATriggerOnALatencyShowsThatLoadsWholeJourney) {
  Scratch scratch;
  string path = scratch.path("x.fst");
  Json follow = run({"stencil", "--follow", "slowest"})["follow"];
  int64_t latency = follow["latency_cycles"].integer(),
          start = follow["hops"][0]["cycle"].integer();
  for (const string &trigger : {string("slowest"), "latency=" + to_string(latency)}) {
    run({"stencil", "--waves", path, "--waves-trigger", trigger, "--waves-before", "10",
         "--waves-after", "20"});
    Waveform wave(path);
    std::vector<Change> steps = wave.texts("run.request");
    EXPECT_THAT(steps.at(0).value, testing::EndsWith("#" + to_string(follow["id"].integer())));
    EXPECT_EQ(wave.number_at("run.cycle", wave.begin_ps), start - 10);
    EXPECT_EQ(wave.number_at("run.cycle", steps.back().time_ps), start + latency);
    EXPECT_EQ(wave.number_at("run.cycle", wave.end_ps), start + latency + 21);
    EXPECT_EQ(count_in(wave, "run.journey", "waits for refresh"), 1U);
  }
  EXPECT_THAT(sectorlab({"run", "stencil", "--waves", path, "--waves-trigger",
                         "latency=" + to_string(latency + 1)})
                  .err,
              HasSubstr("is empty"));
}

TEST(DramTrace, HasALineForEachSectorAndReplacesNothing) {
  Scratch scratch;
  string path = scratch.path("x.ldst");
  Words words = {"byte_stores",
                 "--set",
                 "l2.kind=none",
                 "--set",
                 "merge.entries=0",
                 "--set",
                 "dram.masked_writes=no",
                 "--dram-trace",
                 path};
  Json result = run(words);
  std::map<string, int64_t> lines;
  std::set<uint64_t> addresses;
  std::istringstream text(read_file(path));
  for (string line; getline(text, line);) {
    ASSERT_THAT(line, testing::MatchesRegex("(LD|ST) 0x[0-9a-f]*[02468ace]0"));
    lines[line.substr(0, 2)]++;
    addresses.insert(std::stoull(line.substr(3), nullptr, 16));
  }
  EXPECT_GT(lines["LD"], 0) << "a partial write reads its sector";
  EXPECT_EQ(lines["LD"], counted(result, "dram.reads"));
  EXPECT_EQ(lines["ST"], counted(result, "dram.writes"));
  EXPECT_EQ(addresses.size(), 4 * 1024 / 32U);
  scratch.write("x.ldst", "LD 0x40\n");
  EXPECT_THAT(sectorlab(Words{"run"} + words).err, HasSubstr("--force"));
  EXPECT_EQ(read_file(path), "LD 0x40\n");
}

TEST(DramTrace, HasThePartnersThatAPartialWriteReads) {
  Scratch scratch;
  Json result = run({"transpose", "--set", "l2.write_miss=no-allocate", "--set", "l2.fill_bytes=64",
                     "--set", "dram.ecc=side-band", "--dram-trace", scratch.path("x.ldst")});
  string text = read_file(scratch.path("x.ldst"));
  EXPECT_GT(counted(result, "dram.reads"), 2 * counted(result, "dram.writes"));
  EXPECT_EQ(std::count(text.begin(), text.end(), 'L'), counted(result, "dram.reads"));
}

TEST(DramTrace, SaysThatItLacksWhatIsFlushedBetweenKernels) {
  Scratch scratch;
  Words words = {"run", "stencil", "--force", "--dram-trace", scratch.path("x.ldst")};
  EXPECT_THAT(sectorlab(words).err, HasSubstr("x.ldst lacks the 512 sectors flushed"));
  EXPECT_THAT(sectorlab(words + Words{"--kernels", "1"}).err, testing::Not(HasSubstr("flushed")));
}

TEST(DramTrace, DoesNotShareItsFileWithTheWaveform) {
  Scratch scratch;
  std::filesystem::create_symlink("x.fst", scratch.path("link"));
  for (const char *name : {"x.fst", "./x.fst", "link"}) {
    Outcome outcome = sectorlab({"run", "copy", "--force", "--dram-trace", scratch.path(name),
                                 "--waves", scratch.path("x.fst")});
    EXPECT_EQ(outcome.status, 2) << name;
    EXPECT_THAT(outcome.err, HasSubstr("need a file each"));
  }
  EXPECT_FALSE(std::filesystem::exists(scratch.path("x.fst")));
}

// A trace of five launches, of which the odd ones have a mangled name.
class LongTrace : public testing::Test {
protected:
  Scratch scratch;

  void SetUp() override {
    string text = "buffer a f32[4096]\nfor i in 0..2\n launch _ZN2ns4gemmIfEEvPT_\n  load a[tid]\n"
                  " end\n launch plain\n  store a[tid]\n end\nend\n"
                  "launch _ZN2ns4gemmIfEEvPT_\n grid 64\n load a[tid]\nend\n";
    Scratch source;
    ASSERT_EQ(sectorlab({"trace", source.write("k.kernel", text), "-o", scratch.path()}).status, 0);
  }

  std::vector<int64_t> ids_of(const Words &selection) const {
    std::vector<int64_t> ids;
    for (const Json &kernel : run(Words{scratch.path()} + selection)["kernels"].items())
      ids.push_back(kernel["id"].integer());
    return ids;
  }
};

TEST_F(LongTrace, IsSelectedFromWithoutReadingTheRest) {
  Json whole = run({scratch.path()})["kernels"];
  for (const char *name : {"ns::gemm", "*gemm*", "_ZN2ns*", "void ns::gemm<float>(float*)"})
    EXPECT_THAT(ids_of({"--kernels", name}), ElementsAre(1, 3, 5)) << name;
  string second = read_file(scratch.path("kernel-2.traceg"));
  scratch.write("kernel-2.traceg", second.substr(0, second.find("warp")) + "damage\n");
  EXPECT_THAT(ids_of({"--kernels", "ns::*", "--kernels", "4"}), ElementsAre(1, 3, 4, 5));
  std::filesystem::remove(scratch.path("kernel-2.traceg"));
  EXPECT_THAT(ids_of({"--kernels", "4-, 1"}), ElementsAre(1, 4, 5));
  Json part = run({scratch.path(), "--kernels", "3,9"});
  EXPECT_EQ(part["kernels"][0]["sectors"].dump(), whole[2]["sectors"].dump());
  EXPECT_THAT(part["warnings"].dump(), HasSubstr("there is no launch 9"));
}

TEST_F(LongTrace, ShowsNamesDemangledAndEndsWithWhereTheTimeWent) {
  Json kernels = run({scratch.path()})["kernels"];
  EXPECT_EQ(kernels[0]["name"].text(), "_ZN2ns4gemmIfEEvPT_");
  EXPECT_EQ(kernels[0]["demangled_name"].text(), "void ns::gemm<float>(float*)");
  EXPECT_THAT(sectorlab({"run", scratch.path(), "--format", "accelsim"}).out,
              HasSubstr("kernel_name = _ZN2ns4gemmIfEEvPT_"));
  string table = sectorlab({"run", scratch.path()}).out;
  EXPECT_THAT(table, HasSubstr("kernel 1: ns::gemm<float>(float*), "));
  std::erase(table, ',');
  int64_t cycles = kernels[0]["cycles"].integer() + kernels[2]["cycles"].integer() +
                   kernels[4]["cycles"].integer();
  EXPECT_THAT(table, testing::ContainsRegex("time went.*\n *ns::gemm[^ ]* +3 +" +
                                            to_string(cycles) + " .*\n *plain +2 "));
  EXPECT_THAT(sectorlab({"run", scratch.path(), "--kernels", "1-3"}).out, Not(HasSubstr("went")));
}

} // namespace
