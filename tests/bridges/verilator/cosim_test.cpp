// The twins against their RTL under random stimulus, the planted bugs, and users' modules.
extern "C" {
#include "bridges/testbench/driver.h"
#include "bridges/testbench/monitor.h"
#include "bridges/verilator/cosim.h"
}

#include "tests/models/blocks/shapes.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>

#include <optional>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

struct Source {
  Words files, include_folders, parameters;
  const char *top = nullptr;
};

// One block from a cosim's factory. Change `config` and `site`, then make it.
class Rig {
public:
  Rig(const sl_block_shape &shape, sl_cosim_mode mode, Source source = {})
      : source_(std::move(source)) {
    site.shape = shape;
    rtl_ = {list(0, source_.files), list(1, source_.include_folders), list(2, source_.parameters),
            source_.top};
    config.roles[site.role] = {mode, source_.files.empty() ? nullptr : &rtl_};
    config.rtl = {SL_CACHE, [](void *to, const char *text) { *(std::string *)to += text; },
                  &printed};
  }

  ~Rig() {
    sl_block_destroy(block);
    sl_cosim_destroy(cosim_);
  }

  // These two return the failure, or nothing.
  std::string make() {
    cosim_ = sl_cosim_create(&config, &error);
    sl_block_factory factory = sl_cosim_factory(cosim_);
    return factory.fit(factory.context, &site, &error) &&
                   factory.make(factory.context, &site, &block, &error)
               ? ""
               : error.message;
  }

  std::string run(uint64_t cycles, uint64_t seed = 1) {
    if (!cosim_ && !make().empty())
      return error.message;
    stimulus = sl_traffic_start(&site.shape, seed);
    return sl_traffic_play(&stimulus, block, &clock, cycles, &error) ? "" : error.message;
  }

  // The index that a hash gives, as text; or the failure.
  std::string map(uint64_t address) {
    sl_hash_pins pins = {.count_i = 1000, .address_i = address};
    bool done = (cosim_ || make().empty()) && sl_block_evaluate(block, &pins, &error);
    return done ? std::to_string(pins.index_o) : error.message;
  }

  sl_cosim_report report() const { return sl_cosim_report_of(cosim_, site.role); }
  bool built() const { return printed.find("building ") != std::string::npos; }

  sl_cosim_config config = {};
  sl_clock clock = {};
  sl_block_site site = {.role = SL_ROLE_L2_SET, .name = "l2.block", .clock = &clock};
  sl_block *block = nullptr;
  sl_traffic stimulus = {};
  sl_error error = {};
  std::string printed;

private:
  const char *const *list(int index, const Words &words) {
    for (const std::string &word : words)
      lists_[index].push_back(word.c_str());
    lists_[index].push_back(nullptr);
    return lists_[index].data();
  }

  Source source_;
  std::vector<const char *> lists_[3];
  sl_rtl_source rtl_ = {};
  sl_cosim *cosim_ = nullptr;
};

std::string module_file(const sl_block_shape &shape) {
  return source_path(std::string("rtl/") + sl_block_kind_name(shape.kind) + ".sv");
}

// The cycles in which random traffic has brought a clocked block to do each thing.
struct Met {
  uint64_t served, stalled, idle_cycles, merged_or_penalised;

  void count(const sl_merge_pins &pins) {
    served += pins.in_valid_i && pins.in_ready_o;
    stalled += (pins.in_valid_i && !pins.in_ready_o) || pins.load_blocked_o;
    idle_cycles += pins.idle_o;
    merged_or_penalised += pins.in_merged_o;
  }

  void count(const sl_arbiter_pins &pins) {
    served += pins.grant_valid_o;
    stalled += pins.request_i[0] && !pins.grant_valid_o;
    idle_cycles += pins.idle_o;
    merged_or_penalised += pins.penalty_cycles_o != 0;
  }

