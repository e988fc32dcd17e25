// A GPU's counters beside those of one kernel in the JSON of `sectorlab run`.
#pragma once

#include "tests/support/json.hpp"

#include <sectorlab/gpu.h>

#include <cmath>

// Three short launches that read what the one before has written.
inline const std::string three_launches = [] {
  std::string launch = "launch k\ngrid 12\nblock 128\nload x = a[tid]\nstore a[tid] = x\nend\n";
  return "buffer a f64[1536]\ncopy a\n" + launch + launch + launch;
}();

// The names of those that differ, or nothing.
inline std::string differing_counters(const Json &kernel, sectorlab_gpu *gpu) {
  std::string names;
  size_t found = 0;
  for (size_t i = 0; const char *name = sectorlab_counter_name(gpu, i); i++) {
    Json group = kernel[kernel["ncu"].has(name) ? "ncu" : "counters"];
    bool is_listed = group.has(name);
    double value = -1, expected = !is_listed              ? 0
                                  : group[name].is_null() ? NAN
                                                          : group[name].number();
    if (sectorlab_counter(gpu, name, &value) ||
        !(std::isnan(expected) ? std::isnan(value) : std::abs(value - expected) <= value * 1e-11))
      names += std::string(" ") + name;
    found += is_listed;
  }
  bool has_all = found == kernel["ncu"].keys().size() + kernel["counters"].keys().size();
  return has_all ? names : names + " and some that only the command has";
}
