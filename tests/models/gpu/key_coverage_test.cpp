// Every config key names the test that checks it against a formula, or has no effect on timing.
#include "tests/models/model.hpp"

#include <set>

namespace {

constexpr const char *UNTIMED_KEYS = "gpu.description gpu.device gpu.notice sm.version";

const struct {
  const char *test, *keys;
} TIMED_KEYS[] = {
    {"LaunchTiming.AKernelAndEachOfItsBlocksAndWarpsStartAfterTheirDelay",
     "launch.kernel_cycles launch.block_cycles launch.warp_cycles"},
    {"LaunchTiming.JitterDelaysAnSmEvenlyUpToItsLimit", "launch.jitter_cycles"},
    {"LaunchTiming.ADrainingBlockKeepsItsPlaceUntilItsStoresAreAcknowledged", "launch.drain"},
    {"LaunchTiming.TheGpuStartsBlocksAtItsRate", "launch.dispatch_cycles"},
    {"LaunchTiming.OnlyAccessesWaitForTheColdStart", "launch.first_access_ns"},
    {"LaunchTiming.TheScarcestResourceSetsTheWavesOfBlocks",
     "sm.count sm.warps sm.blocks sm.registers sm.shared_kib sm.shared_reserved_bytes"},
    {"SmTiming.AChainOfInstructionsTakesTheirUnitsLatency",
     "sm.alu_cycles sm.multiply_cycles sm.half_cycles sm.slow_cycles sm.special_cycles "
     "sm.double_cycles"},
    {"SmTiming.SharedMemoryTakesItsLatencyAndACycleForEachConflict", "sm.shared_cycles"},
    {"SmTiming.ATripOfALoopIsAnAddAComparisonAndATakenBranch",
     "sm.compare_cycles sm.branch_cycles"},
    {"SmTiming.BarriersAndFencesTakeTheirLeastCost",
     "sm.barrier_cycles sm.block_fence_cycles sm.gpu_fence_cycles sm.system_fence_cycles"},
    {"SmTiming.EachSchedulerIssuesOneInstructionACycle", "sm.schedulers"},
    {"SmTiming.ASchedulerIssuesOnlyInItsShareOfTheCycles", "sm.issue_percent"},
    {"SmTiming.WarpsTakeTurnsAtTheDoubleAndLoadStoreUnits",
     "sm.double_issue_cycles sm.lsu_issue_cycles"},
    {"SmTiming.OneWarpsAccessesAreSpacedButOtherWarpsFitBetween", "sm.memory_issue_cycles"},
    {"Pipes.EachTakesAWarpInItsIssueTime",
     "sm.integer_issue_cycles sm.float_issue_cycles sm.half_issue_cycles "
     "sm.slow_issue_cycles sm.tensor_issue_cycles"},
    {"Pipes.ATensorResultFollowsItsTimeInThePipe", "sm.tensor_cycles"},
    {"Wavefronts.LanesOnOneBankTakeAPassEachInL1AsInSharedMemory", "sm.wavefront_cycles"},
    {"Wavefronts.EachBankOfTagsLooksUpALineACycle", "l1.lookups_per_cycle"},
    {"Wavefronts.EachFurtherLaneOfAnAtomicAddsToItsLatency", "sm.shared_atomic_cycles"},
    {"Constants.ComeFromTheFirstCacheThatHoldsThemAll",
     "constant.near_bytes constant.far_bytes constant.far_cycles constant.miss_cycles"},
    {"L1Capacity.ReservedBytesAreTakenOutOfTheWays", "l1.reserved_bytes"},
    {"CacheTiming.AHitTakesItsLevelsLatency", "l1.latency_cycles l2.latency_cycles"},
    {"CacheTiming.HitsFlowAtTheDataRateAndTakeAtLeastACycle",
     "l1.bytes_per_cycle l2.bytes_per_cycle"},
    {"CacheTiming.QueuesIntoAndOutOfACacheAbsorbABurst", "l1.queue_depth l2.queue_depth"},
    {"CacheTiming.MshrsBoundTheMissesInFlight", "l1.mshrs l2.mshrs"},
    {"CacheTiming.AnMshrHoldsOnlySoManyRequests", "l1.mshr_requests l2.mshr_requests"},
    {"CacheTiming.OnlyAStoreThatAllocatesPaysForIt", "l2.write_allocate_cycles"},
    {"CacheTiming.EachFurtherLaneOnAWordCostsAnAtomicsTime", "l2.atomic_cycles"},
    {"CacheTiming.L2AndTheCrossbarRunOnTheirOwnClock", "clock.sm_mhz clock.l2_mhz"},
    {"CacheTiming.OnlyManagedMemoryIsSnoopedAndReadMostlyOnlyForWrites", "memory.snoop_cycles"},
    {"CacheTraffic.HoldsItsSetsTimesItsWays", "l1.sets l2.sets l1.ways l2.ways"},
    {"CacheTraffic.SharedMemoryTakesItsSizeOutOfTheWays", "l1.carve_out"},
    {"CacheTraffic.AMissFetchesItsFillUnitOrItsLineOrIsPassedOn",
     "l1.kind l2.kind l1.fill_bytes l2.fill_bytes memory.line_bytes l1.bypass_global"},
    {"CacheTraffic.AWriteBackMovesItsUnit", "l1.write_back_bytes l2.write_back_bytes"},
    {"CacheTraffic.AStoreThatHitsFollowsTheWritePolicy", "l1.write l2.write"},
    {"CacheTraffic.AStoreThatMissesFollowsTheWriteMissPolicy", "l1.write_miss l2.write_miss"},
    {"CacheTraffic.ASkippedSmallStoreEvictsNothing", "l1.skip_small_stores"},
    {"CacheTraffic.AStoreToAnotherSectorOfALineIsATagHit", "l1.store_hit"},
    {"CacheTraffic.CleaningMaySparePartlyWrittenLines", "l2.spare_partial_lines"},
    {"DataPool.LetsASetUseAllItsWaysAndHoldsNoMoreThanItsLines", "l1.data_pool"},
    {"Occupancy.TheCarveOutMayBeForMoreBlocksThanRun", "l1.carve_out_blocks"},
    {"MergeStage.AStoreThatJustFailsToMergeFindsItsLineBusy", "merge.busy_writes"},
    {"Halves.ALaunchAddsItsOwnHitsToTheFabricCount", "fabric.launch_sectors"},
    {"CacheTraffic.LruKeepsALineInUseAndFifoDoesNot", "l1.replacement l2.replacement"},
    {"CacheTraffic.CleaningLeavesOnlySoManyDirtyLinesInASet",
     "l1.clean_at_lines l2.clean_at_lines"},
    {"CacheTraffic.ARunOfMissesPrefetchesOneLineAtTheDistance", "l1.prefetch_distance_bytes"},
    {"Host.CopiesWarmL2AndFlushesAndInvalidationsEmptyIt", "memory.copy"},
    {"MapTraffic.AStrideUsesTheSetsThatItsMapReaches",
     "l1.set_map l2.set_map l1.set_masks l2.set_masks"},
    {"MapTraffic.SlicesAndBanksAreTheirMapsFormulas",
     "l2.slice_map l2.slice_masks dram.map dram.masks"},
    {"MapTraffic.GpgpusimsMapTakesTheBitsThatItIsGiven",
     "gpgpusim.channel_shift gpgpusim.bank_bits gpgpusim.row_bits gpgpusim.slice_hash "
     "gpgpusim.bank_hash gpgpusim.groups_from_high_bits"},
    {"MergeStage.MergesAsManyLinesAsItHasEntries", "merge.entries"},
    {"MergeStage.ALineLeavesAsOneWriteForEachEntrysBytes", "merge.entry_bytes"},
    {"MergeStage.AnEntryClosesAtItsStoreLimit", "merge.max_stores"},
    {"MergeStage.AnEntryClosesAtItsAgeWhateverJoinsIt", "merge.max_age_cycles"},
    {"MergeStage.AnEntryClosesAfterAPauseInTheStores", "merge.pause_cycles"},
    {"MergeStage.ATakenBranchSplitsStoresIfAskedTo", "merge.split_on_branch"},
    {"Mmu.AMissCostsItsCyclesOncePerPageUntilTheEntriesRunOut", "tlb.entries tlb.miss_cycles"},
    {"Mmu.AWalkCostsItsCyclesOncePerSharedEntryUntilTheyRunOut",
     "tlb.shared_entries tlb.walk_cycles"},
    {"Mmu.AnEntryCoversItsPage", "memory.page_bytes tlb.shared_page_bytes"},
    {"Mmu.RandomPlacementMovesWholePagesByItsSeed", "memory.placement memory.seed"},
    {"Crossbar.ItsLatencyCountsOnceEachWay", "crossbar.latency_cycles"},
    {"Crossbar.StoresLeaveAnSmAtTheRequestRate", "crossbar.request_bytes_per_cycle"},
    {"Crossbar.LoadsReachAnSmAtTheResponseRate", "crossbar.response_bytes_per_cycle"},
    {"Crossbar.SlicesAddTheirBandwidthUpToTheSmsPort", "l2.slices"},
    {"Crossbar.BackPressureReachesTheWarpOnceTheRequestQueuesAreFull", "crossbar.queue_depth"},
    {"Crossbar.AnSmSendsOnlyRequestsWhoseResponsesHaveRoom", "crossbar.response_queue_depth"},
    {"ArbiterTiming.ThePolicyOrdersTheSmsThatWait", "arbiter.policy"},
    {"ArbiterTiming.PausesAfterEachGrant", "arbiter.busy_cycles"},
    {"ArbiterTiming.AGrantWithinTheWindowPaysForAConflict",
     "arbiter.conflict_window_cycles arbiter.conflict_cycles"},
    {"ArbiterTiming.OnlyTheLoserPaysForARetry", "arbiter.retry_cycles"},
    {"Halves.AFarMissCrossesTheFabricTwiceAndItsCopyThenHitsAsFastAsANearLine",
     "l2.halves fabric.latency_cycles"},
    {"Halves.FarLinesFlowAtTheFabricsRate", "fabric.bytes_per_cycle"},
    {"Halves.EntriesBoundTheRequestsThatCross", "fabric.entries"},
    {"Halves.AStreamsFabricCountIsHalfItsReadsAndWritesAndTheNotices", "fabric.eviction_notices"},
    {"WriteCombiner.CombinesAsManyLinesAsItHasEntries", "combine.entries"},
    {"WriteCombiner.AnEntryClosesAtItsWriteLimitOrItsAge",
     "combine.max_stores combine.max_age_cycles"},
    {"DataRate.StoresMayHaveALowerOneThanLoads", "l2.store_bytes_per_cycle"},
    {"DataRate.AStoreToPartOfASectorHoldsItsSliceLonger", "l2.partial_store_cycles"},
    {"UpperSlices.AreSlower", "l2.upper_extra_cycles"},
    {"UpperSlices.HoldFewerWays", "l2.upper_missing_ways"},
    {"L2Flush.HoldsUpOnlyTheNextLaunch", "l2.flush_cycles"},
    {"Ecc.AStoreToPartOfASectorMissesAndFillsIt", "l2.ecc_fill"},
    {"DramScheduler.RowHitsOvertakeTheOldestRequestOnlyUpToTheLimit", "dram.row_hit_limit"},
    {"DramScheduler.SeesOnlyTheRowHitsThatFitItsQueue", "dram.queue_depth"},
    {"DramScheduler.WritesDrainFromTheHighWatermarkToTheLow",
     "dram.write_high_percent dram.write_low_percent"},
    {"DramChannel.WithoutMaskedWritesEachPartlyWrittenSectorIsAlsoRead",
     "dram.masked_writes dram.ecc"},
    {"DramScheduler.FirstComeFirstServedKeepsTheOrderOfArrival", "dram.scheduler"},
    {"DramChannel.AnOpenRowSavesTheActivateAndCostsAnotherRowThePrecharge", "dram.row_policy"},
    {"DramChannel.EachTimingIsTheGapBetweenItsTwoCommands",
     "dram.timing.burst dram.timing.cl dram.timing.cwl dram.timing.rcd_read dram.timing.rcd_write "
     "dram.timing.rp dram.timing.ras dram.timing.rc dram.timing.wr dram.timing.rtp "
     "dram.timing.ccd_short dram.timing.ccd_long dram.timing.rrd_short dram.timing.rrd_long "
     "dram.timing.wtr_short dram.timing.wtr_long dram.timing.rtw dram.timing.faw"},
    {"DramChannel.TheLongTimingsHoldOnlyWithinABankGroup", "dram.bank_groups"},
    {"DramChannel.AReadTakesItsCommandsAndTheFixedLatency", "dram.latency_ns"},
    {"DramChannel.StreamsASectorForEachBurstOfItsOwnClock", "clock.dram_mhz"},
    {"DramChannel.ChannelsAndControllersAddTheirBandwidth",
     "dram.controllers dram.channels_per_controller"},
    {"DramChannel.ASweepOpensEachRowOnceAndGoesRoundTheBanks", "dram.banks dram.row_bytes"},
    {"DramRefresh.ComesToEachBankOnceAnIntervalTogetherOrInTurn", "dram.refresh dram.timing.refi"},
    {"DramRefresh.StallsItsBanksForItsLength", "dram.timing.rfc"},
    {"DramRefresh.OfOneBankBrieflyHoldsBackTheActivatesOfOthers", "dram.timing.rrefd"},
};

} // namespace

