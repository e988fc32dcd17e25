// sectorlab hash: no finding by chance, no ignored bit, no lost file and no lost warning.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cinttypes>
#include <functional>
#include <random>

namespace {

using Random = std::mt19937_64;
using std::filesystem::exists;
using testing::HasSubstr;

uint64_t parity(uint64_t address, uint64_t mask) {
  return std::popcount(address & mask) & 1U;
}

// Rows of random addresses and their groups under the masks 0x11000 and `second_mask`.
std::string rows(const std::function<std::string(const std::string &, const std::string &)> &row,
                 uint64_t second_mask = 0x22000) {
  Random random(1);
  std::string text;
  for (int i = 0; i < 200; i++) {
    uint64_t address = random() & (0xfff000 | second_mask);
    char digits[17];
    snprintf(digits, sizeof digits, "%" PRIx64, address);
    text +=
        row(digits, std::to_string(parity(address, 0x11000) + 2 * parity(address, second_mask)));
  }
  return text;
}

std::string csv(uint64_t second_mask = 0x22000) {
  return "address,group\n" +
         rows([](auto &at, auto &group) { return "0x" + at + "," + group + "\n"; }, second_mask);
}

Json recover(const std::string &text, const Words &options = {}) {
  Scratch scratch;
  return sectorlab_json(Words{"hash", "recover", scratch.write("in.csv", text)} + options);
}

TEST(HashSamples, OtherHeadersLogsAndBareHexadecimalAreRead) {
  const struct {
    std::string header, before, between;
    bool group_first;
  } forms[] = {{"phys_addr,slice\n", "0x", ",", false},
               {"Addresses by slice, run 3\nn;Slice;PA\n", "7;", ";0x", true},
               {"", "0x", ": ", false},
               {"found 4 slices\nrun: 3\n\n", "0x", " -> ", false},
               {"# addr   set\n", "  ", "   ", false},
               {"", "", "\t0x", true},
               {"address,group\n", "", ",", false}};
  for (const auto &form : forms) {
    Json result = recover(form.header + rows([&](auto &at, auto &group) {
                            return form.before + (form.group_first ? group : at) + form.between +
                                   (form.group_first ? at : group) + "\n";
                          }));
    EXPECT_EQ(result["masks"].dump(), Json(R"(["0x11000", "0x22000"])").dump()) << form.header;
    EXPECT_EQ(result["samples"].integer(), 200) << form.header;
    EXPECT_EQ(result["warnings"].items().size(), form.header != "address,group\n") << form.header;
  }
}

TEST(HashSamples, RadixSettlesDigitsThatCouldBeEither) {
  Scratch scratch;
  const std::string digits = "address,group\n0,a\n100,b\n200,b\n300,a\n";
  EXPECT_EQ(sectorlab({"hash", "recover", scratch.write("in.csv", digits)}).status, 2);
  EXPECT_EQ(recover(digits, {"--radix", "16"})["masks"][0].text(), "0x300");
  EXPECT_EQ(recover(digits, {"--radix", "10"})["samples"].integer(), 4);
  std::string slip = "address,group\n12a8,1\n";
  for (int line = 0; line < 20; line++)
    slip += std::to_string(128 * line) + ",0\n";
  EXPECT_THAT(sectorlab({"hash", "recover", scratch.write("in.csv", slip)}).err,
              HasSubstr("in.csv:2: '12a8' suggests hexadecimal"));
}

// Bits 28 to 31 are set in one address of 50.
Json recover_skewed(uint64_t seed, const std::function<uint64_t(uint64_t, Random &)> &group_of) {
  Random random(seed);
  std::string text = "address,group\n";
  for (int i = 0; i < 600; i++) {
    uint64_t address = random() & 0xfffff80;
    if (random() % 50 == 0)
      address |= uint64_t{1} << (28 + random() % (1 + seed % 4));
    text += std::to_string(address) + "," + std::to_string(group_of(address, random)) + "\n";
  }
  return recover(text);
}

TEST(HashPartialMasks, RandomLabelsGiveNoneHoweverSkewed) {
  for (uint64_t seed = 0; seed < 6; seed++) {
    Json result = recover_skewed(seed, [&](uint64_t, Random &random) {
      return seed % 2 && random() % 10 ? 0 : random() % 16; // half the seeds favour one label
    });
    EXPECT_EQ(result["verdict"].text(), "no-fit") << seed;
    EXPECT_EQ(result["partial_masks"].dump(), "[]") << seed;
  }
}

TEST(HashPartialMasks, ARealParityIsToldFromOneThatHardlyVaries) {
  for (uint64_t seed = 0; seed < 4; seed++) {
    Json result = recover_skewed(seed, [](uint64_t address, Random &random) {
      return 3 * parity(address, 0x11000) + random() % 3;
    });
    EXPECT_EQ(result["partial_masks"].dump(), Json(R"(["0x11000"])").dump()) << seed;
  }
}

TEST(HashFiles, NoMapIsSavedThatIgnoresABitInsideALine) {
  Scratch scratch;
  std::string in = scratch.write("in.csv", csv(0x22040)), out = scratch.path("out");
  for (const char *option : {"--save-config", "--save-rtl"}) {
    Outcome outcome = sectorlab({"hash", "recover", in, "--map", "l2-slice", option, out});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("bit 6 lies inside a line"));
    EXPECT_THAT(outcome.out, HasSubstr("0x22040"));
    EXPECT_FALSE(exists(out));
  }
  EXPECT_THAT(recover(csv(0x22040))["warnings"].dump(), HasSubstr("bit 6 lies inside a line"));
}

