// sectorlab correlate, with exports written here and with real ones.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace {

using std::string;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const string LOADS = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
const string STORES = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum";
const string L2_READS = "lts__t_sectors_srcunit_tex_op_read.sum";
const string L2_READ_HITS = "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum";
const string L2_RATE = "lts__t_sector_hit_rate.pct";
const string CYCLES = "gpc__cycles_elapsed.avg";

// Each block is one warp that loads 4 sectors of its own.
struct Launch {
  string name;
  int blocks = 1;
  Words values = {"4"}; // in an export
};
using Launches = std::vector<Launch>;

string csv_row(const Words &fields) {
  string row;
  for (const string &field : fields) {
    row += row.empty() ? "\"" : ",\"";
    for (char letter : field)
      row += letter == '"' ? "\"\"" : string(1, letter);
    row += '"';
  }
  return row + "\n";
}

size_t occurrences(const string &text, const string &part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != string::npos; at = text.find(part, at + 1))
    count++;
  return count;
}

class Correlate : public testing::Test {
protected:
  string kernels(const Launches &launches) {
    string text = "param words = 1\nbuffer a f32[65536]\n";
    for (const Launch &launch : launches)
      text += "launch " + launch.name + "\n grid " + std::to_string(launch.blocks) +
              "\n block 32\n load a[tid * words]\nend\n";
    return scratch.write(std::to_string(files++) + ".kernel", text);
  }

  // A trace of these launches, with `from` replaced in the first kernel's file.
  string trace(const Launches &launches, const string &from, const string &to) {
    string folder = "trace" + std::to_string(files++), first = folder + "/kernel-1.traceg";
    EXPECT_EQ(sectorlab({"trace", kernels(launches), "-o", scratch.path(folder)}).status, 0);
    string text = read_file(scratch.path(first));
    scratch.write(first, text.replace(text.find(from), from.size(), to));
    return scratch.path(folder);
  }

  string exported(const Launches &launches, const Words &metrics = {LOADS}) {
    string text = before + csv_row(Words{"ID", "Kernel Name", "Block Size", "Grid Size", "CC",
                                         "device__attribute_display_name"} +
                                   metrics);
    text += csv_row(Words(6 + metrics.size(), ""));
    for (size_t id = 0; id < launches.size(); id++)
      text +=
          csv_row(Words{std::to_string(id), launches[id].name, "(32, 1, 1)",
                        "(" + std::to_string(launches[id].blocks) + ", 1, 1)", capability, device} +
                  launches[id].values);
    return scratch.write(std::to_string(files++) + ".csv", text + after);
  }

  static Words command(const string &input, const string &file, const Words &more = {}) {
    return Words{"correlate", input, "--ncu", file} + more;
  }

  Scratch scratch;
  int files = 0;
  string device = "NVIDIA RTX A4000", capability = "8.6", before, after;
};

