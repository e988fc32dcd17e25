// Messages with a fixed latency, from many senders to one partition. They are the only way between
// partitions, and work alike within one, so how a model is partitioned changes no result.
//
// Messages that are due in one cycle arrive in the order in which their senders were connected, if
// those run by priority. With a latency they arrive before any other process of their cycle runs.
// Without one they arrive just before its commit phase, and must be sent before then.
// Nothing pushes back on a message: a sender needs credits to stay within a bound.
#pragma once

#include "tlm/sim.h"

typedef struct sl_message {
  void *content;
  uint32_t cycle;    // the low bits of the one in which it is due
  uint16_t from, to; // whatever sender and receiver agree on
} sl_message;

// One kind of message. It lives as long as the model.
typedef struct sl_mail_kind {
  const char *name;
  uint32_t latency_cycles;
  // From SL_GROUP_RUNNER, for a process whose context is a mailbox. It calls sl_receive until that
  // fails, sends no mail of this kind meanwhile, and returns sl_mail_due.
  sl_group_fn *receive;
  void *context;
} sl_mail_kind;

// Messages lie from `first` up to `end`, in an array that goes from `start` to `limit` and grows.
typedef struct sl_message_list {
  sl_message *first, *end, *start, *limit;
} sl_message_list;

// A list, and what its messages point to, were last used by another core. So the host is told to
// fetch them so many messages ahead, and an array has as many places beyond its limit.
enum { SL_PREFETCHED_MESSAGES = 12, SL_MESSAGES_IN_LINE = SL_HOST_LINE_BYTES / sizeof(sl_message) };

// Where one partition gets one kind of message.
typedef struct sl_mailbox {
  sl_message_list list; // in the order of delivery
  void *context;        // the kind's
  const sl_mail_kind *kind;
  sl_process process;
  struct sl_mailbox *next; // in `sim->mailboxes`
  size_t outbox_count;
  struct sl_outbox *outboxes[SL_MAX_PARTITIONS]; // that feed it
} sl_mailbox;

// What one partition has sent to one mailbox.
typedef struct sl_outbox {
  sl_message_list *list; // `own`, or within a partition the mailbox's
  sl_message_list own;
  uint32_t latency_cycles;
  uint64_t period_ps;
  sl_sim *sender;
  bool *receiver_has_mail;
  sl_mailbox *mailbox;
} sl_outbox;

// The outbox from processes of one clock to those of another with the same period. It is made if
// need be; NULL, with the sender's arena marked, if there is no memory.
sl_outbox *sl_connect(const sl_clock *sender, sl_clock *receiver, const sl_mail_kind *kind);

// For sl_send: the list is empty or full. False if there is no memory, which ends the run.
SL_NOINLINE bool sl_outbox_prepare(sl_outbox *outbox, uint64_t due_cycle);

static inline void sl_send(sl_outbox *outbox, uint64_t now, void *content, unsigned from,
                           unsigned to) {
  sl_message_list *list = outbox->list;
  uint64_t due_cycle = now + outbox->latency_cycles;
  if ((list->end == list->first || list->end == list->limit) &&
      !sl_outbox_prepare(outbox, due_cycle))
    return;
  sl_prefetch_to_write(list->end + SL_PREFETCHED_MESSAGES);
  *list->end++ = (sl_message){content, (uint32_t)due_cycle, (uint16_t)from, (uint16_t)to};
}

// Takes the next message, if that is due.
static inline bool sl_receive(sl_mailbox *mailbox, uint64_t now, sl_message *message) {
  sl_message *first = mailbox->list.first;
  if (first == mailbox->list.end || first->cycle != (uint32_t)now)
    return false;
  sl_prefetch_to_write(first[SL_PREFETCHED_MESSAGES].content);
  *message = *first;
  mailbox->list.first = first + 1;
  return true;
}

// The cycle in which the next message is due, or SL_NEVER.
static inline uint64_t sl_mail_due(const sl_mailbox *mailbox, uint64_t now) {
  const sl_message *first = mailbox->list.first;
  return first == mailbox->list.end ? SL_NEVER : now + (first->cycle - (uint32_t)now);
}

// A quantum spans at most this many cycles of a mailbox's clock.
enum { SL_MAX_QUANTUM_CYCLES = 512 };

// Moves what other partitions have sent in one quantum into this one's mailboxes. None of those
// partitions is running.
void sl_collect_mail(sl_sim *sim);

// Whether any message to this partition is under way.
bool sl_has_mail(const sl_sim *sim);
