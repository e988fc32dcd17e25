// A workload in SystemC's time, against the command. The arguments are the model's mode and
// SystemC's resolution in femtoseconds.
#include "tests/bridges/api/counters.hpp"
#include "tests/support/files.hpp"

#include <sectorlab/systemc.hpp>

#include <tlm_utils/simple_initiator_socket.h>

using namespace sc_core;

namespace {

unsigned failures;

void expect(bool holds, const std::string &claim) {
  if (!holds && failures++ < 10)
    std::cerr << "at " << sc_time_stamp() << ", this is false: " << claim << "\n";
}
#define EXPECT(claim) expect(claim, #claim)

sectorlab_gpu *make_gpu(const std::string &config, const char *mode) {
  sectorlab_gpu *gpu = sectorlab_create();
  EXPECT(!sectorlab_load_config(gpu, config.c_str()) && !sectorlab_set(gpu, "mode", mode) &&
         !sectorlab_set(gpu, "cache_control", "none"));
  return gpu;
}

// One GPU has no sockets, and must match the command. The other serves a socket beside its kernels.
class Bench : public sc_module {
public:
  SC_HAS_PROCESS(Bench);
  Bench(const sc_module_name &name, const std::string &config, const std::string &input,
        const char *mode)
      : sc_module(name), input_(input), is_timed_(*mode == 't'),
        expected_(sectorlab_json(
            {"run", input, "--config", config, "--mode", mode, "--cache-control", "none"})),
        alone_(make_gpu(config, mode)), shared_(make_gpu(config, mode)),
        alone_target_("alone", alone_, {}), shared_target_("shared", shared_) {
    socket_.bind(shared_target_.socket());
    SC_THREAD(run_alone);
    SC_THREAD(run_shared);
    SC_THREAD(use_socket);
  }
  ~Bench() override {
    sectorlab_destroy(alone_);
    sectorlab_destroy(shared_);
  }

  void check_the_end() {
    EXPECT(threads_ended_ == 3);
    EXPECT(accesses_in_kernels_ > 0);
    alone_target_.finish();
  }

private:
  void run_alone() {
    EXPECT(!sectorlab_open_workload(alone_, input_.c_str(), nullptr));
    for (const Json &kernel : expected_["kernels"].items()) {
      double start_seconds = sc_time_stamp().to_seconds();
      const char *name = alone_target_.run_kernel();
      EXPECT(name && name == kernel["name"].text());
      std::string differing = differing_counters(kernel, alone_);
      expect(differing.empty(), "the command has the same" + differing);
      if (is_timed_) { // with the pause between kernels, which is 512 cycles at 500 MHz here
        double seconds = sc_time_stamp().to_seconds() - start_seconds;
        double duration = kernel["ncu"]["gpu__time_duration.sum"].number() * 1e-9;
        EXPECT(seconds > 0.99 * duration && seconds < duration + 1.1e-6);
      }
    }
    EXPECT(!alone_target_.run_kernel());
    threads_ended_++;
  }

  void run_shared() {
    EXPECT(!sectorlab_open_workload(shared_, input_.c_str(), nullptr));
    wait(15, SC_NS); // the socket's first access is under way
    unsigned kernels = 0;
    for (in_kernels_ = true; shared_target_.run_kernel();)
      kernels++;
    in_kernels_ = false;
    EXPECT(kernels == 3);
    threads_ended_++;
  }

  void transport(tlm::tlm_command command, uint64_t address, uint32_t &word) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(reinterpret_cast<unsigned char *>(&word));
    payload.set_data_length(sizeof word);
    payload.set_streaming_width(sizeof word);
    sc_time delay;
    socket_->b_transport(payload, delay);
    EXPECT(payload.is_response_ok());
    accesses_in_kernels_ += in_kernels_;
    wait(20, SC_NS);
  }

  void use_socket() {
    for (uint32_t i = 0; i < 20; i++) {
      uint32_t written = i * 77, found = 0;
      transport(tlm::TLM_READ_COMMAND, 4096UL * i + 128, found);
      transport(tlm::TLM_WRITE_COMMAND, 4096UL * i, written);
      transport(tlm::TLM_READ_COMMAND, 4096UL * i, found);
      EXPECT(found == written);
    }
    threads_ended_++;
  }

  std::string input_;
  bool is_timed_, in_kernels_ = false;
  Json expected_;
  sectorlab_gpu *alone_, *shared_;
  sectorlab::tlm_target<> alone_target_, shared_target_;
  tlm_utils::simple_initiator_socket<Bench> socket_{"socket"};
  unsigned threads_ended_ = 0, accesses_in_kernels_ = 0;
};

std::vector<std::string> notes;

void keep_note(const sc_report &report, const sc_actions &actions) {
  if (report.get_msg_type() == std::string("sectorlab/notes"))
    notes.push_back((report.get_severity() == SC_INFO ? "info " : "warning ") +
                    std::string(report.get_msg()));
  else
    sc_report_handler::default_handler(report, actions);
}

size_t count_notes(const std::string &start, const std::string &words) {
  return std::count_if(notes.begin(), notes.end(), [&](const std::string &note) {
    return note.compare(0, start.size(), start) == 0 && note.find(words) != std::string::npos;
  });
}

// Its second kernel repeats the warning of the first.
class OldTrace : public sc_module {
public:
  SC_HAS_PROCESS(OldTrace);
  OldTrace(const sc_module_name &name, sectorlab_gpu *gpu, const std::string &list)
      : sc_module(name), target_("gpu", gpu, {}) {
    EXPECT(!sectorlab_open_workload(gpu, list.c_str(), nullptr));
    SC_THREAD(run);
  }

private:
  void run() { EXPECT(target_.run_kernel() && target_.run_kernel() && !target_.run_kernel()); }
  sectorlab::tlm_target<> target_;
};

} // namespace

int sc_main(int argc, char *argv[]) {
  if (argc != 3)
    return 2;
  sc_set_time_resolution(std::stod(argv[2]), SC_FS);
  sc_report_handler::set_handler(keep_note);
  Scratch scratch;
  std::string config = scratch.write("gpgpusim.config", "-gpgpu_n_clusters 4\n-made_up 1\n");
  Bench bench("bench", config, scratch.write("k.kernel", three_launches), argv[1]);
  scratch.write("k.trace", "-grid dim = (1,1,1)\n-block dim = (32,1,1)\n-binary version = 70\n#\n"
                           "0 0 0 0 0010 ffffffff 0 EXIT 0 0\n");
  sectorlab_gpu *gpu = make_gpu(scratch.write("my.gpu", "base = a4000\n"), argv[1]);
  OldTrace old_trace("old", gpu, scratch.write("kernelslist", "k.trace\nk.trace\n"));
  sc_start();
  bench.check_the_end();
  EXPECT(count_notes("info bench.alone: ", "made_up") == 1);
  EXPECT(count_notes("warning old.gpu: ", "made for sm_70") == 1);
  sectorlab_destroy(gpu);
  return failures != 0;
}
