// Takes the place of fst_file.c in a build without libfst. No file opens, so nothing is written.
#include "waves/fst_file.h"
#include "waves/waves.h"

static bool refuse(sl_error *error) {
  return sl_fail(error, SL_BAD_INPUT,
                 "this build has left out waveforms, for lack of libfst; configure it again with "
                 "git and a network, or with -DSECTORLAB_LIBFST_DIR=FOLDER");
}

void sl_waves_on_no_memory(void (*handler)(void)) {
  (void)handler;
}

bool sl_fst_open(sl_fst_file *file, const sl_output_file *output, sl_error *error) {
  (void)file, (void)output;
  return refuse(error);
}

bool sl_fst_declare(sl_fst_file *file, sl_signal *signals, sl_arena *arena, sl_error *error) {
  (void)file, (void)signals, (void)arena;
  return refuse(error);
}

void sl_fst_advance(sl_fst_file *file, uint64_t time_ps) {
  (void)file, (void)time_ps;
}

void sl_fst_write_bits(sl_fst_file *file, const sl_signal *signal, const uint64_t *words) {
  (void)file, (void)signal, (void)words;
}

void sl_fst_write_undriven(sl_fst_file *file, const sl_signal *signal) {
  (void)file, (void)signal;
}

void sl_fst_write_text(sl_fst_file *file, const sl_signal *signal, const char *text) {
  (void)file, (void)signal, (void)text;
}

bool sl_fst_close(sl_fst_file *file, sl_error *error) {
  (void)file;
  return refuse(error);
}
