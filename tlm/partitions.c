#include "tlm/partitions.h"

static uint64_t longest_quantum_ps(const sl_mailbox *mailbox, bool is_leaders) {
  uint64_t cycles = SL_MAX_QUANTUM_CYCLES;
  if (is_leaders)
    cycles = sl_min(cycles, mailbox->kind->latency_cycles);
  return cycles * mailbox->process.clock->period_ps;
}

bool sl_partitions_start(sl_partitions *self, sl_sim_options options, sl_error *error) {
  self->quantum_ps = SL_NEVER;
  for (size_t i = 0; i < self->count; i++) {
    sl_sim *sim = self->all[i];
    sim->first_mail_ps = SL_NEVER;
    if (!sl_sim_start(sim, options, error))
      return false;
    for (const sl_mailbox *mailbox = sim->mailboxes; mailbox; mailbox = mailbox->next)
      self->quantum_ps =
          sl_min(self->quantum_ps, longest_quantum_ps(mailbox, i < self->leader_count));
  }
  assert(self->quantum_ps > 0);
  return true;
}

// A leader's mail is collected within its quantum. A follower's waits for the next, so it counts.
static uint64_t next_ps_of(const sl_partitions *self, size_t number) {
  const sl_sim *sim = self->all[number];
  return sl_min(sl_sim_next_ps(sim), number < self->leader_count ? SL_NEVER : sim->first_mail_ps);
}

static void run_quantum(void *context, size_t number) {
  sl_partitions *self = context;
  sl_sim *sim = self->all[number];
  sim->first_mail_ps = SL_NEVER; // the other side has collected it
  if (sim->has_new_mail) {
    sl_sim_skip_to(sim, sl_max(sim->now_ps, self->start_ps - 1));
    sl_collect_mail(sim);
  }
  self->reports[number].has_failed = !sl_sim_run(sim, self->end_ps);
  self->reports[number].next_ps = next_ps_of(self, number);
}

uint64_t sl_partitions_next_ps(const sl_partitions *self) {
  uint64_t next_ps = SL_NEVER;
  for (size_t i = 0; i < self->count; i++)
    next_ps = sl_min(next_ps, next_ps_of(self, i));
  return next_ps;
}

const sl_error *sl_partitions_error(const sl_partitions *self) {
  const sl_sim *failed = NULL;
  for (size_t i = 0; i < self->count; i++)
    if (self->all[i]->error.status != SL_OK && (!failed || self->all[i]->now_ps < failed->now_ps))
      failed = self->all[i];
  return failed ? &failed->error : NULL;
}

void sl_partitions_run(sl_partitions *self, uint64_t limit_ps) {
  if (self->count == 1) {
    sl_sim_run(self->all[0], limit_ps);
    return;
  }
  size_t leaders = self->leader_count, count = self->count;
  for (uint64_t next_ps = sl_partitions_next_ps(self);
       next_ps <= limit_ps && next_ps != SL_NEVER;) {
    self->start_ps = next_ps;
    self->end_ps = sl_min(limit_ps, next_ps + self->quantum_ps - 1);
    sl_workers_run(self->workers, &(sl_tasks){run_quantum, self, 0, leaders, leaders});
    sl_workers_run(self->workers, &(sl_tasks){run_quantum, self, leaders, count - 1, count});
    next_ps = SL_NEVER;
    for (size_t i = 0; i < count; i++) {
      if (self->reports[i].has_failed)
        return;
      next_ps = sl_min(next_ps, self->reports[i].next_ps);
    }
  }
  uint64_t now_ps = 0;
  for (size_t i = 0; i < self->count; i++)
    now_ps = sl_max(now_ps, self->all[i]->now_ps);
  for (size_t i = 0; i < self->count; i++)
    sl_sim_skip_to(self->all[i], now_ps);
}

uint64_t sl_partitions_progress(const sl_partitions *self) {
  uint64_t progress = 0;
  for (size_t i = 0; i < self->count; i++)
    progress += sl_sim_progress(self->all[i]);
  return progress;
}

uint64_t sl_partitions_idle_from_ps(const sl_partitions *self) {
  uint64_t last_ps = 0;
  for (size_t i = 0; i < self->count; i++)
    last_ps =
        sl_max(last_ps, sl_has_mail(self->all[i]) ? SL_NEVER : sl_sim_idle_from_ps(self->all[i]));
  return last_ps;
}

void sl_partitions_flush(sl_partitions *self, const sl_flush *flush) {
  for (size_t i = 0; i < self->count; i++)
    sl_sim_flush(self->all[i], flush);
}