TEST_F(Correlate, MatchesLaunches) {
  struct Case {
    const char *what;
    Launches ours, theirs;
    string expected; // our id from 1, the export's from 0, and how
    Words options = {};
  };
  const Case cases[] = {
      {"mangled names",
       {{"_Z6vecAddIfEvPT_S1_S1_i"}, {"_ZN2ns5inner4scanILi4EEEvPf"}, {"_ZL4hidePi"}},
       {{"hide(int *)"},
        {"void ns::inner::scan<(int)4, std::pair<a, b>>(float *)"},
        {"void vecAdd<float>(T1 *, T1 *, int)"}},
       "1=2 name, 2=1 name, 3=0 name, "},
      {"anonymous namespaces",
       {{"_ZN12_GLOBAL__N_11aEv"}, {"_ZN12_GLOBAL__N_11bEv"}, {"_ZN12_GLOBAL__N_11cEv"}},
       {{"<unnamed>::c()"}, {"unnamed>::b(const float *)"}, {"(anonymous namespace)::a()"}},
       "1=2 name, 2=1 name, 3=0 name, "},
      {"a mangled export", {{"_Z1av"}, {"b"}}, {{"_Z1bv"}, {"_Z1av"}}, "1=1 name, 2=0 name, "},
      {"sizes", {{"a", 1}, {"a", 2}, {"a", 3}}, {{"a()", 3}, {"a()", 1}}, "1=1 name, 3=0 name, "},
      {"a longer export", {{"a"}}, {{"b"}, {"a"}, {"a"}}, "1=1 name, "},
      {"skipped launches", {{"a"}, {"a"}, {"b"}, {"a"}}, {{"b"}, {"a"}}, "3=0 name, 4=1 name, "},
      {"a late trace", {{"b"}, {"a"}}, {{"a"}, {"a"}, {"b"}, {"a"}}, "1=2 name, 2=3 name, "},
      {"a filtered export", {{"a"}, {"b"}, {"a"}}, {{"a"}, {"a"}}, "1=0 name, 3=1 name, "},
      {"another spelling",
       {{"row_copy"}},
       {{"copy"}, {"rowCopyFast"}, {"rowCopy"}},
       "1=2 similar-name, "},
      {"a shared word", {{"add"}}, {{"padded"}, {"vecAdd"}}, "1=1 similar-name, "},
      {"numbered probes",
       {{"p"}, {"p"}},
       {{"p_1"}, {"p_2"}},
       "1=0 similar-name, 2=1 similar-name, "},
      {"order alone", {{"a"}, {"b"}}, {{"x"}, {"y"}}, "1=0 shape, 2=1 shape, "},
      {"shape alone", {{"a", 2}}, {{"x", 1}, {"y", 2}, {"y", 2}}, "1=1 shape, "},
      {"names within names",
       {{"add"}, {"big_scan_up"}},
       {{"scanUp"}, {"x"}, {"vec_add_2"}},
       "1=2 similar-name, 2=0 similar-name, "},
      {"no guess", {{"a"}, {"b", 2}}, {{"x"}, {"y"}, {"b", 2}}, "2=2 name, "},
      {"a known name stays itself", {{"a"}, {"a"}}, {{"a"}, {"x"}}, "1=0 name, "},
      {"an alias", {{"a"}}, {{"x()"}, {"y()"}}, "1=1 name, ", {"--alias", "a=y"}},
  };
  for (const Case &one : cases) {
    SCOPED_TRACE(one.what);
    Json result = sectorlab_json(command(kernels(one.ours), exported(one.theirs), one.options));
    string found;
    for (const Json &kernel : result["kernels"].items())
      found += std::to_string(kernel["id"].integer()) + "=" +
               std::to_string(kernel["export_id"].integer()) + " " + kernel["match"].text() + ", ";
    EXPECT_EQ(found, one.expected);
    EXPECT_EQ(2 * result["kernels"].items().size() + result["unmatched"].items().size(),
              one.ours.size() + one.theirs.size());
  }
}

TEST_F(Correlate, ListsUnmatchedLaunchesInEveryForm) {
  string page = scratch.path("page.html");
  Words words = command(kernels({{"both"}, {"only_ours", 2}}),
                        exported({{"both"}, {"only_theirs", 3}}), {"--report", page});
  auto names_both = AllOf(HasSubstr("only_ours"), HasSubstr("only_theirs"));
  for (const char *format : {"table", "csv", "json"})
    EXPECT_THAT(sectorlab(words + Words{"--format", format}).out, names_both) << format;
  EXPECT_THAT(read_file(page), names_both);
}

TEST_F(Correlate, FailsWithBothListsWhenNothingMatches) {
  string page = scratch.path("page.html");
  Outcome outcome =
      sectorlab(command(kernels({{"first", 5}, {"second", 6}}),
                        exported({{"first(int)", 7}, {"other", 8}}), {"--report", page}));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("first  grid 5"), HasSubstr("second  grid 6"),
                                 HasSubstr("first(int)  grid 7"), HasSubstr("other  grid 8")));
  EXPECT_FALSE(std::filesystem::exists(page));
}

TEST_F(Correlate, FindsTheTableInTheProgramsOutput) {
  before = "==PROF== Connected to process 1\nsizes: 1,2,3\n\"quoted\", text\n";
  after = "Test PASSED\n==PROF== Disconnected from process 1\n";
  Json result = sectorlab_json(command(kernels({{"a"}}), exported({{"a", 1, {"5"}}})));
  EXPECT_EQ(result["kernels"][0]["metrics"][LOADS]["hardware"].integer(), 5);
}

