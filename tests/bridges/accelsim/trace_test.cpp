#include "tests/bridges/accelsim/traces.hpp"

#include <map>
#include <sstream>

extern "C" {
#include "bridges/accelsim/trace_writer.h"
}

using std::string;

// "kind[/argument] [flags] result[xN] <- sources [@ lanes: addresses]", without RZ.
static string describe(const uint64_t *word) {
  static const char *const kinds[] = {"alu",     "integer", "float",  "multiply", "half", "slow",
                                      "special", "compare", "double", "branch",   "gap",  "tensor",
                                      "shared",  "barrier", "fence",  "commit",   "wait", "load",
                                      "store",   "atomic",  "red"};
  sl_inst inst = sl_inst_at(word);
  std::ostringstream text;
  text << kinds[inst.kind];
  if (uint64_t argument = inst.kind == SL_INST_GAP ? word[1] : inst.argument)
    text << "/" << argument;
  text << (inst.kind >= SL_INST_LOAD && inst.flags & SL_INST_LOCAL ? " local" : "")
       << (inst.flags & SL_INST_BYPASS_L1 ? " bypass" : "")
       << (inst.flags & SL_INST_ASYNC ? " async" : "");
  if (inst.result != SL_NO_REGISTER)
    text << " R" << +inst.result;
  if (inst.flags & SL_INST_WIDE_MASK)
    text << "x" << (1 << (inst.flags & SL_INST_WIDE_MASK));
  for (uint8_t source : inst.sources)
    if (source != SL_NO_REGISTER)
      text << " <" << +source;
  if (inst.kind >= SL_INST_LOAD) {
    text << std::hex << " @" << sl_access_at(word).lanes;
    for (uint64_t address : addresses_at(word))
      text << " " << address;
  }
  return text.str();
}

static std::vector<string> describe(const Warp &warp) {
  std::vector<string> described;
  for (size_t at = 0; at < warp.words.size(); at += sl_inst_words(&warp.words[at]))
    described.push_back(describe(&warp.words[at]));
  return described;
}

