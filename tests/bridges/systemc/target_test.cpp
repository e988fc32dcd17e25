// The TLM-2.0 target against a plain array of bytes, the base protocol's rules, and the C API's
// times. The arguments are the model's mode and SystemC's resolution in femtoseconds.
#include <sectorlab/systemc.hpp>

#include <tlm_utils/simple_initiator_socket.h>

#include <random>
#include <utility>

using namespace sc_core;
using namespace tlm;

namespace {

using Bytes = std::vector<unsigned char>;
constexpr uint64_t base = 0x7f0000000f31;
constexpr unsigned depth = 5, memory_bytes = 2000;
unsigned failures;

void expect(bool holds, const char *claim, int line) {
  if (!holds && failures++ < 10)
    std::cerr << "line " << line << ", at " << sc_time_stamp() << ": " << claim << "\n";
}
#define EXPECT(claim) expect(claim, #claim, __LINE__)

sectorlab_gpu *make_gpu(const char *mode) {
  sectorlab_gpu *gpu = sectorlab_create();
  EXPECT(!sectorlab_load_preset(gpu, "a4000") && !sectorlab_set(gpu, "mode", mode) &&
         !sectorlab_set(gpu, "l1.sets", "1") && !sectorlab_set(gpu, "l1.ways", "4") &&
         !sectorlab_set(gpu, "l1.carve_out", "no"));
  return gpu;
}

struct Transfer : tlm_generic_payload {
  Transfer(tlm_command command, uint64_t address, unsigned length) : data(length) {
    set_command(command);
    set_address(address);
    set_data_ptr(data.data());
    set_data_length(length);
    set_streaming_width(length);
  }
  void enable(Bytes pattern) {
    enables = std::move(pattern);
    set_byte_enable_ptr(enables.data());
    set_byte_enable_length(enables.size());
  }
  bool is_right() const { return get_response_status() == status && data == expected; }

  Bytes data, enables, expected;
  tlm_response_status status = TLM_OK_RESPONSE;
};

class Bench : public sc_module, tlm_mm_interface {
public:
  SC_HAS_PROCESS(Bench);
  Bench(const sc_module_name &name, sectorlab_gpu *gpu, const char *mode)
      : sc_module(name), target_("target", gpu, {"sm3.l1"}, depth), mode_(mode) {
    socket_.bind(target_.socket());
    socket_.register_nb_transport_bw(this, &Bench::backward);
    SC_THREAD(run);
    SC_METHOD(end_response);
    sensitive << response_taken_;
    dont_initialize();
  }
  bool finished = false;

private:
  // Any alignment, length, width and enables. It is applied to the array as it is made.
  std::unique_ptr<Transfer> random_transfer() {
    unsigned length = 1 + random_() % 400, first = random_() % (memory_bytes - length);
    auto made = std::make_unique<Transfer>(tlm_command(random_() % 2), base + first, length);
    std::generate(made->data.begin(), made->data.end(), std::ref(random_));
    if (random_() % 3 == 0)
      made->set_streaming_width(1 + random_() % 200);
    Bytes pattern(random_() % 2 ? 0 : 1 + random_() % 9);
    for (unsigned char &enable : pattern)
      enable = random_() % 2 ? TLM_BYTE_ENABLED : TLM_BYTE_DISABLED;
    made->enable(pattern);
    made->expected = made->data;
    if (random_() % 20 == 0) {
      made->set_streaming_width(0);
      made->status = TLM_BURST_ERROR_RESPONSE;
      return made;
    }
    for (unsigned i = 0; i < length; i++) {
      unsigned char &held = memory_[first + i % made->get_streaming_width()];
      if (pattern.empty() || pattern[i % pattern.size()])
        (made->is_read() ? made->expected[i] : held) = made->is_read() ? held : made->data[i];
    }
    return made;
  }

  sc_time random_delay() { return {double(random_() % 2 ? 0 : random_() % 9), SC_NS}; }

  tlm_response_status blocking(Transfer &transfer, sc_time delay = SC_ZERO_TIME) {
    socket_->b_transport(transfer, delay);
    EXPECT(delay == SC_ZERO_TIME);
    return transfer.get_response_status();
  }

  void takes_the_models_time() {
    sectorlab_gpu *twin = make_gpu(mode_);
    sectorlab_port *port = nullptr;
    sectorlab_access load = {sizeof load, SECTORLAB_LOAD, 0, 100, 300};
    EXPECT(!sectorlab_attach(twin, "sm3.l1", &port) && !sectorlab_start(twin) &&
           !sectorlab_advance(twin, 77000) && !sectorlab_transport(port, &load));
    Transfer read(TLM_READ_COMMAND, 100, 300);
    blocking(read, sc_time(77, SC_NS));
    double late_ps = sc_time_stamp().to_seconds() * 1e12 - double(sectorlab_now_ps(twin));
    EXPECT(late_ps > -1e-4 && late_ps < sc_get_time_resolution().to_seconds() * 1e12 - 1e-4);
    sectorlab_destroy(twin);
  }

