// sectorlab run: a workload through the model, with a report for each kernel.
#include "lab/cli/distinct_files.h"
#include "lab/cli/heap.h"
#include "lab/cli/input.h"
#include "lab/cli/outcome.h"
#include "lab/commands/commands.h"
#include "lab/commands/run/dram_trace.h"
#include "lab/commands/run/report.h"
#include "lab/commands/run/slow_load.h"

#include <inttypes.h>
#include <sys/stat.h>

typedef struct run_options {
  lab_format format;
  bool explain;
  lab_quarry follow;
  const char *dram_trace;
  sl_selection kernels;
  unsigned threads;
  lab_defines defines;
  lab_model_options model;
  sl_rtl_settings rtl;
  sl_wave_settings waves;
} run_options;

static bool take_kernels(void *selection, const char *value, sl_error *error) {
  return sl_selection_add(selection, value, error);
}

static const lab_option selection_options[] = {
    {"--kernels", "WHICH", "only these launches: 3,5-9 or a glob of names; repeatable",
     take_kernels, 0},
    {0},
};

static bool take_follow(void *target, const char *value, sl_error *error) {
  lab_quarry *quarry = target;
  *quarry = (lab_quarry){.latency_cycles = strcmp(value, "slowest") ? 0 : UINT64_MAX};
  return quarry->latency_cycles ||
         (sl_parse_u64(value + (*value == '#'), &quarry->id) && quarry->id) ||
         sl_fail(error, SL_BAD_INPUT, "'%.100s' is neither slowest nor a request's id", value);
}

static const lab_option output_options[] = {
    {"--format", "FORMAT", "table (default), json, csv or accelsim", lab_take_any_format, 0},
    {"--explain", NULL, "add what bounds each kernel, and where its loads spend their time", NULL,
     offsetof(run_options, explain)},
    {"--follow", "WHICH", "add the journey of one request: its id, or slowest", take_follow,
     offsetof(run_options, follow)},
    {"--dram-trace", "FILE", "write what reaches DRAM as a LoadStoreTrace for Ramulator 2", NULL,
     offsetof(run_options, dram_trace)},
    {0},
};

static bool add_kernel(lab_report *report, const lab_report_format *format,
                       const sl_kernel_result *kernel, sl_error *error) {
  if (!report->kernels && format->begin)
    format->begin(report);
  sl_ncu_view view = {0};
  sl_ncu_view_add(&view, kernel);
  sl_ncu_view_add(&report->total, kernel);
  sl_counters_add(&report->sum, &kernel->counters);
  report->flushed_sectors += kernel->flushed_sectors;
  report->kernels++;
  if (format == &lab_table_report &&
      !lab_summary_add(&report->summary, kernel,
                       report->explanation ? &report->diagnosis->usage : NULL, error))
    return false;
  if (!format->kernel)
    return lab_kernel_rows_add(&report->rows, kernel, error);
  format->kernel(report, kernel, &view);
  return !lab_scratch.failed || sl_fail_memory(error);
}

// Bad input before the first result leaves standard output empty.
static void finish(const lab_report *report, const lab_report_format *format,
                   const sl_error *error) {
  if (!report->kernels && error->status != SL_OK && error->status != SL_CHECK_FAILED)
    return;
  if (!report->kernels && format->begin)
    format->begin(report);
  format->end(report, error);
}

// What watches the run, as the options ask.
typedef struct monitors {
  lab_explanation *explanation;
  lab_diagnosis *diagnosis;
  lab_dram_trace dram_trace;
} monitors;

static bool follows(const run_options *options) {
  return options->follow.id || options->follow.latency_cycles;
}

static bool open_monitors(monitors *all, const run_options *options, sl_gpu *gpu, sl_error *error) {
  return (!options->explain || (all->explanation = lab_explanation_create(gpu, error))) &&
         (!(options->explain || follows(options)) ||
          (all->diagnosis = lab_diagnosis_create(gpu, options->explain, options->follow, error))) &&
         (!options->dram_trace ||
          lab_dram_trace_open(&all->dram_trace, options->dram_trace, gpu, error));
}

static void check_followed(const lab_diagnosis *diagnosis, sl_error *error) {
  if (error->status != SL_OK || diagnosis->in_run.journey.id)
    return;
  if (diagnosis->quarry.id)
    sl_error_set(error, SL_BAD_INPUT,
                 "--follow: no request has the id %" PRIu64
                 "; a waveform's lanes show ids after a #, and --follow slowest needs none",
                 diagnosis->quarry.id);
  else
    sl_warn(&lab_warnings, SL_WARNING, "--follow slowest: there is no load to follow");
}

static void report_kernels(lab_simulation *simulation, const run_options *options, monitors *all,
                           sl_error *error) {
  static const lab_report_format *const formats[] = {&lab_table_report, &lab_json_report,
                                                     &lab_csv_report, &lab_accelsim_report};
  const lab_report_format *format = formats[options->format];
  lab_explanation *explanation = all->explanation;
  lab_diagnosis *diagnosis = all->diagnosis;
  lab_report report = {simulation, explanation, diagnosis, .follows = follows(options)};
  for (const sl_kernel_result *kernel; (kernel = lab_simulation_next(simulation, error));) {
    if ((explanation && !lab_explanation_gather(explanation, &kernel->counters, error)) ||
        (diagnosis && !lab_diagnosis_gather(diagnosis, kernel, error)) ||
        !add_kernel(&report, format, kernel, error))
      break;
    if (explanation)
      lab_explanation_reset(explanation);
    if (diagnosis)
      lab_diagnosis_reset(diagnosis);
  }
  lab_dram_trace_close(&all->dram_trace, report.flushed_sectors, error);
  if (diagnosis)
    report.breakdown = lab_diagnosis_total(diagnosis);
  if (diagnosis && report.follows)
    check_followed(diagnosis, error);
  finish(&report, format, error);
  lab_kernel_rows_free(&report.rows);
  lab_summary_free(&report.summary);
}

