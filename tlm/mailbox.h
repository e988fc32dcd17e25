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

typedef void sl_deliver_fn(void *context, sl_message message, uint64_t now);

// One kind of message. It lives as long as the model.
typedef struct sl_mail_kind {
  const char *name;
  uint32_t latency_cycles;
  sl_deliver_fn *deliver;
  void *context;
} sl_mail_kind;

// A ring that grows.
typedef struct sl_message_fifo {
  sl_message *items;
  uint32_t head, tail; // counts of the messages taken and added
  uint32_t capacity;   // a power of two, or 0
} sl_message_fifo;

// Where one partition gets one kind of message.
typedef struct sl_mailbox {
  sl_message_fifo fifo; // in the order of delivery
  const sl_mail_kind *kind;
  sl_process process;
  struct sl_outbox *outboxes; // that feed it
  struct sl_mailbox *next;    // in `sim->mailboxes`
} sl_mailbox;

// What one partition has sent to one mailbox.
typedef struct sl_outbox {
  sl_message_fifo *fifo; // `own`, or within a partition the mailbox's
  sl_message_fifo own;
  uint32_t latency_cycles;
  uint64_t period_ps;
  sl_sim *sender;
  bool *receiver_has_mail;
  sl_mailbox *mailbox;
  struct sl_outbox *next;
} sl_outbox;

// The outbox from processes of one clock to those of another with the same period. It is made if
// need be; NULL, with the sender's arena marked, if there is no memory.
sl_outbox *sl_connect(const sl_clock *sender, sl_clock *receiver, const sl_mail_kind *kind);

// For sl_send: the fifo is empty or full. False if there is no memory, which ends the run.
SL_NOINLINE bool sl_outbox_prepare(sl_outbox *outbox, uint64_t due_cycle);

static inline void sl_send(sl_outbox *outbox, uint64_t now, void *content, unsigned from,
                           unsigned to) {
  sl_message_fifo *fifo = outbox->fifo;
  uint64_t due_cycle = now + outbox->latency_cycles;
  uint32_t count = fifo->tail - fifo->head;
  if ((count && count < fifo->capacity) || sl_outbox_prepare(outbox, due_cycle))
    fifo->items[fifo->tail++ & (fifo->capacity - 1)] =
        (sl_message){content, (uint32_t)due_cycle, (uint16_t)from, (uint16_t)to};
}

// A quantum spans at most this many cycles of a mailbox's clock.
enum { SL_MAX_QUANTUM_CYCLES = 512 };

// Moves what other partitions have sent in one quantum into this one's mailboxes. None of those
// partitions is running.
void sl_collect_mail(sl_sim *sim);

// Whether any message to this partition is under way.
bool sl_has_mail(const sl_sim *sim);
