// A workload unpacked into plain lists, for comparison.
#pragma once

extern "C" {
#include "models/workload/language/kernel.h"
}

#include <memory>
#include <string>
#include <vector>

using Defines = std::vector<sl_define>;
using Addresses = std::vector<uint64_t>;
using Workload = std::unique_ptr<sl_workload, decltype(&sl_workload_destroy)>;

struct Instruction {
  sl_inst inst;
  sl_access access;
  Addresses addresses; // of the active lanes
  uint64_t gap_cycles;
};

using Warp = std::vector<Instruction>;

struct Stream {
  std::string error;
  std::vector<sl_command> commands; // without the names of launches
  std::vector<Warp> warps;          // of all launches and blocks, in order
};

inline Workload open_text(const std::string &text, const Defines &defines, sl_error *error) {
  return {sl_kernel_from_memory("test.kernel", text.data(), text.size(), defines.data(),
                                defines.size(), error),
          sl_workload_destroy};
}

inline std::string builtin(const char *name) {
  const sl_embedded *file = sl_embedded_find(sl_builtin_kernels, name);
  return file ? file->bytes : "";
}

inline Warp unpack_warp(const sl_thread_block &block, sl_warp_span span) {
  Warp warp;
  for (size_t at = span.begin; at < span.end; at += sl_inst_words(block.words + at)) {
    const uint64_t *word = block.words + at;
    Instruction next{sl_inst_at(word)};
    if (next.inst.kind == SL_INST_GAP)
      next.gap_cycles = word[1];
    if (next.inst.kind >= SL_INST_LOAD)
      next.access = sl_access_at(word);
    for (unsigned i = 0; i < sl_popcount(next.access.lanes); i++)
      next.addresses.push_back(next.inst.flags & SL_INST_LISTED ? word[2 + i]
                                                                : word[2] + i * word[3]);
    warp.push_back(next);
  }
  return warp;
}

inline Stream unpack(sl_workload *workload, sl_error *error) {
  Stream stream;
  sl_thread_block block{};
  sl_command command;
  bool ok = workload != nullptr;
  while (ok && (ok = workload->ops->next_command(workload, &command, error)) && command.kind) {
    stream.commands.push_back(command);
    stream.commands.back().launch.name = nullptr;
    bool found = command.kind == SL_COMMAND_LAUNCH;
    while (found && (ok = workload->ops->next_block(workload, &block, &found, error)) && found)
      for (unsigned i = 0; i * SL_WARP_LANES < sl_launch_threads(&command.launch); i++)
        stream.warps.push_back(unpack_warp(block, block.warps[i]));
  }
  sl_thread_block_free(&block);
  stream.error = ok ? "" : error->message;
  return stream;
}

inline Stream run_text(const std::string &text, const Defines &defines = {}) {
  sl_error error{};
  return unpack(open_text(text, defines, &error).get(), &error);
}

inline Warp accesses(const Warp &warp) {
  Warp result;
  for (const Instruction &next : warp)
    if (next.inst.kind >= SL_INST_LOAD)
      result.push_back(next);
  return result;
}

// One warp, and a buffer of bytes at the start of the heap. The body starts on line 3.
inline std::string launch(const std::string &body) {
  return "buffer a u8[1MiB]\nlaunch k\n" + body + "\nend\n";
}
