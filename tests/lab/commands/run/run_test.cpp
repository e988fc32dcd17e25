// `run`, `gpus` and their neighbours as a user meets them: output, waveform, configs and mistakes.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"
#include "tests/waves/waveform.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

extern "C" {
#include "models/gpu/counters.h"
}

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

namespace {

void expect_refusal(const Words &arguments, const std::string &message) {
  Outcome outcome = sectorlab(arguments);
  EXPECT_EQ(outcome.status, 2) << message;
  EXPECT_THAT(outcome.err, HasSubstr(message));
  EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
  EXPECT_EQ(outcome.out, "") << message;
}

// A trace of two kernels in the scratch folder; returns the second one's file.
std::string write_trace(const Scratch &scratch) {
  EXPECT_EQ(sectorlab({"trace", "stencil", "-o", scratch.path()}).status, 0);
  return scratch.path("kernel-2.traceg");
}

std::string escaped(const std::string &text) {
  return text.empty() ? "" : "`" + text + "`";
}

std::string key_table() {
  std::string table = "| Key | Takes | Initially | Meaning |\n|---|---|---|---|\n";
  for (const sl_param *param = sl_config_keys; param->key; param++) {
    char range[SL_PARAM_PRINT_BYTES];
    sl_param_print_range(param, range);
    table += "| " + escaped(param->key) + " | " + range + " | " + escaped(param->initial) + " | " +
             param->meaning + " |\n";
  }
  return table;
}

std::string counter_table() {
  std::string table = "| Counter | Unit | Meaning |\n|---|---|---|\n";
  for (const sl_counter *counter = sl_counter_table; counter->name; counter++) {
    std::string name = counter->name;
    for (const char *const *names : {counter->rows, counter->columns})
      if (names)
        name += names[0] == std::string("global_load") ? ".TYPE"
                : names[0] == std::string("hit")       ? ".OUTCOME"
                : names[0] == std::string("load")      ? ".OP"
                : names[0] == std::string("global")    ? ".SPACE"
                                                       : ".REASON";
    table += "| " + escaped(name) + " | " + counter->unit + " | " + counter->meaning + " |\n";
  }
  return table;
}

} // namespace

TEST(Run, PrintsATableThatSaysHowCachesWereWarmed) {
  EXPECT_THAT(sectorlab({"run", "fill_then_move"}).out,
              AllOf(HasSubstr("each kernel starts with empty caches"), HasSubstr("75.0%"),
                    HasSubstr("HWKeep 0.250"), HasSubstr("of 288 GB/s"), HasSubstr(" cycles")));
  EXPECT_THAT(sectorlab({"run", "vecadd", "--cache-control", "none"}).out,
              HasSubstr("copies fill it"));
  EXPECT_THAT(sectorlab({"run", "vecadd", "--mode", "fast"}).out, Not(HasSubstr(" cycles")));
  EXPECT_THAT(sectorlab({"run", "copy", "--gpu", "a100-claims"}).err, HasSubstr("unverified"));
  EXPECT_THAT(sectorlab({"run", "copy", "--gpu", "rtx4090", "--cosim", "hash=lockstep"}).err,
              HasSubstr("hash.l2-set stays in C"));
}

TEST(Run, SaysWhenABlockHasNoInstanceToRunInRtl) {
  EXPECT_THAT(sectorlab({"run", "copy", "--mode", "fast", "--cosim", "lockstep"}).err,
              HasSubstr("no arbiter runs in RTL"));
}

TEST(Run, CsvAndJsonAgreeAndKeepANameAsText) {
  Scratch scratch;
  std::string path = write_trace(scratch), trace = read_file(path);
  scratch.write("kernel-2.traceg", trace.replace(trace.find("stencil"), 7, "=f(\"a\",\xFF)"));
  Json kernel = sectorlab_json({"run", path})["kernels"][0];
  EXPECT_EQ(kernel["name"].text(), "=f(\"a\",?)");
  std::istringstream csv(sectorlab({"run", path, "--format", "csv"}).out);
  std::string header, row, name = "\"'=f(\"\"a\"\",\xFF)\"";
  std::getline(csv, header);
  std::getline(csv, row);
  ASSERT_THAT(row, HasSubstr(name));
  std::istringstream keys(header), values(row.replace(row.find(name), name.size(), "name"));
  size_t metrics = 0;
  for (std::string key, value; std::getline(keys, key, ',') && std::getline(values, value, ',');)
    if (kernel["ncu"].has(key)) {
      EXPECT_NEAR(std::stod(value), kernel["ncu"][key].number(), 1e-3) << key;
      metrics++;
    }
  EXPECT_EQ(metrics, 34U); // the totals are only in JSON
}