TEST_F(Correlate, AveragesLaunchesAgainstASummary) {
  string file =
      scratch.write("summary.csv", csv_row({"Kernel Name", "Invocations", "Metric Name",
                                            "Metric Unit", "Minimum", "Maximum", "Average"}) +
                                       csv_row({"b()", "3", LOADS, "sector", "4", "4", "4.00"}) +
                                       csv_row({"a()", "2", LOADS, "sector", "4", "16", "10.00"}));
  Json result = sectorlab_json(command(kernels({{"a", 1}, {"b"}, {"a", 4}}), file));
  EXPECT_EQ(result["kernels"][0]["launches"].integer(), 2);
  EXPECT_EQ(result["kernels"][0]["metrics"][LOADS]["model"].number(), (4 + 16) / 2);
  EXPECT_EQ(result["kernels"][1]["export_name"].text(), "b()");
  EXPECT_THAT(result["warnings"].dump(),
              AllOf(HasSubstr("averages 3 launches of b"), HasSubstr("gives no grid sizes")));
}

TEST_F(Correlate, WorksOutErrorsAndCorrelationOverASuite) {
  // The model has 4, 8, 12 and 32 loads, no stores and no L2 hits.
  Words metrics = {LOADS, STORES, L2_RATE};
  string first =
      exported({{"a", 1, {"5", "0", "0"}}, {"b", 2, {"0", "0", "30"}}, {"c", 3, {"12", "0", "10"}}},
               metrics);
  Json result = sectorlab_json(command(kernels({{"a", 1}, {"b", 2}, {"c", 3}}), first,
                                       {kernels({{"d", 4}}), "-D", "words=2", "--ncu",
                                        exported({{"d", 4, {"20", "0", "0"}}}, metrics)}));
  EXPECT_EQ(result["kernels"][0]["metrics"][LOADS]["error_pct"].number(), -20);
  EXPECT_EQ(result["kernels"][3]["pair"].integer(), 1);
  Json loads = result["metrics"][LOADS];
  EXPECT_EQ(loads["mean_error_pct"].number(), (20 + 100 + 0 + 60) / 4.0);
  EXPECT_EQ(loads["worst_error_pct"].number(), 100);
  EXPECT_NEAR(loads["weighted_error_pct"].number(), 100.0 * (1 + 8 + 0 + 12) / 37, 1e-6);
  double xy = 4 * (20 + 0 + 144 + 640) - 37 * 56, xx = 4 * (25 + 0 + 144 + 400) - 37 * 37;
  double yy = 4 * (16 + 64 + 144 + 1024) - 56 * 56;
  EXPECT_NEAR(loads["correlation"].number(), xy / std::sqrt(xx * yy), 1e-9);
  string worst;
  for (const Json &kernel : loads["worst_kernels"].items())
    worst += kernel["name"].text();
  EXPECT_EQ(worst, "bda");

  Json stores = result["metrics"][STORES];
  EXPECT_EQ(stores["mean_error_pct"].number(), 0);
  EXPECT_TRUE(stores["correlation"].is_null());
  EXPECT_TRUE(stores["weighted_error_pct"].is_null());
  EXPECT_TRUE(stores["worst_kernels"].items().empty());
  EXPECT_EQ(result["metrics"][L2_RATE]["mean_error_pct"].number(), (30 + 10) / 4.0);
  EXPECT_FALSE(result["metrics"].has(CYCLES));
}

