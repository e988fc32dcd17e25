// Two TLM-2.0 initiators use a GPU's memory path as two of its SMs. One writes a buffer with
// blocking transport and byte enables. After a fence the other reads it back with non-blocking
// transport, many lines at a time. The exit status is 1 if a byte or a time is wrong.
#include <sectorlab/systemc.hpp>

#include <tlm_utils/simple_initiator_socket.h>

#include <array>
#include <cstdio>
#include <numeric>

using namespace sc_core;

constexpr size_t line_bytes = 128, lines = 32;
constexpr uint64_t base = 0x10000;
using buffer = std::array<unsigned char, lines * line_bytes>;

sc_time now() {
  return sc_time_stamp();
}

class bench : public sc_module {
public:
  SC_HAS_PROCESS(bench);
  bench(const sc_module_name &name, sectorlab_gpu *gpu)
      : sc_module(name), memory_("memory", gpu, {"sm0.l1", "sm1.l1"}) {
    writer_.bind(memory_.socket(0));
    reader_.bind(memory_.socket(1));
    reader_.register_nb_transport_bw(this, &bench::nb_transport_bw);
    SC_THREAD(run);
  }

  bool passed = false;

private:
  static void prepare(tlm::tlm_generic_payload &payload, tlm::tlm_command command, uint64_t address,
                      unsigned char *data, unsigned length) {
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(data);
    payload.set_data_length(length);
    payload.set_streaming_width(length);
    payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  }

  sc_time transport(tlm::tlm_generic_payload &payload) {
    sc_time start = now(), delay;
    writer_->b_transport(payload, delay);
    wait(delay);
    failures_ += !payload.is_response_ok();
    return now() - start;
  }

  sc_time read_word() {
    unsigned char word[4];
    tlm::tlm_generic_payload payload;
    prepare(payload, tlm::TLM_READ_COMMAND, base, word, sizeof word);
    return transport(payload);
  }

  // Zeros, and then a count in every other byte.
  buffer write() {
    buffer bytes{};
    tlm::tlm_generic_payload payload;
    prepare(payload, tlm::TLM_WRITE_COMMAND, base, bytes.data(), bytes.size());
    transport(payload);
    std::iota(bytes.begin(), bytes.end(), 0);
    unsigned char every_other[] = {TLM_BYTE_DISABLED, TLM_BYTE_ENABLED};
    prepare(payload, tlm::TLM_WRITE_COMMAND, base, bytes.data(), bytes.size());
    payload.set_byte_enable_ptr(every_other);
    payload.set_byte_enable_length(sizeof every_other);
    transport(payload);
    for (size_t i = 0; i < bytes.size(); i += 2)
      bytes[i] = 0;
    return bytes;
  }

  buffer read() {
    buffer bytes{};
    std::array<tlm::tlm_generic_payload, lines> payloads;
    for (size_t i = 0; i < lines; i++) {
      prepare(payloads[i], tlm::TLM_READ_COMMAND, base + i * line_bytes, &bytes[i * line_bytes],
              line_bytes);
      tlm::tlm_phase phase = tlm::BEGIN_REQ;
      sc_time delay;
      reader_->nb_transport_fw(payloads[i], phase, delay);
      wait(request_ended_); // the next may begin only then
    }
    while (responses_ < lines)
      wait(responded_);
    return bytes;
  }

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload &payload, tlm::tlm_phase &phase,
                                     sc_time &delay) {
    if (phase == tlm::END_REQ) {
      request_ended_.notify(delay);
      return tlm::TLM_ACCEPTED;
    }
    failures_ += !payload.is_response_ok();
    responses_++;
    responded_.notify(delay);
    return tlm::TLM_COMPLETED;
  }

  void run() {
    buffer written = write();
    memory_.fence(0);
    sc_time start = now();
    buffer found = read();
    sc_time together = now() - start;

    sc_time l2_hit = read_word(), l1_hit = read_word(); // the fence has emptied L1
    std::printf("a word from L1: %s; from L2: %s; %zu lines from L2: %s\n",
                l1_hit.to_string().c_str(), l2_hit.to_string().c_str(), lines,
                together.to_string().c_str());
    passed = !failures_ && found == written && l1_hit == sc_time(1 + 30, SC_NS) &&
             l2_hit > 5 * l1_hit && together < 2 * l2_hit;
  }

  sectorlab::tlm_target<> memory_;
  tlm_utils::simple_initiator_socket<bench> writer_{"writer"}, reader_{"reader"};
  sc_event request_ended_, responded_;
  size_t responses_ = 0, failures_ = 0;
};

int sc_main(int, char *[]) {
  std::unique_ptr<sectorlab_gpu, decltype(&sectorlab_destroy)> gpu(sectorlab_create(),
                                                                   sectorlab_destroy);
  if (sectorlab_load_preset(gpu.get(), "a4000") ||
      sectorlab_set(gpu.get(), "clock.sm_mhz", "1000") ||
      sectorlab_set(gpu.get(), "l1.latency_cycles", "30")) {
    std::fprintf(stderr, "%s\n", sectorlab_message(gpu.get()));
    return 2;
  }
  bench top("bench", gpu.get());
  sc_start();
  std::puts(top.passed ? "passed" : "FAILED");
  return !top.passed;
}
