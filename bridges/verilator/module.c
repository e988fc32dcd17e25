#include "bridges/verilator/module.h"

#include "bridges/verilator/cache.h"
#include "bridges/verilator/inputs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef SL_WITHOUT_VERILATOR
static const sl_module *load(const sl_block_shape *shape, const sl_rtl_source *source,
                             const sl_rtl_options *options, sl_error *error) {
  (void)shape, (void)source, (void)options;
  sl_error_set(error, SL_BAD_INPUT,
               "this build has left out Verilog; build with -DSECTORLAB_VERILATOR=ON");
  return NULL;
}
#else
// built_in.cmake makes a list for each block, in the order of its `built_in_sizes`.
#define DECLARE_LIST(word, ...) extern const sl_module *const sl_built_in_##word[];
#define LIST(word, ...) sl_built_in_##word,
SL_BLOCKS(DECLARE_LIST)

static bool serves(const char *size, const sl_block_shape *wanted) {
  const sl_parameter *parameters = sl_descriptor_of(wanted)->parameters;
  sl_block_shape built = *wanted;
  sl_error never;
  bool fits = sl_shape_read_size(&built, size, &never);
  for (size_t i = 0; parameters[i].name; i++)
    fits &= parameters[i].larger_serves ? built.parameters[i] >= wanted->parameters[i]
                                        : built.parameters[i] == wanted->parameters[i];
  return fits;
}

static const sl_module *built_in(const sl_block_shape *shape) {
  static const sl_module *const *const lists[] = {SL_BLOCKS(LIST)};
  const char *const *sizes = sl_descriptor_of(shape)->built_in_sizes;
  for (size_t i = 0; sizes[i]; i++)
    if (serves(sizes[i], shape))
      return lists[shape->kind][i];
  return NULL;
}

static const sl_module *load(const sl_block_shape *shape, const sl_rtl_source *source,
                             const sl_rtl_options *options, sl_error *error) {
  const sl_module *module = source || options->shows_signals ? NULL : built_in(shape);
  return module ? module : sl_cache_load(shape, source, options, error);
}
#endif

typedef struct instance {
  sl_block block;
  sl_shim_instance *verilated;
  sl_block_ops ops;
  const sl_shim *shim;
  sl_block_site site;
  sl_rtl_options options;
  sl_power_on *power_on; // NULL unless it is a shadow
  uint64_t draws;        // of unknown values
  char *found_path;      // of the last data file
  bool is_finishing;
  bool was_stopped; // in the call under way, by the watchdog
  sl_error stop;    // and why
} instance;

_Static_assert(offsetof(instance, verilated) == SL_SHIM_INSTANCE_OFFSET, "the shim looks there");

static void pass_on(const instance *self, const char *printed) {
  if (printed && self->options.print)
    self->options.print(self->options.print_context, printed);
}

static bool ask_watchdog(sl_block *block, uint64_t turns) {
  instance *self = (instance *)block;
  self->was_stopped = self->options.watchdog &&
                      !self->options.watchdog(self->options.watchdog_context,
                                              turns == SL_SHIM_TURNS_UNWATCHED, &self->stop);
  return !self->was_stopped;
}

static uint64_t draw_unknown(sl_block *block, uint32_t site, const char *cause) {
  instance *self = (instance *)block;
  sl_power_on *power_on = self->power_on;
  self->draws++;
  if (!power_on || site >= power_on->sites)
    return 0;
  if (site + 1 == power_on->sites)
    power_on->last_cause = cause;
  uint64_t pair = power_on->pattern / 2, bits = pair ? sl_mix(pair << 32 | self->draws) : 0;
  return power_on->pattern % 2 ? ~bits : bits;
}

static const char *find_file(sl_block *block, const char *name) {
  instance *self = (instance *)block;
  const char *const *folder = self->shim->origin.folders, *path = name;
  if (!self->found_path)
    self->found_path = malloc(PATH_MAX);
  for (; access(path, F_OK) != 0; path = self->found_path) {
    if (*name == '/' || !self->found_path || !folder || !*folder)
      return name;
    snprintf(self->found_path, PATH_MAX, "%s/%s", *folder++, name);
  }
  if (self->options.note_file)
    self->options.note_file(self->options.note_file_context, path);
  return path;
}

// The last lines that a module has printed say why it stopped.
static void append_last_lines(sl_error *error, const char *printed) {
  enum { MAX_LINES = 8 };
  size_t end = strlen(printed), lines = 0;
  end -= printed[end - 1] == '\n';
  size_t first = end;
  while (first && end - first < sizeof error->message / 2 &&
         (printed[first - 1] != '\n' || ++lines < MAX_LINES))
    first--;
  sl_error_append(error, "\n%.*s", (int)(end - first), printed + first);
}

static bool take_report(sl_block *block, sl_shim_report report, sl_error *error) {
  instance *self = (instance *)block;
  if (!report.failure || self->is_finishing) {
    pass_on(self, report.printed);
    return true;
  }
  if (report.is_bad_input)
    return sl_fail(error, SL_BAD_INPUT, "%s", report.failure);
  bool by_watchdog = self->was_stopped;
  self->was_stopped = false;
  if (by_watchdog && self->stop.status != SL_CHECK_FAILED) {
    *error = self->stop;
    return false;
  }
  sl_site_error(&self->site, error, "the module stopped: %s",
                by_watchdog ? self->stop.message : report.failure);
  if (report.printed)
    append_last_lines(error, report.printed);
  return false;
}

