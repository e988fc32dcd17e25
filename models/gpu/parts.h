// The components of a GPU, for the files of this folder.
#pragma once

#include "models/cache/cache_stage.h"
#include "models/check/data_check.h"
#include "models/crossbar/crossbar.h"
#include "models/dram/controller.h"
#include "models/gpu/outside.h"
#include "models/merge/merge_stage.h"
#include "models/sm/dispatcher.h"

struct sl_gpu {
  sl_chip chip;
  sl_gpu_options options;
  uint64_t start_cycle;     // of the next kernel
  uint64_t flushed_sectors; // since the last kernel
  sl_dispatcher dispatcher; // has the SMs
  sl_cache_stage *l1s;
  sl_merge_stage *merges;
  sl_crossbar crossbar;
  sl_cache_stage *slices;
  sl_merge_stage *combiners; // or NULL
  sl_dram_controller *controllers;
  sl_dram dram;
  sl_data_check check;
};

static inline uint32_t sl_gpu_slice_of(sl_gpu *gpu, uint64_t physical_address) {
  return sl_mapper_index(&gpu->crossbar.sm_ports->slice_map, physical_address);
}

// Host commands take no time and are in no kernel's counters, as under ncu.
bool sl_gpu_obey(sl_gpu *gpu, const sl_command *command, sl_error *error);

// Writes back what is dirty in L2, and empties it.
bool sl_gpu_flush_l2(sl_gpu *gpu, sl_error *error);
