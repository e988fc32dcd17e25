// The presets against the makers' figures, and --gpu-like on exports that these tests write.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>

#include <map>

using std::string;
using testing::HasSubstr;

namespace {

const string SM_HZ = "gpc__cycles_elapsed.avg.per_second";
const string L2_HZ = "lts__cycles_elapsed.avg.per_second";
const string DRAM_HZ = "dram__cycles_elapsed.avg.per_second";

// A name without "__" is a device attribute's. An empty value leaves the column out.
using Columns = std::map<string, string>;

struct Board {
  int version, sms, l2_kib, bus_bits, memory_mhz;
  bool ecc;
};
const Board A100 = {80, 108, 40960, 5120, 1593, true};

class Keys {
public:
  explicit Keys(const Words &gpu) : json_(sectorlab_json(Words{"gpus"} + gpu)) {}
  double operator[](const string &key) const { return json_["keys"][key]["value"].number(); }
  string text(const string &key) const { return json_["keys"][key]["value"].text(); }
  string warnings() const { return json_["warnings"].dump(); }
  double l2_kib() const {
    return (*this)["l2.slices"] * (*this)["l2.sets"] * (*this)["l2.ways"] / 8;
  }
  double dram_gbs() const {
    const Keys &key = *this;
    return key["dram.controllers"] * key["dram.channels_per_controller"] * 32 /
           key["dram.timing.burst"] * key["clock.dram_mhz"] / 1000;
  }

private:
  Json json_;
};

class GpuLike : public testing::Test {
protected:
  // One launch for each of `changes`, which all name the same columns.
  string exported(const Board &board, const std::vector<Columns> &changes = {{}}) {
    string names, units, rows;
    for (size_t id = 0; id < changes.size(); id++) {
      Columns columns = changes[id];
      columns.insert({{"compute_capability_major", std::to_string(board.version / 10)},
                      {"compute_capability_minor", std::to_string(board.version % 10)},
                      {"multiprocessor_count", std::to_string(board.sms)},
                      {"l2_cache_size", std::to_string(board.l2_kib * 1024)},
                      {"l2s_count", "48"},
                      {"global_memory_bus_width", std::to_string(board.bus_bits)},
                      {"memory_clock_rate", std::to_string(board.memory_mhz * 1000)},
                      {"clock_rate", "1410000"},
                      {"ecc_enabled", board.ecc ? "1" : "0"},
                      {"display_name", "A board"},
                      {SM_HZ, "1100000000"}});
      names = "ID,Kernel Name", units = ",", rows += std::to_string(id) + ",k";
      for (const auto &[name, value] : columns) {
        if (value.empty())
          continue;
        names += (name.find("__") == string::npos ? ",device__attribute_" : ",") + name;
        units += name.ends_with("per_second") ? ",hz" : ",";
        rows += "," + value;
      }
      rows += "\n";
    }
    return scratch.write("export.csv", names + "\n" + units + "\n" + rows);
  }

  Keys like(const Board &board, const Columns &changes = {}) {
    return Keys({"--like", exported(board, {changes})});
  }

  Scratch scratch;
  string kernel = scratch.write("k.kernel", "buffer a f32[65536]\nlaunch k\n  grid 256\n"
                                            "  block 256\n"
                                            "  load a[tid]\nend\n");
};

} // namespace

TEST(Presets, HaveTheMakersFigures) {
  const struct {
    const char *name, *ecc;
    int sms, l2_kib, dram_gbs, warps, blocks, l1_kib;
  } boards[] = {
      {"v100", "side-band", 80, 6144, 898, 64, 32, 128},
      {"t4", "in-band", 40, 4096, 320, 32, 16, 96},
      {"rtx2080s", "none", 48, 4096, 496, 32, 16, 96},
      {"a100", "side-band", 108, 40960, 2039, 64, 32, 192},
      {"a40", "none", 84, 6144, 696, 48, 16, 128},
      {"rtx3070", "none", 46, 4096, 448, 48, 16, 128},
      {"l40", "none", 142, 98304, 864, 48, 24, 128},
      {"rtx4090", "none", 128, 73728, 1008, 48, 24, 128},
      {"h100", "side-band", 132, 51200, 3352, 64, 32, 256},
      {"gh200", "side-band", 132, 61440, 4023, 64, 32, 256},
      {"b200", "side-band", 148, 129536, 7672, 64, 32, 256},
  };
  for (const auto &board : boards) {
    SCOPED_TRACE(board.name);
    Keys keys({board.name});
    EXPECT_EQ(keys["sm.count"], board.sms);
    EXPECT_EQ(keys.l2_kib(), board.l2_kib);
    EXPECT_NEAR(keys.dram_gbs(), board.dram_gbs, 1);
    EXPECT_EQ(keys["sm.warps"], board.warps);
    EXPECT_EQ(keys["sm.blocks"], board.blocks);
    EXPECT_EQ(keys["l1.sets"] * keys["l1.ways"] / 8, board.l1_kib);
    EXPECT_EQ(keys["sm.shared_reserved_bytes"], keys["sm.version"] >= 80 ? 1024 : 0);
    EXPECT_EQ(keys.text("dram.ecc"), board.ecc);
    EXPECT_EQ(keys.warnings(), "[]");
  }
}

