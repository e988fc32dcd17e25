// A model of an NVIDIA GPU's L1, L2 and DRAM path: making one, running it, and its counters.
//
// Call in this order:
//
//   sectorlab_create
//   sectorlab_load_preset or sectorlab_load_config        once
//   sectorlab_set, sectorlab_attach, sectorlab_intercept   in any order
//   sectorlab_start
//   the rest                                               in any order
//   sectorlab_finish                                       optional
//   sectorlab_destroy
//
// Errors. The library never prints, and ends the program only by an assertion, on a bug of its own
// or when Verilator's or libfst's code runs out of memory.
//
// A call that fails returns a status and leaves a message. It has then changed nothing, unless it
// failed while it was simulating: that ends the run, and from then on only the message, the keys,
// the time, the notes and the counters can be read, and the waveform finished.
//
// Callbacks. They run on the caller's thread, inside the calls that simulate. They may make any
// call but those marked "Not from a callback". One that returns anything but SECTORLAB_OK ends the
// run with that status. No exception or longjmp may leave one.
//
// Threads. GPUs share nothing. One GPU and its ports belong to one thread at a time.
//
// Strings. Those passed in are copied. Those given out belong to the GPU.
#ifndef SECTORLAB_GPU_H
#define SECTORLAB_GPU_H

#include <stddef.h>
#include <stdint.h>

// Grows by 1 with each release that adds to these headers.
#define SECTORLAB_API_VERSION 2

#if defined(__GNUC__)
#define SECTORLAB_NODISCARD __attribute__((warn_unused_result))
#else
#define SECTORLAB_NODISCARD
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sectorlab_gpu sectorlab_gpu;

// Later versions may add failures.
typedef enum sectorlab_status {
  SECTORLAB_OK = 0,
  SECTORLAB_CHECK_FAILED = 1, // a deadlock, lost data, or a Verilog block that is wrong
  SECTORLAB_BAD_INPUT = 2,    // a mistake in a file, a name or a value
  SECTORLAB_SYSTEM = 3,       // no memory, or a file that cannot be written
  SECTORLAB_STOPPED = 4,      // for a callback to end the run with
  SECTORLAB_MISUSE = 5,       // a call out of order, or an argument that breaks its rules
  SECTORLAB_BUSY = 6,         // it cannot be done now, but may be later
  SECTORLAB_STATUS_LIMIT = 0x7FFFFFFF
} sectorlab_status;

// The library's, such as "0.1.0".
const char *sectorlab_version(void);

// NULL if there is no memory. The other calls take that too, and fail.
sectorlab_gpu *sectorlab_create(void);

// Ends the run where it is, and writes the waveform if there is one. The GPU can then only be read.
// If the run had failed, this returns that failure, which the waveform shows. Not from a callback.
SECTORLAB_NODISCARD sectorlab_status sectorlab_finish(sectorlab_gpu *gpu);

// Also ends its ports and what is under way, without callbacks. Not from a callback, which is the
// only way for it to fail: it writes a waveform too, but only sectorlab_finish says how that went.
sectorlab_status sectorlab_destroy(sectorlab_gpu *gpu);

// Why the last call that failed did so. It lasts until the next failure.
const char *sectorlab_message(const sectorlab_gpu *gpu);

// A name from `sectorlab gpus`.
SECTORLAB_NODISCARD sectorlab_status sectorlab_load_preset(sectorlab_gpu *gpu, const char *name);

// A config in sectorlab's format, or a gpgpusim.config.
SECTORLAB_NODISCARD sectorlab_status sectorlab_load_config(sectorlab_gpu *gpu, const char *path);

// A key is one of a config, such as "l2.slices", or one of these:
//
//   mode            timed (default) or fast, in which cycles and durations are unknown
//   cache_control   all: each kernel starts with empty caches (default); none: L2 stays warm
//   check_data      yes: a workload's loads and final memory are checked; no (default)
//   partial         yes: a trace that lacks blocks or exits runs, with a warning; no (default)
//   threads         how many a workload may use (default: 1); the results are the same
//   force           yes: a waveform may replace a file that is not ours; no (default)
//
// The options of `sectorlab run` for Verilog and waveforms are keys too, with the same values. One
// that the command lets you repeat adds a value each time, and sectorlab_get gives the last.
//
//   cosim, rtl, rtl_filelist, rtl_top, rtl_include, rtl_param, rtl_define, verilator_arg,
//   rtl_timeout
//   waves, waves_window, waves_scope, waves_internals, waves_trigger, waves_before, waves_after,
//   waves_follow
SECTORLAB_NODISCARD sectorlab_status sectorlab_set(sectorlab_gpu *gpu, const char *key,
                                                   const char *value);

