#include "tlm/mailbox.h"

enum { PREFETCH_MESSAGES = 12 }; // what a message points to was last written by another core

static uint32_t count_of(const sl_message_fifo *fifo) {
  return fifo->tail - fifo->head;
}

static sl_message *item(const sl_message_fifo *fifo, uint32_t number) {
  return &fifo->items[number & (fifo->capacity - 1)];
}

static bool make_room(sl_message_fifo *fifo, uint32_t more, sl_sim *owner) {
  if (count_of(fifo) + more <= fifo->capacity)
    return true;
  sl_message_fifo larger = *fifo;
  larger.capacity = 64U << sl_index_bits(sl_divide_up(count_of(fifo) + more, 64));
  larger.items = sl_arena_alloc(&owner->arena, larger.capacity, sizeof *larger.items);
  if (!larger.items)
    return sl_fail_memory(&owner->error);
  for (uint32_t number = fifo->head; number != fifo->tail; number++)
    *item(&larger, number) = *item(fifo, number);
  *fifo = larger;
  return true;
}

static uint64_t deliver(void *context, uint64_t now) {
  sl_mailbox *mailbox = context;
  sl_message_fifo *fifo = &mailbox->fifo;
  while (count_of(fifo)) {
    sl_message message = *item(fifo, fifo->head);
    if (message.cycle != (uint32_t)now)
      return now + (message.cycle - (uint32_t)now);
    sl_prefetch(item(fifo, fifo->head++ + PREFETCH_MESSAGES)->content);
    mailbox->kind->deliver(mailbox->kind->context, message, now);
  }
  return SL_NEVER;
}

static sl_mailbox *mailbox_for(sl_clock *clock, const sl_mail_kind *kind) {
  sl_sim *sim = clock->sim;
  for (sl_mailbox *mailbox = sim->mailboxes; mailbox; mailbox = mailbox->next)
    if (mailbox->kind == kind)
      return mailbox;
  sl_mailbox *mailbox = sl_arena_alloc(&sim->arena, 1, sizeof *mailbox);
  if (!mailbox)
    return NULL;
  *mailbox = (sl_mailbox){.kind = kind, .next = sim->mailboxes};
  sl_process_init(&mailbox->process, clock, kind->latency_cycles ? SL_RECEIVE : SL_COLLECT,
                  kind->name, deliver, mailbox);
  return sim->mailboxes = mailbox;
}

sl_outbox *sl_connect(const sl_clock *sender, sl_clock *receiver, const sl_mail_kind *kind) {
  assert(sender->period_ps == receiver->period_ps);
  sl_mailbox *mailbox = mailbox_for(receiver, kind);
  if (!mailbox) {
    sender->sim->arena.failed = true;
    return NULL;
  }
  sl_outbox **link = &mailbox->outboxes;
  while (*link && (*link)->sender != sender->sim)
    link = &(*link)->next;
  if (!*link && (*link = sl_arena_alloc(&sender->sim->arena, 1, sizeof **link)))
    **link = (sl_outbox){.fifo = sender == receiver ? &mailbox->fifo : &(*link)->own,
                         .latency_cycles = kind->latency_cycles,
                         .period_ps = sender->period_ps,
                         .sender = sender->sim,
                         .receiver_has_mail = &receiver->sim->has_new_mail,
                         .mailbox = mailbox};
  return *link;
}

bool sl_outbox_prepare(sl_outbox *outbox, uint64_t due_cycle) {
  const sl_process *process = &outbox->mailbox->process;
  sl_sim *sender = outbox->sender;
  if (!count_of(outbox->fifo) && outbox->fifo != &outbox->own) {
    sl_wake(process, due_cycle);
  } else if (!count_of(outbox->fifo)) {
    sender->first_mail_ps = sl_min(sender->first_mail_ps, due_cycle * outbox->period_ps);
    __atomic_store_n(outbox->receiver_has_mail, true, __ATOMIC_RELAXED);
  }
  return make_room(outbox->fifo, 1, sender);
}

// A counting sort by cycle. It is stable, so the messages of a cycle keep their senders' order.
static void collect(sl_mailbox *mailbox, sl_sim *sim) {
  uint32_t now = (uint32_t)sl_clock_now(mailbox->process.clock);
  uint32_t total = 0, first = UINT32_MAX, last = 0; // in cycles from now
  for (const sl_outbox *outbox = mailbox->outboxes; outbox; outbox = outbox->next) {
    const sl_message_fifo *sent = &outbox->own;
    if (!count_of(sent))
      continue;
    total += count_of(sent);
    first = (uint32_t)sl_min(first, item(sent, sent->head)->cycle - now);
    last = (uint32_t)sl_max(last, item(sent, sent->tail - 1)->cycle - now);
  }
  if (!total || !make_room(&mailbox->fifo, total, sim))
    return;
  assert(first > 0 && last - first < SL_MAX_QUANTUM_CYCLES);
  uint32_t places[SL_MAX_QUANTUM_CYCLES + 1], first_cycle = now + first;
  memset(places, 0, (last - first + 2) * sizeof *places);
  for (const sl_outbox *outbox = mailbox->outboxes; outbox; outbox = outbox->next)
    for (uint32_t number = outbox->own.head; number != outbox->own.tail; number++)
      places[item(&outbox->own, number)->cycle - first_cycle + 1]++;
  places[0] = mailbox->fifo.tail;
  for (uint32_t cycle = 1; cycle <= last - first; cycle++)
    places[cycle] += places[cycle - 1];
  for (sl_outbox *outbox = mailbox->outboxes; outbox; outbox = outbox->next) {
    sl_message_fifo sent = outbox->own;
    for (uint32_t number = sent.head; number != sent.tail; number++)
      *item(&mailbox->fifo, places[item(&sent, number)->cycle - first_cycle]++) =
          *item(&sent, number);
    if (count_of(&sent))
      outbox->own.head = outbox->own.tail = 0;
  }
  if (!count_of(&mailbox->fifo))
    sl_wake_after(&mailbox->process, first);
  mailbox->fifo.tail += total;
}

void sl_collect_mail(sl_sim *sim) {
  sim->has_new_mail = false;
  for (sl_mailbox *mailbox = sim->mailboxes; mailbox; mailbox = mailbox->next)
    collect(mailbox, sim);
}

bool sl_has_mail(const sl_sim *sim) {
  for (const sl_mailbox *mailbox = sim->mailboxes; mailbox; mailbox = mailbox->next)
    if (count_of(&mailbox->fifo))
      return true;
  return sim->has_new_mail;
}
