#include "lab/commands/judge/quantity.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define L1 "l1tex__t_sectors_pipe_lsu_mem_global_op_"
#define L2 "lts__t_sectors_srcunit_tex_op_"

static const char HWKEEP[] = "hwkeep", LATENCY[] = "load_latency_cycles";

static const struct {
  const char *name, *ncu_name;
} short_names[] = {
    {"cycles", "gpc__cycles_elapsed.avg"},        {"l1_loads", L1 "ld.sum"},
    {"l1_load_hits", L1 "ld_lookup_hit.sum"},     {"l1_stores", L1 "st.sum"},
    {"l1_store_hits", L1 "st_lookup_hit.sum"},    {"l2_reads", L2 "read.sum"},
    {"l2_read_hits", L2 "read_lookup_hit.sum"},   {"l2_writes", L2 "write.sum"},
    {"l2_write_hits", L2 "write_lookup_hit.sum"}, {"dram_reads", "dram__sectors_read.sum"},
    {"dram_writes", "dram__sectors_write.sum"},
};

static bool fail_unknown(const char *name, const char *nearest, sl_error *error) {
  if (nearest)
    return sl_fail(error, SL_BAD_INPUT, "unknown metric '%s'; did you mean %s?", name, nearest);
  sl_error_set(error, SL_BAD_INPUT, "unknown metric '%s'; use %s, %s,", name, HWKEEP, LATENCY);
  for (size_t i = 0; i < SL_COUNT(short_names); i++)
    sl_error_append(error, " %s,", short_names[i].name);
  sl_error_append(error, " or an ncu name from `sectorlab run --format json`");
  return false;
}

static bool is_called(sl_suggestion *suggestion, const char *candidate) {
  sl_suggestion_offer(suggestion, candidate);
  return !strcasecmp(suggestion->word, candidate);
}

static bool find_metric(const char *name, size_t *metric, sl_error *error) {
  sl_suggestion suggestion = {.word = name};
  if (is_called(&suggestion, HWKEEP))
    return sl_fail(error, SL_BAD_INPUT, "%s is a ratio already: l2_writes / l1_stores", HWKEEP);
  *metric = is_called(&suggestion, LATENCY) ? LAB_LOAD_LATENCY : LAB_NO_METRIC;
  for (size_t i = 0; i < SL_COUNT(short_names); i++)
    if (is_called(&suggestion, short_names[i].name))
      *metric = lab_metric_index(short_names[i].ncu_name);
  for (size_t i = 0; i < LAB_METRICS; i++) {
    const lab_metric *known = &lab_metrics[i];
    if (is_called(&suggestion, known->name))
      *metric = i;
    for (size_t other = 0; other < SL_COUNT(known->other_names) && known->other_names[other];
         other++)
      if (is_called(&suggestion, known->other_names[other]))
        *metric = i;
  }
  return *metric != LAB_NO_METRIC || fail_unknown(name, suggestion.best, error);
}

bool lab_quantity_parse(lab_quantity *quantity, const char *text, sl_error *error) {
  char copy[sizeof quantity->name];
  if (strlen(text) >= sizeof copy)
    return sl_fail(error, SL_BAD_INPUT, "'%.60s...' is too long for a metric", text);
  *quantity = (lab_quantity){.denominator = LAB_NO_METRIC, .is_hwkeep = !strcasecmp(text, HWKEEP)};
  snprintf(quantity->name, sizeof quantity->name, "%s", text);
  snprintf(copy, sizeof copy, "%s", quantity->is_hwkeep ? "l2_writes / l1_stores" : text);
  if (find_metric(sl_trim(copy), &quantity->numerator, &(sl_error){0})) // "L1/TEX Hit Rate" is one
    return true;
  char *slash = strchr(copy, '/');
  if (slash)
    *slash = '\0';
  return find_metric(sl_trim(copy), &quantity->numerator, error) &&
         (!slash || find_metric(sl_trim(slash + 1), &quantity->denominator, error));
}

double lab_quantity_of(const lab_quantity *quantity, const double values[LAB_NO_METRIC]) {
  double under = quantity->denominator == LAB_NO_METRIC ? 1 : values[quantity->denominator];
  return under > 0 ? values[quantity->numerator] / under : NAN;
}

static bool parse_number(char *text, double *value) {
  return sl_parse_decimal(sl_trim(text), value) && *value < 1e18;
}

static bool fail_form(const char *expected, const char *text, sl_error *error) {
  return sl_fail(error, SL_BAD_INPUT, "expected %s, not '%.60s'%s", expected, text,
                 strchr(text, ',') ? "; write numbers with a decimal point and no commas" : "");
}

bool lab_range_parse(lab_range *range, const char *text, sl_error *error) {
  char copy[128];
  bool ok = (size_t)snprintf(copy, sizeof copy, "%s", text) < sizeof copy;
  char *to = strstr(copy, "to");
  if (to)
    *to = '\0';
  if (!ok || !parse_number(copy, &range->low) || !parse_number(to ? to + 2 : copy, &range->high))
    return fail_form("a number, or a range such as 0.25 to 0.26", text, error);
  return range->low <= range->high ||
         sl_fail(error, SL_BAD_INPUT, "the range %s is empty; put the lower end first", text);
}

bool lab_range_holds(lab_range range, double value) {
  const double rounding = 1e-12; // keeps an end included after a division
  return value >= range.low * (1 - rounding) && value <= range.high * (1 + rounding);
}

static bool add_term(lab_tolerance *tolerance, char *text) {
  text = sl_trim(text);
  char *percent = strchr(text, '%');
  bool is_share = percent && !percent[1];
  if (is_share)
    *percent = '\0';
  double value = 0;
  if (!parse_number(text, &value))
    return false;
  *(is_share ? &tolerance->share : &tolerance->amount) += is_share ? value / 100 : value;
  return true;
}

bool lab_tolerance_parse(lab_tolerance *tolerance, const char *text, sl_error *error) {
  *tolerance = (lab_tolerance){0};
  char copy[128];
  bool ok = (size_t)snprintf(copy, sizeof copy, "%s", text) < sizeof copy;
  char *plus = strchr(copy, '+');
  if (plus)
    *plus = '\0';
  if (!ok || !add_term(tolerance, copy) || (plus && !add_term(tolerance, plus + 1)))
    return fail_form("a tolerance such as 5%, 600 or 10% + 600", text, error);
  return tolerance->share < 1 || sl_fail(error, SL_BAD_INPUT, "a tolerance must be below 100%%");
}

lab_range lab_range_widened(lab_range range, lab_tolerance tolerance) {
  return (lab_range){fmax(0, range.low * (1 - tolerance.share) - tolerance.amount),
                     range.high * (1 + tolerance.share) + tolerance.amount};
}

lab_text lab_value_text(double value) {
  if (value >= 999.95 && value < 1e19)
    return lab_grouped((uint64_t)round(value));
  return isfinite(value) ? lab_text_of("%.4g", value) : (lab_text){"undefined"};
}

lab_text lab_range_text(lab_range range) {
  return lab_text_of(range.high > range.low ? "%s to %s" : "%s", lab_value_text(range.low).text,
                     lab_value_text(range.high).text);
}
