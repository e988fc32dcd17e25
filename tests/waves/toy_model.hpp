// A small model with a GPU's names, which logs what happens in it without any observer.
//
// Each SM has a chain of relays down to a DRAM of its own, on a slower clock. Loads come back;
// stores end there. SM n issues every 12 / (n + 1) cycles, so the last is the busiest.
#pragma once

extern "C" {
#include "tlm/queue.h"
#include "waves/waves.h"
}
#include "tests/waves/waveform.hpp"

#include <cstring>
#include <deque>

constexpr uint64_t kPeriodPs = 1000, kDramPeriodPs = 1300;

struct ToyPins {
  uint8_t mode_i, in_valid_i;
  uint16_t sum_o;
  uint8_t data_o[128];
};

// Adds up its valid cycles, and fails when the sum reaches `fails_at`.
struct ToyBlock : sl_block {
  uint16_t sum = 0, fails_at;

  explicit ToyBlock(uint16_t limit) : sl_block{&kOps}, fails_at(limit) {}

  static bool evaluate(sl_block *block, void *any_pins, sl_error *error) {
    auto *self = static_cast<ToyBlock *>(block);
    auto *pins = static_cast<ToyPins *>(any_pins);
    pins->sum_o = self->sum % 2048;
    sl_synthetic_bytes(self->sum, pins->data_o);
    return self->sum != self->fails_at ||
           sl_fail(error, SL_CHECK_FAILED, "sm0.merge: sum_o differs\nsecond line");
  }
  static bool tick(sl_block *block, void *pins, sl_error *) {
    static_cast<ToyBlock *>(block)->sum += static_cast<ToyPins *>(pins)->in_valid_i;
    return true;
  }
  static void destroy(sl_block *block) { delete static_cast<ToyBlock *>(block); }

  static constexpr sl_block_ops kOps{evaluate, tick, destroy};
  static constexpr const char *kModes[] = {"reading", "writing", nullptr};
  static constexpr sl_port kPorts[] = {{"mode_i", SL_INPUT, offsetof(ToyPins, mode_i), 2, kModes},
                                       {"in_valid_i", SL_INPUT, offsetof(ToyPins, in_valid_i), 1},
                                       {"sum_o", SL_OUTPUT, offsetof(ToyPins, sum_o), 11},
                                       {"data_o", SL_OUTPUT, offsetof(ToyPins, data_o), 1024}};
};

class ToyModel {
public:
  static constexpr unsigned kSms = 3;
  sl_sim sim{};
  std::map<std::string, std::vector<Change>> taken;           // by queue
  std::map<std::string, std::map<uint64_t, uint64_t>> depths; // by queue, then time

  // Request n of SM s is a store if n is odd.
  static uint64_t id_of(unsigned sm, uint64_t n) { return n * kSms + sm; }
  static uint64_t address_of(uint64_t id) { return 0x10000 + id * SL_MAX_LINE_BYTES; }

  // The RTL side of SM 0's block fails at request `fails_at`.
  explicit ToyModel(sl_waves *waves, uint16_t fails_at = UINT16_MAX) {
    for (unsigned sm = 0; sm < kSms; sm++)
      add_chain(waves, sm, sm ? UINT16_MAX : fails_at);
    sl_sim_start(&sim, {}, &sim.error);
  }
  ~ToyModel() {
    for (Relay &relay : relays_)
      for (sl_block *side : relay.sides)
        sl_block_destroy(side);
    sl_sim_free(&sim);
  }
  ToyModel(const ToyModel &) = delete;
  ToyModel &operator=(const ToyModel &) = delete;

  // Each SM issues for so many cycles. Returns when all is done or has failed.
  bool run(uint64_t cycles) {
    stop_ps_ = sim.now_ps + cycles * kPeriodPs;
    for (Relay &relay : relays_)
      sl_wake_after(&relay.process, 1);
    return sl_sim_run(&sim, SL_NEVER);
  }

private:
  struct Relay {
    sl_process process;
    ToyModel *model;
    unsigned sm;
    uint64_t issued;
    sl_queue *requests_in, *requests_out, *responses_in, *responses_out;
    std::vector<sl_block *> sides;
  };
  std::deque<Relay> relays_;
  uint64_t stop_ps_ = 0;

