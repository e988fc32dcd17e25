// The crossbar and its arbiters: latency, data rates at both ends, back-pressure and order.
#include "tests/models/oracle.hpp"

using namespace oracle;
using testing::ElementsAre;

TEST(Crossbar, ItsLatencyCountsOnceEachWay) {
  for (int latency : {7, 300})
    EXPECT_EQ(slope(set("crossbar.latency_cycles", latency), L2_CHASE, 8) -
                  slope("crossbar.latency_cycles=1", L2_CHASE, 8),
              2 * (latency - 1));
}

TEST(Crossbar, StoresLeaveAnSmAtTheRequestRate) {
  for (int rate : {4, 16, 32, 128}) {
    string settings = set("crossbar.request_bytes_per_cycle", rate);
    EXPECT_THAT(slope(settings, LINE_STORES), about(128.0 / rate));
    EXPECT_THAT(slope(settings, string("block 16\n") + LINE_STORES),
                about(std::max(64.0 / rate, 1.0)));
    EXPECT_THAT(slope(settings, L2_LINE_LOADS), about(1)) << "a load's request has no data";
  }
}

TEST(Crossbar, LoadsReachAnSmAtTheResponseRate) {
  for (int rate : {4, 48, 64, 128}) {
    string settings = set("crossbar.response_bytes_per_cycle", rate);
    EXPECT_THAT(slope(settings, L2_LINE_LOADS), about(128.0 / rate));
    EXPECT_THAT(slope(settings, string("block 16\n") + L2_LINE_LOADS),
                about(std::max(64.0 / rate, 1.0)));
    EXPECT_THAT(slope(settings, LINE_STORES), about(1)) << "an acknowledgement has no data";
  }
}

TEST(Crossbar, EachSmHasItsOwnPortsAndAllShareASlice) {
  for (int sms : {2, 4})
    for (const char *accesses : {LINE_STORES, L2_LINE_LOADS}) {
      string gpu = set("sm.count", sms), body = "grid " + to_string(sms) + "\n" + accesses;
      EXPECT_THAT(
          slope(gpu + "crossbar.request_bytes_per_cycle=16 crossbar.response_bytes_per_cycle=16",
                body),
          about(128 / 16.0));
      EXPECT_THAT(slope(gpu + "l2.bytes_per_cycle=16", body), about(sms * 128 / 16.0));
    }
}

TEST(Crossbar, SlicesAddTheirBandwidthUpToTheSmsPort) {
  string body = "unroll i in 0..n\nstore a[i % 8 * 128 + 4 * lane] width 4\nend";
  for (int slices : {1, 2, 4, 8})
    EXPECT_THAT(
        slope("l2.bytes_per_cycle=8 crossbar.request_bytes_per_cycle=32" + set("l2.slices", slices),
              body, 512),
        about(std::max(128 / 8.0 / slices, 128 / 32.0)));
}

// Each further place in front of a bottleneck lets the warp finish one service time sooner.
TEST(Crossbar, BackPressureReachesTheWarpOnceTheRequestQueuesAreFull) {
  string burst = string(LINE_STORES) + REST;
  for (int depth : {14, 44}) {
    EXPECT_THAT(added_cycles("crossbar.request_bytes_per_cycle=4", "crossbar.queue_depth", depth, 4,
                             burst, 400),
                about(32 * (depth - 4)));
    EXPECT_THAT(added_cycles("l2.bytes_per_cycle=4", "crossbar.queue_depth", depth, 4, burst, 400),
                about(2 * 32 * (depth - 4))); // the queue for the port, and the wait for the slice
  }
}

// A line takes four cycles at the port and so four credits, and 32 at the slice.
TEST(Crossbar, AStoreSpendsACreditForEachCycleOfItsData) {
  string settings = "l2.bytes_per_cycle=4 crossbar.request_bytes_per_cycle=32";
  EXPECT_THAT(
      added_cycles(settings, "crossbar.queue_depth", 84, 4, string(LINE_STORES) + REST, 400),
      about(32 * (80 + 80 / 4.0)));
}