// The value lasts until the next sectorlab_get.
SECTORLAB_NODISCARD sectorlab_status sectorlab_get(sectorlab_gpu *gpu, const char *key,
                                                   const char **value);

typedef void sectorlab_print(void *context, const char *text);

// Has `print` called with what Verilog modules print, and with a line when one is being compiled.
// The text has its own newlines. `print` may make no call on the GPU. Before sectorlab_start.
SECTORLAB_NODISCARD sectorlab_status sectorlab_on_print(sectorlab_gpu *gpu, sectorlab_print *print,
                                                        void *context);

// Checks the keys together, and builds the model. The time is then 0. Verilog that is neither built
// in nor cached is compiled here, which takes Verilator and a C++ compiler.
SECTORLAB_NODISCARD sectorlab_status sectorlab_start(sectorlab_gpu *gpu);

// Every note and warning that bears on a started GPU's results, each once and a line each; often
// nothing. Those of the config come first, and each kernel adds its own as it ends.
const char *sectorlab_notes(const sectorlab_gpu *gpu);

// Time is counted in picoseconds.
#define SECTORLAB_NEVER UINT64_MAX

// In fast mode each request is served at once, so a component sees the time of the one in hand.
uint64_t sectorlab_now_ps(const sectorlab_gpu *gpu);

// Nothing happens before this time, which is SECTORLAB_NEVER if the model is at rest. That is no
// time to advance to.
uint64_t sectorlab_next_ps(const sectorlab_gpu *gpu);

// Simulates up to and including a time from now to 2^56. Not from a callback.
SECTORLAB_NODISCARD sectorlab_status sectorlab_advance(sectorlab_gpu *gpu, uint64_t until_ps);

// Simulates until nothing is under way, what callbacks send included. Not from a callback.
SECTORLAB_NODISCARD sectorlab_status sectorlab_drain(sectorlab_gpu *gpu);

// Drains, and then writes back and empties every buffer, cache, TLB and component. What leaves L2
// takes no time and is in no counter. Not from a callback.
SECTORLAB_NODISCARD sectorlab_status sectorlab_flush(sectorlab_gpu *gpu);

// Replaces the workload. `input` is an Accel-Sim trace, a kernel file or a built-in kernel, as for
// `sectorlab run`. `defines` is NULL, or a list of "NAME=VALUE" that ends with NULL. A trace
// is read as it runs, so its path has to stay valid. Not from a callback.
SECTORLAB_NODISCARD sectorlab_status sectorlab_open_workload(sectorlab_gpu *gpu, const char *input,
                                                             const char *const *defines);

typedef sectorlab_status sectorlab_progress(void *context, sectorlab_gpu *gpu);

// Drains, empties the L1s, and runs the workload's next kernel to its end. `*name` is the kernel's
// until the next such call, or NULL if none was left, which closes the workload. Unless it is NULL,
// `progress` is a callback at the start and every few thousand cycles. Not from a callback.
SECTORLAB_NODISCARD sectorlab_status sectorlab_run_kernel(sectorlab_gpu *gpu, const char **name,
                                                          sectorlab_progress *progress,
                                                          void *context);

// Starts the next kernel as sectorlab_run_kernel does, but does not run it: every call that
// simulates carries it on. Until it has ended, launching a kernel or opening a workload is
// SECTORLAB_BUSY. Not from a callback.
SECTORLAB_NODISCARD sectorlab_status sectorlab_begin_kernel(sectorlab_gpu *gpu, const char **name);

// Simulates up to and including a time, which may be SECTORLAB_NEVER, but stops where the kernel
// ends, and then clears `*is_running`. Without a kernel it does only that. The sizes of the steps
// change no result. Not from a callback.
SECTORLAB_NODISCARD sectorlab_status sectorlab_step_kernel(sectorlab_gpu *gpu, uint64_t until_ps,
                                                           int *is_running);

// A counter by sectorlab's name ("dram.reads") or Nsight Compute's ("dram__sectors_read.sum").
// Each kernel starts them from 0. Those of cycles and duration are set only as a kernel ends,
// and are NaN in fast mode.
SECTORLAB_NODISCARD sectorlab_status sectorlab_counter(sectorlab_gpu *gpu, const char *name,
                                                       double *value);

// Lists a started GPU's counters from index 0, and is NULL after the last. The order may change.
const char *sectorlab_counter_name(const sectorlab_gpu *gpu, size_t index);

// How many instances of a block, such as "merge" or "hash.l2-set", run as Verilog; how many of
// their evaluations lockstep has compared since the start; and how many of those differed.
SECTORLAB_NODISCARD sectorlab_status sectorlab_cosim_report(sectorlab_gpu *gpu, const char *block,
                                                            uint64_t *instances, uint64_t *compared,
                                                            uint64_t *mismatches);

#ifdef __cplusplus
}
#endif
#endif