TEST(Run, GivesOneResultWhateverWatchesOrStandsIn) {
  Scratch scratch;
  for (const char *gpu : {"rtx3060m", "t4"}) {
    Words run = {"run",   "stencil",          "--gpu", gpu,
                 "--set", "merge.entries=16", "--set", "merge.pause_cycles=9"};
    std::string plain = sectorlab_json(run)["kernels"].dump();
    for (const Words &more :
         {Words{},
          {"--cosim", "rtl"},
          {"--check-data"},
          {"--waves", scratch.path("w.fst")},
          {"--cosim", "lockstep", "--cosim", "hash.l2-slice=lockstep", "--cosim", "hash.dram=rtl"}})
      EXPECT_TRUE(sectorlab_json(run + more)["kernels"].dump() == plain)
          << gpu << testing::PrintToString(more);
  }
}

TEST(SlowRun, GivesOneResultWhicheverCompilerBuiltIt) {
  if (run_program({"clang", "--version"}).status != 0)
    GTEST_SKIP() << "needs clang";
  Scratch scratch;
  Outcome built = run_program({"cmake", "-S", source_path(""), "-B", scratch.path(), "-G", "Ninja",
                               "-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=Debug",
                               "-DSECTORLAB_TESTS=OFF"});
  if (built.status == 0)
    built = run_program({"cmake", "--build", scratch.path()});
  ASSERT_EQ(built.status, 0) << built.out << built.err;
  for (const char *gpu : {"rtx3060m", "rtx4090", "t4", "a100-claims"})
    for (const char *kernel : {"gather", "atomics", "spill", "matmul", "transpose_naive"}) {
      Words run = {"run", kernel, "--gpu", gpu, "--explain", "--format", "json"};
      EXPECT_TRUE(run_program(Words{scratch.path("sectorlab")} + run).out == sectorlab(run).out)
          << gpu << " " << kernel;
    }
}

TEST(Run, ItsWaveformHoldsWhatItCounted) {
  Scratch scratch;
  Json result = sectorlab_json({"run", "transpose_naive", "-D", "size=32", "--cosim", "lockstep",
                                "--waves", scratch.path("w.fst")});
  Json kernel = result["kernels"][0];
  Waveform waves(scratch.path("w.fst"));
  auto sectors_on = [&](const std::string &link, const std::string &op) {
    int64_t sectors = 0;
    for (const auto &[path, changes] : waves.signals)
      for (const Change &change :
           path.ends_with(link) ? waves.texts(path) : std::vector<Change>{}) {
        std::istringstream words(change.value);
        std::string kind, address, mask;
        words >> kind >> address >> mask;
        sectors += kind == op ? std::count(mask.begin(), mask.end(), '1') : 0;
      }
    return sectors;
  };
  EXPECT_EQ(sectors_on(".l1.request", "store"), kernel["sectors"]["global_store"].integer());
  EXPECT_EQ(sectors_on(".l2.request", "store"),
            kernel["ncu"]["lts__t_sectors_srcunit_tex_op_write.sum"].integer());
  EXPECT_EQ(sectors_on(".dram.request", "load"), kernel["ncu"]["dram__sectors_read.sum"].integer());
  for (const char *port : {"out_valid_o", "out_data_o", "in_merged_o"}) {
    EXPECT_GT(waves.signals.at(std::string("sm0.merge.rtl.") + port).size(), 2U);
    EXPECT_EQ(waves.signals.at(std::string("sm0.merge.rtl.") + port),
              waves.signals.at(std::string("sm0.merge.c.") + port));
  }
  EXPECT_THAT(read_file(scratch.path("w.gtkw")), HasSubstr("merge.rtl.out_valid_o"));
}