// A line without its pc, and what it means.
static const char *const meanings[][2] = {
    // Classes and registers.
    {"f 1 R1 IMAD.WIDE.U32 2 R2 R3 0 0", "multiply R1x2 <2 <3"},
    {"f 1 R1 SHF.R.S64 2 R255 R3 0 -5", "integer R1 <3"},
    {"f 1 R2 DFMA 3 R4 R6 R8 0", "double R2x2 <4 <6 <8"},
    {"f 1 R2 HFMA2.MMA 0 0", "half R2"},
    {"f 1 R2 MUFU.RCP 1 R2 0", "slow R2 <2"},
    {"f 1 R2 LDC.64 0 0 0", "special R2x2"},
    {"f 1 P0 ISETP.GE.AND 3 R2 UR4 UP1 0 0", "compare <2"},
    {"f 1 R9 LOP3.LUT 5 R1 R255 R2 R3 R4 0", "integer R9 <1 <2 <3 <4"},
    {"f 0 SHFL.IDX 3 R5 R6 R255 0 31", "special R5 <6"},
    {"f 1 R254 LDS.128 1 R1 16 1 0x0 0 0", "shared/1 R254 <1"},
    {"f 1 R1 FROB.X 1 R2 4 1 0x100 4 0", "alu R1 <2"},
    // Control.
    {"1 0 BRA 0 0 2944", "branch/1"},
    {"0 0 EXIT 0 0 0", "branch"},
    {"f 0 BAR.SYNC.DEFER_BLOCKING 0 0 0", "barrier"},
    {"0 0 BAR.SYNC 0 0 0", "alu"},
    {"f 0 MEMBAR.SC.CTA 0 0", "fence"},
    {"f 0 MEMBAR.GL 0 0", "fence/1"},
    {"f 0 MEMBAR.ALL.SYS 0 0", "fence/2"},
    {"f 0 LDGDEPBAR 0 0 0", "commit"},
    {"f 0 DEPBAR.LE 0 0 3", "wait/3"},
    {"f 0 DEPBAR.LE 0 0", "wait"},
    {"f 0 NOP.GAP 0 0 4000000000", "gap/4000000000"},
    // Address modes.
    {"d 1 R1 LDG.E 1 R2 4 0 0x10 0x0000000000000000000f0 0x20 0", "load/4 R1 <2 @d 10 f0 20"},
    {"e 1 R1 LDG.E 1 R2 4 1 0x100 -16 0", "load/4 R1 <2 @e 100 f0 e0"},
    {"b 1 R1 LDG.E 1 R2 4 2 0x100 4294967296 -8 7", "load/4 R1 <2 @b 100 100000100 1000000f8"},
    {"1f 0 STG.E 0 4 2 0x1 1234567 12345678 -9999999 0",
     "store/4 @1f 1 12d688 cf37d6 36a157 36a157"},
    {"7 0 STG.E 0 4 2 0x100 16 1", "store/4 @7 100 110 111"},
    {"7 0 STG.E 0 4 2 0x200 16 1", "store/4 @7 200 210 211"},
    {"7 0 STG.E 0 4 2 0x200 16 16 1", "store/4 @7 200 210 220"},
    {"f 0 STG.E 0 4 2 0x200 16 16 1", "store/4 @f 200 210 220 221"},
    {"80000000 0 STG.E 2 R2 R3 4 2 0xAB0", "store/4 <2 <3 @80000000 ab0"},
    {"0 1 R1 LDG.E 1 R2 4 1 0x0 0 0", "alu R1 <2"},
    {"7 1 R1 LDG.E 1 R2 4 0 0x40 0x0 0x80", "load/4 R1 <2 @5 40 80"},
    {"7 1 R1 LDG.E 1 R2 4 1 0x8 -4", "load/4 R1 <2 @3 8 4"},
    {"3 1 R1 LDG.E 1 R2 4 1 0x0 0", "alu R1 <2"},
    // Widths, whatever the column says.
    {"1 1 R1 LDG.E.S8 0 4 2 0x8", "load/1 R1 @1 8"},
    {"1 1 R1 LDG.E.S16.LTC128B 0 4 2 0x8", "load/2 R1 @1 8"},
    {"1 1 R4 LDG.E.LTC64B.128.CONSTANT 0 16 2 0x8", "load/16 R4x4 @1 8"},
    {"1 1 R8 LDG.E.ENL2.256 0 32 2 0x8", "load/32 R8x8 @1 8"},
    {"1 0 RED.E.ADD.F64.RN.STRONG.GPU 1 R2 4 2 0x8", "red/8 <2 @1 8"},
    {"1 0 RED.E.ADD.F16x2.RN 0 4 2 0x8", "red/4 @1 8"},
    {"1 0 REDG.E.ADD.BF16x8.RN 0 4 2 0x8", "red/16 @1 8"},
    {"1 0 ATOMG.E.MIN.S64.STRONG.GPU 3 R6 R2 R4 4 2 0x8", "atomic/8 R6x2 <2 <4 @1 8"},
    {"1 1 P0 ATOMG.E.ADD 3 R255 R2 R4 4 2 0x8", "atomic/4 <2 <4 @1 8"},
    // L1.
    {"1 1 R1 LDG.E.STRONG.GPU 0 4 2 0x8", "load/4 bypass R1 @1 8"},
    {"1 1 R1 LDG.E.STRONG.SYS 0 4 2 0x8", "load/4 bypass R1 @1 8"},
    {"1 1 R1 LDG.E.CG 0 4 2 0x8", "load/4 bypass R1 @1 8"},
    {"1 1 R1 LDG.E.STRONG.SM 0 4 2 0x8", "load/4 R1 @1 8"},
    {"1 1 R1 LDG.E.SYS 0 4 2 0x8", "load/4 R1 @1 8"},
    {"1 0 STG.E.STRONG.GPU 0 4 2 0x8", "store/4 @1 8"},
    {"1 0 LDGSTS.E.BYPASS.LTC128B.128 2 R8 R2 16 2 0x8", "load/16 bypass async <8 <2 @1 8"},
    {"1 1 R8 LDGSTS.E 1 R2 4 2 0x8", "load/4 async <8 <2 @1 8"},
    // Spaces.
    {"3 0 STL.64 2 R1 R4 8 1 0x0 0 0", "store/8 local <1 <4 @3 0 0"},
    {"3 1 R1 LD.E 0 4 1 0x7f1000fffc00 4", "load/4 local R1 @3 fffc00 fffc04"},
    {"1 1 R1 LD.E 0 4 2 0x7f1001000000", "load/4 R1 @1 7f1001000000"},
    {"1 0 ST.E 0 4 2 0x7f0fffffffff", "store/4 @1 7f0fffffffff"},
    {"f 0 ST.E 1 R2 4 1 0x7f2000000000 128", "shared/4 <2"},
    {"1 0 ATOM.E.ADD 2 R1 R2 4 2 0x7f2000ffffff", "shared/1 R1 <2"},
    {"1 0 ATOM.E.ADD 2 R1 R2 4 2 0x7f2010000000", "atomic/4 R1 <2 @1 7f2010000000"},
    // Passes over the banks.
    {"ffffffff 1 R1 LDS 0 4 1 0x0 4", "shared/1 R1"},
    {"ffffffff 1 R1 LDS 0 4 1 0x0 128", "shared/32 R1"},
    {"ffffffff 1 R1 LDS 0 4 1 0x0 132", "shared/1 R1"},
    {"ffffffff 1 R4 LDS.U.128 0 16 1 0x0 16", "shared/4 R4x4"},
    {"7 0 STS 0 4 2 0x4 128 -124", "shared/2"},
    {"ffffffff 1 R4 LDSM.16.M88.2 0 2 1 0x0 16", "shared/2 R4x2"},
    // Newer and modified tracers.
    {"1 0 STG.E 0 4 2 0x8 0 STORE_DATA I32 1 REG0:T0:0x4a3ffe80", "store/4 @1 8"},
    {"1 1 R1 IADD3 1 R2 0 5 6 Val 1 0000000a 1 ffffffff", "integer R1 <2"},
    {"f 1 R24 HGMMA.64x128x16.F32 1 R24 1 0 0", "tensor/127 R24 <24"},
    {"1 0 UTMALDG.2D 1 UR8 16 0x400 1 0x3 4096 0 3 2 0x7f00 0x7f80 0", "load/16 @3 7f00 7f80"},
    {"f 1 R4 TEX.SCR.LL 1 R2 0 0", "special R4 <2"},
};

