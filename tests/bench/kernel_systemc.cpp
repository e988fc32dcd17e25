// The models of kernel_model.h on Accellera SystemC, in its fastest usual style: methods and no
// threads, no clock, plain sockets, two phases of nb_transport, and pooled payloads.
//
// TLM-2.0 has two payload event queues, and which is faster depends on how much is under way. A
// last argument of `callback` picks peq_with_cb_and_phase instead of peq_with_get.
#include "tests/bench/kernel_model.h"

#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <systemc>
#include <tlm>
#include <tlm_utils/peq_with_cb_and_phase.h>
#include <tlm_utils/peq_with_get.h>

#include <deque>
#include <vector>

using sc_core::sc_time;
using Payload = tlm::tlm_generic_payload;

namespace {

uint64_t checksum;

sc_time cycles(uint64_t count) {
  return sc_time::from_value(count * PERIOD_PS);
}

void note(uint64_t identity) {
  checksum += checksum_term(sc_core::sc_time_stamp().value(), identity);
}

struct Player : sc_core::sc_module {
  sc_core::sc_event woken;
  Player *partner = nullptr;
  uint64_t number, left;
  sc_time delays[DELAYS + 1];

  SC_HAS_PROCESS(Player);
  Player(const sc_core::sc_module_name &name, uint64_t own_number, uint64_t activations)
      : sc_module(name), number(own_number), left(activations) {
    for (uint64_t count = 1; count <= DELAYS; count++)
      delays[count] = cycles(count);
    SC_METHOD(play);
    sensitive << woken;
    dont_initialize();
  }

  void play() {
    if (!left)
      return;
    note(number);
    partner->woken.notify(delays[delay_cycles(number, --left)]);
  }
};

// Each of these two calls `owner.arrive` with a payload once its delay has passed.
template <typename Owner> struct PolledQueue : sc_core::sc_module {
  Owner &owner;
  tlm_utils::peq_with_get<Payload> queue{"queue"};

  SC_HAS_PROCESS(PolledQueue);
  PolledQueue(const sc_core::sc_module_name &name, Owner &its_owner)
      : sc_module(name), owner(its_owner) {
    SC_METHOD(take);
    sensitive << queue.get_event();
    dont_initialize();
  }

  void add(Payload &payload, const tlm::tlm_phase &, const sc_time &delay) {
    queue.notify(payload, delay);
  }

  void take() {
    while (Payload *payload = queue.get_next_transaction())
      owner.arrive(*payload);
  }
};

template <typename Owner> struct CallbackQueue {
  Owner &owner;
  tlm_utils::peq_with_cb_and_phase<CallbackQueue> queue;

  CallbackQueue(const char *name, Owner &its_owner)
      : owner(its_owner), queue(name, this, &CallbackQueue::take) {}

  void add(Payload &payload, const tlm::tlm_phase &phase, const sc_time &delay) {
    queue.notify(payload, phase, delay);
  }

  void take(Payload &payload, const tlm::tlm_phase &) { owner.arrive(payload); }
};

struct Pool : tlm::tlm_mm_interface {
  std::deque<Payload> all;
  std::vector<Payload *> unused;

  Payload &take() {
    if (unused.empty())
      return all.emplace_back(this);
    Payload *payload = unused.back();
    unused.pop_back();
    return *payload;
  }

  void free(Payload *payload) override { unused.push_back(payload); }
};

template <template <typename> class Queue>
struct Initiator : sc_core::sc_module, tlm::tlm_bw_transport_if<> {
  tlm::tlm_initiator_socket<> socket{"socket"};
  Queue<Initiator> responses{"responses", *this};
  sc_core::sc_event next_cycle;
  Pool pool;
  model_choice choice;
  uint64_t sent = 0;
  const sc_time link = cycles(LINK_CYCLES);

  SC_HAS_PROCESS(Initiator);
  Initiator(const sc_core::sc_module_name &name, model_choice its_choice)
      : sc_module(name), choice(its_choice) {
    socket.bind(*this);
    SC_METHOD(fill_link);
    sensitive << next_cycle;
    dont_initialize();
    next_cycle.notify(cycles(1));
  }

  void send() {
    Payload &load = pool.take();
    load.acquire();
    load.set_read();
    load.set_address(sent++ * LINE_BYTES);
    load.set_data_length(LINE_BYTES);
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_time delay = link;
    socket->nb_transport_fw(load, phase, delay);
  }

  void fill_link() {
    send();
    if (sent < choice.width)
      next_cycle.notify(cycles(1));
  }

  void arrive(Payload &response) {
    note(response.get_address());
    response.release();
    if (sent < choice.count)
      send();
  }

  tlm::tlm_sync_enum nb_transport_bw(Payload &payload, tlm::tlm_phase &phase,
                                     sc_time &delay) override {
    responses.add(payload, phase, delay);
    return tlm::TLM_COMPLETED;
  }

  void invalidate_direct_mem_ptr(sc_dt::uint64, sc_dt::uint64) override {}
};

template <template <typename> class Queue>
struct Target : sc_core::sc_module, tlm::tlm_fw_transport_if<> {
  tlm::tlm_target_socket<> socket{"socket"};
  Queue<Target> requests{"requests", *this};
  const sc_time link = cycles(LINK_CYCLES);

  explicit Target(const sc_core::sc_module_name &name) : sc_module(name) { socket.bind(*this); }

  void arrive(Payload &request) {
    note(request.get_address());
    request.set_response_status(tlm::TLM_OK_RESPONSE);
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_time delay = link;
    socket->nb_transport_bw(request, phase, delay);
  }

  tlm::tlm_sync_enum nb_transport_fw(Payload &payload, tlm::tlm_phase &phase,
                                     sc_time &delay) override {
    requests.add(payload, phase, delay);
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  }

  void b_transport(Payload &, sc_time &) override {}
  bool get_direct_mem_ptr(Payload &, tlm::tlm_dmi &) override { return false; }
  unsigned transport_dbg(Payload &) override { return 0; }
};

void run() {
  sc_core::sc_start(sc_core::SC_ZERO_TIME); // elaborates
  double start = stopwatch_seconds();
  sc_core::sc_start();
  stopwatch_report(checksum, start);
}

void run_players(model_choice choice) {
  std::deque<Player> players;
  uint64_t count = 2 * choice.width;
  for (uint64_t i = 0; i < count; i++)
    players.emplace_back(sc_core::sc_gen_unique_name("player"), i, choice.count / count);
  for (uint64_t i = 0; i < count; i++)
    players[i].partner = &players[i ^ 1];
  for (uint64_t pair = 0; pair < choice.width; pair++)
    players[2 * pair].woken.notify(cycles(1));
  run();
}

template <template <typename> class Queue> void run_trips(model_choice choice) {
  Initiator<Queue> initiator("initiator", choice);
  Target<Queue> target("target");
  initiator.socket.bind(target.socket);
  run();
}

} // namespace

int sc_main(int argc, char **argv) {
  model_choice choice;
  if (!read_model_choice(argc, argv, &choice))
    return 2;
  if (!choice.trips)
    run_players(choice);
  else if (strcmp(argv[argc - 1], "callback") == 0)
    run_trips<CallbackQueue>(choice);
  else
    run_trips<PolledQueue>(choice);
  return 0;
}