TEST_F(Correlate, ShowsAndFlagsImpossiblePoints) {
  string page = scratch.path("page.html");
  Words words = command(kernels({{"a"}, {"b"}}),
                        exported({{"a", 1, {"4", "6", "171"}}, {"b", 1, {"4", "4", "100"}}},
                                 {L2_READS, L2_READ_HITS, L2_RATE}),
                        {"--report", page});
  Json result = sectorlab_json(words);
  for (const string &metric : {L2_READ_HITS, L2_RATE}) {
    EXPECT_TRUE(result["kernels"][0]["metrics"][metric]["impossible"].boolean());
    EXPECT_FALSE(result["kernels"][1]["metrics"][metric]["impossible"].boolean());
    EXPECT_EQ(result["metrics"][metric]["kernels"].integer(), 2);
  }
  EXPECT_THAT(sectorlab(words).out,
              AllOf(HasSubstr("impossible: 150.0%"), HasSubstr("impossible: 171.0%")));
  EXPECT_THAT(sectorlab(words + Words{"--format", "csv"}).out,
              HasSubstr(L2_RATE + ",171,0,-171.0000,1,0,\n"));
  EXPECT_EQ(occurrences(read_file(page), "<circle class=\"flagged\""), 2U);
  EXPECT_EQ(occurrences(read_file(page), "<circle class=\"point\""), 4U);
}

TEST_F(Correlate, TakesTheGpuAndTheClockFromTheExport) {
  device = "GeForce RTX 3070";
  string input = kernels({{"a"}});
  string file = exported({{"a", 1, {"6000", "5000"}}}, {CYCLES, "gpu__time_duration.sum"});
  Json result = sectorlab_json(command(input, file));
  EXPECT_EQ(result["pairs"][0]["gpu"].text(), "rtx3070");
  EXPECT_EQ(result["pairs"][0]["sm_mhz"].number(), 1200);
  ASSERT_EQ(result["warnings"].items().size(), 1U);
  EXPECT_THAT(result["warnings"][0].text(), HasSubstr("The preset rtx3070 stands in"));
  Json run = sectorlab_json({"run", input, "--gpu", "rtx3070", "--set", "clock.sm_mhz=1200"});
  for (const string &metric : result["metrics"].keys())
    EXPECT_EQ(result["kernels"][0]["metrics"][metric]["model"].number(),
              run["kernels"][0]["ncu"][metric].number());

  string config = scratch.write("my.gpu", "base = rtx3070\nclock.sm_mhz = 900\n");
  for (const Words &own : {Words{"--set", "clock.sm_mhz=900"}, Words{"--config", config}}) {
    result = sectorlab_json(command(input, file, own));
    EXPECT_EQ(result["pairs"][0]["sm_mhz"].number(), 900);
    EXPECT_THAT(result["warnings"].dump(), HasSubstr("ran at 1200 MHz"));
  }
  EXPECT_FALSE(sectorlab_json(command(input, file, {"--mode", "fast"}))["metrics"].has(CYCLES));
}

TEST_F(Correlate, WarnsWhenTraceExportAndPresetDisagree) {
  string turing = trace({{"a"}}, "-binary version = ", "-binary version = 75\n-other = ");
  Outcome outcome = sectorlab(command(turing, exported({{"a"}}), {"--gpu", "rtx4090"}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("NVIDIA RTX A4000, and rtx4090 models"),
                                 HasSubstr("an sm_86 GPU, and rtx4090 is sm_89"),
                                 HasSubstr("made for sm_75, and rtx4090 is sm_89"),
                                 testing::ContainsRegex("sm_75, and .*csv is from an sm_86")));
  device = "NVIDIA Unheard-of";
  EXPECT_THAT(sectorlab(command(kernels({{"a"}}), exported({{"a"}}))).err,
              HasSubstr("names no GPU that has a preset"));
}

TEST_F(Correlate, ComparesTotalsAndTheNamesOfRtx50) {
  // Three blocks each miss 4 sectors.
  const std::pair<string, int> expected[] = {{"dram__bytes.sum", 384},
                                             {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 3},
                                             {"dram__sectors.sum", 12},
                                             {"lts__t_sectors_op_read.sum", 12},
                                             {"lts__t_sectors_op_write.sum", 0},
                                             {"lts__t_bytes.sum", 384},
                                             {"lts__t_sectors_lookup_miss.sum", 12},
                                             {"l1tex__t_bytes_pipe_lsu_mem_global_op_ld.sum", 384},
                                             {"dram__sectors_op_read.sum", 12}};
  for (const auto &[metric, value] : expected) {
    Json result = sectorlab_json(
        command(kernels({{"a", 3}}), exported({{"a", 3, {std::to_string(value)}}}, {metric})));
    ASSERT_EQ(result["metrics"].keys().size(), 1U) << metric;
    EXPECT_EQ(result["metrics"][result["metrics"].keys()[0]]["worst_error_pct"].number(), 0)
        << metric;
  }
}

