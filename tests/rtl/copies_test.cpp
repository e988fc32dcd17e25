// Copies of our modules as users' modules, away from the package and the primitives.
#include "tests/rtl/modules.hpp"
#include "tests/support/json.hpp"

namespace {

using testing::HasSubstr;

Outcome verify_arbiter(const std::string &file) {
  return sectorlab({"verify", "arbiter", "--size", "5", "--failure-files", "none", "--rtl", file});
}

TEST(Copies, WorkAloneBesideTheUsersOwnPrimitives) {
  Scratch folder;
  std::string text = module_text(arbiter(5));
  text.insert(text.rfind("endmodule"), "  first_of a (); prim_first_of b ();\n");
  std::string file = folder.write(
      "mine.sv", text + "module first_of; endmodule\nmodule prim_first_of; endmodule\n");
  Outcome outcome = verify_arbiter(file);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  Json block =
      sectorlab_json({"cost", "arbiter", "--set", "sm.count=5", "--rtl", file})["blocks"][0];
  EXPECT_EQ(block["yours"]["flip_flops"].integer(), block["ours"]["flip_flops"].integer());
}

TEST(Copies, OfTheWholeFolderUseTheirOwnPrimitives) {
  RtlFolder folder;
  const std::string name = "prim/sectorlab_first_of.sv", right = "first_of(bits_i)";
  std::string text = read_file(folder.path(name));
  folder.write(name, text.replace(text.find(right), right.size(), "'0"));
  EXPECT_EQ(verify_arbiter(folder.path("bank_arbiter.sv")).status, 1);
}

TEST(Copies, OursIsNotTakenForAFileThatIsMissing) {
  Scratch folder;
  std::string text = module_text(hash);
  text = text.substr(0, text.find("\n);\n")) + "\n);\n  set_hash inner (.*);\nendmodule\n";
  text.insert(text.find("set_hash #("), "around_");
  Outcome outcome = sectorlab(
      {"verify", "hash", "--rtl", folder.write("around.sv", text), "--rtl-top", "around_set_hash"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("containing module: 'set_hash'"));
}

TEST(Parameters, OutOfRangeFailAnAssertion) {
  RtlFolder folder;
  for (const auto &[shape, assertion] : {std::pair{arbiter(257), "requesters_is_from"},
                                         {merge(65, 32), "entries_is_from"},
                                         {merge(2, 48), "entry_bytes_is"},
                                         {replacement(65), "ways_is_from"}}) {
    Words command = {"iverilog", "-g2012", "-o", "top", module_name(shape) + ".sv"};
    for (const auto &[name, value] : parameters(shape))
      command.push_back("-P" + module_name(shape) + "." + name + "=" + value);
    ASSERT_EQ(run_in(folder, command).status, 0);
    EXPECT_THAT(run_in(folder, {"vvp", "-n", "top"}).out, HasSubstr(assertion));
  }
}

} // namespace
