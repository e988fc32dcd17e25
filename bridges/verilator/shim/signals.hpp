// Lists the signals of a module that Verilator has built with --public-flat-rw.
#pragma once

#include "shim.h"

#include <verilated.h>
#include <verilated_syms.h>

#include <cstring>
#include <deque>
#include <string>
#include <vector>

namespace sl_signals {

class List {
public:
  // `instance` is the model's name. The top module's `ports`, which end with NULL, are left out.
  void find(VerilatedContext &context, const char *instance, const char *const *ports) {
    for (const auto &[name, scope] : *context.scopeNameMap()) {
      // A scope is INSTANCE.MODULE or below it. INSTANCE.TOP has copies of the ports.
      std::string path = std::string(name).substr(std::strlen(instance) + 1);
      if (path == "TOP" || !scope->varsp())
        continue;
      size_t dot = path.find('.');
      path = dot == std::string::npos ? "" : path.substr(dot + 1) + ".";
      for (const auto &[own_name, variable] : *scope->varsp())
        if (is_bits(variable) && !variable.isParam() && !(path.empty() && is_port(own_name, ports)))
          add(path + own_name, variable, variable.datap(), 1);
    }
  }

  const std::vector<sl_shim_signal> &signals() const { return signals_; }

private:
  static bool is_port(const char *name, const char *const *ports) {
    while (*ports && std::strcmp(*ports, name) != 0)
      ports++;
    return *ports || std::strcmp(name, "clk_i") == 0;
  }

  static bool is_bits(const VerilatedVar &variable) {
    VerilatedVarType type = variable.vltype();
    return (type == VLVT_UINT8 || type == VLVT_UINT16 || type == VLVT_UINT32 ||
            type == VLVT_UINT64 || type == VLVT_WDATA) &&
           variable.totalSize() / variable.entSize() <= SL_SHIM_MAX_ELEMENTS;
  }

  // Adds each element of an array, from its unpacked `dimension` on; those count from 1, and
  // dimension 0 is its bits.
  void add(const std::string &path, const VerilatedVar &variable, void *data, int dimension) {
    if (dimension > variable.udims()) {
      paths_.push_back(path);
      signals_.push_back(
          {paths_.back().c_str(), data, static_cast<uint32_t>(variable.elements(0))});
      return;
    }
    for (int i = variable.low(dimension); i <= variable.high(dimension); i++)
      add(path + "[" + std::to_string(i) + "]", variable,
          variable.datapAdjustIndex(data, dimension, i), dimension + 1);
  }

  std::deque<std::string> paths_;
  std::vector<sl_shim_signal> signals_;
};

} // namespace sl_signals
