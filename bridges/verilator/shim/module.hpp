// The C face of one Verilated module. It is included once for each, after the code of the module:
//
//   SL_MODEL    the class that Verilator made
//   SL_SHIM     the name of the table to export
//   SL_BLOCK_x  defined for the block x whose ports the module has
//   SL_SIGNALS  defined if it was built to show its signals
#include "hooks.hpp"
#include "shim.h"

#ifdef SL_SIGNALS
#include "signals.hpp"
#endif

#include <verilated.h>

#include <algorithm>
#include <cstring>
#include <optional>

// clang-format off
#if defined(SL_BLOCK_merge_buffer)
#define SL_CLOCKED
#define SL_INPUTS(X) \
  X(rst_ni) X(max_stores_i) X(max_age_i) X(pause_cycles_i) X(in_valid_i) X(in_split_i) \
  X(in_address_i) X(in_mask_i) X(in_data_i) X(load_valid_i) X(load_address_i) X(fence_i) \
  X(out_ready_i)
#define SL_OUTPUTS(X) \
  X(in_ready_o) X(in_merged_o) X(load_blocked_o) X(empty_o) X(out_valid_o) X(out_stores_o) \
  X(out_address_o) X(out_mask_o) X(out_data_o) X(idle_o)
#elif defined(SL_BLOCK_bank_arbiter)
#define SL_CLOCKED
#define SL_INPUTS(X) \
  X(rst_ni) X(policy_i) X(busy_cycles_i) X(conflict_window_i) X(conflict_penalty_i) \
  X(retry_penalty_i) X(request_i) X(ready_i)
#define SL_OUTPUTS(X) X(grant_valid_o) X(grant_index_o) X(penalty_o) X(idle_o)
#elif defined(SL_BLOCK_set_hash)
#define SL_INPUTS(X) X(masks_i) X(divisor_i) X(count_i) X(address_i)
#define SL_OUTPUTS(X) X(index_o)
#endif
// clang-format on

namespace {

#define SL_NAME(port) #port,
const char *const port_names[] = {SL_INPUTS(SL_NAME) SL_OUTPUTS(SL_NAME) nullptr};

#define SL_INDEX(port) index_of_##port,
enum { SL_INPUTS(SL_INDEX) SL_OUTPUTS(SL_INDEX) port_count };

class Instance {
public:
  Instance(const char *name, const uint32_t *offsets, sl_shim_watchdog watchdog)
      : watchdog_(watchdog) {
    std::copy_n(offsets, +port_count, offsets_);
    context_.threads(1); // or each context starts a thread
    Verilated::threadContextp(&context_);
    model_.emplace(&context_, name);
#ifdef SL_SIGNALS
    list_.find(context_, name, port_names);
#endif
  }

  ~Instance() {
    Verilated::threadContextp(&context_);
    model_.reset();
  }

  // Calls into the module, and turns all that it can do besides returning into a report.
  template <typename Call> sl_shim_report guard(Call call) noexcept {
    printed_.clear();
    if (failure_.empty()) {
      Verilated::threadContextp(&context_);
      sl_hooks::call = {&printed_, watchdog_, 0};
      try {
        call();
      } catch (const sl_hooks::Stop &stop) {
        failure_ = stop.cause;
      } catch (const std::exception &exception) {
        failure_ = exception.what();
      }
      sl_hooks::call = {};
    }
    return {printed_.empty() ? nullptr : printed_.c_str(),
            failure_.empty() ? nullptr : failure_.c_str()};
  }

  void evaluate(unsigned char *pins, uint64_t cycle) {
    context_.time(cycle);
#define SL_COPY_IN(port)                                                                           \
  std::memcpy(&model_->port, pins + offsets_[index_of_##port], sizeof model_->port);
    SL_INPUTS(SL_COPY_IN)
#ifdef SL_CLOCKED
    if (!started_)
      reset();
    model_->clk_i = 0;
#endif
    started_ = true;
    model_->eval();
#define SL_COPY_OUT(port)                                                                          \
  std::memcpy(pins + offsets_[index_of_##port], &model_->port, sizeof model_->port);
    SL_OUTPUTS(SL_COPY_OUT)
  }

  void tick() {
#ifdef SL_CLOCKED
    if (model_->clk_i || !started_) {
      model_->clk_i = 0;
      model_->eval();
    }
    model_->clk_i = 1;
    model_->eval();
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
#ifdef SL_CLOCKED
  // This waits for the first evaluation, so that a module sees its settings during the reset.
  void reset() {
    auto level = model_->rst_ni;
    model_->rst_ni = 0;
    tick();
    model_->rst_ni = level;
  }
#endif

  VerilatedContext context_;
  std::optional<SL_MODEL> model_;
  sl_shim_watchdog watchdog_;
  uint32_t offsets_[port_count];
  std::string printed_, failure_;
  bool started_ = false;
#ifdef SL_SIGNALS
  sl_signals::List list_;
#endif
};

Instance &unwrap(sl_shim_instance *instance) {
  return *reinterpret_cast<Instance *>(instance);
}

sl_shim_instance *create(const char *name, const uint32_t *offsets, sl_shim_watchdog watchdog) {
  try {
    return reinterpret_cast<sl_shim_instance *>(new Instance(name, offsets, watchdog));
  } catch (...) {
    return nullptr;
  }
}

sl_shim_report evaluate(sl_shim_instance *instance, void *pins, uint64_t cycle) {
  return unwrap(instance).guard(
      [=] { unwrap(instance).evaluate(static_cast<unsigned char *>(pins), cycle); });
}

sl_shim_report tick(sl_shim_instance *instance) {
  return unwrap(instance).guard([=] { unwrap(instance).tick(); });
}

sl_shim_report finish(sl_shim_instance *instance) {
  return unwrap(instance).guard([=] { unwrap(instance).finish(); });
}

size_t signals(sl_shim_instance *instance, const sl_shim_signal **first) {
  return unwrap(instance).signals(first);
}

void destroy(sl_shim_instance *instance) {
  delete &unwrap(instance);
}

} // namespace

extern "C" __attribute__((visibility("default")))
const sl_shim SL_SHIM = {port_names, create, evaluate, tick, finish, signals, destroy};
