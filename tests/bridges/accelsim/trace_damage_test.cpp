#include "tests/bridges/accelsim/traces.hpp"

using std::string;

static void expect_refusal(const Contents &contents, const string &message) {
  EXPECT_EQ(contents.status, SL_BAD_INPUT) << message;
  EXPECT_NE(contents.error.find(message), string::npos) << contents.error << "\nlacks " << message;
}

static string with_last(string text, const string &from, const string &to) {
  return text.replace(text.rfind(from), from.size(), to);
}

// The header is lines 1 to 12. The second block starts at 34, and its last warp at 45.
TEST(TraceDamage, NamesTheLineAndCause) {
  const char *const cases[][3] = {
      {"(2,2,1)", "(2,0,1)", "3: expected sizes whose product is from 1 to 68719476736 for 'grid"},
      {"(2,2,1)", "(4294967295,4294967295,4294967295)", "3: expected sizes whose product"},
      {"(2,2,1)", "(2,2)", "3: expected (x,y,z) for 'grid dim', found '(2,2)'"},
      {"(8,8,1)", "(33,32,1)", "4: expected sizes whose product is from 1 to 1024"},
      {"-block dim = (8,8,1)\n", "", "12: the header ends without a '-block dim"},
      {"= 512", "= -1", "5: expected a number from 0 to 1048576 for 'shmem'"},
      {"= 24", "= 99999", "6: expected a number from 0 to 256 for 'nregs'"},
      {"-nregs =", "nregs", "6: expected a header line"},
      {"0x00007f2000000000", "none", "8: expected a hexadecimal address"},
      {"version = 5", "version = v", "10: expected a version"},
      {"lineinfo = 0", "lineinfo = 1", "17: expected the number of destination"},
      {"#BEGIN_TB\n", "", "34: expected '#BEGIN_TB', found 'thread block = 1,0,0'"},
      {"1,0,0\n", "2,0,0\n", "35: block 2,0,0 is outside the header's grid of (2,2,1)"},
      {"1,0,0\n", "1,0\n", "35: expected 'thread block = x,y,z'"},
      {"thread block = 1,0,0\n", "", "35: expected 'thread block = x,y,z', found 'warp = 0'"},
      {"warp = 1", "warp = 2", "45: warp 2 is outside the header's block of 64 threads"},
      {"warp = 1", "warp = 0", "45: warp 0 appears twice"},
      {"insts = 7", "insts = many", "46: expected 'insts = N'"},
      {"insts = 7", "insts = 6", "53: the warp goes on, but line 46 says 'insts = 6'"},
      {"insts = 7", "insts = 9999999999999", "54: the warp ends after 7 instructions, but line 46"},
      {"0000 ffffffff", "00g0 ffffffff", "47: expected a hexadecimal pc, found '00g0 ffffffff"},
      {"0000 ffffffff", "0000 1ffffffff", "47: expected a hexadecimal mask"},
      {"0000 ffffffff", "0000 fffgffff", "47: expected a hexadecimal mask"},
      {"1 R1 MOV", "1 R256 MOV", "47: expected a register from R0 to R255"},
      {"1 R1 MOV", "99 R1 MOV", "47: expected the number of destination registers"},
      {"MOV", "M\x01V", "47: expected an opcode, found 'M\\x01V 0 0 0'"},
      {"MOV 0 0 0", "MOV 0", "47: expected the width of the access, or 0, found the end of"},
      {"MOV 0 0 0", "MOV 0 0 0%", "47: expected a decimal immediate"},
      {"MOV 0 0 0", "NOP.GAP 0 0 -1", "47: expected the cycles of the gap"},
      {"8 1 0x7f0000001000", "8 3 0x7f0000001000", "48: expected an address mode"},
      {"0x7f0000001000", "0x7f00z0001000", "48: expected an address"},
      {"0x7f0000001000", "0x17f00000010000000", "48: expected an address"},
      {"1000 8 0", "1000", "48: expected a decimal stride"},
      {"64 -32 0", "64", "49: expected a decimal delta"},
      {" 0x7f0000003100", "", "50: expected an address that starts with 0x, found '0'"},
      {"#END_TB\n", "", "53: the file is cut short inside a thread block"},
      {"#END_TB\n", "#END", "54: expected 'warp = N' or '#END_TB', found '#END'; the file is cut"},
  };
  for (const auto &[from, to, message] : cases)
    expect_refusal(read_text(with_last(header() + sample_body(), from, to)),
                   string("/k.traceg:") + message);
  expect_refusal(read_text(header() + sample_body() + sample_body() + sample_body()),
                 ":56: block 0,0,0 appears twice");
  expect_refusal(read_text(""), "k.traceg: the file is empty");
  expect_refusal(read_text("\xFF\xFE-"), "UTF-16");
  expect_refusal(read_text(replaced(header(), "\n", "\r"), "K.TRACEG"), "end with CR alone");
}

