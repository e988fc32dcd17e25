// Components on each link, against the model's counters, its data check and their own delays.
#include "tests/bridges/api/model.hpp"
#include "tests/support/files.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace {

// Passes everything on, and has it come back through `on_return`.
Callback watcher(Model &model, const Callback &on_return, uint64_t delay_ps = 0) {
  void *back = model.keep([=](sectorlab_port *port, const sectorlab_access *request) {
    sectorlab_status status = on_return(port, request);
    return status ? status : sectorlab_respond(port, request, delay_ps);
  });
  return [=](sectorlab_port *port, const sectorlab_access *request) {
    return sectorlab_forward(port, request, delay_ps, call, back);
  };
}

TEST(Component, SeesItsLinksTrafficAndAddsItsDelay) {
  const char *const counters[] = {"sm.requested.global_load", "l1.fetched", "l1.fetched",
                                  "lts__t_sectors_srcunit_tex_op_read.sum", "dram.reads"};
  for (const std::string &mode : modes) {
    for (size_t i = 0; i < std::size(links); i++) {
      SCOPED_TRACE(mode + links[i]);
      double cycles[2];
      for (uint64_t delay_cycles : {0, 700}) {
        Model model(mode + "sm.count=1 check_data=yes dram.refresh=off clock.dram_mhz=1000");
        double sectors = 0;
        Callback count = [&](sectorlab_port *, const sectorlab_access *request) {
          for (size_t at = 0; request->op == SECTORLAB_LOAD && at < request->size; at += 32)
            sectors += std::count(request->enables + at, request->enables + at + 32, 0) < 32;
          return SECTORLAB_OK;
        };
        model.attach(links[i], watcher(model, count, delay_cycles * Model::cycle_ps));
        model.start();
        Scratch scratch;
        model.ok(model.run(scratch.write("one.kernel", "buffer a f64[32]\nlaunch one\ngrid 1\n"
                                                       "block 32\nload x = a[tid % 16]\nend\n")));
        cycles[delay_cycles != 0] = model.counter("gpc__cycles_elapsed.avg");
        sectors = 0;
        model.ok(model.run("transpose_naive", "size=64"));
        EXPECT_GT(sectors, 0);
        EXPECT_EQ(sectors, model.counter(counters[i]));
      }
      if (mode == "mode=fast ")
        EXPECT_TRUE(std::isnan(cycles[1]));
      else
        EXPECT_EQ(cycles[1] - cycles[0], (i < 2 ? 2 : 1) * 2 * 700); // the last fence passes too
    }
  }
}

TEST(Component, TheDataCheckCatchesAComponentsBugs) {
  Callback flip = [](sectorlab_port *, const sectorlab_access *request) {
    if (request->read_bytes)
      static_cast<uint8_t *>(request->read_bytes)[0] ^= 1;
    return SECTORLAB_OK;
  };
  Callback drop = [](sectorlab_port *port, const sectorlab_access *request) {
    return request->op == SECTORLAB_STORE ? sectorlab_respond(port, request, 0)
                                          : sectorlab_forward(port, request, 0, nullptr, nullptr);
  };
  for (const std::string &mode : modes) {
    for (const char *link : links) {
      for (bool flips : {false, true}) {
        SCOPED_TRACE(mode + link);
        Model model(mode + "check_data=yes");
        model.attach(link, flips ? watcher(model, flip) : drop);
        model.start();
        expect_refusal(model, model.run("add"), SECTORLAB_CHECK_FAILED, "data check");
      }
    }
    Model model(mode + "check_data=yes cache_control=none");
    model.attach("slice0.dram", StoreHoarder()); // the host's copies must go through it
    model.start();
    Scratch scratch;
    std::string launch =
        "copy a\nlaunch k\ngrid 4\nblock 256\nload x = a[tid]\nstore a[tid] = x\nend\n";
    model.ok(model.run(scratch.write("k.kernel", "buffer a f64[1024]\n" + (launch + launch))));
  }
}

TEST(Component, HoldsNoMoreThanItsCapacityAndMayAnswerLater) {
  Model model;
  std::vector<const sectorlab_access *> held;
  Callback hold = [&](sectorlab_port *, const sectorlab_access *request) {
    held.push_back(request);
    return SECTORLAB_OK;
  };
  sectorlab_port *port = model.attach("sm0.l1"), *memory = model.attach("slice0.dram", hold, 3);
  model.start();
  Bytes found(4 * size_t{128});
  sectorlab_access load = access_of(SECTORLAB_LOAD, 0, found.size(), nullptr, found.data());
  model.ok(sectorlab_send(port, &load, nullptr, nullptr));
  for (size_t i = 0; i < 4; i++) {
    model.ok(sectorlab_advance(model.gpu, (i + 1) * 1000 * Model::cycle_ps));
    ASSERT_EQ(held.size(), i ? 4U : 3U);
    sectorlab_access copy = *held[i];
    memset(copy.read_bytes, 7, copy.size);
    expect_refusal(model, sectorlab_respond(memory, &copy, 0), SECTORLAB_MISUSE, "not a request");
    expect_refusal(model, sectorlab_respond(port, held[i], 0), SECTORLAB_MISUSE, "not a request");
    model.ok(sectorlab_respond(memory, held[i], 0));
    expect_refusal(model, sectorlab_respond(memory, held[i], 0), SECTORLAB_MISUSE, "already");
  }
  model.ok(sectorlab_drain(model.gpu));
  EXPECT_TRUE(found == Bytes(found.size(), 7));
  EXPECT_EQ(model.counter("dram.reads"), 0);
}

TEST(Component, APortAddsACycleEachWayAndATimerItsDelay) {
  for (const std::string &mode : modes) {
    for (const char *link : {"sm0.merge", "sm0.port", "slice0.l2"}) {
      uint64_t cycles[3];
      for (int kind = 0; kind < 3; kind++) {
        Model model(mode);
        const sectorlab_access *held = nullptr;
        void *go_on = model.keep([&](sectorlab_port *port, const sectorlab_access *) {
          return sectorlab_forward(port, held, 0, nullptr, nullptr);
        });
        Callback hold = [&](sectorlab_port *port, const sectorlab_access *request) {
          held = request;
          return sectorlab_call_after(port, 50 * Model::cycle_ps, call, go_on);
        };
        sectorlab_port *port = model.attach("sm0.l1");
        if (kind)
          model.attach(link, kind == 2 ? hold : nullptr);
        model.start();
        sectorlab_access load = access_of(SECTORLAB_LOAD, 0, 4);
        load.flags = SECTORLAB_BYPASS_L1;
        model.cycles_of(port, load);
        cycles[kind] = model.cycles_of(port, load);
      }
      EXPECT_EQ(cycles[1], cycles[0] + 2) << mode << link;
      EXPECT_EQ(cycles[2], cycles[1] + 50) << mode << link;
    }
  }
}

TEST(Component, OneThatNeverAnswersIsNamed) {
  for (const std::string &mode : modes) {
    for (const std::string link : links) {
      Model model(mode);
      model.attach(link, [](sectorlab_port *port, const sectorlab_access *request) {
        return request->op == SECTORLAB_FLUSH ? sectorlab_respond(port, request, 0) : SECTORLAB_OK;
      });
      model.start();
      expect_refusal(model, model.run("add", "size=64"), SECTORLAB_CHECK_FAILED,
                     "the component on " + link);
      expect_refusal(model, sectorlab_drain(model.gpu), SECTORLAB_CHECK_FAILED, "deadlock");
    }
  }
}

} // namespace
