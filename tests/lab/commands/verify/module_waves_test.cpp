// Modules in the waveform of a run.
#include "tests/lab/commands/verify/verilog.hpp"

namespace {

TEST_F(Verilog, InternalsJoinTheWaveformOnlyWhereAsked) {
  Words run = Words{"run", "gather", "--waves", "x.fst", "--format", "json"} + troubled("arbiter=");
  Outcome plain = sectorlab(run), open = sectorlab(run + Words{"--waves-internals", "slice3"});
  ASSERT_EQ(open.status, 0) << open.err;
  EXPECT_EQ(Json(open.out)["kernels"].dump(), Json(plain.out)["kernels"].dump());
  Waveform wave("x.fst");
  EXPECT_FALSE(wave.signals.contains("slice2.arbiter.rtl.grants_q"));
  EXPECT_TRUE(wave.signals.contains("slice3.arbiter.rtl.ours.ticket_q[4]"));
  // The register that counts grants agrees with the port at every edge.
  uint64_t grants = 0;
  for (const Change &edge : wave.signals.at("slice3.arbiter.rtl.clk_i")) {
    if (edge.value != "1")
      continue;
    ASSERT_EQ(wave.number_at("slice3.arbiter.rtl.grants_q", edge.time_ps), grants);
    grants += wave.number_at("slice3.arbiter.rtl.grant_valid_o", edge.time_ps);
  }
  EXPECT_GT(grants, 10U);
}

Waveform stencil_waves(const Words &options) {
  Outcome run =
      sectorlab(Words{"run", "stencil", "--cosim", "lockstep", "--waves", "x.fst"} + options);
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  return Waveform("x.fst");
}

TEST_F(Verilog, WindowsScopesAndTriggersCutFromTheWholeWaveform) {
  const char *lane = "sm0.l1.request";
  Waveform whole = stencil_waves({});
  Change load = whole.texts(lane).at(0);
  std::string address = after(load.value, "load "), id = after(load.value, "#");
  address.erase(address.find(' '));
  uint64_t cycle = whole.number_at("run.cycle", load.time_ps);
  const Words cuts[] = {
      {"--waves-window", std::to_string(cycle) + ":" + std::to_string(cycle + 30)},
      {"--waves-trigger", "kernel=2", "--waves-before", "0"},
      {"--waves-trigger", "address=" + address, "--waves-before", "5", "--waves-after", "200"},
      {"--waves-trigger", "request=" + id, "--waves-before", "5"},
  };
  for (const Words &cut : cuts) {
    Waveform part = stencil_waves(cut);
    std::vector<Change> expected = whole.texts(lane);
    std::erase_if(expected, [&](const Change &change) {
      return change.time_ps < part.begin_ps || change.time_ps >= part.end_ps;
    });
    EXPECT_FALSE(expected.empty()) << cut[1];
    EXPECT_EQ(part.texts(lane), expected) << cut[1];
    EXPECT_LT(part.end_ps - part.begin_ps, whole.end_ps * 2 / 3) << cut[1];
  }

  Waveform followed = stencil_waves({"--waves-scope", "sm1.merge", "--waves-follow", id});
  EXPECT_FALSE(followed.signals.contains(lane));
  EXPECT_TRUE(followed.signals.contains("sm1.merge.rtl.idle_o"));
  std::string journey;
  for (const Change &step : followed.texts("run.request"))
    journey += step.value + ";";
  EXPECT_THAT(journey,
              ContainsRegex("l1.request.*l2.request.*dram.request.*dram.response.*l1.response"));
}

} // namespace