static void destroy(sl_block *block) {
  instance *self = (instance *)block;
  sl_error too_late; // final blocks run when the results are out
  self->is_finishing = true;
  self->shim->finish(block, &too_late);
  self->shim->destroy(self->verilated);
  free(self->found_path);
  free(self);
}

static sl_block *create(const sl_module *module, const sl_block_site *site,
                        const sl_rtl_options *options, sl_power_on *power_on) {
  static const uint64_t no_cycle = 0;
  instance *self = malloc(sizeof *self);
  if (!self)
    return NULL;
  *self = (instance){.block = {&self->ops},
                     .ops = {module->evaluate, module->tick, destroy, NULL},
                     .shim = module,
                     .site = *site,
                     .options = *options,
                     .power_on = power_on};
  if (power_on)
    self->options.print = NULL;
  sl_shim_host host = {&self->block,    site->clock ? &site->clock->cycle : &no_cycle,
                       take_report,     ask_watchdog,
                       draw_unknown,    find_file,
                       power_on != NULL};
  self->verilated = module->create(site->name, host);
  if (self->verilated)
    return &self->block;
  free(self);
  return NULL;
}

sl_block *sl_module_shadow(const sl_module *module, const sl_block_site *site,
                           const sl_rtl_options *options, sl_power_on *power_on) {
  sl_rtl_options unnoted = *options;
  unnoted.note_file = NULL;
  return create(module, site, &unnoted, power_on);
}

sl_block *sl_module_instance(const sl_module *module, const sl_block_site *site,
                             const sl_rtl_options *options) {
  return sl_module_shadow(module, site, options, NULL);
}

static bool count_down(void *polls_left, bool first, sl_error *error) {
  (void)first;
  return --*(unsigned *)polls_left || sl_fail(error, SL_CHECK_FAILED, "a loop seems endless");
}

// Only the module's code knows the names of its data files, so a throwaway instance is started to
// note what it opens. If it fails, so will the first real instance, which then reports why.
static bool note_data_files(const sl_module *module, const sl_block_shape *shape,
                            sl_rtl_options options, sl_error *error) {
  unsigned polls_left = 1 << 16;
  options.watchdog = count_down;
  options.watchdog_context = &polls_left;
  sl_power_on zeros = {0};
  sl_block *shadow =
      create(module, &(sl_block_site){.shape = *shape, .name = "probe"}, &options, &zeros);
  if (!shadow)
    return sl_fail_memory(error);
  sl_any_pins pins = {0};
  sl_error later;
  sl_block_evaluate(shadow, &pins, &later);
  sl_block_destroy(shadow);
  return true;
}

// A large design may have hundreds, which would bury the result.
static void add_warnings(sl_warnings *warnings, const char *output) {
  enum { MAX_WARNINGS = 20 };
  size_t count = 0;
  for (const char *at = output; (at = strstr(at, "%Warning")); at++)
    if (count++ < MAX_WARNINGS)
      sl_warn(warnings, SL_WARNING, "%.*s", (int)strcspn(at, "\n"), at);
  if (count > MAX_WARNINGS)
    sl_warn(warnings, SL_WARNING,
            "Verilator has more than %d warnings; --verilator-arg -Wno-NAME turns one kind off",
            MAX_WARNINGS);
}

const sl_module *sl_module_load(const sl_block_shape *shape, const sl_rtl_source *source,
                                const sl_rtl_options *options, sl_error *error) {
  const sl_module *module = load(shape, source, options, error);
  if (!module || !source)
    return module;
  const sl_shim_origin *origin = &module->origin;
  if (options->warnings)
    add_warnings(options->warnings, origin->warnings);
  if (options->warnings && origin->has_impure_imports)
    sl_warn(
        options->warnings, SL_WARNING,
        "%s is not checked for unreset state, an X or undriven signals: that runs copies of it, "
        "and it imports a DPI function that is not declared `pure`",
        sl_rtl_name_of(source).text);
  if (!options->note_file)
    return module;
  for (const char *const *file = origin->files; *file; file++)
    options->note_file(options->note_file_context, *file);
  return !origin->reads_files || note_data_files(module, shape, *options, error) ? module : NULL;
}

static void add_file(void *context, const char *path) {
  sl_words *files = context;
  sl_words_add_once(files, sl_arena_format(files->arena, "%s", path));
}

bool sl_module_files(const sl_block_shape *shape, const sl_rtl_source *source,
                     const sl_rtl_options *options, sl_words *files, sl_error *error) {
  sl_rtl_options listing = *options;
  listing.note_file = add_file;
  listing.note_file_context = files;
  return sl_module_load(shape, source, &listing, error) &&
         (!files->arena->failed || sl_fail_memory(error));
}

size_t sl_module_signals(sl_block *block, const sl_shim_signal **signals) {
  const instance *self = (instance *)block;
  return self->shim->signals(self->verilated, signals);
}
