// Verilog blocks and waveforms through the public API, against the command.
#include "tests/bridges/api/counters.hpp"
#include "tests/bridges/api/model.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "tests/waves/waveform.hpp"

#include <gmock/gmock.h>

namespace {

using testing::HasSubstr;

struct Report {
  Report(sectorlab_gpu *gpu, const char *block) {
    EXPECT_EQ(sectorlab_cosim_report(gpu, block, &instances, &compared, &mismatches), SECTORLAB_OK);
  }
  uint64_t instances = 9, compared = 9, mismatches = 9;
};

TEST(ApiVerilog, KeysGiveTheResultsAndTheWaveformOfTheCommandsOptions) {
  Scratch scratch;
  std::string input = scratch.write("k.kernel", three_launches);
  const Words cases[] = {{"cosim", "lockstep", "waves_window", "1000:4000", "waves_scope", "sm0.*",
                          "waves_scope", "slice1.*"},
                         {"cosim", "merge=rtl", "waves_trigger", "kernel=2", "waves_before", "10"}};
  for (const Words &keys : cases) {
    Words command = {"run", input, "--gpu", "rtx3060m", "--waves", scratch.path("command.fst")};
    sectorlab_gpu *gpu = sectorlab_create();
    ASSERT_FALSE(sectorlab_load_preset(gpu, "rtx3060m") ||
                 sectorlab_set(gpu, "waves", scratch.path("library.fst").c_str()));
    for (size_t i = 0; i < keys.size(); i += 2) {
      ASSERT_EQ(sectorlab_set(gpu, keys[i].c_str(), keys[i + 1].c_str()), SECTORLAB_OK);
      command = command + Words{"--" + keys[i], keys[i + 1]};
      std::ranges::replace(command.end()[-2], '_', '-');
    }
    Json expected = sectorlab_json(command);
    ASSERT_FALSE(sectorlab_start(gpu) || sectorlab_open_workload(gpu, input.c_str(), nullptr))
        << sectorlab_message(gpu);
    const char *name = nullptr;
    for (const Json &kernel : expected["kernels"].items()) {
      ASSERT_EQ(sectorlab_run_kernel(gpu, &name, nullptr, nullptr), SECTORLAB_OK);
      EXPECT_EQ(differing_counters(kernel, gpu), "");
    }
    ASSERT_EQ(sectorlab_finish(gpu), SECTORLAB_OK);
    Report merge(gpu, "merge");
    EXPECT_EQ(merge.instances, 30U);
    EXPECT_EQ(merge.compared > 0, keys[1] == "lockstep");
    EXPECT_EQ(merge.mismatches, 0U);
    EXPECT_EQ(Report(gpu, "hash").instances, keys[1] == "lockstep" ? 30U + 24 : 0);
    EXPECT_EQ(sectorlab_drain(gpu), SECTORLAB_MISUSE);
    EXPECT_THAT(sectorlab_message(gpu), HasSubstr("sectorlab_finish has ended the run"));
    EXPECT_STREQ(sectorlab_notes(gpu), "");
    sectorlab_destroy(gpu);
    EXPECT_GT(Waveform(scratch.path("library.fst")).begin_ps, 0U);
    EXPECT_TRUE(read_file(scratch.path("library.fst")) == read_file(scratch.path("command.fst")));
  }
}

TEST(SlowApiVerilog, AUsersWrongModuleEndsTheRunAndIsMarkedInTheWaveform) {
  Scratch scratch;
  std::string module = read_file(planted_bug("bank_arbiter")), printed;
  module.insert(module.rfind("endmodule"), "initial $display(`GREETING, `NAME);\n");
  scratch.write("mine.sv", module);
  Model model("cosim=arbiter=lockstep waves_trigger=failure waves=" + scratch.path("w.fst") +
              " rtl_filelist=arbiter=" + scratch.write("list", "mine.sv") +
              " rtl_define=arbiter=GREETING=\"hello\" verilator_arg=arbiter=-DNAME=\"!\"");
  model.ok(sectorlab_on_print(
      model.gpu, [](void *all, const char *text) { *static_cast<std::string *>(all) += text; },
      &printed));
  model.start();
  expect_refusal(model, model.run("add"), SECTORLAB_CHECK_FAILED, "slice0.arbiter");
  EXPECT_THAT(printed, HasSubstr("hello!"));
  EXPECT_EQ(Report(model.gpu, "arbiter").mismatches, 1U);
  expect_refusal(model, sectorlab_finish(model.gpu), SECTORLAB_CHECK_FAILED, "slice0.arbiter");
  EXPECT_EQ(Waveform(scratch.path("w.fst")).texts("run.failure").size(), 1U);
}

TEST(ApiWaves, ShowAPortsAccessesAndAreWrittenByDestroyToo) {
  Scratch scratch;
  {
    Model model("waves=" + scratch.path("w.fst") + " waves_trigger=address=0x5000 waves_before=5");
    sectorlab_port *port = model.attach("sm0.l1");
    model.start();
    model.load(port, 0x1000);
    model.load(port, 0x5000);
  }
  Waveform waveform(scratch.path("w.fst"));
  std::string all;
  for (const auto &signal : waveform.signals)
    for (const Change &change : signal.second)
      all += change.time_ps > waveform.begin_ps + 5 * Model::cycle_ps ? change.value : "";
  EXPECT_GT(waveform.begin_ps, 100 * Model::cycle_ps);
  EXPECT_THAT(all, HasSubstr("load 0x5000"));
}

TEST(ApiWaves, OneThatStaysEmptyGetsANoteAndAUsersFileIsKept) {
  Scratch scratch;
  std::string path = scratch.write("w.fst", "mine");
  Model model("waves_window=900000: waves=" + path);
  expect_refusal(model, sectorlab_start(model.gpu), SECTORLAB_BAD_INPUT, "w.fst");
  EXPECT_EQ(read_file(path), "mine");
  model.ok(sectorlab_set(model.gpu, "force", "yes"));
  model.start();
  model.ok(sectorlab_finish(model.gpu));
  EXPECT_THAT(sectorlab_notes(model.gpu), HasSubstr("w.fst is empty"));
}

TEST(ApiWaves, MistakesGetAMessageAndChangeNothing) {
  Scratch scratch;
  Model model("cosim=rtl mode=fast waves=" + scratch.path("w.fst"));
  auto set = [&](const char *key, const char *value) {
    return sectorlab_set(model.gpu, key, value);
  };
  expect_refusal(model, set("cosim", "vhdl"), SECTORLAB_BAD_INPUT, "c, rtl or lockstep");
  expect_refusal(model, set("waves_window", "900000:1"), SECTORLAB_BAD_INPUT, "from 900001");
  expect_refusal(model, set("failure_files", "x"), SECTORLAB_BAD_INPUT, "unknown key");
  for (auto [key, expected] : {std::pair{"cosim", "rtl"}, {"waves_window", ""}}) {
    const char *value = nullptr;
    model.ok(sectorlab_get(model.gpu, key, &value));
    EXPECT_STREQ(value, expected);
  }
  expect_refusal(model, sectorlab_start(model.gpu), SECTORLAB_BAD_INPUT, "fast mode has no time");
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
  model.ok(set("mode", "timed"));
  model.start();
  uint64_t count = 0;
  expect_refusal(model, sectorlab_cosim_report(model.gpu, "l3", &count, &count, &count),
                 SECTORLAB_BAD_INPUT, "is not merge");
  model.ok(model.run("add", "size=64"));
  model.ok(sectorlab_finish(model.gpu));
  EXPECT_EQ(Waveform(scratch.path("w.fst")).begin_ps, 0U);
}

} // namespace