TEST(KeyCoverage, EveryKeyIsListedWithItsTestOrAsUntimed) {
  std::string all = UNTIMED_KEYS;
  for (const auto &row : TIMED_KEYS)
    all += std::string(" ") + row.keys;
  std::istringstream words(all);
  std::set<std::string> listed;
  for (std::string key; words >> key;)
    EXPECT_TRUE(listed.insert(key).second) << key << " is listed twice";
  for (const sl_param *param = sl_config_keys; param->key; param++)
    EXPECT_EQ(listed.erase(param->key), 1U)
        << "test " << param->key << " against a formula at two values and add it to TIMED_KEYS, "
        << "or add it to UNTIMED_KEYS if it has no effect on timing";
  EXPECT_THAT(listed, testing::IsEmpty()) << "these are not keys";
}

TEST(KeyCoverage, EveryListedTestExists) {
  const testing::UnitTest &program = *testing::UnitTest::GetInstance();
  std::set<std::string> tests;
  for (int i = 0; i < program.total_test_suite_count(); i++) {
    const testing::TestSuite &suite = *program.GetTestSuite(i);
    for (int j = 0; j < suite.total_test_count(); j++)
      tests.insert(std::string(suite.name()) + "." + suite.GetTestInfo(j)->name());
  }
  for (const auto &row : TIMED_KEYS)
    EXPECT_TRUE(tests.contains(row.test)) << "there is no test " << row.test;
}
