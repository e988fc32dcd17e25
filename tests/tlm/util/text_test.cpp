#include "tests/support/files.hpp"

#include <gmock/gmock.h>

extern "C" {
#include "tlm/util/text.h"
}

using namespace std::string_literals;
using testing::ElementsAre;

static std::vector<std::string> lines_of(const std::string &bytes) {
  sl_text text;
  sl_error error{};
  if (!sl_text_from_memory(&text, "x", bytes.data(), bytes.size(), &error))
    return {error.message};
  std::vector<std::string> lines;
  while (const char *line = sl_text_line(&text))
    lines.emplace_back(line);
  sl_text_close(&text);
  return lines;
}

TEST(Text, ReadsEveryLineEndingAndEncoding) {
  for (const std::string &bytes : {"a\n\n\xC3\xA9\n"s, "a\r\n\r\n\xC3\xA9"s, "a\r\r\xC3\xA9\r"s,
                                   "\xEF\xBB\xBF"
                                   "a\n\n\xC3\xA9"s,
                                   "\xFF\xFE"
                                   "a\0\n\0\n\0\xE9\0"s,
                                   "\xFE\xFF\0a\0\n\0\n\0\xE9"s})
    EXPECT_THAT(lines_of(bytes), ElementsAre("a", "", "\xC3\xA9"));
}

TEST(Text, KeepsSurrogatePairsAndRefusesHalfOfOne) {
  EXPECT_THAT(lines_of("\xFF\xFE\x3D\xD8\x00\xDE"s), ElementsAre("\xF0\x9F\x98\x80"));
  EXPECT_THAT(lines_of("\xFF\xFE\n\0\x3D\xD8\n\0"s),
              ElementsAre("x:2: cannot read this as UTF-16; save it as UTF-8"));
}

TEST(Text, RefusesBinaryFilesWithTheLine) {
  EXPECT_THAT(lines_of("a\nb\0c"s), ElementsAre("x:2: found a NUL byte: this is not a text file"));
}

TEST(Text, NamesAMissingFile) {
  sl_text text;
  sl_error error{};
  EXPECT_FALSE(sl_text_open(&text, "/no/such/file", &error));
  EXPECT_STREQ(error.message, "/no/such/file: cannot open it: No such file or directory");
}

TEST(Text, ParsesWholeNumbersOnly) {
  uint64_t value = 0;
  EXPECT_TRUE(sl_parse_u64("0x1F", &value));
  EXPECT_EQ(value, 31U);
  EXPECT_TRUE(sl_parse_u64("010", &value));
  EXPECT_EQ(value, 10U);
  for (const char *bad : {"", "0x", "-1", "1 ", "1.0", "18446744073709551616"})
    EXPECT_FALSE(sl_parse_u64(bad, &value)) << bad;
  double real = 0;
  EXPECT_TRUE(sl_parse_decimal("3000.5", &real));
  EXPECT_EQ(real, 3000.5);
  for (const char *bad : {"", ".", "1,5", "1.2.3", "nan"})
    EXPECT_FALSE(sl_parse_decimal(bad, &real)) << bad;
}

TEST(Text, SuggestsOnlyNearWords) {
  sl_suggestion near{"l2.slice"}, far{"banana"};
  for (const char *key : {"l2.sets", "l2.slices", "sm.count"}) {
    sl_suggestion_offer(&near, key);
    sl_suggestion_offer(&far, key);
  }
  EXPECT_STREQ(near.best, "l2.slices");
  EXPECT_EQ(far.best, nullptr);
}
