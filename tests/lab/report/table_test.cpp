// The table behind the writers, through the commands that use each of its features.
#include "tests/lab/commands/judge/study_fixture.hpp"

using testing::HasSubstr;

namespace {

const std::string LONG_EXPORT = "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n";

} // namespace

TEST(Table, AlignsByCharactersAndWidensForItsWidestCell) {
  Scratch scratch;
  std::string wide(70, 'w');
  std::string path = scratch.write("a.csv", LONG_EXPORT + "0,k,größe,,1\n0,k," + wide + ",,22\n");
  std::string out = sectorlab({"ncu", path}).out;
  EXPECT_THAT(out, HasSubstr("\n  größe" + std::string(65 + 2 + 14, ' ') + "1\n"));
  EXPECT_THAT(out, HasSubstr("\n  " + wide + std::string(2 + 13, ' ') + "22\n"));
}

TEST(Table, KeepsTextAsTextAndNumbersAsNumbers) {
  Scratch scratch;
  std::string path = scratch.write("a.csv", LONG_EXPORT + "0,\"=f(\"\"a\"\",b)\",m\033[1m,,-2.5\n");
  EXPECT_EQ(lines_of(sectorlab({"ncu", path, "--format", "csv"}).out).at(1),
            "0,\"'=f(\"\"a\"\",b)\",m\033[1m,,-2.5,");
  EXPECT_THAT(sectorlab({"ncu", path}).out, HasSubstr("  m?[1m "));
  EXPECT_EQ(sectorlab_json({"ncu", path})["kernels"][0]["metrics"]["m\033[1m"].dump(), "-2.5");
}

TEST(Table, ACsvWithoutRowsHasItsHeader) {
  Scratch scratch;
  std::string path =
      scratch.write("a.csv", LONG_EXPORT + "0,copy,gpc__cycles_elapsed.avg,cycle,9\n");
  EXPECT_EQ(
      sectorlab({"correlate", "copy", "--ncu", path, "--mode", "fast", "--format", "csv"}).out,
      "input,id,name,export,export_id,export_name,match,metric,hardware,model,error_pct,"
      "impossible,traffic_left_out,warnings\n");
}

TEST(Table, AWideOneGoesOnInBlocks) {
  Scratch scratch;
  std::string study = HEAD + ON_AND_OFF;
  for (char letter : {'a', 'b', 'c'})
    study += "[evidence " + std::string(30, letter) + "]\nrun = fill_then_move\nrange = 0.25\n";
  Words lines = lines_of(sectorlab({"judge", scratch.write("a.study", study)}).out);
  std::string labels(12 + 2 + 8 + 2, ' '),
      refuted = "off           refuted   " + std::string(29, ' ') + "1*";
  EXPECT_EQ(lines.at(2), labels + std::string(30, 'a') + "  " + std::string(30, 'b'));
  EXPECT_EQ(lines.at(5), refuted + std::string(30, ' ') + "1*");
  EXPECT_EQ(lines.at(8), labels + std::string(30, 'c'));
  EXPECT_EQ(lines.at(11), refuted);
}