// Every line twice in a row, under one pc, and all that in two warps.
static string meanings_text() {
  std::vector<string> lines;
  for (const auto &row : meanings)
    lines.insert(lines.end(), 2, string("00a0 ") + row[0]);
  lines.emplace_back("00b0 ffffffff 0 EXIT 0 0 0");
  return replaced(header(), "(2,2,1)", "(1,1,1)") +
         block_text("0,0,0", warp_text(0, lines) + warp_text(1, lines));
}

TEST(Trace, DecodesEachKindOfLine) {
  Contents contents = read_part(meanings_text());
  ASSERT_EQ(contents.error, "");
  ASSERT_EQ(contents.warps.size(), 2u);
  for (const Warp &warp : contents.warps) {
    std::vector<string> described = describe(warp);
    ASSERT_EQ(described.size(), 2 * std::size(meanings) + 1);
    for (size_t i = 0; i + 1 < described.size(); i++)
      EXPECT_EQ(described[i], meanings[i / 2][1]) << meanings[i / 2][0];
  }
  EXPECT_EQ(contents.instructions, 4 * std::size(meanings) + 2);
  EXPECT_EQ(contents.unknown, 4u);    // FROB
  EXPECT_EQ(contents.unmodelled, 4u); // UTMALDG and TEX
}