TEST_F(Correlate, CarriesEachWarningOnceAndMarksLeftOutTraffic) {
  // The launches after the last match are not run, and two pairs have the same warning.
  string texture = trace({{"a"}, {"b", 2}}, "LDG", "TEX"), file = exported({{"a"}});
  string page = scratch.path("page.html");
  Words words = command(texture, file,
                        {kernels({{"a"}}), "--ncu", file, texture, "--ncu", file, "--set",
                         "l2.slices=10", "--report", page});
  Json kernels = sectorlab_json(words)["kernels"];
  for (size_t i = 0; i < 3; i++)
    EXPECT_EQ(kernels[i]["traffic_left_out"].boolean(), i != 1);
  Outcome table = sectorlab(words);
  EXPECT_EQ(occurrences(table.out, "traffic is left out of this run"), 2U);
  EXPECT_EQ(occurrences(read_file(page), "traffic is left out of this run"), 2U);
  for (const string &text :
       {table.err, read_file(page), sectorlab(words + Words{"--format", "csv"}).out,
        sectorlab(words + Words{"--format", "json"}).out}) {
    EXPECT_EQ(occurrences(text, "texture"), 1U) << text;
    EXPECT_EQ(occurrences(text, "to fit the L2"), 1U) << text;
  }
}

TEST_F(Correlate, NeverReplacesAFileOfTheTrace) {
  string folder = trace({{"a"}}, "= a", "= a"), first = folder + "/kernel-1.traceg",
         text = read_file(first);
  EXPECT_EQ(sectorlab(command(folder, exported({{"a"}}), {"--report", first, "--force"})).status,
            2);
  EXPECT_EQ(read_file(first), text);
}

TEST_F(Correlate, NamesStayText) {
  string name = "=1+1<script>\"x\"&'y'</script>", page = scratch.path("page.html");
  Words words = command(trace({{"plain"}}, "= plain", "= " + name),
                        exported({{name}, {"@<img src=x>", 2}}), {"--report", page});
  Json result = sectorlab_json(words);
  EXPECT_EQ(result["kernels"][0]["name"].text(), name);
  EXPECT_EQ(result["kernels"][0]["export_name"].text(), name);
  string csv = sectorlab(words + Words{"--format", "csv"}).out;
  EXPECT_EQ(occurrences(csv, ",\"'=1+1<script>\"\"x\"\""), 2U);
  EXPECT_THAT(csv, HasSubstr(",'@<img"));
  string html = read_file(page);
  EXPECT_THAT(html, HasSubstr("=1+1&lt;script&gt;&quot;x&quot;&amp;&#39;y&#39;&lt;/script&gt;"));
  for (const char *fetched : {"<script", "<img", "<link", "href", "url(", "http:", "https:"})
    EXPECT_THAT(html, Not(HasSubstr(fetched)));
}

TEST_F(Correlate, KeepsTheKernelsBeforeADamagedOne) {
  string folder = trace({{"a"}, {"b"}}, "= a", "= a"), second = folder + "/kernel-2.traceg";
  std::filesystem::resize_file(second, read_file(second).find("insts = ") + 20);
  Outcome outcome = sectorlab(command(folder, exported({{"a"}, {"b"}}), {"--format", "json"}));
  EXPECT_EQ(outcome.status, 2);
  Json result(outcome.out);
  EXPECT_EQ(result["kernels"].items().size(), 1U);
  EXPECT_THAT(result["error"].text(), HasSubstr("kernel-2.traceg:"));
}

TEST_F(Correlate, PassesTheDecimalMarkOn) {
  string input = kernels({{"a"}});
  capability = "";
  string file = exported({{"a", 1, {"1.500"}}}, {CYCLES});
  EXPECT_THAT(sectorlab(command(input, file)).err, HasSubstr("--decimal"));
  for (const auto &[mark, value] : {std::pair{"point", 1.5}, {"comma", 1500}})
    EXPECT_EQ(sectorlab_json(command(
                  input, file, {"--decimal", mark}))["kernels"][0]["metrics"][CYCLES]["hardware"]
                  .number(),
              value);
}

