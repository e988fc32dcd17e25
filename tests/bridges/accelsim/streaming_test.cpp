// Reading more than fits at once: a large raw trace, and skipped blocks.
#include "tests/bridges/accelsim/traces.hpp"

using std::string;

// Several runs of the sorter, keys of several digits, and more pcs than the decoder remembers.
TEST(Trace, RegroupsALargeRawTraceInEachWarpsOrder) {
  string text = replaced(header(), "(2,2,1)", "(4000,3,50)"), deltas;
  for (int lane = 1; lane < 32; lane++)
    deltas += lane % 2 ? " 4" : " 8";
  std::map<Words, Words> expected; // the first address of each load, by z, y, x and warp
  uint64_t state = 1, lines = 70000;
  for (uint64_t line = 1; line <= lines; line++) {
    uint64_t random = sl_mix(sl_random(&state) % 300);
    Words key{random % 50, (random >> 8) % 3, (random >> 16) % 4000, random >> 63};
    expected[key].push_back(line);
    std::ostringstream fields;
    fields << key[2] << " " << key[1] << " " << key[0] << " " << key[3] << " " << std::hex
           << line % 40000 * 16 << " ffffffff 1 R1 LDG.E 0 4 2 0x" << line << deltas << "\n";
    text += fields.str();
  }
  Contents contents = read_part(text + "3999 2 49 1 0000 1 0 EXIT 0 0\n");
  ASSERT_EQ(contents.error, "");
  ASSERT_EQ(contents.warps.size(), expected.size() + 1);
  auto warp = contents.warps.begin();
  for (const auto &[key, firsts] : expected) {
    ASSERT_EQ((Words{warp->z, warp->y, warp->x, warp->index}), key);
    Words found;
    for (size_t at = 0; at < warp->words.size(); at += sl_inst_words(&warp->words[at]))
      found.push_back(warp->words[at + 2]);
    ASSERT_EQ(found, firsts);
    ++warp;
  }
}

TEST(Trace, SkipsTheBlocksThatAreNotRead) {
  Scratch scratch;
  scratch.write("a.trace", header() + sample_raw_body());
  scratch.write("b.traceg", header() + block_text("1,1,0", warp_text(0, sample_lines()) +
                                                               warp_text(1, sample_lines())));
  sl_error error{};
  sl_workload *workload =
      sl_trace_open(scratch.write("kernelslist", "a.trace\nb.traceg\n").c_str(), &error);
  sl_command command;
  sl_thread_block block{};
  bool found = false;
  for (uint32_t y : {0, 1}) {
    ASSERT_TRUE(workload->ops->next_command(workload, &command, &error));
    ASSERT_TRUE(workload->ops->next_block(workload, &block, &found, &error) && found);
    EXPECT_EQ(block.position[1], y);
  }
  sl_thread_block_free(&block);
  sl_workload_destroy(workload);
}
