// sectorlab run: a workload through the model, with a report for each kernel.
#include "lab/cli/cores.h"
#include "lab/cli/input.h"
#include "lab/cli/outcome.h"
#include "lab/commands/commands.h"
#include "lab/commands/run/report.h"

typedef struct run_options {
  lab_format format;
  bool explain;
  unsigned threads;
  lab_defines defines;
  lab_model_options model;
  lab_rtl_options rtl;
  lab_wave_options waves;
} run_options;

static const lab_option output_options[] = {
    {"--format", "FORMAT", "table (default), json, csv or accelsim", lab_take_any_format, 0},
    {"--explain", NULL, "add occupancy, balance, latencies, waits and the busiest instructions",
     NULL, offsetof(run_options, explain)},
    {0},
};

static bool add_kernel(lab_report *report, const lab_report_format *format,
                       const sl_kernel_result *kernel, sl_error *error) {
  if (!report->kernels && !format->begin(report, error))
    return false;
  sl_ncu_view view = {0};
  sl_ncu_view_add(&view, kernel);
  sl_ncu_view_add(&report->total, kernel);
  sl_counters_add(&report->sum, &kernel->counters);
  report->flushed_sectors += kernel->flushed_sectors;
  report->kernels++;
  return format->kernel(report, kernel, &view, error);
}

// Bad input before the first result leaves standard output empty.
static void finish(const lab_report *report, const lab_report_format *format, sl_error *error) {
  if (!report->kernels && error->status != SL_OK && error->status != SL_CHECK_FAILED)
    return;
  sl_error outcome = *error;
  if ((report->kernels || format->begin(report, error)) && format->end)
    format->end(report, &outcome, error);
}

static void report_kernels(lab_simulation *simulation, sl_workload *workload,
                           const lab_report_format *format, lab_explanation *explanation,
                           sl_error *error) {
  lab_report report = {.simulation = simulation, .explanation = explanation};
  for (sl_kernel_result kernel; lab_simulation_next(simulation, workload, &kernel, error);) {
    if ((explanation && !lab_explanation_gather(explanation, &kernel.counters, error)) ||
        !add_kernel(&report, format, &kernel, error))
      break;
    if (explanation)
      lab_explanation_reset(explanation);
  }
  finish(&report, format, error);
}

static bool simulate(const run_options *options, const lab_model *model, sl_workload *workload,
                     sl_error *error) {
  static const lab_report_format *const formats[] = {&lab_table_report, &lab_json_report,
                                                     &lab_csv_report, &lab_accelsim_report};
  lab_simulation simulation;
  lab_explanation *explanation = NULL;
  if (lab_simulation_open(&simulation, model, &options->rtl, &options->waves, error) &&
      (!options->explain || (explanation = lab_explanation_create(simulation.gpu, error))))
    report_kernels(&simulation, workload, formats[options->format], explanation, error);
  bool ok = lab_simulation_close(&simulation, error);
  lab_explanation_destroy(explanation);
  return ok;
}

static bool run(lab_arguments *arguments, sl_error *error) {
  run_options options = {0};
  const lab_option_group groups[] = {{"Workload", lab_define_options, &options.defines},
                                     {"Workload", lab_thread_options, &options.threads},
                                     {"GPU", lab_gpu_options, &options.model},
                                     {"Model", lab_mode_options, &options.model},
                                     {"Verilog", lab_cosim_options, &options.rtl},
                                     {"Waveform", lab_waveform_options, &options.waves},
                                     {"Output", output_options, &options},
                                     {"Output", lab_force_options, NULL},
                                     {0}};
  lab_model model;
  if (!lab_parse_arguments(arguments, groups, error) ||
      !lab_model_load(&model, &options.model, error))
    return false;
  lab_rtl_note_overrides(&options.rtl);
  if (options.explain && (model.fast || options.format > LAB_JSON))
    return sl_fail(error, SL_BAD_INPUT, "--explain needs --mode timed, and a table or JSON");
  // The writer is the third thread. By default it may share a core with the reader.
  options.waves.waves.uses_thread = options.threads ? options.threads > 2 : lab_core_count() > 1;
  sl_workload *workload =
      lab_input_open_ahead(arguments->words[0], &options.defines, options.threads, error);
  bool ok = workload && simulate(&options, &model, workload, error);
  sl_workload_destroy(workload);
  return ok;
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