  static sl_block *watch(const sl_block_site &site, sl_block *inner, Met *met) {
    static Met *counts;
    static const sl_block_ops ops = {
        [](sl_block *block, void *pins, sl_error *error) {
          return sl_block_evaluate(reinterpret_cast<sl_monitor *>(block)->inner, pins, error);
        },
        [](sl_block *block, void *pins, sl_error *error) {
          const auto *monitor = reinterpret_cast<sl_monitor *>(block);
          if (monitor->site.shape.kind == SL_MERGE_BUFFER)
            counts->count(*static_cast<sl_merge_pins *>(pins));
          else
            counts->count(*static_cast<sl_arbiter_pins *>(pins));
          return sl_block_tick(monitor->inner, pins, error);
        },
        sl_monitor_destroy};
    counts = met;
    return static_cast<sl_block *>(sl_monitor_create(sizeof(sl_monitor), &ops, &site, inner));
  }
};

struct Size {
  const char *name;
  sl_block_shape shape;
  bool as_users; // which gives an arbiter of exactly this width
};

class Sizes : public testing::TestWithParam<Size> {};

TEST_P(Sizes, TheModelEqualsItsRtlForAMillionCycles) {
  const auto &[name, shape, as_users] = GetParam();
  Source source = as_users ? Source{{module_file(shape)}} : Source{};
  Rig rig(shape, SL_COSIM_LOCKSTEP, source);
  ASSERT_EQ(rig.make(), "");
  Met met = {};
  rig.block = Met::watch(rig.site, rig.block, &met);
  ASSERT_EQ(rig.run(1000000, shape.parameters[0]), "");
  EXPECT_GE(rig.report().compared, 1000000U);
  EXPECT_EQ(rig.report().mismatches, 0U);

  EXPECT_GT(rig.stimulus.resets, 100U);
  if (sl_is_clocked(&shape)) {
    EXPECT_GT(met.served, 50000U);
    EXPECT_GT(std::min({met.stalled, met.idle_cycles, met.merged_or_penalised}), 10000U);
  }
  EXPECT_EQ(Rig(shape, SL_COSIM_RTL, source).run(100000, 99), "") << "under its contract";
}