// An SM keeps a place for each response, so that many requests are under way in a round trip, which
// a penalty on each grant makes long.
TEST(Crossbar, AnSmSendsOnlyRequestsWhoseResponsesHaveRoom) {
  string settings = "crossbar.latency_cycles=5 l2.latency_cycles=10 l2.queue_depth=400 "
                    "arbiter.conflict_window_cycles=255 arbiter.conflict_cycles=250";
  const int pipeline = 2 * 5 + 10 + 1;
  for (int depth : {4, 44})
    EXPECT_THAT(slope(settings + set("crossbar.response_queue_depth", depth), LINE_STORES,
                      20 * (depth + pipeline)),
                about((250.0 + pipeline) / (depth + pipeline)));
}

TEST(Crossbar, KeepsTheOrderToOneSliceAndLetsOtherSlicesPass) {
  // Bank b is at 2048 * b, and the odd lines are in slice 1.
  Result result = run(NO_CACHES + string("l2.slices=2 arbiter.busy_cycles=100"),
                      "block 1\nload a[3 * 2048]\nload a[1 * 2048]\nload a[2 * 2048]\n"
                      "load a[4 * 2048 + 128]");
  EXPECT_THAT(result.each(SL_READ, &Command::bank), ElementsAre(3, 4, 1, 2));
}

TEST(ArbiterTiming, ThePolicyOrdersTheSmsThatWait) {
  // SM s reads bank s. SM 1 is served at once; in the pause that follows come 3, 0 and 2.
  auto order = [](const string &policy) {
    return run(NO_CACHES + ("sm.count=4 arbiter.busy_cycles=200 arbiter.policy=" + policy),
               "grid 4\nblock 1\nlet s = blockIdx.x\n"
               "for i in 0..(s == 1 ? 1 : s == 3 ? 2 : s == 0 ? 3 : 4)\ngap 20\nend\n"
               "load a[s * 2048]")
        .each(SL_READ, &Command::bank);
  };
  EXPECT_THAT(order("round-robin"), ElementsAre(1, 2, 3, 0));
  EXPECT_THAT(order("fixed"), ElementsAre(1, 0, 2, 3));
  EXPECT_THAT(order("oldest"), ElementsAre(1, 3, 0, 2));
}

TEST(ArbiterTiming, PausesAfterEachGrant) {
  for (int pause : {0, 3, 10})
    EXPECT_THAT(slope(set("arbiter.busy_cycles", pause), LINE_STORES), about(1 + pause));
}

TEST(ArbiterTiming, AGrantWithinTheWindowPaysForAConflict) {
  for (int latency : {10, 60})
    for (int cost : {5, 17}) {
      string settings = set("l2.latency_cycles", latency) + set("arbiter.conflict_cycles", cost);
      int trip = int(slope(settings, L2_CHASE, 8)); // the time between two grants
      auto second_hit = [&](int window) {
        string windowed = settings + set("arbiter.conflict_window_cycles", window);
        return run(windowed, L2_CHASE, 3).cycles - run(windowed, L2_CHASE, 2).cycles;
      };
      EXPECT_EQ(second_hit(trip - 1), trip);
      EXPECT_EQ(second_hit(trip), trip + cost);
    }
}

TEST(ArbiterTiming, OnlyTheLoserPaysForARetry) {
  for (int cost : {9, 40}) {
    EXPECT_EQ(added_cycles("sm.count=2 launch.first_access_ns=100", "arbiter.retry_cycles", 0, cost,
                           "grid 2\nstore a[0]"),
              cost);
    EXPECT_EQ(added_cycles("sm.count=2 launch.first_access_ns=100", "arbiter.retry_cycles", 0, cost,
                           "grid 1\nstore a[0]"),
              0);
  }
}

TEST(Crossbar, ItsLatencyIsInItsOwnCyclesBothWays) {
  for (int l2_mhz : {250, 500, 2000}) {
    string clocks = set("clock.l2_mhz", l2_mhz);
    EXPECT_THAT(slope(clocks + "crossbar.latency_cycles=210", L2_CHASE, 8) -
                    slope(clocks + "crossbar.latency_cycles=10", L2_CHASE, 8),
                about(2 * 200 * 1000.0 / l2_mhz));
  }
}

TEST(Crossbar, ItsResponseRateIsInItsOwnCycles) {
  for (int l2_mhz : {500, 2000})
    EXPECT_THAT(slope(set("clock.l2_mhz", l2_mhz) + "crossbar.response_bytes_per_cycle=16",
                      L2_LINE_LOADS, 128),
                about(8 * 1000.0 / l2_mhz));
}
