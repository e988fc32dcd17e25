// What users' files and scripts rely on. The files in samples/ and the lines of surface.txt are
// from released versions: add to them, and never change or remove one.
#include "tests/robustness/jobs.hpp"
#include "tests/support/json.hpp"

#include <fstream>
#include <set>

namespace {

using std::string;
using testing::HasSubstr;
using Names = std::set<string>;

TEST(Samples, MeanWhatTheyAlwaysMeant) {
  Desk desk;
  Json keys = Json(desk.run(job_named("gpus_one").line).out)["keys"];
  EXPECT_EQ(keys["gpu.description"]["value"].text(), "sample #1");
  EXPECT_EQ(keys["l2.set_masks"]["value"].text(), "0x100, 0x1200");
  EXPECT_EQ(keys["sm.count"]["source"].text(), "a source");

  // In each of two blocks, one warp stores a word of the stack in each of three trips.
  Json kernels = Json(desk.run(job_named("run").line).out)["kernels"];
  EXPECT_EQ(kernels.items().size(), 2U);
  EXPECT_EQ(kernels[0]["sectors"]["local_store"].integer(), 2 * 3 * 4);

  Json hypotheses = Json(desk.run(job_named("judge").line).out)["hypotheses"];
  EXPECT_EQ(hypotheses[0]["verdict"].text(), "refuted");
  EXPECT_EQ(hypotheses[2]["name"].text(), "buffer/16");

  Json verified(desk.run(job_named("verify").line).out);
  EXPECT_EQ(verified["sizes"][0]["cycles"]["replay"].integer(), 2 + 1 + 8);
}

// A sweep resumes only within one version, so the sample gets the fingerprint of this one.
TEST(Samples, ASweepIsGathered) {
  Desk desk;
  const string sweep = "sweep stencil --vary l2.ways=0,4,8 -o ";
  desk.run(sweep + "fresh.csv --shard 1/3");
  string row = lines_of(read_file(desk.path("fresh.csv"))).at(1);
  string stored = replaced(sample("sweep.csv"), ",s0,1", row.substr(row.rfind(",s")));
  desk.write("stored.csv", stored);
  desk.run(sweep + "all.csv --gather stored.csv");
  EXPECT_EQ(read_file(desk.path("all.csv")), stored);
}

TEST(Samples, ALaterFormatIsNamedBeforeItsSyntaxIsMet) {
  const string cases[][3] = {
      {"gpus_one", "x.gpu", "format = 2\n{"},
      {"run", "x.kernel", "format 2\n{"},
      {"judge", "x.study", "format = 2\n{"},
      {"verify", "x.replay", "sectorlab-replay 2\n{"},
      {"sweep", "x.csv", "new,columns,format\n{,},2\n"},
  };
  for (const auto &[job, file, text] : cases) {
    Desk desk;
    desk.write(file, text);
    Outcome outcome = desk.run(job_named(job).line);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(file + ":1: format 2 needs a later sectorlab"));
  }
}

Words words_of(const string &text) {
  std::istringstream stream(text);
  return {std::istream_iterator<string>(stream), {}};
}

void add_fields(Names &names, const string &path, const Json &value) {
  char opening = value.dump()[0];
  for (const Json &item : opening == '[' ? value.items() : std::vector<Json>{})
    add_fields(names, path + "[]", item);
  for (const string &key : opening == '{' ? value.keys() : Words{}) {
    bool is_data = false;
    for (const char *map :
         {"[].cycles", ".keys", ".metrics", ".counters", ".waits", ".settings", ".situations",
          ".parameters", ".tied", ".fixed_parts", ".waiting_parts"})
      is_data |= path.ends_with(map);
    string below = path + "." + (is_data ? "*" : key);
    names.insert(below);
    add_fields(names, below, value[key]);
  }
}

void add_columns(Names &names, const string &prefix, const string &csv) {
  for (const string &column : words_of(replaced(lines_of(csv).at(0), ",", " ")))
    names.insert(prefix + column);
}

