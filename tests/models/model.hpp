// Runs workloads through a whole GPU, for the tests of this folder.
#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <functional>
#include <memory>
#include <sstream>
#include <stdexcept>

extern "C" {
#include "models/gpu/gpu.h"
#include "models/workload/language/kernel.h"
#include "tlm/queue.h"
}

using Workload = std::unique_ptr<sl_workload, decltype(&sl_workload_destroy)>;

inline void require(bool ok, const sl_error &error) {
  if (!ok)
    throw std::runtime_error(error.message);
}

// `settings` is "PRESET KEY=VALUE ...", where the preset "plain" has the keys' initial values.
inline std::unique_ptr<sl_config> config_of(const std::string &settings) {
  auto config = std::make_unique<sl_config>();
  std::istringstream words(settings);
  std::string word;
  sl_error error{};
  words >> word;
  sl_config_init(config.get(), "plain");
  require(word == "plain" || sl_config_from_preset(config.get(), word.c_str(), &error), error);
  while (words >> word) {
    size_t equals = word.find('=');
    require(sl_config_set(config.get(), word.substr(0, equals).c_str(), &word[equals + 1], "test",
                          &error),
            error);
  }
  return config;
}

inline Workload kernel_of(const std::string &text, const std::vector<sl_define> &defines = {}) {
  const sl_embedded *built_in = sl_embedded_find(sl_builtin_kernels, text.c_str());
  std::string source = built_in ? built_in->bytes : text;
  sl_error error{};
  Workload workload(sl_kernel_from_memory("test", source.data(), source.size(), defines.data(),
                                          defines.size(), &error),
                    sl_workload_destroy);
  require(workload != nullptr, error);
  return workload;
}

class Model {
public:
  explicit Model(const std::string &settings, sl_gpu_options options = {}) {
    gpu_ = sl_gpu_create(config_of(settings).get(), &options, &error);
    require(gpu_ != nullptr, error);
  }
  ~Model() { sl_gpu_destroy(gpu_); }
  Model(const Model &) = delete;
  Model &operator=(const Model &) = delete;

  // Runs until the workload ends or fails; `error` tells which.
  Model &attempt(const Workload &workload) {
    sl_kernel_result kernel{};
    for (bool found = true;
         sl_gpu_run_kernel(gpu_, workload.get(), &kernel, &found, &error) && found;)
      kernels.push_back(kernel);
    return *this;
  }

  // The last kernel's result.
  sl_kernel_result run(const Workload &workload) {
    require(attempt(workload).error.status == SL_OK, error);
    return kernels.back();
  }

  sl_gpu *gpu() { return gpu_; }
  sl_sim *sim() { return sl_gpu_sim(gpu_); }

  std::vector<sl_kernel_result> kernels;
  sl_error error{};

private:
  sl_gpu *gpu_ = nullptr;
};

// The counters that are not 0, a line each, so that a difference can be read.
inline std::string listing(const sl_counters &counters) {
  std::string text;
  sl_counters_visit(
      sl_counter_table, &counters,
      [](void *context, const char *name, uint64_t value) {
        *static_cast<std::string *>(context) += name + (" " + std::to_string(value)) + "\n";
      },
      &text);
  return text;
}

inline std::string listing(const Model &model) {
  std::string text;
  for (const sl_kernel_result &kernel : model.kernels)
    text += listing(kernel.counters) + std::to_string(kernel.cycles) + " cycles\n";
  return text;
}
