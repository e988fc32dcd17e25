#include "models/workload/read_ahead.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum { SLOTS = 512, YIELDS_BEFORE_SLEEP = 1000, SLEEP_NS = 200000 };

typedef enum item_kind {
  ITEM_COMMAND,
  ITEM_BLOCK,
  ITEM_NO_BLOCK, // the launch has no more
  ITEM_BLOCK_ERROR,
  ITEM_COMMAND_ERROR,
} item_kind;

typedef struct item {
  item_kind kind;
  uint64_t bytes;
  sl_command command;
  char *name;            // of a launch, until the user has it
  sl_thread_block block; // the user leaves its old buffer in exchange
  sl_warnings warnings;  // that arose as it was read
} item;

// What one side of the ring is done with. Item number n lies in slot n % SLOTS.
typedef struct side {
  _Atomic uint64_t items, bytes;
  char apart[SL_HOST_LINE_BYTES]; // keeps the two sides in different cache lines
} side;

typedef struct read_ahead {
  sl_workload workload;
  sl_workload *source;
  bool (*should_stop)(void);
  // The user's.
  char *name;
  bool in_launch;
  sl_warnings warnings;             // of the items taken, but not of those skipped
  _Atomic uint64_t commands_wanted; // the reader skips the blocks of all but the last
  sl_workers *workers;
  side user, reader;
  // The reader's.
  bool reads_blocks;
  atomic_bool has_ended;
  uint64_t commands_read, items_reclaimed;
  size_t spare_count, spare_bytes;
  sl_thread_block spares[SLOTS]; // a stack, whose top is the likeliest to be in a processor cache
  sl_error error;                // lent to the user with an item
  item items[SLOTS];
} read_ahead;

static size_t buffer_bytes(const sl_thread_block *block) {
  return block->capacity * sizeof *block->words;
}

static void keep_spare(read_ahead *self, sl_thread_block *block) {
  if (block->words && self->spare_count < SLOTS && self->spare_bytes < SL_READ_AHEAD_BYTES) {
    self->spare_bytes += buffer_bytes(block);
    self->spares[self->spare_count++] = *block;
    block->words = NULL;
  }
  sl_thread_block_free(block);
}

static bool holds_halves(const read_ahead *self, uint64_t halves) {
  uint64_t taken = self->user.items, taken_bytes = self->user.bytes;
  return (self->reader.items - taken) * 2 >= SLOTS * halves ||
         (self->reader.bytes - taken_bytes) * 2 >= SL_READ_AHEAD_BYTES * halves;
}

static void count_item(side *done, uint64_t bytes) {
  atomic_store_explicit(&done->bytes, done->bytes + bytes, memory_order_release);
  atomic_store_explicit(&done->items, done->items + 1, memory_order_release);
}

// An error fills the ring, so that the reader leaves `error` alone until the user has taken it.
static void give(read_ahead *self, item *next, item_kind kind, uint64_t bytes) {
  next->kind = kind;
  sl_workload_warn(self->source, &next->warnings);
  next->bytes = kind >= ITEM_BLOCK_ERROR ? SL_READ_AHEAD_BYTES : bytes;
  count_item(&self->reader, next->bytes);
}

// Returns whether the launch has more blocks that are wanted.
static bool read_block(read_ahead *self, item *next) {
  if (self->spare_count) {
    next->block = self->spares[--self->spare_count];
    self->spare_bytes -= buffer_bytes(&next->block);
  }
  bool found = false;
  if (!self->source->ops->next_block(self->source, &next->block, &found, &self->error)) {
    give(self, next, ITEM_BLOCK_ERROR, 0);
    return false;
  }
  give(self, next, found ? ITEM_BLOCK : ITEM_NO_BLOCK, buffer_bytes(&next->block));
  return found && self->commands_wanted <= self->commands_read;
}

static void read_command(read_ahead *self, item *next) {
  sl_command *command = &next->command;
  self->commands_read++;
  bool good = self->source->ops->next_command(self->source, command, &self->error);
  bool is_launch = good && command->kind == SL_COMMAND_LAUNCH;
  if (is_launch && !(command->launch.name = next->name = strdup(command->launch.name)))
    good = sl_fail_memory(&self->error);
  self->reads_blocks = is_launch;
  self->has_ended = !good || command->kind == SL_COMMAND_END;
  give(self, next, good ? ITEM_COMMAND : ITEM_COMMAND_ERROR, next->name ? strlen(next->name) : 0);
}