TEST(Run, ExplainsWhereTheTimeAndTheTrafficWent) {
  Words run = {"run", "strided", "--set", "l2.slice_map=linear", "-D", "stride=768", "--explain"};
  Json kernel = sectorlab_json(run)["kernels"][0], explained = kernel["explain"];
  int64_t loads = 0, busiest = 0;
  for (const Json &pair : explained["load_latency_cycles"].items())
    loads += pair[1].integer();
  for (const Json &sectors : kernel["slice_sectors"].items())
    busiest = std::max(busiest, sectors.integer());
  EXPECT_EQ(loads, 1024);
  EXPECT_GE(busiest, 1024); // 24 lines apart, so all in one of 24 slices
  EXPECT_EQ(explained["instructions"][0]["dram_sectors"].integer(), 1024);
  EXPECT_GT(explained["waits"]["arbiter"]["cycles"].integer(), 20 * 1024);
  EXPECT_THAT(sectorlab(run).out, AllOf(HasSubstr("sectors by slice"), HasSubstr("load latency"),
                                        HasSubstr("arbiter")));
}

TEST(Run, ExplainsTheTrafficThatHitsACopyInItsOwnHalfOfL2) {
  Json kernel = sectorlab_json({"run", "stencil", "--gpu", "a100", "--set", "combine.entries=2",
                                "--set", "l1.kind=none", "--explain"})["kernels"][0];
  int64_t sectors = 0;
  for (const Json &instruction : kernel["explain"]["instructions"].items())
    sectors += instruction["l2_sectors"].integer();
  EXPECT_EQ(sectors, kernel["ncu"]["lts__t_sectors_srcunit_tex.sum"].integer());
}