  void add_chain(sl_waves *waves, unsigned sm, uint16_t fails_at) {
    Relay *above = nullptr;
    for (std::string name :
         {"sm.warps", "sm.l1", "sm.merge", "sm.port", "slice.l2", "slice.dram"}) {
      sl_clock *clock = sl_sim_clock(&sim, name == "slice.dram" ? kDramPeriodPs : kPeriodPs);
      bool has_block = name == "sm.merge";
      name.insert(name.find('.'), std::to_string(sm));
      Relay &relay = relays_.emplace_back(Relay{.model = this, .sm = sm});
      sl_process_init(&relay.process, clock, SL_EVALUATE, text(name), step, &relay);
      if (has_block)
        relay.sides = {make_side(waves, relay, "c", UINT16_MAX),
                       make_side(waves, relay, "rtl", fails_at)};
      if (above) {
        above->requests_out = relay.requests_in =
            sl_queue_create(text(name + ".request"), &above->process, &relay.process, 4, 3);
        above->responses_in = relay.responses_out =
            sl_queue_create(text(name + ".response"), &relay.process, &above->process, 4, 5);
      }
      above = &relay;
    }
  }

  const char *text(const std::string &name) {
    return sl_arena_format(&sim.arena, "%s", name.c_str());
  }

  static sl_block *make_side(sl_waves *waves, Relay &relay, const char *side, uint16_t fails_at) {
    sl_block *block = new ToyBlock(fails_at);
    return waves ? sl_waves_wrap(waves, block, relay.process.name, side, ToyBlock::kPorts,
                                 std::size(ToyBlock::kPorts), relay.process.clock)
                 : block;
  }

  void push(sl_queue *queue, sl_payload *payload) {
    if (!queue)
      return sl_pool_free(&sim.pool, payload);
    sl_queue_push(queue, payload, queue->producer->clock->cycle, 0);
    depths[queue->name][sim.now_ps] = queue->count;
  }

  sl_payload *pop(sl_queue *queue) {
    sl_payload *payload =
        queue ? sl_queue_peek(queue, sl_clock_now(queue->consumer->clock)) : nullptr;
    if (!payload)
      return nullptr;
    sl_queue_pop(queue, sl_clock_now(queue->consumer->clock));
    char line[80];
    snprintf(line, sizeof line, "%s 0x%" PRIx64 " 0100 sm%u w5 pc 0x0 #%" PRIu64,
             payload->op == SL_OP_LOAD ? "load" : "store", payload->address, payload->sm,
             payload->id);
    taken[queue->name].push_back({sim.now_ps, line});
    depths[queue->name][sim.now_ps] = queue->count;
    return payload;
  }

  void issue(Relay &relay) {
    if (sim.now_ps > stop_ps_)
      return;
    sl_wake(&relay.process, relay.process.clock->cycle + 1);
    if (relay.process.clock->cycle % (12 / (relay.sm + 1)))
      return;
    uint64_t id = id_of(relay.sm, relay.issued);
    sl_payload request{.address = address_of(id),
                       .bytes = sl_bytes_of_sectors(2),
                       .op = static_cast<uint8_t>(relay.issued++ % 2 ? SL_OP_STORE : SL_OP_LOAD),
                       .sectors = 2,
                       .virtual_address = address_of(id),
                       .id = id,
                       .sm = static_cast<uint16_t>(relay.sm),
                       .warp = 5};
    push(relay.requests_out, sl_pool_alloc(&sim.pool, &request));
  }

  void drive_block(const Relay &relay, const sl_payload &request) {
    for (sl_block *side : relay.sides) {
      ToyPins pins{.mode_i = request.op, .in_valid_i = 1};
      sl_error error;
      if (!sl_block_evaluate(side, &pins, &error) || !sl_block_tick(side, &pins, &error))
        sl_sim_fail(&sim, &error);
    }
  }

  static uint64_t step(void *context, uint64_t) {
    Relay &relay = *static_cast<Relay *>(context);
    ToyModel &model = *relay.model;
    if (!relay.requests_in)
      model.issue(relay);
    if (sl_payload *request = model.pop(relay.requests_in)) {
      model.drive_block(relay, *request);
      sl_queue *turned = request->op == SL_OP_LOAD ? relay.responses_out : nullptr;
      model.push(relay.requests_out ? relay.requests_out : turned, request);
    }
    if (sl_payload *response = model.pop(relay.responses_in))
      model.push(relay.responses_out, response);
    auto due = [](const sl_queue *queue) { return queue ? sl_queue_due(queue) : SL_NEVER; };
    return std::min(due(relay.requests_in), due(relay.responses_in));
  }
};
