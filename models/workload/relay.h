// Hands a stream of items from a worker thread to its user, through a ring that the caller keeps.
//
// Item number n lies in slot n % `slots`, and costs some bytes until the user has taken it. Neither
// side takes a lock or makes a system call unless the other sleeps, and a sleeper is woken only for
// a batch: the user when an eighth of the ring is ready, the worker when half of it is free.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct sl_relay_side {
  _Atomic uint64_t items, bytes; // that this side is done with
  atomic_bool sleeps;
  char apart[64]; // keeps the two sides in different cache lines
} sl_relay_side;

typedef struct sl_relay {
  sl_relay_side worker, user;
  uint64_t slots, max_bytes;
  atomic_bool stopping;
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t changed;
} sl_relay;

// Runs `work` on a new thread that takes no signals. False if there is none to be had.
bool sl_relay_start(sl_relay *relay, uint64_t slots, uint64_t max_bytes, void *(*work)(void *),
                    void *context);

// Refuses the worker any more room, and waits for it to return.
void sl_relay_stop(sl_relay *relay);

// For the worker: waits until it may fill its next slot. False once it is to return.
bool sl_relay_wait_for_room(sl_relay *relay);

// An `urgent` item does not wait for its batch.
void sl_relay_give(sl_relay *relay, uint64_t bytes, bool urgent);

// For the user: waits until its next slot is filled. False if that takes more than a moment.
bool sl_relay_wait_for_item(sl_relay *relay);
void sl_relay_take(sl_relay *relay, uint64_t bytes);