static sl_workload *open_input(const char *input, const run_options *options, sl_error *error) {
  sl_workload *workload = lab_input_open(input, &options->defines, error);
  return workload && options->kernels.count
             ? sl_input_select(workload, input, &options->kernels, error)
             : workload;
}

static bool find_slow_load(const lab_simulation *simulation, run_options *options,
                           const char *input, sl_journey *journey, sl_error *error) {
  struct stat status;
  if (!sl_embedded_find(sl_builtin_kernels, input) && stat(input, &status) == 0 &&
      !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
    return sl_fail_at(error, input, 0,
                      "a trigger on a latency reads it twice, so it must be a file");
  sl_workload *workload = open_input(input, options, error);
  return workload && lab_aim_at_slow_load(simulation, workload, &options->waves, journey, error);
}

static bool simulate(run_options *options, const lab_model *model, const char *input,
                     sl_error *error) {
  sl_waves_options *waves = &options->waves.waves;
  lab_simulation simulation = {.model = model,
                               .rtl = &options->rtl,
                               .waves = &options->waves,
                               .threads = lab_thread_count(options->threads),
                               .is_monitored =
                                   options->explain || follows(options) || options->dram_trace};
  // A waveform's writer is the third thread. By default it may share a core with the reader.
  if (!options->threads && simulation.threads == 2 && waves->path)
    simulation.threads = 3;
  if (waves->path && options->follow.id && !waves->follows &&
      waves->trigger != SL_TRIGGER_REQUEST) {
    waves->follows = true;
    waves->request_id = options->follow.id;
  }
  sl_journey slow_load = {0};
  bool searches = options->waves.latency_cycles && waves->path && !model->fast;
  sl_workload *workload =
      !searches || find_slow_load(&simulation, options, input, &slow_load, error)
          ? open_input(input, options, error)
          : NULL;
  monitors all = {0};
  if (workload && lab_simulation_open(&simulation, workload, error) &&
      open_monitors(&all, options, simulation.core.gpu, error))
    report_kernels(&simulation, options, &all, error);
  bool ok = workload && lab_simulation_close(&simulation, error);
  lab_explanation_destroy(all.explanation);
  lab_diagnosis_destroy(all.diagnosis);
  sl_journey_free(&slow_load);
  return ok;
}

static bool check_options(const run_options *options, const lab_model *model, sl_error *error) {
  const char *analysis = options->explain ? "--explain" : follows(options) ? "--follow" : NULL;
  if (analysis && model->fast)
    return sl_fail(error, SL_BAD_INPUT, "%s needs --mode timed: fast mode has no times", analysis);
  if (analysis && options->format > LAB_JSON)
    return sl_fail(error, SL_BAD_INPUT, "%s needs --format table or json", analysis);
  if (options->dram_trace && model->fast)
    return sl_fail(error, SL_BAD_INPUT,
                   "--dram-trace needs --mode timed: fast mode has no order of arrival");
  if (!lab_check_distinct_from_waves("--dram-trace", options->dram_trace, options->waves.waves.path,
                                     error))
    return false;
  if (options->kernels.count && model->warm_caches)
    sl_warn(&lab_warnings, SL_NOTE, "the kernels that --kernels leaves out do not warm L2");
  return true;
}

static bool run(lab_arguments *arguments, sl_error *error) {
  run_options options = {0};
  const lab_option_group groups[] = {{"Workload", lab_define_options, &options.defines},
                                     {"Workload", selection_options, &options.kernels},
                                     {"Workload", lab_thread_options, &options.threads},
                                     {"GPU", lab_gpu_options, &options.model},
                                     {"Model", lab_mode_options, &options.model},
                                     {"Verilog", sl_cosim_options, &options.rtl},
                                     {"Waveform", sl_waveform_options, &options.waves},
                                     {"Output", output_options, &options},
                                     {"Output", lab_force_options, NULL},
                                     {0}};
  lab_model model;
  if (!lab_parse_arguments(arguments, groups, error) ||
      !lab_model_load(&model, &options.model, error))
    return false;
  sl_rtl_note_overrides(&options.rtl, &lab_warnings);
  lab_prefer_huge_pages();
  return check_options(&options, &model, error) &&
         simulate(&options, &model, arguments->words[0], error);
}

const lab_command lab_run_command = {
    .name = "run",
    .summary = "run a trace or a kernel, and print its counters",
    .operands = "INPUT",
    .min_operands = 1,
    .max_operands = 1,
    .details =
        "INPUT is an Accel-Sim trace (a folder, a kernel list or one kernel's file), a .kernel\n"
        "file, or a name from `sectorlab kernels`.\n"
        "BLOCK is merge, arbiter, hash (both set maps), or one map: hash.l1-set, hash.l2-slice,\n"
        "hash.l2-set or hash.dram.\n\n"
        "Example:\n"
        "  sectorlab run transpose_naive -D size=64 --cosim lockstep --waves transpose.fst\n",
    .main = run,
};
