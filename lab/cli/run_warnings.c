#include "lab/cli/run_warnings.h"

#include "lab/cli/outcome.h"
#include "lab/cli/output.h"

#include <string.h>

enum { MAX_NAMED_RUNS = 6 };

void lab_run_warnings_add(lab_run_warnings *all, const sl_warning *warning, const char *run_name,
                          sl_arena *arena) {
  for (size_t i = 0; i < lab_warnings.count; i++)
    if (!strcmp(lab_warnings.items[i].text, warning->text))
      return;
  size_t at = 0;
  while (at < all->count && strcmp(all->items[at].warning.text, warning->text) != 0)
    at++;
  if (at == LAB_MAX_RUN_WARNINGS) {
    all->unlisted++;
    return;
  }
  if (at == all->count)
    all->items[all->count++].warning =
        (sl_warning){warning->severity, (char *)sl_arena_format(arena, "%s", warning->text)};
  const char **names = &all->items[at].run_names;
  if (all->items[at].run_count++ < MAX_NAMED_RUNS)
    *names = sl_arena_format(arena, "%s%s%s", *names ? *names : "", *names ? "; " : "", run_name);
  lab_warnings.lost |= arena->failed;
}

void lab_run_warnings_report(const lab_run_warnings *all, size_t run_count, const char *noun) {
  for (size_t i = 0; i < all->count; i++) {
    const sl_warning *warning = &all->items[i].warning;
    size_t count = all->items[i].run_count;
    if (count == run_count)
      sl_warn(&lab_warnings, warning->severity, "%s", warning->text);
    else
      sl_warn(&lab_warnings, warning->severity, "%zu of %s (%s%s): %s", count,
              lab_count(run_count, noun).text, all->items[i].run_names,
              count > MAX_NAMED_RUNS ? "; ..." : "", warning->text);
  }
  if (all->unlisted)
    sl_warn(&lab_warnings, SL_WARNING, "%zu more warnings are not listed; each %s has its own",
            all->unlisted, noun);
}
