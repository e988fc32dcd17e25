// What ECC adds to DRAM's traffic and time.
#include "tests/models/oracle.hpp"

using namespace oracle;

namespace {

// Whole lines of four rows in different bank groups, each row in the order of its addresses.
string stream(const string &verb) {
  return "unroll i in 0..n\n" + verb +
         " a[i / 64 * 8192 + i % 4 * 2048 + i / 4 % 16 * 128 + 4 * lane] width 4\nend";
}

} // namespace

TEST(Ecc, InBandAddsAnEighthToAStreamsTrafficAndTime) {
  for (bool reads : {true, false})
    for (string kind : {"none", "in-band", "side-band"}) {
      string settings = NO_CACHES + ("dram.timing.burst=8 dram.ecc=" + kind);
      string body = stream(reads ? "load" : "store");
      sl_dram_counters dram = run(settings, body, 256).counters.dram;
      uint64_t check = kind == "in-band" ? 128 : 0;
      EXPECT_EQ(dram.check_sectors, check);
      EXPECT_EQ(dram.reads, reads ? 1024 + check : 0);
      EXPECT_EQ(dram.writes, reads ? 0 : 1024 + check);
      EXPECT_THAT(slope(settings, body), about(8 * double(1024 + check) / 256)) << kind;
    }
}

TEST(Ecc, InBandDoublesScatteredReads) {
  EXPECT_EQ(run("dram.ecc=in-band", "block 1\nunroll i in 0..n\nload a[4096 * i]\nend", 50)
                .counters.dram.reads,
            100U);
}

TEST(Ecc, CheckBitsAreFlushedWithTheCaches) {
  Model model(SMALL_GPU + string("dram.ecc=in-band"));
  for (int launch = 0; launch < 2; launch++)
    EXPECT_EQ(model.run(kernel_of("buffer a u8[32]\nlaunch k\nload a[0]\nend\n"))
                  .counters.dram.check_sectors,
              1U);
}

TEST(Ecc, AStoreToPartOfASectorMissesAndFillsIt) {
  for (string setting : {"dram.ecc=none", "dram.ecc=in-band", "dram.ecc=side-band",
                         "dram.ecc=side-band l2.ecc_fill=no"})
    for (int lanes : {1, 8, 20}) { // eight lanes cover a sector
      sl_counters counters =
          run(setting, "block " + to_string(lanes) + "\n" + LINE_STORES, 10).counters;
      uint64_t filled = setting.ends_with("band") && lanes % 8;
      SCOPED_TRACE(setting + ", lanes " + to_string(lanes));
      EXPECT_EQ(counters.dram.reads - counters.dram.check_sectors, filled);
      // Later stores find the sector on its way, so only the first can count as a miss.
      const uint64_t *outcomes = counters.l2.sectors[SL_GLOBAL_STORE];
      EXPECT_EQ(outcomes[SL_HIT] + counters.l2.write_allocated[SL_GLOBAL_STORE],
                10 * uint64_t((lanes + 7) / 8) - filled);
    }
}

// A V100 reads 14,952 sectors for the 7,637 half-written ones that it writes back.
TEST(Ecc, AWriteOfPartOfASectorReadsItsPairIfL2FillsByPairs) {
  for (int bytes : {32, 64}) {
    sl_dram_counters dram =
        run("dram.ecc=side-band l2.ecc_fill=no l2.write=through" + set("l2.fill_bytes", bytes),
            "block 1\nunroll i in 0..4\nstore a[160 * i]\nend")
            .counters.dram;
    EXPECT_EQ(dram.writes, 4U);
    EXPECT_EQ(dram.reads, 4U * bytes / 32);
  }
}