TEST(HashFiles, AUsersFileStopsBothOutputsUnlessForced) {
  Scratch scratch;
  std::string config = scratch.path("x.gpu"), rtl = scratch.write("mine.sv", "module mine;\n");
  const Words recover = {"hash", "recover", scratch.write("in.csv", csv()), "--save-config",
                         config};
  EXPECT_EQ(sectorlab(recover + Words{"--save-rtl", rtl}).status, 2);
  EXPECT_EQ(sectorlab(recover + Words{"--save-rtl", scratch.path("./x.gpu")}).status, 2);
  EXPECT_EQ(read_file(rtl), "module mine;\n");
  EXPECT_FALSE(exists(config));
  EXPECT_EQ(sectorlab(recover + Words{"--save-rtl", rtl, "--force"}).status, 0);
  EXPECT_EQ(sectorlab(recover + Words{"--save-rtl", rtl}).status, 0) << "both are now ours";
  scratch.write("x.gpu", read_file(config) + "l1.ways = 2\n");
  EXPECT_EQ(sectorlab(recover).status, 2) << "the user has edited it";
}

TEST(HashFiles, ASavedConfigKeepsThePresetsCapacity) {
  Scratch scratch;
  auto lines = [](const Words &gpu) {
    Json keys = sectorlab_json(Words{"gpus"} + gpu)["keys"];
    auto value = [&](const char *key) { return keys[key]["value"].integer(); };
    return std::pair{value("l1.sets") * value("l1.ways"),
                     value("l2.slices") * value("l2.sets") * value("l2.ways")};
  };
  for (const char *map : {"l1-set", "l2-slice", "l2-set"}) {
    recover(csv(), {"--gpu", "a4000", "--map", map, "--save-config", scratch.path("x.gpu")});
    EXPECT_EQ(lines({"--config", scratch.path("x.gpu")}), lines({"a4000"})) << map;
  }
}

// One block of `grid`, with a texture load.
std::string trace(int grid) {
  return "-kernel name = k\n-kernel id = 1\n-grid dim = (" + std::to_string(grid) +
         ",1,1)\n-block dim = (32,1,1)\n-shmem = 0\n-nregs = 8\n-binary version = 86\n"
         "-accelsim tracer version = 3\n#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = 3\n"
         "0000 ffffffff 1 R1 LDG.E 1 R2 4 1 0x7f0000000000 4\n"
         "0010 ffffffff 1 R3 TEX 1 R2 0\n0020 ffffffff 0 EXIT 0 0\n#END_TB\n";
}

TEST(HashFiles, AReportReplacesNoInputAndNoUsersPage) {
  Scratch scratch;
  std::string kernel = scratch.write("t/kernel-1.traceg", trace(1));
  scratch.write("t/kernelslist.g", "kernel-1.traceg\n");
  const Words analyze = {"hash", "analyze", scratch.path("t"), "--map", "dram", "--report"};
  EXPECT_EQ(sectorlab(analyze + Words{kernel, "--force"}).status, 2);
  EXPECT_EQ(read_file(kernel), trace(1));
  std::string page = scratch.write("notes.html", "mine");
  EXPECT_EQ(sectorlab(analyze + Words{page}).status, 2);
  EXPECT_EQ(read_file(page), "mine");
  EXPECT_EQ(sectorlab(analyze + Words{page, "--force"}).status, 0);
  EXPECT_THAT(read_file(page), HasSubstr("texture"));
}

TEST(HashWarnings, TheConfigsAreInEveryJsonResult) {
  const Words small = {"--gpu", "rtx4090",    "--set", "l2.slices=2",
                       "--set", "sm.count=1", "--set", "l2.ways=1"};
  for (const Words &command :
       {Words{"hash", "eval", "--map", "dram", "0"}, Words{"hash", "analyze", "--map", "l1-set"},
        Words{"gpus"}, Words{"measure"}})
    EXPECT_THAT(sectorlab_json(command + small)["warnings"].dump(), HasSubstr("to fit the L2"));
  Words masks = {"hash",
                 "eval",
                 "--map",
                 "l1-set",
                 "0",
                 "--set",
                 "l1.set_map=masks",
                 "--set",
                 "l1.sets=2",
                 "--set",
                 "l1.set_masks=0x1040"};
  EXPECT_THAT(sectorlab_json(masks)["warnings"].dump(), HasSubstr("bit 6 lies inside a line"));
  EXPECT_EQ(sectorlab_json(masks + Words{"--set", "memory.line_bytes=64"})["warnings"].dump(),
            "[]");
}

TEST(HashWarnings, ACutTraceNeedsPartialAndIsMarked) {
  Scratch scratch;
  const Words analyze = {"hash", "analyze", scratch.write("kernel-1.traceg", trace(7)), "--map",
                         "dram"};
  EXPECT_EQ(sectorlab(analyze).status, 2);
  EXPECT_THAT(sectorlab_json(analyze + Words{"--partial"})["warnings"].dump(), HasSubstr("1 of"));
}

TEST(HashAnalyze, L1HasTheWaysThatSharedMemoryLeaves) {
  Scratch scratch;
  std::string text = trace(1);
  text.replace(text.find("-shmem = 0"), 10, "-shmem = 60000"); // takes 64 of 128 KiB
  for (bool pool : {false, true}) {                            // with a data pool, it takes no tags
    Json result =
        sectorlab_json({"hash", "analyze", scratch.write("kernel-1.traceg", text), "--map",
                        "l1-set", "--set", pool ? "l1.data_pool=yes" : "l1.data_pool=no"});
    EXPECT_EQ(result["kernels"][0]["room"].integer(), result["ways"].integer() / (pool ? 1 : 2));
  }
}

} // namespace