TEST_F(GpuLike, GivesEachBoardItsSlicesBandwidthAndEcc) {
  const struct {
    Board board;
    int slices, channels;
    const char *ecc, *map;
  } cases[] = {
      {{70, 80, 4608, 3072, 850, false}, 48, 48, "none", "ipoly"},
      {{75, 6, 512, 64, 5001, false}, 4, 4, "none", "ipoly"},
      {{75, 68, 5632, 352, 7000, true}, 44, 22, "in-band", "ipoly"},
      {A100, 80, 80, "side-band", "ipoly"},
      {{86, 68, 5120, 320, 9501, false}, 40, 20, "none", "ipoly"},
      {{89, 128, 73728, 384, 10501, false}, 36, 24, "none", "rtx4090"},
      {{89, 24, 24576, 128, 8501, false}, 12, 8, "none", "ipoly"},
      {{89, 48, 49152, 160, 9001, true}, 24, 10, "in-band", "ipoly"},
      {{89, 20, 5120, 96, 8001, false}, 3, 6, "none", "ipoly"},
      {{90, 114, 51200, 5120, 1593, true}, 80, 160, "side-band", "ipoly"},
      {{100, 148, 129536, 7680, 3996, true}, 184, 240, "side-band", "ipoly"},
      {{120, 48, 49152, 192, 14001, false}, 24, 24, "none", "ipoly"},
  };
  for (const auto &[board, slices, channels, ecc, map] : cases) {
    SCOPED_TRACE(std::to_string(board.version) + " with " + std::to_string(board.sms));
    Keys keys = like(board);
    EXPECT_EQ(keys["sm.count"], board.sms);
    EXPECT_EQ(keys["l2.slices"], slices);
    EXPECT_NEAR(keys.l2_kib(), board.l2_kib, 4);
    EXPECT_EQ(keys["dram.controllers"] * keys["dram.channels_per_controller"], channels);
    EXPECT_NEAR(keys.dram_gbs(), board.memory_mhz * 2.0 * board.bus_bits / 8000, 0.1);
    EXPECT_EQ(keys.text("dram.ecc"), ecc);
    EXPECT_EQ(keys.text("l2.slice_map"), map);
    EXPECT_EQ(keys.warnings(), "[]");
    Json run = sectorlab_json({"run", kernel, "--gpu-like", exported(board)});
    double overhead = run["kernels"][0]["ncu"]["dram__sectors_read.sum"].number() / 8192 - 1;
    if (keys.text("dram.ecc") == "in-band")
      EXPECT_TRUE(overhead >= 1.0 / 16 && overhead <= 1.0 / 8) << overhead;
    else
      EXPECT_EQ(overhead, 0);
  }
}

TEST_F(GpuLike, ReadsNoCounterAndNoNameAndPrintsAsAConfig) {
  string printed = sectorlab({"gpus", "--like", exported(A100)}).out;
  string kernels = sectorlab_json({"run", kernel, "--gpu-like", exported(A100)})["kernels"].dump();
  string other = exported(A100, {{{"display_name", "Tesla T4"}, {"dram__sectors_read.sum", "7"}}});
  EXPECT_EQ(sectorlab_json({"run", kernel, "--gpu-like", other})["kernels"].dump(), kernels);
  EXPECT_EQ(sectorlab_json({"run", kernel, "--config", scratch.write("my.gpu", printed)})["kernels"]
                .dump(),
            kernels);
  Keys rated =
      like(A100,
           {{SM_HZ, ""}, {"gpc__cycles_elapsed.avg", "7000"}, {"gpu__time_duration.sum", "10000"}});
  EXPECT_EQ(rated["clock.sm_mhz"], 1410);
  EXPECT_THAT(rated.warnings(), HasSubstr("their rated 1410 MHz"));
}