// A line must mean the same whatever came before it. Under a pc of its own, none is predicted, and
// with tabs no number is read the quick way.
TEST(Trace, PredictionChangesNothing) {
  const char *const masks[] = {"00000007", "0000000b", "00000700", "00000000", "00000003", "7"};
  const char *const operations[] = {"0 BRA 0 0",
                                    "1 R1 FROB 0 0",
                                    "0 DEPBAR.LE 0 0",
                                    "1 R1 LDS.64 0 4",
                                    "1 R1 LD.E 0 4",
                                    "0 STL 0 4",
                                    "1 R100 LDG.E.LTC128B.CONSTANT.STRONG.GPU 2 R102 R104 4"};
  // Each ? is a random digit: in and beside the windows, and near 0, where lanes are dropped.
  const char *const bases[] = {
      "7f20000000??",     "7f200?00000?",     "7F100?fffc?0", "7f00?0000?00", "?",
      "00000000000000?0", "ffffffffffffff?0", "10?0000000"};
  const char *const tails[][2] = {{"1", "128"},       {"1", "-4"},      {"1", "-2147483648"},
                                  {"2", "62 62"},     {"2", "128 -12"}, {"2", "16 16"},
                                  {"0", "0x80 0x100"}};
  std::vector<string> looped, unrolled;
  uint64_t state = 1;
  auto below = [&](uint64_t count) { return sl_random(&state) % count; };
  for (uint64_t line = 0, step = 0, kind = 0; line < 20000; line++) {
    step = (step + 1 + (below(8) == 0)) % std::size(operations);
    kind = line % 50 ? kind : below(1000);
    string text = string(" ") + masks[below(2) ? 0 : below(6)] + " " + operations[step];
    auto [mode, rest] = tails[kind % std::size(tails)];
    if (step >= 3)
      text += string(" ") + mode + " 0x" + bases[kind % std::size(bases)] + " " + rest;
    for (char &digit : text)
      digit = digit == '?' ? "001248aF"[below(8)] : digit;
    text += below(8) ? " 1" : " 12";
    looped.push_back(std::to_string(1000 + step) + text);
    unrolled.push_back(std::to_string(1000 + line) + replaced(text, " ", "\t"));
  }
  Contents predicted = read_part(header() + block_text("0,0,0", warp_text(0, looped)));
  Contents parsed = read_part(header() + block_text("0,0,0", warp_text(0, unrolled)));
  ASSERT_EQ(predicted.error + parsed.error, "");
  EXPECT_TRUE(describe(predicted.warps.at(0)) == describe(parsed.warps.at(0)));
  EXPECT_EQ(predicted.unknown, parsed.unknown);
  EXPECT_EQ(predicted.lanes, parsed.lanes);
}

TEST(Trace, ReadsTheHeaderAndPlacesWarps) {
  string name(20000, 'n');
  Contents contents =
      read_part(replaced(header(), "f(int, float)", name + " <a = b>") + block_text("0,0,0", "") +
                "#BEGIN_TB\n#END_TB\n" +
                block_text("0,1,0", "cluster id = 0,0,0\ncluster cta = 0,1,0\ncluster rank = 1\n" +
                                        warp_text(1, sample_lines()) + warp_text(0, {})));
  ASSERT_EQ(contents.error, "");
  EXPECT_EQ(contents.names.at(0), name + " <a = b>");
  const sl_launch &launch = contents.commands.at(0).launch;
  EXPECT_EQ((Words{launch.id, launch.grid[1], launch.block[1], launch.shared_bytes,
                   launch.registers, launch.sm_version}),
            (Words{7, 2, 8, 512, 24, 120}));
  EXPECT_EQ(contents.blocks, 1u);
  ASSERT_EQ(contents.warps.size(), 1u);
  const Warp &warp = contents.warps[0];
  EXPECT_EQ((Words{warp.x, warp.y, warp.z, warp.index}), (Words{0, 1, 0, 1}));
  EXPECT_EQ(sl_access_at(&warp.words[1]).pc, 0x10u);
}

