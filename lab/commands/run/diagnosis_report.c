// The part of --explain that says why: the bound, the parts of the load latency, and the SMs.
#include "lab/commands/run/report.h"

#include <inttypes.h>
#include <math.h>

enum { SMS_PER_ROW = 8 };

static const char *const place_texts[SL_PLACES] = {
    "room in L1's queue", "L1",           "the merge buffer",
    "TLB misses",         "the crossbar", "the arbiters",
    "the fabric",         "L2",           "DRAM",
    "DRAM's rows",        "DRAM refresh"};

// Such as "FP64 of sm3".
static lab_text busiest_of(const sl_usage_report *usage, sl_resource resource) {
  const sl_use *use = &usage->uses[resource];
  if (!use->part)
    return lab_text_of("%s", "");
  if (resource == SL_USE_LAUNCH)
    return lab_text_of("%s", use->part);
  if (resource == SL_USE_L2)
    return lab_text_of("mean of the slices");
  const char *unit = resource <= SL_USE_CROSSBAR ? "sm"
                     : resource == SL_USE_DRAM   ? "channel "
                                                 : "slice";
  return lab_text_of("%s%u: %s", unit, use->unit, use->part);
}

static lab_text bound_text(const sl_usage_report *usage) {
  static const char *const texts[SL_RESOURCES] = {
      "the launch",   "instruction issue", "a pipe", "shared memory", "L1",
      "the crossbar", "one hot slice",     "L2",     "the fabric",    "DRAM"};
  if (usage->bound == SL_USE_LATENCY)
    return lab_text_of("latency, at %.*f%% occupancy: nothing is near its peak",
                       usage->occupancy < 0.01 ? 2 : 0, 100 * usage->occupancy);
  return lab_text_of("%s (%s), %.0f%% of the time", texts[usage->bound],
                     busiest_of(usage, usage->bound).text, 100 * usage->uses[usage->bound].share);
}

void lab_print_bound(const sl_usage_report *usage) {
  printf("\n  bound by %s\n", bound_text(usage).text);
  lab_table table = {.omits_headings = true, .indent = 4};
  for (sl_resource resource = 0; resource < SL_RESOURCES; resource++)
    if (usage->uses[resource].share > 0)
      LAB_ROW(&table, {NULL, "", LAB_TEXT(sl_resource_name(resource)), .width = 10},
              {NULL, "", LAB_PERCENT(100 * usage->uses[resource].share), .width = 6},
              {NULL, "", LAB_TEXT(busiest_of(usage, resource).text)});
  lab_table_end(&table);
}

// Where the loads wait longest, or SL_PLACES if that is for less than a cycle.
static sl_place longest_wait(const lab_parts *parts) {
  sl_place longest = 0;
  for (sl_place place = 0; place < SL_PLACES; place++)
    longest = parts->cycles[place][1] > parts->cycles[longest][1] ? place : longest;
  return parts->cycles[longest][1] < 1 ? SL_PLACES : longest;
}

static double mean_of(const lab_parts *parts) {
  return lab_parts_sum(parts, false) + lab_parts_sum(parts, true);
}

static void add_parts_row(lab_table *table, const char *name, const double *all,
                          const double *slowest) {
  LAB_ROW(table, {NULL, "mean load latency", LAB_TEXT(name), .width = 16},
          {NULL, "fixed", LAB_DECIMAL(all[0], 1), .width = 8},
          {NULL, "waiting", LAB_DECIMAL(all[1], 1), .width = 8},
          {NULL, "slowest 1%: fixed", LAB_DECIMAL(slowest[0], 1), .gap = 4},
          {NULL, "waiting", LAB_DECIMAL(slowest[1], 1), .width = 8});
}

// Queues fill backwards from a bottleneck, so the longest wait may be far in front of its cause.
static const char *cause_behind(sl_place place, const sl_usage_report *usage) {
  if (!usage || place == SL_AT_TLB)
    return NULL;
  if (usage->bound == SL_USE_DRAM && place < SL_AT_DRAM)
    return "DRAM";
  if ((usage->bound == SL_USE_SLICE || usage->bound == SL_USE_L2) && place < SL_AT_FABRIC)
    return "L2";
  if (usage->bound == SL_USE_FABRIC && place < SL_AT_FABRIC)
    return "the fabric";
  return usage->bound == SL_USE_CROSSBAR && place < SL_AT_CROSSBAR ? "the crossbar" : NULL;
}

void lab_print_breakdown(const lab_breakdown *breakdown, const sl_usage_report *usage) {
  const lab_parts *all = &breakdown->all, *slowest = &breakdown->slowest;
  if (!all->loads)
    return;
  lab_table table = {.title = "", .heading_indent = 2, .indent = 4};
  for (sl_place place = 0; place < SL_PLACES; place++)
    if (all->cycles[place][0] + all->cycles[place][1] > 0)
      add_parts_row(&table, sl_place_name(place), all->cycles[place], slowest->cycles[place]);
  add_parts_row(&table, "sum", (double[]){lab_parts_sum(all, false), lab_parts_sum(all, true)},
                (double[]){lab_parts_sum(slowest, false), lab_parts_sum(slowest, true)});
  lab_table_end(&table);
  printf("  a load takes %.1f cycles, and the slowest 1%% take %.1f\n", mean_of(all),
         mean_of(slowest));
  sl_place cause = longest_wait(slowest);
  if (cause == SL_PLACES)
    return;
  const char *behind = cause_behind(cause, usage);
  printf("  the slowest wait longest for %s%s%s\n", place_texts[cause],
         behind ? ", as queues fill backwards from " : "", behind ? behind : "");
}

