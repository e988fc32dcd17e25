// Modules that a two-state simulator would misjudge, the files that a module reads, and the files
// that a failure may replace.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/shell.hpp"

#include <gmock/gmock.h>

namespace {

using testing::HasSubstr;

// A round-robin arbiter. The extra `logic` drives `halt`, which stops all grants, and the penalty.
std::string arbiter(const std::string &logic) {
  return R"(module a #(parameter int REQUESTERS = 30) (
  input logic clk_i, rst_ni, ready_i, input logic [1:0] policy_i,
  input logic [7:0] busy_cycles_i, conflict_window_cycles_i, conflict_cycles_i, retry_cycles_i,
  input logic [REQUESTERS-1:0] request_i,
  output logic grant_valid_o, idle_o, output logic [7:0] grant_index_o, penalty_cycles_o);
  localparam int L = 1 << $clog2(REQUESTERS);
  logic [7:0] busy_q, start_q;
  logic halt;
  wire [REQUESTERS-1:0] late = request_i & ({REQUESTERS{1'b1}} << start_q);
  wire [L-1:0] pick = L'(late != 0 ? late : request_i);
  wire [2*L-2:0] any; // a tree that 5.006's DFG optimiser miscompiles
  wire [2*L-2:0][7:0] who;
  for (genvar n = 0; n < 2*L-1; n++)
    if (n >= L-1) assign any[n] = pick[n-(L-1)], who[n] = 8'(n-(L-1));
    else assign any[n] = any[2*n+1] | any[2*n+2], who[n] = any[2*n+1] ? who[2*n+1] : who[2*n+2];
  assign grant_valid_o = !halt && any[0] && ready_i && busy_q == 0;
  assign grant_index_o = who[0], idle_o = 0;
  always_ff @(posedge clk_i)
    if (!rst_ni) {busy_q, start_q} <= 0;
    else if (grant_valid_o) {busy_q, start_q} <= {busy_cycles_i, grant_index_o + 8'd1};
    else if (busy_q != 0) busy_q <= busy_q - 8'd1;
)" + logic +
         "\nendmodule\n";
}

std::string hash(const std::string &body) {
  return "module h (input logic [2047:0] masks_i, input logic [31:0] divisor_i, count_i,\n"
         "  input logic [63:0] address_i, output logic [31:0] index_o);\n" +
         body + "\nendmodule\n";
}

class UsersModule : public testing::Test {
protected:
  Outcome in_folder(const std::string &lines) const { return typed(scratch.path(), lines); }

  Outcome eval(const std::string &options) const {
    return in_folder("sectorlab hash eval --map l1-set " + options + " 0 0x80 0x100 0x180");
  }

  void expect_failure(const std::string &command, const std::string &cause) const {
    Outcome failed = in_folder("sectorlab " + command);
    EXPECT_EQ(failed.status, 1) << command;
    EXPECT_THAT(failed.err, HasSubstr(cause));
    size_t at = failed.err.find("again:");
    ASSERT_NE(at, std::string::npos) << failed.err;
    Outcome again = in_folder(lines_of(failed.err.substr(at + strlen("again:")))[0]);
    EXPECT_EQ(again.status, 1);
    EXPECT_THAT(again.err, HasSubstr(cause));
  }

  Scratch scratch;
  const std::string verify = "verify arbiter --size 30 --cycles 5000 --rtl a.sv";
  const std::string run = "run copy -D size=65536 --set sm.count=30 --rtl arbiter=a.sv";
};

TEST_F(UsersModule, PassesWithUnknownsThatNeverMatter) {
  scratch.write("a.sv", arbiter(R"(
  logic [7:0] data_q, noise_q; // written before they are read
  logic [1:0] phase_q, phase_d; // one-hot, so illegal before the reset
  logic full_q, gated_q;
  wire gated_clock = clk_i & full_q & rst_ni;
  always_comb unique case (phase_q) 2'b01: phase_d = 2'b10; 2'b10: phase_d = 2'b01; endcase
  always_ff @(posedge clk_i) begin
    {full_q, phase_q} <= rst_ni ? {full_q || grant_valid_o, phase_d} : 3'b001;
    if (grant_valid_o) {data_q, noise_q} <= {grant_index_o, 8'($urandom_range(3))};
  end
  always_ff @(posedge gated_clock or negedge rst_ni) gated_q <= rst_ni ? !gated_q : 1'b0;
  assign halt = gated_q && !full_q;
  assign penalty_cycles_o = !grant_valid_o ? 'x : full_q ? data_q + noise_q + 8'(phase_q) : 0;)"));
  for (const char *build : {"first", "from the cache"}) {
    Outcome passed = in_folder("sectorlab " + verify + " --contract --format json");
    ASSERT_EQ(passed.status, 0) << build << passed.err;
    EXPECT_THAT(Json(passed.out)["warnings"].dump(), HasSubstr("CASEINCOMPLETE")) << build;
  }
  Outcome first = in_folder("sectorlab " + run + " --format csv");
  EXPECT_EQ(first.status, 0) << first.err;
  EXPECT_EQ(in_folder("sectorlab " + run + " --format csv").out, first.out);
  expect_failure(verify, "penalty_cycles_o is unknown: an X"); // the reference model has 0 there
}

TEST_F(UsersModule, OneFlipFlopWithoutAResetFailsEverywhere) {
  std::string ours = read_file(source_path("rtl/bank_arbiter.sv")),
              grant = "assign grant_valid_o =";
  scratch.write("a.sv", ours.replace(ours.find(grant), grant.size(), R"(
  enum {GOING, HALTED} state_q;
  always_ff @(posedge clk_i) if (grant_valid_o && request_i == 0) state_q <= HALTED;
  assign grant_valid_o = state_q == GOING &&)"));
  for (const std::string &command :
       {verify, verify + " --contract", run, run + " --cosim arbiter=lockstep"})
    expect_failure(command,
                   "grant_valid_o is unknown: it depends on the power-on state of state_q");
  Outcome sweep = in_folder("sectorlab sweep copy -D size=65536 --set sm.count=30 "
                            "--rtl arbiter=a.sv --vary l2.ways=8,16 -o s.csv");
  EXPECT_EQ(sweep.status, 1);
  EXPECT_THAT(sweep.err, HasSubstr("power-on state"));
}

TEST_F(UsersModule, AnUndrivenBitIsNamedEvenIfItMattersOnlyWithAnother) {
  scratch.write("h.sv", hash("assign index_o[31:1] = 0;"));
  expect_failure("verify hash.l2-slice --contract --rtl h.sv", "index_o[0] is not driven");
  scratch.write("h.sv", hash("logic a, b; assign index_o = {31'b0, a && !b};"));
  Outcome failed = eval("--rtl h.sv");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("index_o is unknown: a is not driven"));
}

TEST_F(UsersModule, ATableIsFoundBesideItsSourceAndMustBeWhole) {
  scratch.write("lut/h.sv", hash("logic [1:0] t [4]; initial $readmemh(\"t.hex\", t);\n"
                                 "assign index_o = 32'(t[address_i[8:7]]);"));
  Outcome missing = eval("--rtl lut/h.sv");
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.err, HasSubstr("t.hex: $readmem file not found"));
  scratch.write("lut/t.hex", "3\n2\n1\n0\n");
  EXPECT_EQ(eval("--rtl lut/h.sv").out, "3\n2\n1\n0\n");
  scratch.write("lut/t.hex", "\xEF\xBB\xBF"
                             "0\r\n1\r\n2\r\n3"); // with no final line break
  EXPECT_EQ(eval("--rtl lut/h.sv").out, "0\n1\n2\n3\n");
  scratch.write("lut/t.hex", "3\n2\nq\n0\n");
  Outcome malformed = eval("--rtl lut/h.sv");
  EXPECT_EQ(malformed.status, 2);
  EXPECT_THAT(malformed.err, HasSubstr("lut/t.hex: $readmem file syntax error at line 3"));
  scratch.write("lut/t.hex", "3\n2\n");
  EXPECT_THAT(eval("--rtl lut/h.sv").err, HasSubstr("index_o is unknown"));
}

TEST_F(UsersModule, PackagesComeInAnyOrderAndDpiSourcesAreBuilt) {
  scratch.write("h.sv", hash("import \"DPI-C\" pure function int low(input int a);\n"
                             "import \"DPI-C\" pure function int twice(input int a);\n"
                             "assign index_o = twice(low(32'(address_i >> outer::SHIFT)));"));
  scratch.write("outer.sv", "package outer; localparam int SHIFT = inner::SHIFT; endpackage\n");
  scratch.write("inner.sv", "// for outer::SHIFT\npackage inner; localparam SHIFT = 7; endpackage");
  scratch.write("twice.cpp", "extern \"C\" int twice(int a) { return 2 * a; }\n");
  scratch.write("my c/low.c", "#include \"mask.h\"\nint low(int a) { return a & MASK; }\n");
  scratch.write("my c/mask.h", "#define MASK 1\n");
  std::string files = "--rtl h.sv --rtl outer.sv --rtl inner.sv --rtl twice.cpp --rtl 'my c/low.c'";
  Outcome built = eval(files);
  EXPECT_EQ(built.out, "0\n2\n0\n2\n") << built.err;
  scratch.write("my c/mask.h", "#define MASK 3\n");
  EXPECT_EQ(eval(files).out, "0\n2\n4\n6\n");
}

TEST_F(UsersModule, AFailureSparesAnEditedReplayAndEveryInput) {
  scratch.write("h.sv", hash("assign index_o[31:1] = 0;"));
  const std::string fail = "sectorlab verify hash --contract --rtl h.sv";
  const std::string replay = scratch.path("hash-failure.replay");
  in_folder(fail);
  EXPECT_THAT(in_folder(fail).err, HasSubstr("--replay hash-failure.replay"));
  std::string edited = "# mine\n" + read_file(replay);
  scratch.write("hash-failure.replay", edited);
  scratch.write("hash-failure-2.fst", "another tool's");
  Outcome failed = in_folder(fail);
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("--replay hash-failure-3.replay"));
  EXPECT_EQ(in_folder(fail + " --force --replay hash-failure.replay").status, 1);
  EXPECT_EQ(read_file(replay), edited);
  EXPECT_EQ(read_file(scratch.path("hash-failure-2.fst")), "another tool's");
  in_folder(fail + " --force");
  EXPECT_NE(read_file(replay), edited);
}

} // namespace