void add_results(Names &names) {
  for (const Job &job : JOBS) {
    Desk desk;
    string command = words_of(job.line)[0];
    command += command == "hash" ? "-" + words_of(job.line)[1] : "";
    if (job.line.find("--format json") != string::npos)
      add_fields(names, "json " + command + " ", Json(desk.run(job.line).out));
    if (job.name == "run_trace" || job.name == "correlate" || job.name == "ncu")
      add_columns(names, "csv " + command + " ", desk.run(replaced(job.line, "json", "csv")).out);
  }
  Desk desk;
  desk.write("x.sv", read_file(planted_bug("set_hash")));
  add_fields(names, "json verify ", Json(desk.run("verify hash --rtl @.sv --format json").out));
  for (const string &line : lines_of(read_file(source_path("docs/reference/counters.md"))))
    if (line.starts_with("| `") && line.find('.') < line.find('`', 3) &&
        !line.starts_with("| `cosim") && line.find("__") == string::npos)
      names.insert("counter " + line.substr(3, line.find('`', 3) - 3));
}

void add_options(Names &names) {
  for (const string &command : subcommands()) {
    string prefix = "option " + replaced(command, " ", "-") + " ";
    names.insert(prefix + "--help");
    for (const string &line : lines_of(typed(".", "sectorlab " + command + " --help").out))
      if (line.starts_with("  -"))
        names.insert(prefix + words_of(line)[0]);
  }
}

// From the manual's table, which another test holds to the program.
void add_keys(Names &names) {
  string page = read_file(source_path("docs/reference/configuration.md"));
  for (const string &key : sectorlab_json({"gpus", "t4"})["keys"].keys()) {
    names.insert("key " + key);
    string setting = "key " + key + " = ";
    size_t first = page.find("| `" + key + "` | ") + key.size() + 7;
    string range = page.substr(first, page.find(" |", first) - first);
    if (range.find(" or ") != string::npos)
      for (const string &word : words_of(replaced(replaced(range, " or ", " "), ",", "")))
        names.insert(setting + word);
  }
  Desk desk;
  for (string section : {"", "[hypothesis h]\n", "[evidence e]\n"}) {
    desk.write("x.study", section + "zzzzzzzz = 1");
    string list = desk.run("judge @.study").err;
    for (const string &word : words_of(list.substr(list.find("; expected"))))
      if (word.ends_with(","))
        names.insert("study-key " + word.substr(0, word.size() - 1));
  }
}

void add_built_ins(Names &names) {
  for (auto [kind, folder] : {std::pair{"preset ", "models/gpu/presets"},
                              {"kernel ", "models/workload/language/builtin"},
                              {"study ", "lab/commands/judge/studies"}}) {
    for (const auto &entry : std::filesystem::directory_iterator(source_path(folder))) {
      string name = kind + entry.path().stem().string();
      names.insert(name);
      for (const string &line : lines_of(read_file(entry.path())))
        if (line.starts_with("param "))
          names.insert(name + " -D " + words_of(line)[1]);
    }
  }
}

void add_ports(Names &names) {
  for (string module : {"merge_buffer", "bank_arbiter", "set_hash"}) {
    string text = read_file(source_path("rtl/" + module + ".sv"));
    size_t first = text.find("\nmodule ");
    for (const string &line : lines_of(text.substr(first, text.find("\n);", first) - first))) {
      Words words = words_of(line.substr(0, std::min(line.find("//"), line.find_first_of("=,"))));
      if (!words.empty() && Names{"input", "output", "parameter"}.contains(words[0]))
        names.insert("rtl " + module + " " + words[0] + " " + words.back());
    }
  }
}

TEST(Surface, LosesNothingAndGainsNothingUnlisted) {
  Names present;
  for (auto add : {add_options, add_keys, add_results, add_built_ins, add_ports})
    add(present);
  for (const string &name : lines_of(read_file(source_path("tests/robustness/surface.txt"))))
    EXPECT_TRUE(present.erase(name)) << name << " has vanished";
  string added;
  for (const string &name : present)
    added += name + "\n";
  EXPECT_TRUE(added.empty()) << "if these are to stay for good, add them to surface.txt:\n"
                             << added;
}

} // namespace
