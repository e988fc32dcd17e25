// Folders, the program's own files, and a container's memory limit.
extern "C" {
#include "tlm/util/file.h"
#include "tlm/util/folder.h"
#include "tlm/util/host.h"
}

#include "tests/support/files.hpp"

#include <gmock/gmock.h>

namespace {

TEST(Folder, IsMadeWithThoseAboveItAndSaysWhetherItIsNew) {
  Scratch scratch;
  sl_error error{};
  bool is_new = false;
  std::string path = scratch.path("a//b/");
  ASSERT_TRUE(sl_folder_make(path.c_str(), SL_PRIVATE_FOLDER, &is_new, &error));
  EXPECT_TRUE(is_new);
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms::owner_all);
  ASSERT_TRUE(sl_folder_make(path.c_str(), SL_PRIVATE_FOLDER, &is_new, &error));
  EXPECT_FALSE(is_new);
  path = scratch.write("file", "") + "/c";
  EXPECT_FALSE(sl_folder_make(path.c_str(), SL_SHARED_FOLDER, nullptr, &error));
  EXPECT_THAT(error.message, testing::HasSubstr("file/c: cannot make the folder"));
}

TEST(OwnFile, ReplacesAnyOlderOneAndHoldsOnlyItsBytes) {
  Scratch scratch;
  sl_error error{};
  std::string path = scratch.write("file", "older and longer");
  ASSERT_TRUE(sl_file_write(path.c_str(), "new", 3, &error));
  EXPECT_EQ(read_file(path), "new");
}

uint64_t limit_of(const Scratch &scratch, const std::string &membership) {
  return sl_cgroup_memory_bytes(scratch.write("self", membership).c_str(), scratch.path().c_str());
}

TEST(ControlGroup, TheLowestLimitAboveAProcessHolds) {
  Scratch scratch;
  scratch.write("job/memory.max", "3000\n");
  scratch.write("job/step/memory.max", "5000\n");
  scratch.write("job/step/task/memory.max", "max\n");
  scratch.write("memory/old/memory.limit_in_bytes", "2000\n");
  EXPECT_EQ(limit_of(scratch, "0::/job/step/task\n"), 3000U);
  EXPECT_EQ(limit_of(scratch, "5:cpu:/job\n4:memory:/old\n0::/\n"), 2000U);
  EXPECT_EQ(limit_of(scratch, "0::/\n"), UINT64_MAX);
  scratch.write("memory.max", "1000\n"); // a container sees its own group as the top
  EXPECT_EQ(limit_of(scratch, "0::/\n"), 1000U);
  EXPECT_EQ(limit_of(scratch, "0::/hidden/from/it\n"), 1000U);
  EXPECT_EQ(sl_cgroup_memory_bytes(scratch.path("none").c_str(), scratch.path().c_str()),
            UINT64_MAX);
}

} // namespace
