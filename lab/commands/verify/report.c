// What `sectorlab verify` has covered, as a table or as JSON.
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/commands/verify/campaign.h"

enum { NAME_WIDTH = 32, COLUMN_WIDTH = 10 };

static sl_block_kind kind_of(const lab_campaign *campaign) {
  return campaign->sizes[0].shape.kind;
}

static const lab_size_result *end_of_sizes(const lab_campaign *campaign) {
  return campaign->sizes + campaign->sizes_begun;
}

static uint64_t total_cycles(const lab_campaign *campaign) {
  uint64_t cycles = 0;
  for (const lab_size_result *size = campaign->sizes; size < end_of_sizes(campaign); size++)
    for (size_t i = 0; i < size->stimulus_count; i++)
      cycles += size->stimuli[i].cycles;
  return cycles;
}

static bool was_met(const lab_campaign *campaign, size_t point) {
  for (const lab_size_result *size = campaign->sizes; size < end_of_sizes(campaign); size++)
    if (size->cover_counts[point])
      return true;
  return false;
}

static void print_heading(const lab_campaign *campaign, const char *title) {
  if (!*sl_shape_size(&campaign->sizes[0].shape).text) {
    printf("\n%s\n", title);
    return;
  }
  printf("\n%-*s", NAME_WIDTH, title);
  for (const lab_size_result *size = campaign->sizes; size < end_of_sizes(campaign); size++)
    printf(" %*s", COLUMN_WIDTH, sl_shape_size(&size->shape).text);
  putchar('\n');
}

static void print_stimuli(const lab_campaign *campaign) {
  print_heading(campaign, "Cycles passed");
  for (size_t i = 0; i < campaign->sizes[0].stimulus_count; i++) {
    printf("  %-*s", NAME_WIDTH - 2, campaign->sizes[0].stimuli[i].name);
    for (const lab_size_result *size = campaign->sizes; size < end_of_sizes(campaign); size++)
      printf(" %*s", COLUMN_WIDTH,
             i < size->stimulus_count ? lab_grouped(size->stimuli[i].cycles).text : "-");
    putchar('\n');
  }
}

static void print_cover_points(const lab_campaign *campaign) {
  print_heading(campaign, "Cover points hit");
  const char *const *names = sl_cover_point_names(kind_of(campaign));
  size_t count = 0, met = 0;
  for (; names[count]; count++) {
    printf("  %-*s", NAME_WIDTH - 2, names[count]);
    for (const lab_size_result *size = campaign->sizes; size < end_of_sizes(campaign); size++)
      printf(" %*s", COLUMN_WIDTH, lab_grouped(size->cover_counts[count]).text);
    putchar('\n');
    met += was_met(campaign, count);
  }
  printf("\npassed: %s, %zu of %zu cover points hit\n",
         lab_count(total_cycles(campaign), "cycle").text, met, count);
}

void lab_campaign_print_table(const lab_campaign *campaign, const sl_error *outcome) {
  const lab_subject *subject = &campaign->subject;
  printf("%s: %s against %s\n", campaign->block,
         subject->choice.source ? lab_shortened(subject->choice.source->files[0], 100).text
                                : "our RTL",
         subject->choice.mode == SL_COSIM_RTL ? "the contract"
         : subject->site.native_map           ? "the map's C function"
                                              : "the C reference model");
  print_stimuli(campaign);
  if (outcome->status == SL_OK) {
    print_cover_points(campaign);
    return;
  }
  const lab_size_result *last = end_of_sizes(campaign) - 1;
  printf("\nfailed in '%s'%s%s\n", last->stimuli[last->stimulus_count - 1].name,
         *sl_shape_size(&last->shape).text ? " at size " : "", sl_shape_size(&last->shape).text);
}

static json_t *text_or_null(const char *text) {
  return *text ? lab_json_text(text) : json_null();
}

static json_t *size_as_json(const lab_size_result *size) {
  json_t *cycles = json_object(), *situations = json_object();
  for (size_t i = 0; i < size->stimulus_count; i++)
    json_object_set_new(cycles, size->stimuli[i].name,
                        json_integer((json_int_t)size->stimuli[i].cycles));
  const char *const *names = sl_cover_point_names(size->shape.kind);
  for (size_t i = 0; names[i]; i++)
    json_object_set_new(situations, names[i], json_integer((json_int_t)size->cover_counts[i]));
  return json_pack("{so so so}", "size", text_or_null(sl_shape_size(&size->shape).text), "cycles",
                   cycles, "situations", situations);
}

static json_t *failure_as_json(const lab_campaign *campaign, const sl_error *outcome) {
  if (outcome->status == SL_OK)
    return json_null();
  const lab_size_result *last = end_of_sizes(campaign) - 1;
  const lab_failure_files *files = &campaign->files;
  return json_pack("{so so ss so so so}", "message", lab_json_text(outcome->message), "size",
                   text_or_null(sl_shape_size(&last->shape).text), "stimulus",
                   last->stimuli[last->stimulus_count - 1].name, "replay",
                   text_or_null(files->replay_path), "replay_cycles",
                   *files->replay_path ? json_integer((json_int_t)files->cycles) : json_null(),
                   "waveform", text_or_null(files->waves_path));
}

bool lab_campaign_print_json(const lab_campaign *campaign, const sl_error *outcome,
                             sl_error *error) {
  json_t *sizes = json_array(), *missed = json_array();
  for (const lab_size_result *size = campaign->sizes; size < end_of_sizes(campaign); size++)
    json_array_append_new(sizes, size_as_json(size));
  const char *const *names = sl_cover_point_names(kind_of(campaign));
  for (size_t i = 0; names[i]; i++)
    if (!was_met(campaign, i))
      json_array_append_new(missed, json_string(names[i]));
  json_t *report = json_pack(
      "{si ss ss sI sb sI so so so so}", "format", 1, "block", campaign->block, "check",
      campaign->subject.choice.mode == SL_COSIM_RTL ? "contract" : "twin", "seed",
      (json_int_t)campaign->seed, "passed", outcome->status == SL_OK, "cycles",
      (json_int_t)total_cycles(campaign), "sizes", sizes, "situations_missed", missed, "failure",
      failure_as_json(campaign, outcome), "warnings", lab_json_warnings(&lab_warnings));
  return lab_json_write(stdout, report, true, error);
}
