// The C face of one Verilated module. It is included once for each, after the code of the module:
//
//   SL_MODEL    the class that Verilator made
//   SL_SHIM     the name of the table to export
//   SL_PORTS    SL_PORT(name, is_output, is_reset, offset in the pins) for each port but the clock
//   SL_SIGNALS  defined if it was built to show its signals
//   SL_BUILT_IN defined if it is linked into the program
//   SL_ORIGIN   its sl_shim_origin, if it is not
//   SL_LATENCY  defined, with the rest that pipeline.hpp needs, if it is pipelined
#include "hooks.hpp"
#include "shim.h"

#ifdef SL_SIGNALS
#include "signals.hpp"
#endif

#ifdef SL_LATENCY
#include "pipeline.hpp"
#endif

#include <verilated.h>

#include <cstring>
#include <optional>
#include <type_traits>

#define SL_PORT(port, is_output, is_reset, offset) || (is_reset)
#if 0 SL_PORTS
#define SL_CLOCKED
#endif
#undef SL_PORT

// Inlining the module's code into its callers saves a few calls, but takes long to compile.
#ifdef SL_BUILT_IN
#define SL_SHIM_FLATTEN [[gnu::flatten]]
#define SL_ORIGIN                                                                                  \
  {}
#else
#define SL_SHIM_FLATTEN
#endif

namespace {

// An input that is wider than a line of data is a table, which seldom changes.
template <typename Port> void copy_in(Port &port, const unsigned char *pin) {
  if (sizeof port <= 128 || std::memcmp(&port, pin, sizeof port) != 0)
    std::memcpy(&port, pin, sizeof port);
}

class Instance {
public:
  Instance(const char *name, sl_shim_host host) {
    call_.host = host;
    context_.threads(1); // or each context starts a thread
    Verilated::threadContextp(&context_);
    call_.ignores_stops = host.is_shadow;
    context_.randReset(host.unknown(host.block, 0, "an X from a data file reaches it") & 1);
    sl_hooks::call = &call_;
    model_.emplace(&context_, name);
    sl_hooks::call = nullptr;
    ports_ = model_->rootp;
#ifdef SL_SIGNALS
#define SL_PORT(port, is_output, is_reset, offset) #port,
    static const char *const port_names[] = {SL_PORTS nullptr};
#undef SL_PORT
    list_.find(context_, name, port_names);
#endif
  }

  ~Instance() {
    Verilated::threadContextp(&context_);
    model_.reset();
  }

  // Calls into the module, and turns all that it can do besides returning into a report.
  template <typename Action> bool guard(sl_error *error, Action action) noexcept {
    if (VL_UNLIKELY(call_.has_report) && !clear_report())
      return report(error);
    Verilated::threadContextp(&context_);
    call_.turns = 0;
    sl_hooks::call = &call_;
    try {
      action();
    } catch (const sl_hooks::Stop &stop) {
      call_.is_bad_input = stop.is_bad_input;
      fail(stop.cause.c_str());
    } catch (const std::exception &exception) {
      fail(exception.what());
    }
    sl_hooks::call = nullptr;
    return VL_LIKELY(!call_.has_report) || report(error);
  }

  void evaluate(unsigned char *pins) {
    context_.time(*call_.host.cycle);
    auto &ports = *ports_;
#define SL_PORT(port, is_output, is_reset, offset)                                                 \
  if (!(is_output))                                                                                \
    copy_in(ports.port, pins + (offset));
    SL_PORTS
#undef SL_PORT
#ifdef SL_CLOCKED
    if (VL_UNLIKELY(!started_))
      reset();
    ports.clk_i = 0;
#endif
    started_ = true;
#ifdef SL_LATENCY
    pipeline_.run(*model_, pins, call_);
#else
    model_->eval();
#endif
#define SL_PORT(port, is_output, is_reset, offset)                                                 \
  if (is_output)                                                                                   \
    std::memcpy(pins + (offset), &ports.port, sizeof ports.port);
    SL_PORTS
#undef SL_PORT
  }