// Jain's index of those that are above 0: 1 if all are equal, and 1/n if one has all. NaN for none.
static double fairness_of(const double *values, uint32_t count) {
  double sum = 0, squares = 0, taking_part = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (!(values[i] > 0))
      continue;
    sum += values[i];
    squares += values[i] * values[i];
    taking_part++;
  }
  return taking_part > 0 ? sum * sum / taking_part / squares : NAN;
}

typedef struct by_sm {
  double latencies[SL_MAX_SMS]; // NaN without loads
  double percents[SL_MAX_SMS];  // of the arbiters' grants
  uint32_t used;                // the SMs up to the last that has had either
} by_sm;

static by_sm by_sm_of(const lab_diagnosis *diagnosis, uint32_t count) {
  by_sm made = {0};
  uint64_t grants = 0;
  for (uint32_t sm = 0; sm < count; sm++)
    grants += diagnosis->usage.grants[sm];
  for (uint32_t sm = 0; sm < count; sm++) {
    lab_sm_loads own = diagnosis->sms[sm];
    made.latencies[sm] = own.loads ? (double)own.cycles / (double)own.loads : NAN;
    made.percents[sm] = 100 * (double)diagnosis->usage.grants[sm] / (double)sl_max(grants, 1);
    made.used = own.loads || diagnosis->usage.grants[sm] ? sm + 1 : made.used;
  }
  return made;
}

static void print_by_sm(const char *title, const double *values, uint32_t count, int places) {
  double fairness = fairness_of(values, count);
  if (count < 2 || isnan(fairness))
    return;
  printf("\n  %s by SM; fairness %.3f", title, fairness);
  for (uint32_t sm = 0; sm < count; sm++) {
    if (sm % SMS_PER_ROW == 0)
      printf("\n  %5u:", sm);
    printf(" %8s", isnan(values[sm]) ? "-" : lab_text_of("%.*f", places, values[sm]).text);
  }
  putchar('\n');
}

void lab_print_sms(const lab_diagnosis *diagnosis, uint32_t count) {
  by_sm sms = by_sm_of(diagnosis, count);
  print_by_sm("mean load latency", sms.latencies, sms.used, 0);
  print_by_sm("percent of the arbiters' grants", sms.percents, sms.used, 2);
}

static json_t *by_place(const lab_parts *parts, bool with_fixed, bool with_waits) {
  json_t *object = json_object();
  for (sl_place place = 0; place < SL_PLACES; place++) {
    const double *cycles = parts->cycles[place];
    LAB_JSON_ADD(object, {sl_place_name(place),
                          LAB_DECIMAL(with_fixed * cycles[0] + with_waits * cycles[1], 3)});
  }
  return object;
}

static json_t *add_parts(json_t *object, const lab_parts *parts) {
  sl_place cause = longest_wait(parts);
  return LAB_JSON_ADD(
      object, {"loads", LAB_COUNT(parts->loads)},
      {"load_latency_mean", LAB_DECIMAL(mean_of(parts), 3), .is_missing = !parts->loads},
      {"load_latency_parts", LAB_NESTED(by_place(parts, true, true))},
      {"fixed_parts", LAB_NESTED(by_place(parts, true, false))},
      {"waiting_parts", LAB_NESTED(by_place(parts, false, true))},
      {"longest_wait", LAB_TEXT(cause == SL_PLACES ? NULL : sl_place_name(cause))});
}

json_t *lab_breakdown_json(json_t *object, const lab_breakdown *breakdown) {
  return LAB_JSON_ADD(add_parts(object, &breakdown->all),
                      {"slowest", LAB_NESTED(add_parts(json_object(), &breakdown->slowest))});
}

json_t *lab_diagnosis_json(json_t *object, const lab_diagnosis *diagnosis, uint32_t sm_count) {
  const sl_usage_report *usage = &diagnosis->usage;
  json_t *uses = json_object();
  for (sl_resource resource = 0; resource < SL_RESOURCES; resource++)
    LAB_JSON_ADD(uses,
                 {sl_resource_name(resource), LAB_PERCENT(100 * usage->uses[resource].share)});
  by_sm sms = by_sm_of(diagnosis, sm_count);
  lab_table table = {.format = LAB_JSON};
  for (uint32_t sm = 0; sm < sm_count; sm++)
    LAB_ROW(&table, {"loads", LAB_COUNT(diagnosis->sms[sm].loads)},
            {"load_latency_mean", LAB_DECIMAL(sms.latencies[sm], 1)},
            {"grants_percent", LAB_PERCENT(sms.percents[sm])});
  json_t *fairness = LAB_OBJECT({"latency", LAB_DECIMAL(fairness_of(sms.latencies, sm_count), 4)},
                                {"grants", LAB_DECIMAL(fairness_of(sms.percents, sm_count), 4)});
  LAB_JSON_ADD(object, {"bound", LAB_TEXT(sl_resource_name(usage->bound))},
               {"use_percent", LAB_NESTED(uses)},
               {"occupancy_percent", LAB_PERCENT(100 * usage->occupancy)},
               {"sms", LAB_NESTED(lab_table_end(&table))}, {"fairness", LAB_NESTED(fairness)});
  return lab_breakdown_json(object, &diagnosis->breakdown);
}
