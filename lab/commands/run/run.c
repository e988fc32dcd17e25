// sectorlab run: a workload through the model, with a report for each kernel.
#include "lab/cli/heap.h"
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
  sl_rtl_settings rtl;
  sl_wave_settings waves;
} run_options;

static const lab_option output_options[] = {
    {"--format", "FORMAT", "table (default), json, csv or accelsim", lab_take_any_format, 0},
    {"--explain", NULL, "add occupancy, balance, latencies, waits and the busiest instructions",
     NULL, offsetof(run_options, explain)},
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

static void report_kernels(lab_simulation *simulation, const lab_report_format *format,
                           lab_explanation *explanation, sl_error *error) {
  lab_report report = {.simulation = simulation, .explanation = explanation};
  for (const sl_kernel_result *kernel; (kernel = lab_simulation_next(simulation, error));) {
    if ((explanation && !lab_explanation_gather(explanation, &kernel->counters, error)) ||
        !add_kernel(&report, format, kernel, error))
      break;
    if (explanation)
      lab_explanation_reset(explanation);
  }
  finish(&report, format, error);
  lab_kernel_rows_free(&report.rows);
}

static bool simulate(const run_options *options, const lab_model *model, sl_workload *workload,
                     sl_error *error) {
  static const lab_report_format *const formats[] = {&lab_table_report, &lab_json_report,
                                                     &lab_csv_report, &lab_accelsim_report};
  lab_simulation simulation = {.model = model,
                               .rtl = &options->rtl,
                               .waves = &options->waves,
                               .threads = lab_thread_count(options->threads),
                               .is_monitored = options->explain};
  // A waveform's writer is the third thread. By default it may share a core with the reader.
  if (!options->threads && simulation.threads == 2 && options->waves.waves.path)
    simulation.threads = 3;
  lab_explanation *explanation = NULL;
  if (lab_simulation_open(&simulation, workload, error) &&
      (!options->explain || (explanation = lab_explanation_create(simulation.core.gpu, error))))
    report_kernels(&simulation, formats[options->format], explanation, error);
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
  if (options.explain && (model.fast || options.format > LAB_JSON))
    return sl_fail(error, SL_BAD_INPUT, "--explain needs --mode timed, and a table or JSON");
  lab_prefer_huge_pages();
  sl_workload *workload = lab_input_open(arguments->words[0], &options.defines, error);
  return workload && simulate(&options, &model, workload, error);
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