TEST(TraceDamage, NamesTheLineOfARawTrace) {
  const char *const cases[][3] = {
      {"0 0 0 1 0010", "0 2 0 1 0010", "19: block 0,2,0 is outside"},
      {"0 0 0 1 0010", "0 0 0 32 0010", "19: warp 32 is outside"},
      {"0 0 0 1 0010", "0 0 x 1 0010", "19: expected the decimal ids"},
      {"0x7f0000001000", "?", "20: expected an address"},
      {"EXIT", "NOP",
       "40: the trace is cut short: it has 2 of 4 blocks; 1 of 4 warps have no EXIT"},
  };
  for (const auto &[from, to, message] : cases)
    expect_refusal(read_text(with_last(header() + sample_raw_body(), from, to), "k.trace"),
                   string("/k.trace:") + message);
}

TEST(TraceDamage, FindsACutOrDamagedStream) {
  string text = header() + sample_body();
  string streams[][2] = {{"xz", xz(text)}, {"gzip", gzip(text)}, {"zstd", zstd(text)}};
  for (auto &[name, bytes] : streams) {
    for (size_t size : {size_t{8}, bytes.size() / 2, bytes.size() - 1})
      expect_refusal(read_text(bytes.substr(0, size)), ": the " + name + " stream is cut short");
    EXPECT_EQ(read_text(bytes.substr(0, bytes.size() - 1)).blocks, 2u) << name;
    bytes[bytes.size() - 3] ^= 1;
    expect_refusal(read_text(bytes), ": the " + name + " stream is damaged");
  }
}

// Even where the cut leaves a file that is well formed.
TEST(TraceDamage, FindsThatAFileShrinksUnderIt) {
  Scratch scratch;
  string block, text = replaced(replaced(header(), "(2,2,1)", "(4000,1,1)"), "(8,8,1)", "(8,1,1)");
  for (int i = 0; i < 4000; i++)
    text += block = block_text(std::to_string(i) + ",0,0", warp_text(0, sample_lines()));
  string path = scratch.write("k.traceg", text);
  sl_error error{};
  sl_command command;
  sl_workload *workload = sl_trace_open(path.c_str(), &error);
  ASSERT_TRUE(workload->ops->next_command(workload, &command, &error));
  std::filesystem::resize_file(path, text.size() - 1000 * block.size());
  Contents contents;
  EXPECT_FALSE(read_blocks(workload, contents, &error));
  EXPECT_EQ(contents.blocks, 3000u);
  EXPECT_EQ(error.message, path + ":36013: the file became shorter while it was read");
  sl_workload_destroy(workload);
}

TEST(TraceDamage, FindsDamageInASeekableFile) {
  string bytes = tracez(sample_lines(), "");
  for (size_t size = 0; size < bytes.size(); size += 41)
    expect_refusal(read_text(bytes.substr(0, size), "k.tracez"), "the file is cut or damaged");
  std::vector<string> lines = sample_lines();
  lines[4] = "0040 zz";
  expect_refusal(read_text(tracez(lines, ""), "k.tracez"),
                 "k.tracez:5: expected a hexadecimal mask of 32 lanes, found 'zz' (in warp 0 of "
                 "block 0,0,0)");
  lines[4] = "";
  expect_refusal(read_text(tracez(lines, ""), "k.tracez"), "2 instructions, but it ends here");
}

TEST(TraceDamage, RefusesWhatIsBeyondTheLimits) {
  expect_refusal(read_text(header() + string(9 << 20, 'x')),
                 ":13: the line is longer than the limit of 8 MiB");
  expect_refusal(read_text(xz(header() + string(2 << 20, '\n'))), "more blank lines in a row");
  // A zstd frame that asks for a window of 1 GiB.
  expect_refusal(read_text(string("\x28\xB5\x2F\xFD\x00\xA0\x01\x00\x00", 9)),
                 "needs a window beyond the limit of 128 MiB");
  // Comments made of blocks that say "128 KiB of this byte".
  string swollen("\x28\xB5\x2F\xFD\x00\x38", 6);
  for (int line = 0; line < 1000; line++) {
    for (int block = 0; block < 7; block++)
      swollen += string("\x02\x00\x10#", 4);
    swollen += string("\x08\x00\x00\n", 4);
  }
  expect_refusal(read_text(swollen), "expands beyond the limit of 20000 times");
}

