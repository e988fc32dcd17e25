// A GPU behind the public API, for the tests of this folder. A call that fails throws.
#pragma once

#include <sectorlab/sectorlab.h>

#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

using Bytes = std::vector<uint8_t>;
using Callback = std::function<sectorlab_status(sectorlab_port *, const sectorlab_access *)>;

inline sectorlab_status call(void *callback, sectorlab_port *port, const sectorlab_access *access) {
  return (*static_cast<Callback *>(callback))(port, access);
}

inline sectorlab_access access_of(uint32_t op, uint64_t address = 0, size_t size = 0,
                                  const void *from = nullptr, void *to = nullptr) {
  return {sizeof(sectorlab_access), op, 0, address, size, nullptr, from, to};
}

class Model {
public:
  static constexpr uint64_t cycle_ps = 1000;

  // A small a4000 with the KEY=VALUE words of `settings`.
  explicit Model(const std::string &settings = "") {
    ok(sectorlab_load_preset(gpu, "a4000"));
    std::istringstream words("clock.sm_mhz=1000 sm.count=2 l2.slices=1 l2.sets=8 l2.ways=4 "
                             "l1.sets=2 l1.ways=4 l1.carve_out=no " +
                             settings);
    for (std::string key, value; getline(words >> std::ws, key, '=') && words >> value;)
      ok(sectorlab_set(gpu, key.c_str(), value.c_str()));
  }
  Model(const Model &) = delete;
  ~Model() { sectorlab_destroy(gpu); }

  void ok(sectorlab_status status) const {
    if (status != SECTORLAB_OK)
      throw std::runtime_error(message());
  }
  std::string message() const { return sectorlab_message(gpu); }
  void *keep(Callback callback) { return &callbacks_.emplace_back(std::move(callback)); }

  sectorlab_port *attach(const std::string &link, Callback take = {}, uint32_t capacity = 8) {
    sectorlab_port *port = nullptr;
    ok(sectorlab_attach(gpu, link.c_str(), &port));
    if (take)
      ok(sectorlab_intercept(port, capacity, call, keep(std::move(take))));
    return port;
  }
  void start() const { ok(sectorlab_start(gpu)); }

  // How many cycles it takes, from an edge.
  uint64_t cycles_of(sectorlab_port *port, sectorlab_access access) const {
    ok(sectorlab_advance(gpu, (sectorlab_now_ps(gpu) / cycle_ps + 1) * cycle_ps));
    uint64_t start_ps = sectorlab_now_ps(gpu);
    ok(sectorlab_transport(port, &access));
    return (sectorlab_now_ps(gpu) - start_ps) / cycle_ps;
  }
  uint32_t load(sectorlab_port *port, uint64_t address) const {
    uint32_t word = 0;
    cycles_of(port, access_of(SECTORLAB_LOAD, address, sizeof word, nullptr, &word));
    return word;
  }
  void store(sectorlab_port *port, uint64_t address, uint32_t word) const {
    cycles_of(port, access_of(SECTORLAB_STORE, address, sizeof word, &word));
  }
  void fence(sectorlab_port *port) const { cycles_of(port, access_of(SECTORLAB_FENCE)); }

  // All of a workload's kernels.
  sectorlab_status run(const std::string &input, const char *define = nullptr) const {
    const char *defines[] = {define, nullptr}, *name = "";
    sectorlab_status status = sectorlab_open_workload(gpu, input.c_str(), defines);
    while (status == SECTORLAB_OK && name)
      status = sectorlab_run_kernel(gpu, &name, nullptr, nullptr);
    return status;
  }
  double counter(const std::string &name) const {
    double value = -1;
    ok(sectorlab_counter(gpu, name.c_str(), &value));
    return value;
  }

  sectorlab_gpu *const gpu = sectorlab_create();

private:
  std::deque<Callback> callbacks_;
};

inline const char *const links[] = {"sm0.l1", "sm0.merge", "sm0.port", "slice0.l2", "slice0.dram"};
inline const std::string modes[] = {"mode=timed ", "mode=fast "};

inline void expect_refusal(const Model &model, sectorlab_status status, sectorlab_status expected,
                           const std::string &words) {
  EXPECT_EQ(status, expected) << words;
  EXPECT_NE(model.message().find(words), std::string::npos) << model.message();
}

// A component that keeps stores to itself, byte by byte, and lets them go before whatever needs
// them. So it changes when and in what pieces data moves, and is wrong if any call is.
class StoreHoarder {
public:
  sectorlab_status operator()(sectorlab_port *port, const sectorlab_access *request) {
    if (request->op == SECTORLAB_STORE) {
      auto &[bytes, enables] = lines_[request->address];
      bytes.resize(request->size);
      enables.resize(request->size);
      for (size_t i = 0; i < request->size; i++)
        if (request->enables[i])
          bytes[i] = static_cast<const uint8_t *>(request->write_bytes)[i], enables[i] = 1;
      return sectorlab_respond(port, request, request->address % 7000);
    }
    for (auto line = lines_.begin(); line != lines_.end();) {
      if (request->size && line->first != request->address) {
        ++line;
        continue;
      }
      auto &[bytes, enables] = line->second;
      sectorlab_access store = access_of(SECTORLAB_STORE, line->first, bytes.size(), bytes.data());
      store.enables = enables.data();
      if (sectorlab_status status = sectorlab_send(port, &store, nullptr, nullptr))
        return status;
      line = lines_.erase(line);
    }
    return sectorlab_forward(port, request, request->address % 3000, nullptr, nullptr);
  }

private:
  std::map<uint64_t, std::pair<Bytes, Bytes>> lines_;
};
