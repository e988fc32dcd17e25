// The comparison for a terminal.
#include "lab/commands/correlate/reports.h"

#include <inttypes.h>
#include <string.h>

static void print_launch(const char *side, const sl_ncu_launch *launch) {
  printf("  %-9s %s: %s\n", side, lab_launch_text(launch).text,
         lab_shortened(launch->name, 70).text);
}

static void print_kernel(const lab_comparison *comparison, const lab_kernel *kernel) {
  const lab_launch *ours = kernel->ours;
  printf("\n%s, %s, %s\n", lab_kernel_text(comparison, kernel, 40).text,
         lab_shape_text(ours->launch).text, lab_match_phrases[ours->kind]);
  print_launch("hardware", ours->partner->launch);
  print_launch("model", ours->launch);
  if (kernel->pair->left_out)
    printf("  ! traffic is left out of this run: %s\n",
           lab_shortened(kernel->pair->left_out, 120).text);
  lab_report_values(kernel, (lab_table){.indent = 2});
}

static bool same_list(const lab_unmatched *a, const lab_unmatched *b) {
  return a->pair == b->pair && a->is_exported == b->is_exported;
}

// Whether `b` is the next launch after `a`, and of the same kind.
static bool continues(const lab_unmatched *a, const lab_unmatched *b) {
  const sl_ncu_launch *first = a->launch->launch, *second = b->launch->launch;
  return same_list(a, b) && first->id + 1 == second->id && !strcmp(first->name, second->name) &&
         lab_shapes_agree(first, second);
}

static void print_unmatched(const lab_comparison *comparison) {
  const lab_unmatched *list = comparison->unmatched;
  for (size_t first = 0, last = 0; first < comparison->unmatched_count; first = ++last) {
    const lab_pair *pair = list[first].pair;
    if (!first || !same_list(&list[first - 1], &list[first]))
      printf("\nunmatched launches of %s\n",
             lab_shortened(list[first].is_exported ? pair->export_path : pair->input, 120).text);
    while (last + 1 < comparison->unmatched_count && continues(&list[last], &list[last + 1]))
      last++;
    const sl_ncu_launch *launch = list[first].launch->launch;
    lab_text ids = lab_text_of(last > first ? "%" PRIu64 "-%" PRIu64 : "%" PRIu64, launch->id,
                               list[last].launch->launch->id);
    printf("  %-9s %-56s %s\n", ids.text, lab_shortened(launch->name, 56).text,
           lab_shape_text(launch).text);
  }
}

void lab_comparison_print_table(const lab_comparison *comparison) {
  for (size_t i = 0; i < comparison->kernel_count; i++) {
    const lab_pair *pair = comparison->kernels[i].pair;
    if (!i || pair != comparison->kernels[i - 1].pair)
      printf("%s%s against %s\n%s\n", i ? "\n" : "", lab_shortened(pair->input, 120).text,
             lab_shortened(pair->export_path, 120).text, lab_model_text(pair).text);
    print_kernel(comparison, &comparison->kernels[i]);
  }
  print_unmatched(comparison);
  if (comparison->kernel_count > 1)
    lab_report_agreement(comparison, (lab_table){.title = "", .indent = 2});
  printf(
      "\n%zu kernel%s compared, %zu launch%s unmatched; accesses are counted in 32-byte sectors\n",
      comparison->kernel_count, comparison->kernel_count == 1 ? "" : "s",
      comparison->unmatched_count, comparison->unmatched_count == 1 ? "" : "es");
}