TEST_F(Correlate, RefusesWhatItCannotCompare) {
  string input = kernels({{"a"}}), good = exported({{"a"}}), text = read_file(good);
  string unrelated = exported({{"a"}}, {"sm__warps_active.sum"});
  capability = "6.1";
  const std::pair<Words, string> cases[] = {
      {{"correlate", input}, "one --ncu FILE for each INPUT"},
      {command(input, good, {input}), "has 1 for 2"},
      {command(input, scratch.path("absent.csv")), "absent.csv: cannot open it"},
      {command(input, exported({{"a"}})), "before Volta, whose metrics have no counterpart"},
      {command(input, unrelated), "none of the model's metrics"},
      {command(input, good, {"--report", good}), "this is an input"},
      {command(input, good, {"--report", scratch.path("no/page.html")}), "cannot write it"},
      {command(input, good, {input, "--ncu", good, "--waves", scratch.path("x.fst")}), "a single"},
      {command(input, good,
               {"--report", scratch.path("./x.fst"), "--waves", scratch.path("x.fst")}),
       "need a file each"},
      {command(input, good, {"--report", scratch.path("x.gtkw"), "--waves", scratch.path("x.fst")}),
       "the save file of --waves need a file each"},
  };
  for (const auto &[words, message] : cases) {
    Outcome outcome = sectorlab(words);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_EQ(outcome.out, "") << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(read_file(good), text);
}

TEST_F(Correlate, AReportIsWrittenWholeOrNotAtAll) {
  string page = scratch.write("out/page.html", "older"), link = scratch.path("link.html");
  std::filesystem::create_symlink(page, link);
  Words words = command(kernels({{"a"}}), exported({{"a"}}), {"--report", link});
  EXPECT_THAT(sectorlab(words).err, HasSubstr("--force"));
  words.emplace_back("--force");
  Outcome full = run_program(
      Words{"sh", "-c", "trap '' XFSZ; ulimit -f 4; exec \"$@\"", "sh", sectorlab_path()} + words);
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, HasSubstr("link.html: cannot write it"));
  EXPECT_EQ(read_file(page), "older");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path("out")), {}), 1);
  EXPECT_EQ(sectorlab(words).status, 0);
  EXPECT_THAT(read_file(page), HasSubstr("</html>\n"));
}

TEST_F(Correlate, RealExportsOfTheA4000) {
  SKIP_WITHOUT_SHARED();
  Words words = {"correlate", "--mode", "fast"};
  const Words pairs[] = {{"add", "1000000", "add-1000000"},
                         {"add", "1000000", "add-1000000-dot-thousands"},
                         {"copy", "102400", "stream-102400"},
                         {"transpose_naive", "128", "transposes-128"}};
  for (const Words &pair : pairs)
    words = words + Words{pair[0], "-D", "size=" + pair[1], "--ncu",
                          shared_path("ncu/a4000-" + pair[2] + ".csv")};
  Json result = sectorlab_json(words), found = result["kernels"];
  EXPECT_EQ(result["warnings"].dump(), "[]");
  EXPECT_THAT(result["pairs"][0]["gpu"].text(), HasSubstr("a4000-add-1000000.csv"));
  EXPECT_NEAR(result["pairs"][0]["sm_mhz"].number(), 735, 2);
  EXPECT_EQ(found[0]["metrics"].dump(), found[1]["metrics"].dump());
  EXPECT_THAT(found[2]["export_name"].text(), HasSubstr("copy_kernel"));
  EXPECT_THAT(found[3]["export_name"].text(), HasSubstr("transposeNaive"));
  EXPECT_EQ(result["metrics"][LOADS]["worst_error_pct"].number(), 0);
  EXPECT_EQ(result["unmatched"].items().size(), 5U + 15U);
  for (const char *old : {"ncu/pascal-vectoradd-100.csv", "ncu/nvprof-vectoradd-100.csv"})
    EXPECT_THAT(sectorlab(command("add", shared_path(old))).err, HasSubstr("no counterpart"));
}

} // namespace