TEST(TraceDamage, NamesTheLineOfTheList) {
  Scratch scratch;
  expect_refusal(read_trace(scratch.path("nothing")), "nothing: cannot open it: No such file");
  expect_refusal(read_trace(scratch.path()), "no kernelslist.g, kernelslist or kernelslist_ctx_*");
  scratch.write("kernelslist_ctx_0x1", "");
  expect_refusal(read_trace(scratch.path()), "ctx_0x1: the list names no kernel file");
  scratch.write("kernelslist_ctx_0x2", "");
  expect_refusal(read_trace(scratch.path()),
                 "2 kernel lists are here (kernelslist_ctx_0x1, kernelslist_ctx_0x2)");

  scratch.write("kernel-1.traceg", whole_header() + sample_body());
  scratch.write("kernel-3.traceg", header().substr(0, 50));
  const char *const cases[][2] = {
      {"kernel-2.traceg", "list.g:3: cannot open the kernel file 'kernel-2.traceg': No such file"},
      {"kernel-3.traceg", "kernel-3.traceg:3: the file is cut short in its header"},
      {"MemcpyHtoD,0x100", "list.g:3: expected 'MemcpyHtoD,<hexadecimal address>,<decimal bytes>'"},
      {"MemcpyHtoD,0xzz,4", "list.g:3: expected 'MemcpyHtoD,"},
      {"MemcpyHtoD,0x0,9999999999999999", "list.g:3: the copy is beyond the limit"},
      {"MemcpyHtoD,0xffffffffffffff00,512", "list.g:3: the copy is beyond"},
      {"@@ ???", "list.g:3: expected the name of a kernel file"},
  };
  for (const auto &[line, message] : cases) {
    scratch.write("kernelslist.g", string("kernel-1.traceg\n\n") + line + "\n");
    Contents contents = read_trace(scratch.path());
    expect_refusal(contents, message);
    EXPECT_EQ(contents.blocks, 2u) << line;
  }
}

static void mutate(string &bytes, uint64_t &state) {
  static const char *const pieces[] = {" ",          "\n",
                                       "-",          "0",
                                       "9",          "f",
                                       "R",          ".",
                                       "#",          "0x",
                                       "LD",         "99999999999999999999",
                                       "4294967295", "\xFF\xFF\xFF\x7F"};
  size_t at = sl_random(&state) % bytes.size(), other = sl_random(&state) % bytes.size();
  string piece = pieces[other % std::size(pieces)];
  switch (sl_random(&state) % 5) {
  case 0:
    bytes[at] = (char)other;
    break;
  case 1:
    bytes.replace(at, piece.size(), piece);
    break;
  case 2:
    bytes.insert(at, piece);
    break;
  case 3:
    bytes.erase(at, other % 12);
    break;
  default:
    bytes.insert(at, bytes.substr(other, 60));
  }
}

// Whatever is read holds to what the packed form promises.
static void expect_sound(const Contents &contents) {
  uint64_t instructions = 0;
  for (const Warp &warp : contents.warps) {
    size_t at = 0;
    for (; at < warp.words.size(); at += sl_inst_words(&warp.words[at]), instructions++) {
      sl_inst inst = sl_inst_at(&warp.words[at]);
      ASSERT_LT(inst.kind, SL_INST_KINDS);
      if (inst.kind >= SL_INST_LOAD) {
        ASSERT_TRUE(sl_access_at(&warp.words[at]).lanes && sl_is_power_of_two(inst.argument) &&
                    inst.argument <= 32);
      }
    }
    ASSERT_EQ(at, warp.words.size());
  }
  ASSERT_EQ(instructions, contents.instructions);
}

static void survive_mutations(int rounds) {
  string seeds[][2] = {
      {"k.traceg", whole_header() + sample_body()},
      {"k.trace", whole_header("5", true) + sample_raw_body("117 ")},
      {"k.traceg.zst", zstd(whole_header() + sample_body())},
      {"k.tracez", tracez(sample_lines(), sample_lines()[1])},
      {"kernelslist.g", "MemcpyHtoD,0x00007f0000001000,400\ngood.traceg\nMemcpyHtoD,0x10,4\n"},
  };
  Scratch scratch;
  scratch.write("good.traceg", seeds[0][1]);
  uint64_t state = 1;
  int accepted = 0;
  for (int round = 0; round < rounds && !testing::Test::HasFailure(); round++) {
    auto [name, bytes] = seeds[round % std::size(seeds)];
    for (int count = 0; count <= round % 3; count++)
      mutate(bytes, state);
    SCOPED_TRACE(round);
    string path = scratch.write(name, bytes);
    Contents contents = read_trace(path, round % 2);
    std::filesystem::remove(path);
    expect_sound(contents);
    if (contents.status == SL_OK)
      accepted++;
    else
      expect_refusal(contents, scratch.path());
  }
  EXPECT_GT(accepted, rounds / 50);
  EXPECT_LT(accepted, rounds / 2);
}

TEST(TraceDamage, SurvivesSeededMutations) {
  survive_mutations(1000);
}

TEST(SlowTraceDamage, SurvivesSeededMutations) {
  survive_mutations(30000);
}