TEST_F(GpuLike, ScalesUpOnlyClocksThatReadLowTogether) {
  Keys plain = like(A100, {{L2_HZ, "1000000000"}, {DRAM_HZ, "1512000000"}});
  EXPECT_EQ(plain["clock.sm_mhz"], 1100);
  EXPECT_EQ(plain["clock.l2_mhz"], 1000);
  EXPECT_EQ(plain["clock.dram_mhz"], 1593); // with ECC, memory runs at its rating
  EXPECT_EQ(like(A100, {{DRAM_HZ, "1512000000"}, {"ecc_enabled", "0"}})["clock.dram_mhz"], 1512);
  Keys low = like(A100, {{SM_HZ, "550000000"}, {L2_HZ, "500000000"}, {DRAM_HZ, "796500000"}});
  EXPECT_EQ(low["clock.sm_mhz"], 1100);
  EXPECT_EQ(low["clock.l2_mhz"], 1000);
  EXPECT_EQ(low["clock.dram_mhz"], 1593);
  EXPECT_THAT(low.warnings(), HasSubstr("reads 50% of its rating"));
  Keys slow_memory = like(A100, {{DRAM_HZ, "405000000"}});
  EXPECT_EQ(slow_memory["clock.sm_mhz"], 1100);
  EXPECT_EQ(slow_memory["clock.dram_mhz"], 405);
}

TEST_F(GpuLike, TakesTheFirstGpuAtItsHighestClock) {
  Keys keys({"--like", exported(A100, {{{SM_HZ, "900000000"}},
                                       {{SM_HZ, "1095000000"}},
                                       {{SM_HZ, "1400000000"}, {"multiprocessor_count", "56"}}})});
  EXPECT_EQ(keys["clock.sm_mhz"], 1095);
  EXPECT_EQ(keys["sm.count"], 108);
  EXPECT_THAT(keys.warnings(), HasSubstr("different GPUs"));
}

TEST_F(GpuLike, AnUnknownGenerationTakesTheNearestAndItsOwnLimits) {
  Keys orin =
      like({87, 16, 4096, 256, 3200, false}, {{"limits_max_cta_per_sm", "12"},
                                              {"max_warps_per_multiprocessor", "40"},
                                              {"max_shared_memory_per_multiprocessor", "167936"}});
  EXPECT_THAT(orin.warnings(), HasSubstr("8.7, so the nearest stands in: ampere (8.6)"));
  EXPECT_EQ(orin["sm.version"], 87);
  EXPECT_EQ(orin["sm.blocks"], 12);
  EXPECT_EQ(orin["sm.warps"], 40);
  EXPECT_EQ(orin.text("sm.shared_kib"), "0, 8, 16, 32, 64, 100, 164");
  EXPECT_EQ(orin["l1.sets"] * orin["l1.ways"] / 8, 192);
  EXPECT_THAT(like({103, 148, 129536, 8192, 3996, true}).warnings(), HasSubstr("blackwell (10.0)"));
  EXPECT_THAT(like({61, 20, 2048, 256, 5005, false}).warnings(), HasSubstr("volta (7.0)"));
}

TEST_F(GpuLike, RefusesWhatItCannotUse) {
  auto refusal = [&](const Columns &changes, const Words &more = {}) {
    Outcome outcome =
        sectorlab(Words{"run", kernel, "--gpu-like", exported(A100, {changes})} + more);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  for (const char *name : {"multiprocessor_count", "l2_cache_size", "global_memory_bus_width",
                           "memory_clock_rate", "ecc_enabled"})
    EXPECT_THAT(refusal({{name, ""}}),
                testing::AllOf(HasSubstr(name), HasSubstr("ncu --csv --page raw")));
  EXPECT_THAT(refusal({{"multiprocessor_count", "9000"}}), HasSubstr("export.csv: sm.count"));
  EXPECT_THAT(refusal({{"l2_cache_size", "900000000000000000"}}), HasSubstr("export.csv: l2.sets"));
  EXPECT_THAT(refusal({}, {"--gpu", "t4"}), HasSubstr("not both"));
}

TEST_F(GpuLike, AnAmbiguousDecimalMarkIsAskedFor) {
  string text = read_file(exported(A100, {{{SM_HZ, "\"1,100\""}}}));
  string path = scratch.write("export.csv", text.replace(text.find(",hz"), 3, ",Ghz"));
  EXPECT_THAT(sectorlab({"gpus", "--like", path}).err, HasSubstr("--decimal comma"));
  EXPECT_EQ(Keys({"--like", path, "--decimal", "comma"})["clock.sm_mhz"], 1100);
}

TEST_F(GpuLike, TheExportIsAnInputOfASweep) {
  string path = exported(A100), before = read_file(path);
  Words sweep = {"sweep", kernel,   "--gpu-like",   path, "--mode",
                 "fast",  "--vary", "l2.ways=8,16", "-o"};
  EXPECT_EQ(sectorlab(sweep + Words{path, "--force"}).status, 2);
  EXPECT_EQ(read_file(path), before);
  ASSERT_EQ(sectorlab(sweep + Words{scratch.path("out.csv")}).status, 0);
  exported(A100, {{{"ecc_enabled", "0"}}});
  EXPECT_EQ(sectorlab(sweep + Words{scratch.path("out.csv")}).status, 2);
}

TEST_F(GpuLike, CorrelateUsesItByDefaultAndElseSaysWhy) {
  Columns columns = {{"dram__sectors_read.sum", "8192"},
                     {"gpc__cycles_elapsed.avg", "4000"},
                     {SM_HZ, "550000000"},
                     {DRAM_HZ, "796500000"}};
  string path = exported(A100, {columns});
  Json result = sectorlab_json({"correlate", kernel, "--ncu", path});
  EXPECT_EQ(result["pairs"][0]["sm_mhz"].number(), 1100);
  EXPECT_THAT(result["warnings"].dump(), testing::Not(HasSubstr("ran at")));
  EXPECT_EQ(result["kernels"][0]["metrics"]["gpc__cycles_elapsed.avg"]["model"].number(),
            sectorlab_json({"run", kernel, "--gpu-like", path})["kernels"][0]["cycles"].number());
  columns.insert({{"l2_cache_size", ""}, {"display_name", "NVIDIA A100-SXM4-80GB"}});
  result = sectorlab_json({"correlate", kernel, "--ncu", exported(A100, {columns})});
  EXPECT_EQ(result["pairs"][0]["gpu"].text(), "a100");
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("ncu --csv --page raw"));
}

