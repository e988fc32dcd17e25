// Makes trace files, and reads workloads into plain values.
#pragma once

#include "tests/support/files.hpp"

#include <lzma.h>
#include <vector>
#include <zlib.h>
#include <zstd.h>

extern "C" {
#include "bridges/accelsim/trace.h"
}

using Words = std::vector<uint64_t>;

struct Warp {
  uint32_t x, y, z, index;
  Words words;
  bool operator==(const Warp &) const = default;
};

struct Contents {
  std::vector<sl_command> commands; // without the launches' names
  std::vector<std::string> names;
  std::vector<Warp> warps; // that have instructions
  uint64_t blocks = 0, instructions = 0, lanes = 0, unknown = 0, unmodelled = 0;
  sl_status status = SL_OK;
  std::string error;
  std::string warnings; // a line each, after "!" if traffic is left out
};

inline bool read_blocks(sl_workload *workload, Contents &contents, sl_error *error) {
  sl_thread_block block{};
  bool found = true, good = true;
  while ((good = workload->ops->next_block(workload, &block, &found, error)) && found) {
    contents.blocks++;
    contents.instructions += block.instructions;
    contents.lanes += block.lanes;
    contents.unknown += block.unknown;
    contents.unmodelled += block.unmodelled;
    for (uint32_t index = 0; index < SL_MAX_BLOCK_WARPS; index++)
      if (auto [begin, end] = block.warps[index]; begin != end)
        contents.warps.push_back({block.position[0], block.position[1], block.position[2], index,
                                  Words(block.words + begin, block.words + end)});
  }
  sl_thread_block_free(&block);
  return good;
}

inline Contents read_trace(const std::string &path, bool partial = false) {
  Contents contents;
  sl_error error{};
  sl_workload *workload = (partial ? sl_trace_open_partial : sl_trace_open)(path.c_str(), &error);
  sl_command command;
  while (workload && workload->ops->next_command(workload, &command, &error) && command.kind) {
    if (command.kind == SL_COMMAND_LAUNCH)
      contents.names.emplace_back(command.launch.name);
    command.launch.name = nullptr;
    contents.commands.push_back(command);
    if (command.kind == SL_COMMAND_LAUNCH && !read_blocks(workload, contents, &error))
      break;
  }
  sl_warnings warnings{};
  if (workload)
    sl_workload_warn(workload, &warnings);
  for (size_t i = 0; i < warnings.count; i++)
    contents.warnings.append(warnings.items[i].severity == SL_LEFT_OUT ? "!" : "")
        .append(warnings.items[i].text)
        .append("\n");
  sl_warnings_clear(&warnings);
  sl_workload_destroy(workload);
  contents.status = error.status;
  contents.error = error.message;
  return contents;
}

inline Contents read_text(const std::string &bytes, const std::string &name = "k.traceg") {
  Scratch scratch;
  return read_trace(scratch.write(name, bytes));
}

// For a text that leaves out blocks or warps to be short.
inline Contents read_part(const std::string &bytes, const std::string &name = "k.traceg") {
  Scratch scratch;
  return read_trace(scratch.write(name, bytes), true);
}

// The address of each active lane of the access at `word`.
inline Words addresses_at(const uint64_t *word) {
  Words addresses;
  for (unsigned i = 0; i < sl_popcount(sl_access_at(word).lanes); i++)
    addresses.push_back(sl_inst_at(word).flags & SL_INST_LISTED ? word[2 + i]
                                                                : word[2] + i * word[3]);
  return addresses;
}

inline std::string replaced(std::string text, const std::string &from, const std::string &to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// Twelve lines, for 2x2 blocks of two warps.
inline std::string header(const std::string &version = "5", bool line_info = false) {
  return "-kernel name = f(int, float)\n-kernel id = 7\n-grid dim = (2,2,1)\n"
         "-block dim = (8,8,1)\n-shmem = 512\n-nregs = 24\n-binary version = 120\n"
         "-shmem base_addr = 0x00007f2000000000\n-local mem base_addr = 0x00007f1000000000\n"
         "-accelsim tracer version = " +
         version + "\n-enable lineinfo = " + (line_info ? "1" : "0") + "\n#traces format = x\n";
}

// The same for the two blocks of sample_body().
inline std::string whole_header(const std::string &version = "5", bool line_info = false) {
  return replaced(header(version, line_info), "(2,2,1)", "(2,1,1)");
}

inline std::string warp_text(int index, const std::vector<std::string> &lines) {
  std::string text = "warp = " + std::to_string(index);
  text += "\ninsts = " + std::to_string(lines.size()) + "\n";
  for (const std::string &line : lines)
    text += line + " \n";
  return text;
}

inline std::string block_text(const std::string &position, const std::string &warps) {
  return "#BEGIN_TB\nthread block = " + position + "\n" + warps + "#END_TB\n";
}

inline std::string xz(const std::string &text) {
  std::string packed(lzma_stream_buffer_bound(text.size()), 0);
  size_t size = 0;
  EXPECT_EQ(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, nullptr, (const uint8_t *)text.data(),
                                    text.size(), (uint8_t *)packed.data(), &size, packed.size()),
            LZMA_OK);
  return packed.substr(0, size);
}

