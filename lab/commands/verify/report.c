// What `sectorlab verify` has covered, as a table or as JSON.
#include "bridges/verilator/inputs.h"
#include "lab/cli/outcome.h"
#include "lab/commands/verify/campaign.h"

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

static void add_count(lab_table *table, const lab_size_result *size, const uint64_t *count) {
  LAB_CELLS(table, {NULL, sl_shape_size(&size->shape).text, LAB_COUNT(count ? *count : 0),
                    .is_missing = !count, .width = 9});
}

static void print_stimuli(const lab_campaign *campaign) {
  lab_table table = {.title = "", .indent = 2};
  for (size_t i = 0; i < campaign->sizes[0].stimulus_count; i++) {
    LAB_CELLS(&table,
              {NULL, "Cycles passed", LAB_TEXT(campaign->sizes[0].stimuli[i].name), .width = 30});
    for (const lab_size_result *size = campaign->sizes; size < end_of_sizes(campaign); size++)
      add_count(&table, size, i < size->stimulus_count ? &size->stimuli[i].cycles : NULL);
    lab_table_end_row(&table);
  }
  lab_table_end(&table);
}

static void print_cover_points(const lab_campaign *campaign) {
  lab_table table = {.title = "", .indent = 2};
  const char *const *names = sl_cover_point_names(kind_of(campaign));
  size_t count = 0, met = 0;
  for (; names[count]; count++) {
    LAB_CELLS(&table, {NULL, "Cover points hit", LAB_TEXT(names[count]), .width = 30});
    for (const lab_size_result *size = campaign->sizes; size < end_of_sizes(campaign); size++)
      add_count(&table, size, &size->cover_counts[count]);
    lab_table_end_row(&table);
    met += was_met(campaign, count);
  }
  lab_table_end(&table);
  printf("\npassed: %s, %zu of %zu cover points hit\n",
         lab_count(total_cycles(campaign), "cycle").text, met, count);
}

void lab_campaign_print_table(const lab_campaign *campaign, const sl_error *outcome) {
  const lab_subject *subject = &campaign->subject;
  printf("%s: %s against %s\n", campaign->block,
         subject->choice.source
             ? lab_shortened(sl_rtl_name_of(subject->choice.source).text, 120).text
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

static const char *or_null(const char *text) {
  return *text ? text : NULL;
}

static json_t *failure_as_json(const lab_campaign *campaign, const sl_error *outcome) {
  const lab_size_result *last = end_of_sizes(campaign) - 1;
  const lab_failure_files *files = &campaign->files;
  return LAB_OBJECT({"message", LAB_TEXT(outcome->message)},
                    {"size", LAB_TEXT(or_null(sl_shape_size(&last->shape).text))},
                    {"stimulus", LAB_TEXT(last->stimuli[last->stimulus_count - 1].name)},
                    {"replay", LAB_TEXT(or_null(files->replay_path))},
                    {"replay_cycles", LAB_COUNT(files->cycles), .is_missing = !*files->replay_path},
                    {"waveform", LAB_TEXT(or_null(files->waves_path))});
}

void lab_campaign_print_json(const lab_campaign *campaign, const sl_error *outcome) {
  const char *const *names = sl_cover_point_names(kind_of(campaign));
  lab_table sizes = {.format = LAB_JSON};
  for (const lab_size_result *size = campaign->sizes; size < end_of_sizes(campaign); size++) {
    json_t *cycles = json_object(), *hits = json_object();
    for (size_t i = 0; i < size->stimulus_count; i++)
      LAB_JSON_ADD(cycles, {size->stimuli[i].name, LAB_COUNT(size->stimuli[i].cycles)});
    for (size_t i = 0; names[i]; i++)
      LAB_JSON_ADD(hits, {names[i], LAB_COUNT(size->cover_counts[i])});
    LAB_ROW(&sizes, {"size", LAB_TEXT(or_null(sl_shape_size(&size->shape).text))},
            {"cycles", LAB_NESTED(cycles)}, {"situations", LAB_NESTED(hits)});
  }
  json_t *missed = json_array();
  for (size_t i = 0; names[i]; i++)
    if (!was_met(campaign, i))
      json_array_append_new(missed, json_string(names[i]));
  bool passed = outcome->status == SL_OK;
  LAB_PRINT_JSON(
      {"block", LAB_TEXT(campaign->block)},
      {"check", LAB_TEXT(campaign->subject.choice.mode == SL_COSIM_RTL ? "contract" : "twin")},
      {"seed", LAB_COUNT(campaign->seed)}, {"passed", LAB_FLAG(passed)},
      {"cycles", LAB_COUNT(total_cycles(campaign))}, {"sizes", LAB_NESTED(lab_table_end(&sizes))},
      {"situations_missed", LAB_NESTED(missed)},
      {"failure", LAB_NESTED(passed ? NULL : failure_as_json(campaign, outcome))},
      LAB_WARNINGS_CELL);
}