TEST(Run, KeepsTheFinishedKernelsOfACutTrace) {
  Scratch scratch;
  std::string trace = read_file(write_trace(scratch)),
              cut = trace.substr(0, trace.find("LDG", trace.size() / 2));
  scratch.write("kernel-2.traceg", cut);
  std::string place =
      "kernel-2.traceg:" + std::to_string(std::count(cut.begin(), cut.end(), '\n') + 1) + ": ";
  Outcome outcome = sectorlab({"run", scratch.path(), "--format", "json"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr(place));
  EXPECT_EQ(Json(outcome.out)["kernels"].items().size(), 1U);
  EXPECT_THAT(Json(outcome.out)["error"].text(), HasSubstr(place));
  EXPECT_THAT(sectorlab({"run", scratch.path()}).out, HasSubstr("kernel 1: stencil"));
}

TEST(Run, SaysTheSameWithAnyNumberOfThreads) {
  Scratch whole, cut;
  write_trace(whole);
  cut.write("kernel-2.traceg", read_file(write_trace(cut)).substr(0, 20000));
  const std::pair<Words, int> cases[] = {
      {{whole.path()}, 0}, {{cut.path(), "--gpu", "t4"}, 2}, {{"gather", "--mode", "fast"}, 0}};
  for (const auto &[input, status] : cases) {
    Words run = Words{"run", "--format", "json"} + input + Words{"--threads"};
    Outcome alone = sectorlab(run + Words{"1"});
    EXPECT_EQ(alone.status, status) << alone.err;
    for (const char *threads : {"2", "64"}) {
      Outcome helped = sectorlab(run + Words{threads});
      EXPECT_EQ(std::tie(helped.status, helped.out, helped.err),
                std::tie(alone.status, alone.out, alone.err));
    }
  }
}

TEST(Run, CountsTheInstructionsWhoseTrafficItLeavesOut) {
  Scratch scratch;
  std::string path =
      scratch.write("k.trace", "-grid dim = (1,1,1)\n-block dim = (32,1,1)\n#\n"
                               "0 0 0 0 0000 ffffffff 1 R4 TEX.LL 1 R2 0\n"
                               "0 0 0 0 0010 ffffffff 0 SUST.D 1 R2 0\n"
                               "0 0 0 0 0020 00000001 0 SYNCS.PHASECHK.TRANS64.TRYWAIT 1 UR8 0\n"
                               "0 0 0 0 0030 ffffffff 0 EXIT 0 0\n");
  EXPECT_THAT(sectorlab({"run", path}).err, HasSubstr("3 instructions only took time"));
}

TEST(Run, WarnsOfATraceFromAnotherGpu) {
  Scratch scratch;
  std::string path = write_trace(scratch);
  EXPECT_EQ(sectorlab({"run", path}).err, "");
  EXPECT_THAT(sectorlab({"run", path, "--gpu", "t4"}).err,
              HasSubstr("made for sm_86, and t4 is sm_75"));
}

TEST(Run, RefusesEachMistakeWithOneMessage) {
  Scratch scratch;
  expect_refusal({"run"}, "run needs INPUT");
  expect_refusal({"rum", "copy"}, "did you mean run?");
  expect_refusal({"run", "copy", "--cosin", "rtl"}, "did you mean --cosim?");
  expect_refusal({"run", "copy", "--cosim", "cache=rtl"}, "'cache' is not merge, arbiter");
  expect_refusal({"run", "copy", "--gpu"}, "--gpu needs a value");
  expect_refusal({"run", "copy", "--gpu", "ampere"}, "the presets are a100-claims a100 a40");
  expect_refusal({"run", "gatherr"}, "did you mean gather?");
  expect_refusal({"run", scratch.path("none")}, scratch.path("none") + ": ");
  expect_refusal({"run", scratch.write("a.kernel", "launch k\n  lode a[0]\nend\n")},
                 "a.kernel:2: ");
  expect_refusal({"run", "copy", "-D", "sise=4"}, "sise");
  expect_refusal({"run", "copy", "--set", "l2.slice=3"}, "did you mean l2.slices?");
  expect_refusal({"run", "copy", "--set", "l2.write=around"}, "through, back, evict or local-back");
  expect_refusal({"run", "copy", "--set", "sm.count=0"},
                 "sm.count cannot be '0'; it takes a whole number from 1 to 256");
  expect_refusal(
      {"run", "copy", "--gpu", "rtx4090", "--set", "l2.slices=24", "--set", "l2.slice_map=rtx4090"},
      "--set: l2.slices cannot be '24'");
  expect_refusal({"run", "copy", "--gpu", "v100", "--rtl", "merge=m.sv"},
                 "m.sv is never used: there is no merge to replace, as merge.entries is 0");
  expect_refusal({"run", "copy", "--set", "sm.warps=8"}, "needs 32 warps");
  expect_refusal({"run", "copy", "--mode", "fast", "--waves", scratch.path("w.fst")},
                 "--waves needs --mode timed");
  expect_refusal({"run", "copy", "--waves", scratch.path("none/w.fst")}, "none/w.fst");
}

TEST(Config, AnySliceCountRunsOnAnyPresetAndLoadsEveryChannelAlike) {
  for (const char *gpu : {"rtx3060m", "rtx4090"})
    for (std::string slices : {"1", "3", "18", "80", "144"}) {
      Json kernel =
          sectorlab_json({"run", "copy", "-D", "size=98304", "--mode", "fast", "--gpu", gpu,
                          "--set", "l2.slices=" + slices, "--set", "l2.sets=2048"})["kernels"][0];
      std::vector<Json> channels = kernel["channel_sectors"].items();
      double mean = 24576.0 / double(channels.size());
      for (const Json &sectors : channels)
        EXPECT_NEAR(sectors.number(), mean, 0.2 * mean) << gpu << " " << slices;
    }
  EXPECT_THAT(sectorlab({"run", "copy", "--gpu", "rtx4090", "--set", "l2.slices=80"}).err,
              AllOf(HasSubstr("l2.slice_map = ipoly"), HasSubstr("dram.controllers = 4")));
}

TEST(Config, NamesTheFileAndLineOfAMistake) {
  Scratch scratch;
  const std::pair<const char *, const char *> mistakes[] = {
      {"base = t4\n[l2]\nways = many\n", ":3: l2.ways cannot be 'many'"},
      {"l2.ways 4\n", ":1: expected KEY = VALUE"},
      {"l2.ways = 4\n\nl2.ways = 8\n", ":3: l2.ways was already set on line 1"},
      {"l2.ways = 4\nbase = t4\n", ":2: `base` must come before"},
      {"format = 2\n", ":1: format 2 needs a later sectorlab"},
      {"# nothing\n", ": it sets no key"},
      {"base = t4\nl1.fill_bytes = 96\n",
       ":2: l1.fill_bytes cannot be '96'; it takes 32, 64 or 128"},
      {"l2.ways = 4096\nl2.sets = 65536\n", ":2: l2.sets cannot be '65536'; with 32 caches"}};
  for (auto [text, message] : mistakes)
    expect_refusal({"run", "copy", "--config", scratch.write("my.gpu", text)},
                   std::string("my.gpu") + message);
}

TEST(Config, EachPresetPrintsAsAConfigThatGivesTheSameResult) {
  Scratch scratch;
  Words names;
  for (const Json &gpu : sectorlab_json({"gpus"})["gpus"].items()) {
    std::string name = names.emplace_back(gpu["name"].text());
    std::string path = scratch.write("copy.gpu", sectorlab({"gpus", name}).out);
    Json keys = sectorlab_json({"gpus", name})["keys"];
    EXPECT_TRUE(sectorlab_json({"run", "atomics", "--config", path})["kernels"].dump() ==
                sectorlab_json({"run", "atomics", "--gpu", name})["kernels"].dump())
        << name;
    for (const std::string &key : keys.keys()) {
      std::string label = keys[key]["label"].text();
      EXPECT_TRUE(key.starts_with("gpu.") || label == "assumed" ||
                  !keys[key]["source"].text().empty())
          << name << " " << key;
      EXPECT_TRUE(label != "unverified" || name == "a100-claims") << name << " " << key;
    }
  }
  EXPECT_THAT(names, testing::UnorderedElementsAre("rtx3060m", "a4000", "rtx3070", "rtx4090", "t4",
                                                   "rtx2080s", "a100-claims", "v100", "a100", "a40",
                                                   "l40", "h100", "gh200", "b200"));
}

TEST(Ncu, PrintsAnExportInUnscaledUnits) {
  Scratch scratch;
  std::string path = scratch.write(
      "e.csv", "\"ID\",\"Kernel Name\",\"dram__bytes_read.sum\",\"dram__sectors_read.sum\"\n"
               "\"\",\"\",\"Kbyte\",\"sector\"\n\"0\",\"f(int, int)\",\"1,024.00\",\"32,000\"\n");
  Json kernel = sectorlab_json({"ncu", path})["kernels"][0];
  EXPECT_EQ(kernel["name"].text(), "f(int, int)");
  EXPECT_EQ(kernel["metrics"]["dram__bytes_read.sum"].integer(), 1024000);
  EXPECT_THAT(sectorlab({"ncu", path}).out, HasSubstr("dram__sectors_read.sum"));
  expect_refusal({"ncu", scratch.write("bad.csv", "no table\n")}, "bad.csv");
}

TEST(Manual, ListsTheKeysAndCountersAsTheyAre) {
  for (auto [page, table] : {std::pair{"docs/reference/configuration.md", key_table()},
                             {"docs/reference/counters.md", counter_table()}}) {
    std::string text = read_file(source_path(page));
    std::string updated = text.substr(0, text.find(table.substr(0, table.find('\n')))) + table;
    if (std::getenv("SECTORLAB_UPDATE_DOCS"))
      std::ofstream(source_path(page)) << updated;
    else
      EXPECT_TRUE(text == updated)
          << page << " is out of date; run this test with SECTORLAB_UPDATE_DOCS=1";
  }
}

TEST(Run, LeavesAnOlderWaveformAloneIfItCannotStart) {
  Scratch scratch;
  std::string older = scratch.write("w.fst", "older");
  EXPECT_EQ(sectorlab({"run", "copy", "--rtl", "hash=" + scratch.path("none.sv"), "--waves", older})
                .status,
            2);
  EXPECT_EQ(read_file(older), "older");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(Run, ACopyOfOurHashLeavesAMapWithoutMasksInC) {
  Words run = {"run", "transpose_naive", "--gpu", "rtx4090"};
  Json with_copy = sectorlab_json(run + Words{"--rtl", "hash=" + source_path("rtl/set_hash.sv")});
  EXPECT_TRUE(with_copy["kernels"].dump() == sectorlab_json(run)["kernels"].dump());
  EXPECT_EQ(with_copy["cosim"]["hash.l1-set"]["mode"].text(), "rtl");
  EXPECT_TRUE(with_copy["cosim"]["hash.l2-set"]["stayed_in_c"].boolean());
}
