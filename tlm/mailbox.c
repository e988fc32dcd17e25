#include "tlm/mailbox.h"

static size_t count_of(const sl_message_list *list) {
  return list->first == list->end ? 0 : (size_t)(list->end - list->first);
}

// Moves the messages to the start of their array, which leaves at least half of it free. So that is
// seldom needed again.
static bool make_room(sl_message_list *list, size_t more, sl_sim *owner) {
  if (list->start && more <= (size_t)(list->limit - list->end))
    return true;
  size_t count = count_of(list), needed = count + more;
  if (!list->start || 2 * needed > (size_t)(list->limit - list->start)) {
    size_t capacity = (size_t)64 << sl_index_bits(sl_divide_up(2 * needed, 64));
    sl_message *larger =
        sl_arena_alloc(&owner->arena, capacity + SL_PREFETCHED_MESSAGES, sizeof *larger);
    if (!larger)
      return sl_fail_memory(&owner->error);
    list->start = larger;
    list->limit = larger + capacity;
  }
  if (count)
    memmove(list->start, list->first, count * sizeof *list->first);
  list->first = list->start;
  list->end = list->start + count;
  return true;
}

static sl_mailbox *mailbox_for(sl_clock *clock, const sl_mail_kind *kind) {
  sl_sim *sim = clock->sim;
  for (sl_mailbox *mailbox = sim->mailboxes; mailbox; mailbox = mailbox->next)
    if (mailbox->kind == kind)
      return mailbox;
  sl_mailbox *mailbox = sl_arena_alloc(&sim->arena, 1, sizeof *mailbox);
  if (!mailbox)
    return NULL;
  *mailbox = (sl_mailbox){.context = kind->context, .kind = kind, .next = sim->mailboxes};
  sl_process_init_in_group(&mailbox->process, clock, kind->latency_cycles ? SL_RECEIVE : SL_COLLECT,
                           kind->name, kind->receive, mailbox);
  return sim->mailboxes = mailbox;
}

sl_outbox *sl_connect(const sl_clock *sender, sl_clock *receiver, const sl_mail_kind *kind) {
  assert(sender->period_ps == receiver->period_ps);
  sl_mailbox *mailbox = mailbox_for(receiver, kind);
  if (!mailbox) {
    sender->sim->arena.failed = true;
    return NULL;
  }
  for (size_t i = mailbox->outbox_count; i--;)
    if (mailbox->outboxes[i]->sender == sender->sim)
      return mailbox->outboxes[i];
  sl_outbox *outbox = sl_arena_alloc(&sender->sim->arena, 1, sizeof *outbox);
  if (!outbox)
    return NULL;
  *outbox = (sl_outbox){.list = sender == receiver ? &mailbox->list : &outbox->own,
                        .latency_cycles = kind->latency_cycles,
                        .period_ps = sender->period_ps,
                        .sender = sender->sim,
                        .receiver_has_mail = &receiver->sim->has_new_mail,
                        .mailbox = mailbox};
  return mailbox->outboxes[mailbox->outbox_count++] = outbox;
}

bool sl_outbox_prepare(sl_outbox *outbox, uint64_t due_cycle) {
  sl_sim *sender = outbox->sender;
  if (!count_of(outbox->list) && outbox->list != &outbox->own) {
    sl_wake(&outbox->mailbox->process, due_cycle);
  } else if (!count_of(outbox->list)) {
    sender->first_mail_ps = sl_min(sender->first_mail_ps, due_cycle * outbox->period_ps);
    __atomic_store_n(outbox->receiver_has_mail, true, __ATOMIC_RELAXED);
  }
  return make_room(outbox->list, 1, sender);
}

// A counting sort by cycle. It is stable, so the messages of a cycle keep their senders' order.
// They are due in the `cycles` from `first_cycle` on.
static void merge_by_cycle(sl_message *merged, const sl_message_list *lists, size_t list_count,
                           uint32_t first_cycle, uint32_t cycles) {
  assert(cycles <= SL_MAX_QUANTUM_CYCLES);
  uint32_t places[SL_MAX_QUANTUM_CYCLES];
  memset(places, 0, cycles * sizeof *places);
  for (const sl_message_list *list = lists; list < lists + list_count; list++)
    for (const sl_message *message = list->first, *end = list->end; message < end; message++)
      places[message->cycle - first_cycle]++;
  for (uint32_t cycle = 0, earlier = 0; cycle < cycles; cycle++) {
    uint32_t count = places[cycle];
    places[cycle] = earlier;
    earlier += count;
  }
  for (const sl_message_list *list = lists; list < lists + list_count; list++)
    for (const sl_message *message = list->first, *end = list->end; message < end; message++)
      merged[places[message->cycle - first_cycle]++] = *message;
}

// Empties the outboxes into `lists`, and returns how many had mail. It lies in other cores' caches,
// so the host is told to fetch it all before any is read.
static size_t take_lists(const sl_mailbox *mailbox, sl_message_list *lists) {
  size_t count = 0;
  for (size_t i = 0; i < mailbox->outbox_count; i++) {
    sl_message_list *sent = &mailbox->outboxes[i]->own;
    if (!count_of(sent))
      continue;
    for (size_t at = 0; at < count_of(sent); at += SL_MESSAGES_IN_LINE)
      sl_prefetch(sent->first + at);
    lists[count++] = *sent;
    sent->end = sent->first;
  }
  return count;
}

static void collect(sl_mailbox *mailbox, sl_sim *sim) {
  sl_message_list lists[SL_MAX_PARTITIONS];
  size_t list_count = take_lists(mailbox, lists), total = 0;
  if (!list_count)
    return;
  uint32_t now = (uint32_t)sl_clock_now(mailbox->process.clock);
  uint32_t first = UINT32_MAX, last = 0; // in cycles from now
  for (const sl_message_list *list = lists; list < lists + list_count; list++) {
    total += count_of(list);
    first = (uint32_t)sl_min(first, list->first->cycle - now);
    last = (uint32_t)sl_max(last, list->end[-1].cycle - now);
  }
  assert(first > 0);
  if (!count_of(&mailbox->list)) {
    mailbox->list.first = mailbox->list.end = mailbox->list.start;
    sl_wake_after(&mailbox->process, first);
  }
  if (!make_room(&mailbox->list, total, sim))
    return;
  for (size_t at = 0; at < total; at += SL_MESSAGES_IN_LINE)
    sl_prefetch_to_write(mailbox->list.end + at);
  merge_by_cycle(mailbox->list.end, lists, list_count, now + first, last - first + 1);
  mailbox->list.end += total;
  for (size_t i = 0; i < sl_min(total, SL_PREFETCHED_MESSAGES); i++)
    sl_prefetch_to_write(mailbox->list.first[i].content);
}

void sl_collect_mail(sl_sim *sim) {
  sim->has_new_mail = false;
  for (sl_mailbox *mailbox = sim->mailboxes; mailbox; mailbox = mailbox->next)
    for (size_t i = 0; i < mailbox->outbox_count; i++)
      sl_prefetch_to_write(mailbox->outboxes[i]);
  for (sl_mailbox *mailbox = sim->mailboxes; mailbox; mailbox = mailbox->next)
    collect(mailbox, sim);
}

bool sl_has_mail(const sl_sim *sim) {
  for (const sl_mailbox *mailbox = sim->mailboxes; mailbox; mailbox = mailbox->next)
    if (count_of(&mailbox->list))
      return true;
  return sim->has_new_mail;
}
