// A model as partitions that run ahead of each other, on any number of threads.
//
// A partition is an sl_sim: it owns its processes, queues, payloads and time, and meets the others
// only through mailboxes. Partitions are leaders or followers, and mail goes only from one side to
// the other. Time moves in quanta. All leaders run one, each on its own; then all followers run the
// same one:
//
//   leaders     |--- quantum 1 ---|                   |--- quantum 2 ---|
//   followers                      |--- quantum 1 ---|                   |--- quantum 2 ---|
//
// So a follower has all the leaders' mail for a quantum before it starts, even mail without
// latency. A leader has the followers' mail in time as long as the quantum is no longer than that
// mail's latency, and so the shortest such latency is the quantum. No stage knows of it, and no
// result depends on it, on the partitions or on the threads.
#pragma once

#include "tlm/mailbox.h"
#include "tlm/socket.h"
#include "tlm/util/workers.h"

// What the caller's thread needs to know of a partition after a quantum. Reading that from the
// sl_sim would take several of the host's cache lines from another core, at up to 0.3 us each.
typedef struct sl_partition_report {
  uint64_t next_ps; // when its next process is due, or a follower's first message
  bool has_failed;
  char apart[2 * SL_HOST_LINE_BYTES];
} sl_partition_report;

// All zeros has none. The last follower runs on the caller's thread.
typedef struct sl_partitions {
  sl_sim *all[SL_MAX_PARTITIONS]; // the leaders first
  size_t leader_count, count;
  sl_workers *workers; // may be NULL if there is only one partition
  uint64_t quantum_ps;
  uint64_t start_ps, end_ps; // of the current quantum, both included
  sl_partition_report reports[SL_MAX_PARTITIONS];
} sl_partitions;

// Starts every partition, and derives the quantum from their mailboxes.
bool sl_partitions_start(sl_partitions *self, sl_sim_options options, sl_error *error);

// Runs every edge up to and including `limit_ps`, and then gives all partitions the time of the
// last. A failure ends the run; see sl_partitions_error.
void sl_partitions_run(sl_partitions *self, uint64_t limit_ps);

// These are their namesakes for one sl_sim, over all partitions.
uint64_t sl_partitions_next_ps(const sl_partitions *self);
uint64_t sl_partitions_progress(const sl_partitions *self);
uint64_t sl_partitions_idle_from_ps(const sl_partitions *self);
void sl_partitions_flush(sl_partitions *self, const sl_flush *flush);

// The earliest failure of any partition, or NULL.
const sl_error *sl_partitions_error(const sl_partitions *self);