TEST(Trace, EveryLayoutGivesTheSameWords) {
  string body = sample_body(), text = whole_header() + body,
         raw = whole_header() + sample_raw_body();
  string dictionary = sample_lines()[1] + sample_lines()[2];
  string marker = "1 0 0 1 0 0 0 1 0 0 1 0000 ffffffff 0 REPLAY_START 0 0 0 0\n";
  std::vector<string> marked = sample_lines();
  marked.insert(marked.begin() + 1, "0000 ffffffff 0 REPLAY_START 0 0 0 0");
  auto split = [&](string (*compress)(const string &)) {
    return compress(text.substr(0, 500)) + compress(text.substr(500));
  };
  const string layouts[][3] = {
      {"version 1.2", whole_header("1.2") + replaced(body, "\n00", "\n1 0 0 1 00")},
      {"no version", replaced(whole_header("0"), "-accelsim tracer", "-other") +
                         replaced(body, "\n00", "\n1 0 0 1 00")},
      {"version 3", whole_header("3") + replaced(body, " 0 \n", " \n")},
      {"line info", whole_header("4", true) + replaced(body, "\n00", "\n117 00")},
      {"version 6", whole_header("6") + replaced(body, " \n", " 9 Val 1 0000002a \n")},
      {"core columns", whole_header() + replaced(body, "\n00", "\n29 47 00")},
      {"raw", raw},
      {"raw, line info", whole_header("5", true) + sample_raw_body("117 ")},
      {"raw, core columns", whole_header() + sample_raw_body("29 47 ")},
      {"raw, both", whole_header("5", true) + sample_raw_body("29 47 117 ")},
      {"raw, clusters", whole_header("6") + sample_raw_body("0 0 0 1 0 0 1 ")},
      {"raw, clusters and line info",
       whole_header("6", true) + sample_raw_body("0 0 0 1 0 0 1 117 ")},
      {"raw, clusters and cores", whole_header("6") + sample_raw_body("0 0 0 1 0 0 1 29 47 ")},
      {"raw, every column, and markers",
       whole_header("6", true) + marker +
           replaced(sample_raw_body("0 0 0 1 0 0 1 29 47 117 "), "-32 0 \n", "-32 0 \n" + marker)},
      {"markers among lines with more columns",
       whole_header("6", true) + replaced(replaced(body, "\n00", "\n29 47 117 00"), "= 7\n",
                                          "= 8\n0000 ffffffff 0 REPLAY_END 0 0 0 0\n")},
      {"tracez, markers", tracez(marked, ""), "z"},
      {"comments", replaced(text, "#END_TB\n", "#END_TB\n# a comment\n")},
      {"raw, no final newline", raw.substr(0, raw.size() - 1)},
      {"no format line", replaced(text, "#traces format = x\n", "")},
      {"CRLF", replaced(text, "\n", "\r\n")},
      {"BOM", "\xEF\xBB\xBF" + text},
      {"no final newline", text.substr(0, text.size() - 1)},
      {"tabs", replaced(replaced(text, " ", "\t"), ",\tfloat", ", float")},
      {"letter case",
       replaced(replaced(replaced(text, "warp", "WARP"), "_TB", "_tb"), "dim", "Dim")},
      {"blank lines", replaced(text, "\n", "\n \n\n  ")},
      {"no trailing space", replaced(text, " \n", "\n")},
      {"long lines", replaced(text, " \n", " X" + string(200000, 'x') + "\n")},
      {"xz", xz(text)},
      {"gzip", gzip(text)},
      {"zstd", zstd(text)},
      {"raw xz", xz(raw)},
      {"two xz streams", split(xz)},
      {"two gzip members", split(gzip)},
      {"two zstd frames", split(zstd)},
      {"tracez", tracez(sample_lines(), ""), "z"},
      {"tracez, dictionary", tracez(sample_lines(), dictionary), "z"},
      {"tracez, offsets of chunks", tracez(sample_lines(), "", true), "z"},
  };
  Contents plain = read_text(text);
  ASSERT_EQ(plain.instructions, 28u);
  for (const auto &[layout, bytes, suffix] : layouts) {
    Contents contents = read_text(bytes, "k.trace" + suffix);
    EXPECT_EQ(contents.error + contents.warnings, "") << layout;
    EXPECT_TRUE(contents.warps == plain.warps) << layout;
    EXPECT_EQ(contents.names, plain.names) << layout;
    EXPECT_EQ(contents.instructions, plain.instructions) << layout;
  }
}