TEST_P(Sizes, TheRtlIsCleanUnderLint) {
  const sl_block_shape &shape = GetParam().shape;
  Words command = {"verilator_bin", "--lint-only", "-Wall", "-I" + source_path("rtl"),
                   module_file(shape)};
  for (const auto &[name, value] : parameters(shape))
    command.push_back(std::string("-G").append(name).append("=").append(value));
  Outcome outcome = run_program(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(
    Blocks, Sizes,
    testing::Values(Size{"merge_1x32", merge(1, 32)}, Size{"merge_5x64", merge(5, 64)},
                    Size{"merge_32x128", merge(32, 128)}, Size{"merge_64x128", merge(64, 128)},
                    Size{"merge_without_data", merge(32, 128, false)},
                    Size{"arbiter_1", arbiter(1), true}, Size{"arbiter_46", arbiter(46)},
                    Size{"arbiter_64", arbiter(64)}, Size{"arbiter_65", arbiter(65)},
                    Size{"arbiter_256", arbiter(256)}, Size{"hash", hash},
                    Size{"replacement_16", replacement(16)},
                    Size{"replacement_64", replacement(64)}),
    [](const auto &info) { return info.param.name; });

size_t differing_lines(const std::string &a, const std::string &b) {
  std::istringstream first(read_file(a)), second(read_file(b));
  size_t count = 0;
  for (std::string x, y; first || second; x = y = "") {
    std::getline(first, x);
    std::getline(second, y);
    count += x != y;
  }
  return count;
}

TEST(PlantedBugs, AreCaught) {
  const std::tuple<sl_block_shape, const char *, const char *> bugs[] = {
      {merge(32, 128), "mismatch on out_data_o", "broken contract: the write to"},
      {arbiter(30), "mismatch on grant_index_o", "broken contract: a grant to"},
      {hash, "mismatch on index_o", ""},
      {replacement(16), "mismatch on victim_o", "is not in evictable_i"},
  };
  for (const auto &[shape, in_lockstep, under_contract] : bugs) {
    Source source = {{planted_bug(sl_block_kind_name(shape.kind))}};
    EXPECT_EQ(differing_lines(source.files[0], module_file(shape)), 1U) << source.files[0];
    Rig rig(shape, SL_COSIM_LOCKSTEP, source);
    EXPECT_THAT(rig.run(20000), HasSubstr(in_lockstep));
    EXPECT_EQ(rig.error.status, SL_CHECK_FAILED);
    EXPECT_EQ(rig.report().mismatches, 1U);
    std::string verdict = Rig(shape, SL_COSIM_RTL, source).run(20000);
    EXPECT_THAT(verdict, HasSubstr(under_contract));
    EXPECT_EQ(verdict.empty(), !*under_contract);
  }
}

std::string hash_module(const std::string &body, const std::string &name = "set_hash") {
  return "module " + name +
         " #(parameter int P = 0) (\n"
         "  input logic [2047:0] masks_i, input logic [31:0] divisor_i, count_i,\n"
         "  input logic [63:0] address_i, output logic [31:0] index_o);\n" +
         body + "\nendmodule\n";
}

TEST(Cosim, ModeCLeavesTheBlockToTheModel) {
  Rig rig(hash, SL_COSIM_C);
  EXPECT_EQ(rig.make(), "");
  EXPECT_EQ(rig.block, nullptr);
  EXPECT_STREQ(sl_cosim_mode_name(rig.report().mode), "c");
  EXPECT_FALSE(rig.report().stayed_in_c);
}

TEST(Cosim, TheWatcherGetsEachSide) {
  for (sl_cosim_mode mode : {SL_COSIM_RTL, SL_COSIM_LOCKSTEP}) {
    Rig rig(arbiter(30), mode);
    Words seen;
    rig.config.watch_context = &seen;
    rig.config.watch = [](void *to, const sl_block_site *site, const char *side, sl_block *inner) {
      static_cast<Words *>(to)->push_back(std::string(site->name) + " " + side);
      return inner;
    };
    EXPECT_EQ(rig.run(100), "");
    EXPECT_EQ(seen,
              (mode == SL_COSIM_RTL ? Words{"l2.block rtl"} : Words{"l2.block c", "l2.block rtl"}));
    EXPECT_EQ(rig.report().mode, mode);
    EXPECT_EQ(rig.report().instances, 1U);
    EXPECT_FALSE(rig.built()) << "this size is built in";
  }
}

TEST(Cosim, ANativeMapStaysInCUnlessAModuleIsGiven) {
  auto by_seven = [](const void *, uint64_t address) { return uint32_t(address % 7); };
  Rig ours(hash, SL_COSIM_LOCKSTEP);
  ours.site.native_map = by_seven;
  EXPECT_EQ(ours.make(), "");
  EXPECT_EQ(ours.block, nullptr);
  EXPECT_TRUE(ours.report().stayed_in_c);
  EXPECT_EQ(ours.report().mode, SL_COSIM_C);

  Scratch scratch;
  Rig users(hash, SL_COSIM_LOCKSTEP,
            {{scratch.write("h.v", hash_module("assign index_o = address_i[7:0] % 7;"))}});
  users.site.native_map = by_seven;
  EXPECT_EQ(users.map(100), "2");
  EXPECT_EQ(users.map(256), "cycle 0, l2.block: mismatch on index_o: C has 4, RTL has 0");
}

TEST(UserModule, FilesIncludesTopAndParametersAndAnEdit) {
  Scratch scratch;
  Source source = {
      .files = {scratch.write("my rtl/top; 'x' & y.sv",
                              "\xEF\xBB\xBF`include \"k.svh\"\r\n" +
                                  hash_module("add #(`K + P) a(address_i[31:0], index_o);", "top")),
                scratch.write("add.sv", "module add #(int N = 0) (input [31:0] a, output [31:0] b);"
                                        "\r\n\tassign b = a + N;\r\nendmodule\r\n"
                                        "module spare; endmodule")},
      .include_folders = {scratch.path("my includes")},
      .parameters = {"P=20"},
      .top = "top",
  };
  scratch.write("my includes/k.svh", "`define K 100\n");
  Rig first(hash, SL_COSIM_RTL, source), again(hash, SL_COSIM_RTL, source);
  ASSERT_EQ(first.map(3), "123");
  EXPECT_TRUE(first.built());
  EXPECT_EQ(again.map(4), "124");
  EXPECT_FALSE(again.built());

  // Two modules of one name are now alive, and only an included file tells them apart.
  scratch.write("my includes/k.svh", "`define K 200\n");
  Rig edited(hash, SL_COSIM_RTL, source);
  EXPECT_EQ(edited.map(3), "223");
  EXPECT_EQ(first.map(5), "125");

  scratch.write("my includes/k.svh", "`define K 100\n");
  Rig undone(hash, SL_COSIM_RTL, source);
  EXPECT_EQ(undone.map(3), "123");
  EXPECT_FALSE(undone.built());

  source.parameters = {"Q=1"};
  EXPECT_THAT(Rig(hash, SL_COSIM_RTL, source).make(), HasSubstr("not found in the design: Q"));
  source.parameters = {};
  source.top = nullptr;
  EXPECT_THAT(Rig(hash, SL_COSIM_RTL, source).make(), HasSubstr("Multiple top level modules"));
}

TEST(UserModule, TwoProcessesBuildItOnceAndExitCleanly) {
  Scratch scratch;
  Source source = {{scratch.write("h.sv", hash_module("assign index_o = 42;"))}};
  pid_t children[2];
  for (pid_t &child : children) {
    fflush(nullptr);
    child = fork();
    if (child == 0) {
      Rig rig(hash, SL_COSIM_RTL, source);
      bool right = rig.map(0) == "42";
      exit(right ? 10 + (rig.printed.find("h.sv") != std::string::npos) : 1);
    }
  }
  std::vector<int> statuses;
  for (pid_t child : children) {
    int status = 0;
    waitpid(child, &status, 0);
    statuses.push_back(WIFEXITED(status) ? WEXITSTATUS(status) : -1);
  }
  EXPECT_THAT(statuses, testing::UnorderedElementsAre(10, 11));
}

TEST(UserModule, EveryWayToStopBecomesAnError) {
  Scratch scratch;
  Source source = {{scratch.write("stops.sv", hash_module(R"(logic ring;
    assign ring = address_i == 6 && !ring;
    assign index_o = 32'(ring);
    always_comb begin
      if (address_i == 1) $fatal(1, "no way");
      if (address_i == 2) $stop;
      if (address_i == 3) $finish;
      assert (address_i != 4);
      if (address_i == 5) $error("bad %0d", address_i);
      if (address_i == 7) $display("seven at %0t", $time);
    end)"))}};
  const std::pair<const char *, const char *> stops[] = {
      {"stops.sv:8", "no way"},    {"stops.sv:9", "$stop"},  {"stops.sv:10", "$finish"},
      {"stops.sv:11", "ssertion"}, {"stops.sv:12", "bad 5"}, {"stopped: ", "oscillates"},
  };
  uint64_t address = 1;
  for (const auto &[place, cause] : stops) {
    Rig rig(hash, SL_COSIM_RTL, source);
    rig.clock.cycle = 77;
    ASSERT_EQ(rig.map(7), "0");
    EXPECT_THAT(rig.printed, HasSubstr("seven at 77\n"));
    EXPECT_THAT(rig.map(address++),
                AllOf(HasSubstr("cycle 77, l2.block: "), HasSubstr(place), HasSubstr(cause)));
    EXPECT_EQ(rig.error.status, SL_CHECK_FAILED);
    EXPECT_THAT(rig.map(0), HasSubstr(place)) << "it stays stopped";
  }
}

TEST(BuiltInModule, AFailedPropertyIsNamed) {
  Rig rig(merge(32, 128), SL_COSIM_LOCKSTEP);
  ASSERT_EQ(rig.make(), "");
  sl_merge_pins pins = {.rst_ni = 1, .in_valid_i = 1, .load_valid_i = 1};
  ASSERT_TRUE(sl_block_evaluate(rig.block, &pins, &rig.error));
  EXPECT_FALSE(sl_block_tick(rig.block, &pins, &rig.error));
  EXPECT_THAT(rig.error.message, HasSubstr("store_or_load"));
}

TEST(UserModule, WrongPortsAreNamed) {
  Scratch scratch;
  Rig rig(hash, SL_COSIM_RTL,
          {{scratch.write("h.sv", "module h(input [2047:0] masks_i, output [31:0] divisor_i,\n"
                                  "input [31:0] address_i, input extra_i, output debug_o,\n"
                                  "output [31:0] index_o); endmodule")}});
  EXPECT_THAT(rig.make(),
              AllOf(HasSubstr("h.sv: the ports are not those of a set_hash"),
                    HasSubstr("address_i must be an input of 64 bits, but is an input of 32 bits"),
                    HasSubstr("divisor_i must be an input of 32 bits, but is an output"),
                    HasSubstr("count_i must be an input of 32 bits, but is missing"),
                    HasSubstr("extra_i is an input that nothing drives"), Not(HasSubstr("debug_o")),
                    Not(HasSubstr("index_o"))));
  EXPECT_EQ(rig.error.status, SL_BAD_INPUT);
}

TEST(UserModule, BadSourcesGetOneClearError) {
  Scratch scratch;
  std::string good = scratch.write("good.sv", hash_module(""));
  const std::pair<Source, const char *> cases[] = {
      {{{scratch.path("none.sv")}}, "none.sv: cannot read it: No such file"},
      {{{scratch.path()}}, "cannot read it: Is a directory"},
      {{{scratch.write("empty.sv", "")}}, "empty.sv: Verilator cannot make a set_hash"},
      {{{scratch.write("typo.sv", hash_module("assign = ;"))}}, "typo.sv:4:8: syntax error"},
      {{{scratch.write("$HOME.sv", "")}}, "$HOME.sv: Verilator misreads a path with $"},
      {{{good}, {}, {"P"}}, "'P' is not of the form NAME=VALUE"},
      {{{good}, {}, {}, "other"}, "'other' was not found"},
  };
  for (const auto &[source, message] : cases) {
    Rig rig(hash, SL_COSIM_RTL, source);
    EXPECT_THAT(rig.make(), HasSubstr(message));
    EXPECT_EQ(rig.error.status, SL_BAD_INPUT) << message;
  }
}

// Sets an environment variable, or unsets it, for as long as it lives.
class Setting {
public:
  Setting(const char *name, const char *value) : name_(name) {
    if (const char *old = getenv(name))
      old_ = old;
    set(value);
  }
  ~Setting() { set(old_ ? old_->c_str() : nullptr); }

private:
  void set(const char *value) const { value ? setenv(name_, value, 1) : unsetenv(name_); }
  const char *name_;
  std::optional<std::string> old_;
};

std::string failure_without_a_folder_option() {
  Rig rig(merge(2, 32), SL_COSIM_RTL);
  rig.config.rtl.cache_folder = nullptr;
  std::string message = rig.make();
  EXPECT_EQ(rig.error.status, SL_SYSTEM);
  return message;
}

TEST(ModuleCache, TheEnvironmentNamesTheFolder) {
  Scratch scratch;
  Setting own("SECTORLAB_CACHE", nullptr), xdg("XDG_CACHE_HOME", nullptr), home("HOME", nullptr);
  EXPECT_THAT(failure_without_a_folder_option(), HasSubstr("set SECTORLAB_CACHE or HOME"));
  for (auto [name, below] : {std::pair{"HOME", "/.cache/sectorlab"},
                             {"XDG_CACHE_HOME", "/sectorlab"},
                             {"SECTORLAB_CACHE", ""}}) {
    // A file stands where the folder belongs, so that the failure shows its path.
    std::filesystem::path folder = scratch.path(name) + below;
    std::filesystem::create_directories(folder.parent_path());
    scratch.write(std::string(name) + below, "");
    setenv(name, scratch.path(name).c_str(), 1);
    EXPECT_THAT(failure_without_a_folder_option(), HasSubstr(folder.string() + "/"));
  }
}

TEST(ModuleCache, AMissingToolIsNamed) {
  Scratch scratch;
  Setting cache("SECTORLAB_CACHE", SL_CACHE), compiler("CXX", "no-such-compiler -O2");
  EXPECT_THAT(failure_without_a_folder_option(), HasSubstr("cannot run no-such-compiler:"));
  Setting path("PATH", scratch.path().c_str());
  EXPECT_THAT(failure_without_a_folder_option(),
              AllOf(HasSubstr("cannot run verilator_bin"), HasSubstr("needs Verilator 5")));
}

} // namespace
