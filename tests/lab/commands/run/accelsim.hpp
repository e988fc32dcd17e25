// A gpgpusim.config, and a reader of the lines that Accel-Sim's scripts parse.
#pragma once

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>

#include <map>
#include <sstream>

using Strings = std::vector<std::string>;
using Values = std::map<std::string, std::string>;

// Written for these tests, with the shape of an RTX 3060. Later options replace earlier ones.
inline const std::string AMPERE = R"(# a comment
-gpgpu_n_clusters 30 -gpgpu_n_cores_per_cluster 1
-gpgpu_n_mem 12
-gpgpu_n_sub_partition_per_mchannel 2
-gpgpu_clock_domains 1000:1000:1000:3000.5
-gpgpu_shader_registers 65536
-gpgpu_cache:dl1 S:4:128:64,L:T:m:L:L,A:300:40,12:0,32
-gpgpu_cache:dl2 S:64:128:16,L:B:m:L:P,A:100:6,32:0,32
-gpgpu_cache:dl2_texture_only 0
-gpgpu_flush_l1_cache 1
-network_mode 2
-gpgpu_mem_addr_mapping dramid@8;00000000.00000000.00000000.00000000.0000RRRR.RRRRRRRR.RBBBCCCC.BCCSSSSS
)";
// AMPERE leaves these out, and is warned of each.
inline const std::string ESSENTIALS =
    "-gpgpu_shader_core_pipeline 1536:32 -gpgpu_num_sched_per_core 4 -gpgpu_shmem_size 65536 "
    "-gpgpu_smem_latency 20 -gpgpu_l1_latency 30 -gpgpu_l2_rop_latency 180 -dram_latency 250 "
    "-gpgpu_dram_buswidth 4 -gpgpu_dram_timing_opt 16:2:6:15:30:13:43:14:4:5:12:4 ";
inline Strings split(const std::string &text, char separator) {
  Strings parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    parts.push_back(part);
  return parts;
}

// The last value of each "name = value", without a comment.
inline Values values_of(const std::string &text) {
  Values values;
  for (std::string line : split(text, '\n')) {
    line = line.substr(0, line.find('#'));
    size_t equals = line.find(" = ");
    if (equals != std::string::npos)
      values[line.substr(0, equals)] =
          line.substr(equals + 3, line.find_last_not_of(' ') - equals - 2);
  }
  return values;
}

inline Outcome with_config(const std::string &text, Strings arguments) {
  Scratch scratch;
  arguments.insert(arguments.end(), {"--config", scratch.write("gpgpusim.config", text)});
  return sectorlab(arguments);
}

inline Values run_with(const std::string &config, Strings arguments) {
  arguments.insert(arguments.begin(), {"run", "--format", "accelsim"});
  Outcome outcome = with_config(config, arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return values_of(outcome.out);
}

inline uint64_t number(const Values &values, const std::string &name) {
  return std::stoull(values.at(name));
}

// Takes "l1" or "l2". A total is not printed if it is 0.
inline uint64_t breakdown(const Values &values, const std::string &level, const std::string &type,
                          const std::string &outcome) {
  std::string name = (level == "l1" ? "\tTotal_core" : "\tL2") +
                     ("_cache_stats_breakdown[" + type + "][" + outcome + "]");
  return outcome == "TOTAL_ACCESS" && !values.contains(name) ? 0 : number(values, name);
}