static bool read_item(void *context, bool only_if_urgent) {
  read_ahead *self = context;
  if (self->has_ended || holds_halves(self, only_if_urgent ? 1 : 2))
    return false;
  for (uint64_t taken = self->user.items; self->items_reclaimed < taken;)
    keep_spare(self, &self->items[self->items_reclaimed++ % SLOTS].block);
  item *next = &self->items[self->reader.items % SLOTS];
  if (self->reads_blocks)
    self->reads_blocks = read_block(self, next);
  else
    read_command(self, next);
  return true;
}

static item *wait_for_item(read_ahead *self, sl_error *error) {
  for (unsigned turns = 0; self->reader.items == self->user.items; turns++) {
    sl_workers_wake_background(self->workers);
    if (turns < YIELDS_BEFORE_SLEEP) {
      sched_yield();
    } else if (self->should_stop && self->should_stop()) {
      sl_error_set(error, SL_INTERRUPTED, "interrupted");
      return NULL;
    } else {
      nanosleep(&(struct timespec){.tv_nsec = SLEEP_NS}, NULL);
    }
  }
  return &self->items[self->user.items % SLOTS];
}

// A reader that sleeps is woken only for a batch.
static void release(read_ahead *self, const item *taken) {
  count_item(&self->user, taken->bytes);
  if (!self->has_ended && !holds_halves(self, 1))
    sl_workers_wake_background(self->workers);
}

static void move_warnings(sl_warnings *to, sl_warnings *from) {
  sl_warnings_add_all(to, from);
  sl_warnings_clear(from);
}

// The end, and an error among the commands, are the reader's last items. They stay in the ring, and
// are given again to whoever asks.
static bool next_command(sl_workload *workload, sl_command *command, sl_error *error) {
  read_ahead *self = (read_ahead *)workload;
  self->commands_wanted++;
  self->in_launch = false;
  item *next;
  while ((next = wait_for_item(self, error)) && next->kind != ITEM_COMMAND &&
         next->kind != ITEM_COMMAND_ERROR) {
    sl_warnings_clear(&next->warnings);
    release(self, next);
  }
  if (next)
    move_warnings(&self->warnings, &next->warnings);
  if (next && next->kind == ITEM_COMMAND_ERROR)
    *error = self->error;
  if (!next || next->kind == ITEM_COMMAND_ERROR)
    return false;
  *command = next->command;
  if (command->kind == SL_COMMAND_END)
    return true;
  free(self->name);
  self->name = next->name;
  next->name = NULL;
  self->in_launch = command->kind == SL_COMMAND_LAUNCH;
  release(self, next);
  return true;
}

static bool next_block(sl_workload *workload, sl_thread_block *block, bool *found,
                       sl_error *error) {
  read_ahead *self = (read_ahead *)workload;
  *found = false;
  if (!self->in_launch)
    return true;
  item *next = wait_for_item(self, error);
  if (!next)
    return false;
  item_kind kind = next->kind;
  move_warnings(&self->warnings, &next->warnings);
  if (kind == ITEM_BLOCK) {
    sl_thread_block old = *block;
    *block = next->block;
    next->block = old;
  } else if (kind == ITEM_BLOCK_ERROR) {
    *error = self->error;
  }
  release(self, next);
  *found = self->in_launch = kind == ITEM_BLOCK;
  return kind != ITEM_BLOCK_ERROR;
}

static void warn(sl_workload *workload, sl_warnings *warnings) {
  move_warnings(warnings, &((read_ahead *)workload)->warnings);
}

static void destroy(sl_workload *workload) {
  read_ahead *self = (read_ahead *)workload;
  sl_workload_abandon(self->source);
  sl_workers_set_background(self->workers, NULL, NULL);
  sl_workload_destroy(self->source);
  for (uint64_t number = self->items_reclaimed; number < self->reader.items; number++) {
    sl_thread_block_free(&self->items[number % SLOTS].block);
    free(self->items[number % SLOTS].name);
    sl_warnings_clear(&self->items[number % SLOTS].warnings);
  }
  while (self->spare_count)
    sl_thread_block_free(&self->spares[--self->spare_count]);
  sl_warnings_clear(&self->warnings);
  free(self->name);
  free(self);
}

sl_workload *sl_read_ahead(sl_workload *source, sl_workers *workers, bool (*should_stop)(void)) {
  static const sl_workload_ops ops = {next_command, next_block, destroy, warn};
  read_ahead *self = calloc(1, sizeof *self);
  if (!self)
    return source;
  self->workload.ops = &ops;
  self->source = source;
  self->should_stop = should_stop;
  self->workers = workers;
  if (sl_workers_set_background(workers, read_item, self))
    return &self->workload;
  free(self);
  return source;
}
