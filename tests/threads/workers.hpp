// Workers for the tests of this folder.
#pragma once

#include <memory>

extern "C" {
#include "tlm/util/workers.h"
}

using Workers = std::unique_ptr<sl_workers, decltype(&sl_workers_destroy)>;

inline Workers workers_of(unsigned threads) {
  return {sl_workers_create(threads), sl_workers_destroy};
}
