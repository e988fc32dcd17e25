// The traces of the reference material, against totals that were counted independently.
#include "tests/bridges/accelsim/traces.hpp"

#include <map>
#include <sstream>

using std::string;

// The distinct sectors among the 4-byte words that the lanes touch. In local memory the lanes take
// turns word by word.
static uint64_t count_sectors(const uint64_t *word) {
  sl_inst inst = sl_inst_at(word);
  uint64_t sectors[32 * 9], count = 0, index = 0;
  for (uint64_t lanes = sl_access_at(word).lanes, lane = 0; lane < 32; lane++) {
    if (!(lanes >> lane & 1))
      continue;
    uint64_t address = inst.flags & SL_INST_LISTED ? word[2 + index] : word[2] + index * word[3];
    index++;
    for (uint64_t part = address / 4; part <= (address + inst.argument - 1) / 4; part++) {
      uint64_t sector = (inst.flags & SL_INST_LOCAL ? part * 32 + lane : part) / 8, at = count;
      while (at > 0 && sectors[at - 1] != sector)
        at--;
      if (at == 0)
        sectors[count++] = sector;
    }
  }
  return count;
}

TEST(RealTraces, GiveTheExpectedTotals) {
  SKIP_WITHOUT_SHARED();
  std::istringstream table(read_file(shared_path("traces/expected.csv")));
  string row;
  std::getline(table, row);
  ASSERT_EQ(row, "trace,kernels,warp_instructions,global_load,global_store,local_load,local_store");
  int rows = 0;
  for (; std::getline(table, row); rows++) {
    string name = row.substr(0, row.find(','));
    Contents contents = read_trace(shared_path("traces/" + name));
    EXPECT_EQ(contents.error + contents.warnings, "");
    uint64_t sectors[4] = {}, instructions = 0;
    for (const Warp &warp : contents.warps)
      for (const uint64_t *word = warp.words.data(), *end = word + warp.words.size(); word < end;
           word += sl_inst_words(word), instructions++)
        if (sl_inst inst = sl_inst_at(word); inst.kind >= SL_INST_LOAD)
          sectors[(inst.flags & SL_INST_LOCAL ? 2 : 0) + (inst.kind == SL_INST_STORE)] +=
              count_sectors(word);
    for (uint64_t total : {(uint64_t)contents.names.size(), instructions, sectors[0], sectors[1],
                           sectors[2], sectors[3]})
      name += "," + std::to_string(total);
    EXPECT_EQ(name, row);
    EXPECT_EQ(contents.instructions, instructions) << row;
    EXPECT_EQ(contents.unknown + contents.unmodelled, 0u) << row;
  }
  EXPECT_GE(rows, 10);
}

TEST(RealTraces, RawEqualsGrouped) {
  SKIP_WITHOUT_SHARED();
  string folder = shared_path("traces/transformer-xz-sm89/");
  Contents raw = read_trace(folder + "kernelslist_ctx_0x55ddb0567af0");
  EXPECT_EQ(raw.instructions, 1326u);
  EXPECT_TRUE(raw.warps == read_trace(folder).warps);
}