TEST(Trace, RawCopiesKeepTheGlobalLineOfEachPair) {
  string text = header();
  for (const char *tail : {"0x0 16", "0x7000 16", "0x40 16", "0x8000 16"})
    for (const char *warp : {"0", "1"})
      text += string("0 0 0 ") + warp + " 0010 3 0 LDGSTS.E.128 2 R1 R2 16 1 " + tail + " 0\n";
  text += "0 0 0 0 0020 1 0 LDGSTS.E 0 4 2 0x9000\n" // an older tracer's has no partner
          "0 0 0 0 0030 1 0 FROB 0 0\n0 0 0 0 0040 1 0 TLD 0 0\n0 0 0 0 0050 1 0 EXIT 0 0\n";
  Contents contents = read_part(text);
  ASSERT_EQ(contents.error, "");
  EXPECT_EQ(
      describe(contents.warps.at(0)),
      (std::vector<string>{"load/16 async <1 <2 @3 7000 7010", "load/16 async <1 <2 @3 8000 8010",
                           "load/4 async @1 9000", "alu", "special", "branch/1"}));
  EXPECT_EQ((Words{contents.instructions, contents.unknown, contents.unmodelled}),
            (Words{8, 1, 1}));
}

// More warps than the sorter's first run holds, so that each pair lies in two runs.
TEST(Trace, RawCopiesArePairedAcrossRuns) {
  string text = replaced(header(), "(2,2,1)", "(9000,1,1)");
  for (const char *line : {"0010 00000001 0 LDGSTS.E 0 4 2 0x40\n",
                           "0010 00000001 0 LDGSTS.E 0 4 2 0x7000\n", "0020 00000003 0 EXIT 0 0\n"})
    for (int x = 9000; x-- > 0;)
      text += std::to_string(x) + " 0 0 1 " + line;
  Contents contents = read_part(text);
  ASSERT_EQ((Words{contents.blocks, contents.instructions, contents.lanes}),
            (Words{9000, 18000, 27000}));
  EXPECT_EQ(describe(contents.warps[0]), (std::vector<string>{"load/4 async @1 7000", "branch/1"}));
  for (uint32_t x = 0; x < 9000; x++)
    ASSERT_TRUE((contents.warps[x] == Warp{x, 0, 0, 1, contents.warps[0].words})) << x;
}

TEST(Trace, FollowsTheListOfAFolder) {
  Scratch scratch;
  string text = whole_header() + sample_body();
  scratch.write("é x/kernel-1.traceg", text);
  // The same lines, but the last load is no longer in the local window.
  scratch.write("é x/kernel-2.traceg.xz", xz(replaced(text, "0x00007f10", "0x00007f30")));
  scratch.write("é x/kernelslist_ctx_0x1", "kernel-1.traceg\n");
  EXPECT_EQ(read_trace(scratch.path("é x")).commands.size(), 1u);
  scratch.write("é x/kernelslist", "kernel-1.traceg\nkernel-1.traceg\n");
  EXPECT_EQ(read_trace(scratch.path("é x/")).commands.size(), 2u);
  string list = scratch.write("é x/kernelslist.g",
                              "\xEF\xBB\xBFMemcpyHtoD,0x00007f0000001000,400,extra\r\n\r\n"
                              "MemcpyDtoH,0x1,2\r\nkernel-1.traceg \r\nkernel-2.traceg");
  for (const string &path : {scratch.path("é x"), list}) {
    Contents contents = read_trace(path);
    ASSERT_EQ(contents.error, "");
    ASSERT_EQ(contents.commands.size(), 3u);
    const sl_command &copy = contents.commands[0];
    EXPECT_EQ((Words{copy.kind, copy.address, copy.bytes}),
              (Words{SL_COMMAND_COPY, 0x7f0000001000, 400}));
    EXPECT_EQ(describe(contents.warps.at(0)).at(5), "load/4 local R7 <2 @1 fffc00");
    EXPECT_EQ(describe(contents.warps.at(4)).at(5), "load/4 R7 <2 @1 7f1000fffc00");
  }
}

static const sl_output_rules no_rules{};

static void rewrite(const string &from, const string &folder) {
  sl_error error{};
  sl_workload *workload = sl_trace_open_partial(from.c_str(), &error);
  sl_warnings warnings{};
  EXPECT_TRUE(workload && sl_trace_write(workload, folder.c_str(), &no_rules, &warnings, &error))
      << error.message;
  sl_warnings_clear(&warnings);
  sl_workload_destroy(workload);
}