TEST_F(GpuLike, AStudyTakesItFromAKeyOrFromItsEvidence) {
  // Only a GPU that fills L2 in pairs of sectors, as the A100 does, reads two for one.
  scratch.write("one.kernel", "buffer a f32[8]\nlaunch k\n  grid 1\n  block 1\n  load a[0]\nend\n");
  exported(A100, {{{"dram__sectors_read.sum", "2"}}});
  for (const char *lines : {"gpu_like = export.csv\nrange = 2\nsource = a test\n",
                            "ncu = export.csv\ntolerance = 0\n"}) {
    string study = scratch.write(
        "my.study",
        string("[hypothesis as-it-is]\nl2.ways = 16\n[hypothesis single]\nl2.fill_bytes = "
               "32\n[evidence one]\nrun = one.kernel\nmetric = dram__sectors_read.sum\n") +
            lines);
    Json hypotheses = sectorlab_json({"judge", study})["hypotheses"];
    EXPECT_EQ(hypotheses[0]["verdict"].text(), "survives") << lines;
    EXPECT_EQ(hypotheses[1]["verdict"].text(), "refuted") << lines;
  }
}

TEST(SlowPresets, HaveTheLatenciesOfGpuBenches) {
  const struct {
    const char *name;
    double l1, l2, dram;
  } boards[] = {{"v100", 28, 212, 434},
                {"a100", 33, 206, 552},
                {"a40", 33, 250, 557},
                {"l40", 34, 274, 625},
                {"gh200", 32, 281, 689}};
  for (const auto &board : boards) {
    SCOPED_TRACE(board.name);
    Json cycles = sectorlab_json({"measure", "--gpu", board.name})["latency_cycles"];
    EXPECT_EQ(cycles["l1"].number(), board.l1);
    EXPECT_NEAR(cycles["l2"].number(), board.l2, 0.02 * board.l2);
    // The benchmark's ring is of hundreds of mebibytes, so it misses in the TLB.
    EXPECT_NEAR(cycles["dram_tlb_miss"].number(), board.dram, 0.03 * board.dram);
  }
}

// Ada's ways are of 32 KiB, so without a data pool a smaller carve-out takes a way from some sets.
TEST(Presets, ACarveOutSmallerThanAWayTakesExactlyItsSize) {
  Scratch scratch;
  string kernel = scratch.write("k.kernel", "buffer a f32[32768]\nlaunch k\n  grid 1\n  block 1\n"
                                            "  shared s u8[15360]\n  for i in 0..2048\n"
                                            "    load a[i % 1024 * 32]\n  end\nend\n");
  Words run = {"run",
               kernel,
               "--gpu",
               "rtx4090",
               "--set=sm.blocks=1",
               "--set=l1.carve_out_blocks=0",
               "--set=l1.data_pool=no",
               "--set=l1.reserved_bytes=0"};
  EXPECT_THAT(sectorlab(run + Words{"--explain"}).out,
              HasSubstr("16 KiB of shared memory leaves 112 KiB of L1\n"));
  EXPECT_THAT(sectorlab(run + Words{"--explain", "--set=l1.reserved_bytes=7168"}).out,
              HasSubstr("leaves 112 KiB of L1, of which 105 KiB hold lines"));
  // Two laps of four lines a set hit in the 128 sets that keep four ways, and in no other.
  EXPECT_EQ(sectorlab_json(
                run + Words{"--mode",
                            "fast"})["kernels"][0]["ncu"]
                                    ["l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum"]
                                        .number(),
            128 * 4);
}
