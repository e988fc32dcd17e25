#include "models/workload/selection.h"

#include "tlm/util/demangle.h"
#include "tlm/util/text.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct sl_selector selector;

static bool add(sl_selection *selection, selector added, sl_error *error) {
  if (selection->count == SL_MAX_SELECTORS)
    return sl_fail(error, SL_BAD_INPUT, "the limit is %d numbers, ranges and names",
                   SL_MAX_SELECTORS);
  selection->selectors[selection->count++] = added;
  return true;
}

static bool add_range(sl_selection *selection, const char *start, int length, sl_error *error) {
  char text[64];
  bool fits = snprintf(text, sizeof text, "%.*s", length, start) < (int)sizeof text;
  char *dash = strchr(text, '-');
  if (dash)
    *dash = '\0';
  const char *first = sl_trim(text), *last = dash ? sl_trim(dash + 1) : first;
  selector range = {.last = UINT64_MAX};
  if (!fits || !sl_parse_u64(first, &range.first) || (*last && !sl_parse_u64(last, &range.last)) ||
      range.last < range.first)
    return sl_fail(error, SL_BAD_INPUT,
                   "'%.*s' is not a launch's number, nor a rising range such as 5-9 or 5-",
                   length < 100 ? length : 100, start);
  return add(selection, range, error);
}

bool sl_selection_add(sl_selection *selection, const char *text, sl_error *error) {
  if (text[strspn(text, "0123456789,- ")])
    return add(selection, (selector){.glob = text}, error);
  for (;; text++) {
    size_t length = strcspn(text, ",");
    if (!add_range(selection, text, (int)length, error))
      return false;
    if (!*(text += length))
      return true;
  }
}

static bool is_in_range(const selector *range, uint64_t number) {
  return range->first <= number && number <= range->last;
}

bool sl_selection_may_take(const sl_selection *selection, uint64_t number) {
  for (size_t i = 0; i < selection->count; i++)
    if (selection->selectors[i].glob || is_in_range(&selection->selectors[i], number))
      return true;
  return false;
}

typedef struct filter {
  sl_workload workload;
  const sl_selection *selection;
  bool has_matched[SL_MAX_SELECTORS];
  bool has_launched, has_ended;
} filter;

static bool takes(filter *self, const sl_launch *launch) {
  bool is_taken = false;
  for (size_t i = 0; i < self->selection->count; i++) {
    const selector *one = &self->selection->selectors[i];
    if (one->glob ? sl_name_matches(one->glob, launch->name) : is_in_range(one, launch->id))
      is_taken = self->has_matched[i] = true;
  }
  self->has_launched |= is_taken;
  return is_taken;
}

typedef struct complaint {
  char text[256];
} complaint;

static complaint complaint_about(const selector *unmatched) {
  complaint made;
  if (unmatched->glob)
    snprintf(made.text, sizeof made.text, "no kernel's name matches '%.200s'", unmatched->glob);
  else if (unmatched->last == unmatched->first || unmatched->last == UINT64_MAX)
    snprintf(made.text, sizeof made.text, "there is no launch %" PRIu64 "%s", unmatched->first,
             unmatched->last == unmatched->first ? "" : " or later");
  else
    snprintf(made.text, sizeof made.text, "there is no launch from %" PRIu64 " to %" PRIu64,
             unmatched->first, unmatched->last);
  return made;
}

static bool next_command(sl_workload *workload, sl_command *command, sl_error *error) {
  filter *self = (filter *)workload;
  sl_workload *source = workload->wrapped;
  do {
    if (!source->ops->next_command(source, command, error))
      return false;
  } while (command->kind == SL_COMMAND_LAUNCH && !takes(self, &command->launch));
  self->has_ended = command->kind == SL_COMMAND_END;
  return !self->has_ended || self->has_launched ||
         sl_fail(error, SL_BAD_INPUT, "--kernels: %s",
                 complaint_about(self->selection->selectors).text);
}

static bool next_block(sl_workload *workload, sl_thread_block *block, bool *found,
                       sl_error *error) {
  return workload->wrapped->ops->next_block(workload->wrapped, block, found, error);
}

static void warn(sl_workload *workload, sl_warnings *warnings) {
  filter *self = (filter *)workload;
  sl_workload_warn(workload->wrapped, warnings);
  for (size_t i = 0; self->has_ended && self->has_launched && i < self->selection->count; i++)
    if (!self->has_matched[i])
      sl_warn(warnings, SL_WARNING, "--kernels: %s",
              complaint_about(&self->selection->selectors[i]).text);
}

static void destroy(sl_workload *workload) {
  sl_workload_destroy(workload->wrapped);
  free(workload);
}

sl_workload *sl_select_launches(sl_workload *source, const sl_selection *selection,
                                sl_error *error) {
  static const sl_workload_ops ops = {next_command, next_block, destroy, warn};
  assert(selection->count);
  filter *self = calloc(1, sizeof *self);
  if (!self) {
    sl_workload_destroy(source);
    (void)sl_fail_memory(error);
    return NULL;
  }
  self->workload = (sl_workload){.ops = &ops, .wrapped = source};
  self->selection = selection;
  return &self->workload;
}