static void expect_round_trip(const string &path) {
  Scratch scratch;
  rewrite(path, scratch.path("new/folder"));
  Contents before = read_trace(path), after = read_trace(scratch.path("new/folder"));
  EXPECT_EQ(after.error, "");
  EXPECT_EQ(after.names, before.names);
  EXPECT_TRUE(!after.warps.empty() && after.warps == before.warps) << path;
  ASSERT_EQ(after.commands.size(), before.commands.size());
  auto fields = [](const sl_command &c) {
    return Words{c.kind,
                 c.address,
                 c.bytes,
                 c.launch.id,
                 c.launch.grid[0],
                 c.launch.grid[1],
                 c.launch.block[1],
                 c.launch.registers,
                 c.launch.shared_bytes};
  };
  for (size_t i = 0; i < after.commands.size(); i++)
    EXPECT_EQ(fields(after.commands[i]), fields(before.commands[i]));
}

TEST(TraceWriter, EachKindOfLineReadsBackTheSame) {
  Scratch scratch;
  expect_round_trip(scratch.write("k.traceg", meanings_text()));
}

TEST(TraceWriter, RealTracesReadBackTheSame) {
  SKIP_WITHOUT_SHARED();
  for (const char *name : {"bfs-sm80", "btree-sm90", "matmul-32-sm61", "transformer-xz-sm89"})
    expect_round_trip(shared_path("traces/") + name);
}

TEST(TraceWriter, WritesWhatAccelSimRequires) {
  Scratch scratch;
  scratch.write("kernelslist.g", "kernel-1.traceg\n");
  scratch.write("kernel-1.traceg",
                replaced(header(), "(8,8,1)", "(40,1,1)") +
                    block_text("0,0,0", warp_text(0, {"0100 5 1 R1 LDG.E 0 4 0 0x10 0x20",
                                                      "0110 3 0 STG.E 0 4 1 0x10 4294967296",
                                                      "0120 3 0 REDG.E.ADD 0 4 0 0x10 0x14"})));
  rewrite(scratch.path(), scratch.path("new"));
  EXPECT_EQ(read_trace(scratch.path("new")).blocks, 4u);
  string text = read_file(scratch.path("new/kernel-1.traceg"));
  text.resize(text.find("#END_TB") + 8);
  EXPECT_NE(text.find("-binary version = 86\n"), string::npos);
  EXPECT_EQ(text.substr(text.find("warp = 0")),
            "warp = 0\ninsts = 4\n"
            "0100 00000005 1 R1 LDG.E 0 4 2 0x10 16 0 \n"
            "0110 00000003 0 STG.E 0 4 2 0x10 4294967296 0 \n"
            "0120 00000003 0 RED.E.ADD 0 4 1 0x10 4 0 \n"
            "0130 ffffffff 0 EXIT 0 0 0 \n"
            "\nwarp = 1\ninsts = 1\n0000 000000ff 0 EXIT 0 0 0 \n\n#END_TB\n");
}

TEST(TraceWriter, RefusesAFlushAndLeavesNothing) {
  static const sl_workload_ops ops = {
      [](sl_workload *, sl_command *command, sl_error *) {
        static int calls = 0;
        *command = {calls++ % 2 ? SL_COMMAND_FLUSH : SL_COMMAND_LAUNCH,
                    {"k", 1, {1, 1, 1}, {1, 1, 1}}};
        return true;
      },
      [](sl_workload *, sl_thread_block *, bool *found, sl_error *) { return !(*found = false); }};
  sl_workload workload{&ops};
  Scratch scratch;
  sl_error error{};
  sl_warnings warnings{};
  EXPECT_FALSE(sl_trace_write(&workload, scratch.path().c_str(), &no_rules, &warnings, &error));
  EXPECT_EQ(error.status, SL_BAD_INPUT);
  EXPECT_NE(string(error.message).find("cannot express a flush"), string::npos);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
  EXPECT_FALSE(sl_trace_write(&workload, (scratch.write("file", "") + "/x").c_str(), &no_rules,
                              &warnings, &error));
  EXPECT_EQ(error.status, SL_SYSTEM);
}
