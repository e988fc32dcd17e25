// The blocks' shapes and pins, for tests.
#pragma once

extern "C" {
#include "models/blocks/arbiter/ports.h"
#include "models/blocks/descriptor.h"
#include "models/blocks/hash/ports.h"
#include "models/blocks/merge/ports.h"
#include "models/blocks/replacement/ports.h"
}

#include <string>
#include <vector>

constexpr sl_block_shape merge(uint32_t entries, uint32_t entry_bytes, bool data = true) {
  return {SL_MERGE_BUFFER, {entries, entry_bytes}, data};
}
constexpr sl_block_shape arbiter(uint32_t requesters) {
  return {SL_BANK_ARBITER, {requesters}};
}
constexpr sl_block_shape hash = {SL_SET_HASH};
constexpr sl_block_shape replacement(uint32_t ways) {
  return {SL_REPLACEMENT_POLICY, {ways}};
}

union AnyPins {
  sl_merge_pins merge;
  sl_hash_pins hash;
  sl_arbiter_pins arbiter;
  sl_replacement_pins replacement;
};

// The Verilog parameters' names and values.
inline std::vector<std::pair<std::string, std::string>> parameters(const sl_block_shape &shape) {
  std::vector<std::pair<std::string, std::string>> list;
  for (const sl_parameter *one = sl_descriptor_of(&shape)->parameters; one->name; one++)
    list.emplace_back(one->name, std::to_string(shape.parameters[list.size()]));
  return list;
}
