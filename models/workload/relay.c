// A side says that it sleeps and then looks at the counts; the other changes a count and then looks
// whether it sleeps. All these accesses are sequentially consistent, so one sees the other.
#include "models/workload/relay.h"

#include <signal.h>
#include <time.h>

enum { MOMENT_NS = 50000000, SECOND_NS = 1000000000 };

static bool holds_eighths(const sl_relay *relay, uint64_t eighths) {
  uint64_t taken = relay->user.items, taken_bytes = relay->user.bytes;
  return (relay->worker.items - taken) * 8 >= relay->slots * eighths ||
         (relay->worker.bytes - taken_bytes) * 8 >= relay->max_bytes * eighths;
}

static void wake(sl_relay *relay, sl_relay_side *sleeper) {
  pthread_mutex_lock(&relay->lock);
  sleeper->sleeps = false;
  pthread_mutex_unlock(&relay->lock);
  pthread_cond_broadcast(&relay->changed);
}

static void free_locks(sl_relay *relay) {
  pthread_cond_destroy(&relay->changed);
  pthread_mutex_destroy(&relay->lock);
}

bool sl_relay_start(sl_relay *relay, uint64_t slots, uint64_t max_bytes, void *(*work)(void *),
                    void *context) {
  *relay = (sl_relay){.slots = slots, .max_bytes = max_bytes};
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&relay->changed, &attributes);
  pthread_condattr_destroy(&attributes);
  pthread_mutex_init(&relay->lock, NULL);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started = pthread_create(&relay->thread, NULL, work, context) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (!started)
    free_locks(relay);
  return started;
}

void sl_relay_stop(sl_relay *relay) {
  relay->stopping = true;
  wake(relay, &relay->worker);
  pthread_join(relay->thread, NULL);
  free_locks(relay);
}

bool sl_relay_wait_for_room(sl_relay *relay) {
  if (holds_eighths(relay, 8)) {
    pthread_mutex_lock(&relay->lock);
    for (relay->worker.sleeps = true; holds_eighths(relay, 4) && !relay->stopping;
         relay->worker.sleeps = true)
      pthread_cond_wait(&relay->changed, &relay->lock);
    relay->worker.sleeps = false;
    pthread_mutex_unlock(&relay->lock);
  }
  return !relay->stopping;
}

void sl_relay_give(sl_relay *relay, uint64_t bytes, bool urgent) {
  relay->worker.bytes += bytes;
  relay->worker.items++;
  if (relay->user.sleeps && (urgent || holds_eighths(relay, 1)))
    wake(relay, &relay->user);
}

static bool has_item(const sl_relay *relay) {
  return relay->worker.items != relay->user.items;
}

bool sl_relay_wait_for_item(sl_relay *relay) {
  if (has_item(relay))
    return true;
  struct timespec until;
  clock_gettime(CLOCK_MONOTONIC, &until);
  until.tv_sec += (until.tv_nsec + MOMENT_NS) / SECOND_NS;
  until.tv_nsec = (until.tv_nsec + MOMENT_NS) % SECOND_NS;
  pthread_mutex_lock(&relay->lock);
  do
    relay->user.sleeps = true;
  while (!has_item(relay) && pthread_cond_timedwait(&relay->changed, &relay->lock, &until) == 0);
  relay->user.sleeps = false;
  pthread_mutex_unlock(&relay->lock);
  return has_item(relay);
}

void sl_relay_take(sl_relay *relay, uint64_t bytes) {
  relay->user.bytes += bytes;
  relay->user.items++;
  if (relay->worker.sleeps && !holds_eighths(relay, 4))
    wake(relay, &relay->worker);
}