  void refuses_bad_transfers() {
    Transfer past_end(TLM_READ_COMMAND, UINT64_MAX, 2), empty(TLM_READ_COMMAND, 0, 0),
        ignored(TLM_IGNORE_COMMAND, 0, 0), word(TLM_WRITE_COMMAND, base, 4);
    EXPECT(blocking(past_end) == TLM_ADDRESS_ERROR_RESPONSE);
    EXPECT(blocking(empty) == TLM_BURST_ERROR_RESPONSE);
    EXPECT(blocking(ignored) == TLM_OK_RESPONSE);
    word.enable({TLM_BYTE_ENABLED, 1});
    EXPECT(blocking(word) == TLM_BYTE_ENABLE_ERROR_RESPONSE);
    word.set_byte_enable_length(0);
    EXPECT(blocking(word) == TLM_BYTE_ENABLE_ERROR_RESPONSE);
    word.set_byte_enable_ptr(nullptr);
    word.set_data_ptr(nullptr);
    EXPECT(blocking(word) == TLM_GENERIC_ERROR_RESPONSE);
    tlm_dmi dmi;
    EXPECT(!socket_->get_direct_mem_ptr(word, dmi) && dmi.get_end_address() == UINT64_MAX);
  }

  bool is_reported(Transfer &transfer, tlm_phase phase) {
    sc_time delay;
    try {
      socket_->nb_transport_fw(transfer, phase, delay);
    } catch (const sc_report &report) {
      return std::string(report.get_msg_type()) == "sectorlab";
    }
    return false;
  }

  void request(Transfer *transfer) {
    transfer->set_mm(this);
    transfer->acquire();
    request_ = transfer;
    tlm_phase phase = BEGIN_REQ;
    sc_time delay = random_delay();
    request_time_ = sc_time_stamp() + delay;
    EXPECT(socket_->nb_transport_fw(*transfer, phase, delay) == TLM_ACCEPTED);
    if (++requests_ == 10) {
      Transfer early(TLM_READ_COMMAND, 0, 4);
      EXPECT(is_reported(early, BEGIN_REQ) && is_reported(early, END_RESP) &&
             is_reported(early, BEGIN_RESP));
    }
    wait(request_ended_);
  }

  tlm_sync_enum backward(tlm_generic_payload &payload, tlm_phase &phase, sc_time &delay) {
    if (phase == END_REQ) {
      EXPECT(&payload == request_ && sc_time_stamp() + delay >= request_time_);
      request_ = nullptr;
      max_accepted_ = std::max(max_accepted_, requests_ - freed_);
      request_ended_.notify(delay);
      return TLM_ACCEPTED;
    }
    EXPECT(phase == BEGIN_RESP && &payload != request_ &&
           static_cast<Transfer &>(payload).is_right());
    EXPECT(!response_ && sc_time_stamp() + delay >= response_end_time_);
    unsigned way = random_() % 3; // to end a response
    if (way == 0) {
      response_ = &payload;
      response_taken_.notify(delay + 10 * random_delay());
      return TLM_ACCEPTED;
    }
    delay += random_delay();
    response_end_time_ = sc_time_stamp() + delay;
    payload.release();
    phase = way == 1 ? END_RESP : BEGIN_RESP;
    return way == 1 ? TLM_UPDATED : TLM_COMPLETED;
  }

  void end_response() {
    tlm_generic_payload *payload = std::exchange(response_, nullptr);
    tlm_phase phase = END_RESP;
    sc_time delay = random_delay();
    response_end_time_ = sc_time_stamp() + delay;
    socket_->nb_transport_fw(*payload, phase, delay);
    payload->release();
  }

  void free(tlm_generic_payload *payload) override {
    delete payload;
    freed_++;
  }

  void end_of_elaboration() override {
    Transfer image(TLM_WRITE_COMMAND, base, memory_bytes);
    std::generate(image.data.begin(), image.data.end(), std::ref(random_));
    memory_ = image.data;
    EXPECT(socket_->transport_dbg(image) == memory_bytes);
  }

  void run() {
    takes_the_models_time();
    refuses_bad_transfers();
    for (int i = 0; i < 100; i++) {
      std::unique_ptr<Transfer> transfer = random_transfer();
      blocking(*transfer, random_delay());
      EXPECT(transfer->is_right());
    }
    Transfer all(TLM_READ_COMMAND, base, memory_bytes);
    for (int i = 0; i < 400; i++)
      request(random_transfer().release());
    EXPECT(socket_->transport_dbg(all) == 0); // it cannot know
    wait(1, SC_MS);
    EXPECT(freed_ == requests_ && max_accepted_ == depth);
    target_.fence();
    wait(1, SC_MS);
    EXPECT(socket_->transport_dbg(all) == memory_bytes && all.data == memory_);
    finished = true;
  }

  sectorlab::tlm_target<64> target_;
  tlm_utils::simple_initiator_socket<Bench, 64> socket_{"socket"};
  const char *mode_;
  std::mt19937 random_{1};
  Bytes memory_;
  tlm_generic_payload *request_ = nullptr, *response_ = nullptr;
  sc_time request_time_, response_end_time_;
  sc_event request_ended_, response_taken_;
  unsigned requests_ = 0, freed_ = 0, max_accepted_ = 0;
};

} // namespace

int sc_main(int argc, char *argv[]) {
  if (argc != 3)
    return 2;
  sc_set_time_resolution(std::stod(argv[2]), SC_FS);
  sectorlab_gpu *gpu = make_gpu(argv[1]);
  Bench bench("bench", gpu, argv[1]);
  sc_start(); // which ends only if the target goes to rest
  sectorlab_destroy(gpu);
  return failures || !bench.finished;
}
