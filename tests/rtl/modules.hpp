// The modules as text, and the tools that tests run on them.
#pragma once

extern "C" {
#include "bridges/testbench/driver.h"
}

#include "tests/models/blocks/shapes.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>

using Words = std::vector<std::string>;

inline std::string module_name(const sl_block_shape &shape) {
  return sl_block_kind_name(shape.kind);
}

inline std::string module_text(const sl_block_shape &shape) {
  return read_file(source_path("rtl/" + module_name(shape) + ".sv"));
}

// A folder with a copy of rtl/, in which a tool finds what a module includes.
struct RtlFolder : Scratch {
  RtlFolder() {
    std::filesystem::copy(source_path("rtl"), path(), std::filesystem::copy_options::recursive);
  }
};

// Such as "merge_buffer_2_32".
inline std::string label(const sl_block_shape &shape) {
  std::string text = module_name(shape);
  for (const auto &[name, value] : parameters(shape))
    text += "_" + value;
  return text;
}

// The Yosys commands that elaborate the module at that size. `hierarchy -chparam` would crash on a
// module that has instances.
inline std::string elaborate(const sl_block_shape &shape) {
  std::string settings;
  for (const auto &[name, value] : parameters(shape))
    settings += " -set " + name + " " + value;
  return (settings.empty() ? "" : "chparam" + settings + " " + module_name(shape) + "; ") +
         "hierarchy -top " + module_name(shape);
}

// Runs a tool inside the folder, so that it meets no path but the plain names there.
inline Outcome run_in(const Scratch &folder, Words command) {
  command.insert(command.begin(), {"env", "-C", folder.path(), "timeout", "--foreground", "800"});
  return run_program(command);
}
