#include "lab/commands/verify/prebuild.h"

#include <pthread.h>
#include <stdio.h>

enum { MAX_AT_ONCE = 4 }; // a compiler takes about 200 MB

typedef struct build {
  const sl_block_shape *shape;
  const sl_rtl_source *source;
  pthread_t thread;
  bool has_started;
} build;

static void print(void *context, const char *text) {
  (void)context;
  fputs(text, stderr);
}

static void *run_build(void *context) {
  const build *self = context;
  sl_error later;
  sl_module_load(self->shape, self->source, &(sl_rtl_options){.print = print}, &later);
  return NULL;
}

void lab_campaign_prebuild(const lab_campaign *campaign) {
  build builds[MAX_AT_ONCE];
  size_t count = campaign->size_count > 1 ? sl_min(campaign->size_count, MAX_AT_ONCE) : 0;
  for (size_t i = 0; i < count; i++) {
    builds[i] =
        (build){.shape = &campaign->sizes[i].shape, .source = campaign->subject.choice.source};
    builds[i].has_started = pthread_create(&builds[i].thread, NULL, run_build, &builds[i]) == 0;
  }
  for (size_t i = 0; i < count; i++)
    if (builds[i].has_started)
      pthread_join(builds[i].thread, NULL);
}
