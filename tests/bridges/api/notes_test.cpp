// The warnings of a workload, through the public API.
#include "tests/support/files.hpp"

#include <gmock/gmock.h>
#include <sectorlab/sectorlab.h>

TEST(ApiNotes, HoldEachWarningOnceAndPartialTracesNeedAKey) {
  Scratch scratch;
  scratch.write("k.trace", "-grid dim = (2,1,1)\n-block dim = (32,1,1)\n-binary version = 70\n#\n"
                           "0 0 0 0 0000 ffffffff 1 R4 TEX.LL 1 R2 0\n"
                           "0 0 0 0 0010 ffffffff 0 EXIT 0 0\n");
  std::string list = scratch.write("kernelslist", "k.trace\nk.trace\n");
  for (auto [partial, threads] : {std::pair{"no", "1"}, {"yes", "1"}, {"yes", "2"}}) {
    sectorlab_gpu *gpu = sectorlab_create();
    ASSERT_FALSE(sectorlab_load_preset(gpu, "a4000") || sectorlab_set(gpu, "partial", partial) ||
                 sectorlab_set(gpu, "threads", threads) || sectorlab_start(gpu) ||
                 sectorlab_open_workload(gpu, list.c_str(), nullptr));
    EXPECT_STREQ(sectorlab_notes(gpu), "");
    const char *name = nullptr;
    if (*partial == 'n') {
      EXPECT_EQ(sectorlab_run_kernel(gpu, &name, nullptr, nullptr), SECTORLAB_BAD_INPUT);
      EXPECT_THAT(sectorlab_message(gpu), testing::HasSubstr("1 of 2 blocks"));
    } else {
      for (std::string total : {"1", "2"}) {
        EXPECT_EQ(sectorlab_run_kernel(gpu, &name, nullptr, nullptr), SECTORLAB_OK);
        EXPECT_THAT(sectorlab_notes(gpu),
                    testing::MatchesRegex("warning: k.trace is partial[^\n]*\n"
                                          "warning: [^\n]* for sm_70[^\n]*\n"
                                          "warning: " +
                                          total + " instructions only took time[^\n]*\n"));
      }
    }
    sectorlab_destroy(gpu);
  }
}