inline std::string gzip(const std::string &text) {
  Scratch scratch;
  gzFile file = gzopen(scratch.path("gz").c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return read_file(scratch.path("gz"));
}

inline std::string zstd_with(const std::string &text, const std::string &dictionary) {
  std::string packed(ZSTD_compressBound(text.size()), 0);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_loadDictionary(context, dictionary.data(), dictionary.size());
  packed.resize(ZSTD_compress2(context, packed.data(), packed.size(), text.data(), text.size()));
  ZSTD_freeCCtx(context);
  return packed;
}

inline std::string zstd(const std::string &text) {
  return zstd_with(text, "");
}

template <class Number> std::string bytes_of(std::initializer_list<Number> numbers) {
  return {(const char *)numbers.begin(), numbers.size() * sizeof(Number)};
}

// Blocks 0,0,0 and 1,0,0 with two warps each, which all run `lines`, in chunks of two lines.
inline std::string tracez(const std::vector<std::string> &lines, const std::string &dictionary,
                          bool offsets_skip_counts = false) {
  uint32_t count = lines.size(), chunks = (count + 1) / 2;
  std::string file =
      whole_header() + '\0' + bytes_of({(uint32_t)dictionary.size(), 2u}) + dictionary;
  std::string index = bytes_of({2u});
  for (uint32_t warp = 0; warp < 4; warp++) {
    if (warp % 2 == 0)
      index += bytes_of({warp / 2, 0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u, 2u});
    index += bytes_of({count, chunks}) +
             bytes_of<uint64_t>({file.size() + (offsets_skip_counts ? 8 : 0)});
    file += bytes_of({count, chunks});
    for (uint32_t at = 0; at < count; at += 2) {
      bool pair = at + 1 < count;
      std::string frame = zstd_with(lines[at] + (pair ? "\n" + lines[at + 1] : "\n"), dictionary);
      file += bytes_of({(uint32_t)frame.size()}) + frame;
      index += bytes_of({pair ? 2u : 1u});
    }
  }
  return file + index + bytes_of<uint64_t>({file.size()});
}

// A short kernel with every address mode.
inline std::vector<std::string> sample_lines() {
  return {"0000 ffffffff 1 R1 MOV 0 0 0",
          "0010 0000000f 1 R2 LDG.E.64 1 R4 8 1 0x7f0000001000 8 0",
          "0020 00000013 1 R6 LDG.E 1 R2 4 2 0x7f0000002000 64 -32 0",
          "0030 00000003 0 STG.E 2 R8 R6 4 0 0x7f0000003000 0x7f0000003100 0",
          "0040 ffffffff 0 STS 2 R9 R6 4 1 0x0 8 0",
          "0050 00000001 1 R7 LD.E 1 R2 4 2 0x7f1000fffc00 0",
          "0060 ffffffff 0 EXIT 0 0 0"};
}

// The blocks of tracez(sample_lines(), ...).
inline std::string sample_body() {
  std::string warps = warp_text(0, sample_lines()) + warp_text(1, sample_lines());
  return block_text("0,0,0", warps) + block_text("1,0,0", warps);
}

// The same as a raw trace, with the warps in turn, last first.
inline std::string sample_raw_body(const std::string &after_ids = "") {
  std::string text;
  for (const std::string &line : sample_lines())
    for (const char *ids : {"1 0 0 1 ", "1 0 0 0 ", "0 0 0 1 ", "0 0 0 0 "})
      text.append(ids).append(after_ids).append(line).append(" \n");
  return text;
}