  void tick() {
#ifdef SL_CLOCKED
    if (VL_UNLIKELY(ports_->clk_i || !started_))
      lower_clock();
    ports_->clk_i = 1;
    model_->eval();
#ifndef SL_BUILT_IN
    call_.reseed_at_edge();
#endif
#endif
  }

  void finish() {
    if (started_)
      model_->final();
  }

  size_t signals([[maybe_unused]] const sl_shim_signal **first) const {
#ifdef SL_SIGNALS
    *first = list_.signals().data();
    return list_.signals().size();
#else
    return 0;
#endif
  }

private:
  [[gnu::cold, gnu::noinline]] void fail(const char *cause) {
    call_.failure = cause;
    call_.has_report = true;
  }

  // False if the module has stopped for good.
  [[gnu::cold, gnu::noinline]] bool clear_report() {
    call_.printed.clear();
    call_.has_report = !call_.failure.empty();
    return !call_.has_report;
  }

  [[gnu::cold, gnu::noinline]] bool report(sl_error *error) const {
    auto text = [](const std::string &said) { return said.empty() ? nullptr : said.c_str(); };
    return call_.host.take_report(
        call_.host.block, {text(call_.printed), text(call_.failure), call_.is_bad_input}, error);
  }

#ifdef SL_CLOCKED
  [[gnu::cold, gnu::noinline]] void lower_clock() {
    ports_->clk_i = 0;
    model_->eval();
  }

  // This waits for the first evaluation, so that a module sees its settings during the reset.
  [[gnu::cold, gnu::noinline]] void reset() {
    auto level = model_->rst_ni;
    call_.is_before_reset = true;
    model_->rst_ni = 0;
    lower_clock();
    // An asynchronous reset of a register whose clock is gated needs a falling edge.
    size_t printed = call_.printed.size();
    call_.ignores_stops = true;
    model_->rst_ni = 1;
    model_->eval();
    call_.printed.resize(printed);
    call_.ignores_stops = call_.host.is_shadow;
    model_->rst_ni = 0;
    tick();
    call_.is_before_reset = false;
    model_->rst_ni = level;
  }
#endif

  // The model's own ports are references to these.
  std::remove_const_t<decltype(SL_MODEL::rootp)> ports_;
  bool started_ = false;
  sl_hooks::Call call_;
  VerilatedContext context_;
  std::optional<SL_MODEL> model_;
#ifdef SL_LATENCY
  sl_pipeline::Driver pipeline_;
#endif
#ifdef SL_SIGNALS
  sl_signals::List list_;
#endif
};

Instance &unwrap(sl_shim_instance *instance) {
  return *reinterpret_cast<Instance *>(instance);
}

Instance &instance_of(const sl_block *block) {
  sl_shim_instance *instance;
  std::memcpy(&instance, reinterpret_cast<const char *>(block) + SL_SHIM_INSTANCE_OFFSET,
              sizeof instance);
  return unwrap(instance);
}

sl_shim_instance *create(const char *name, sl_shim_host host) {
  try {
    return reinterpret_cast<sl_shim_instance *>(new Instance(name, host));
  } catch (...) {
    sl_hooks::call = nullptr;
    return nullptr;
  }
}

SL_SHIM_FLATTEN bool evaluate(sl_block *block, void *pins, sl_error *error) {
  Instance &self = instance_of(block);
  return self.guard(error, [&] { self.evaluate(static_cast<unsigned char *>(pins)); });
}

SL_SHIM_FLATTEN bool tick(sl_block *block, void *, sl_error *error) {
  Instance &self = instance_of(block);
  return self.guard(error, [&] { self.tick(); });
}

bool finish(sl_block *block, sl_error *error) {
  Instance &self = instance_of(block);
  return self.guard(error, [&] { self.finish(); });
}

size_t signals(sl_shim_instance *instance, const sl_shim_signal **first) {
  return unwrap(instance).signals(first);
}

void destroy(sl_shim_instance *instance) {
  delete &unwrap(instance);
}

} // namespace

extern "C" __attribute__((visibility("default")))
const sl_shim SL_SHIM = {create, evaluate, tick, finish, signals, destroy, SL_ORIGIN};
