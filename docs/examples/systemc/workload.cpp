// A SystemC bench runs a workload in its own time, while another thread samples a counter. The exit
// status is 1 unless the kernel takes the same cycles as when it runs in one call.
#include <sectorlab/systemc.hpp>

#include <cstdio>

using namespace sc_core;

const char *const workload = "transpose_naive", *const defines[] = {"size=128", nullptr};

double counter(sectorlab_gpu *gpu, const char *name) {
  double value = 0;
  if (sectorlab_counter(gpu, name, &value))
    SC_REPORT_ERROR("bench", sectorlab_message(gpu));
  return value;
}

class bench : public sc_module {
public:
  SC_HAS_PROCESS(bench);
  bench(const sc_module_name &name, sectorlab_gpu *gpu)
      : sc_module(name), gpu_(gpu), target_("gpu", gpu, {}) { // no sockets
    SC_THREAD(run);
    SC_THREAD(sample);
  }

private:
  void run() {
    if (sectorlab_open_workload(gpu_, workload, defines))
      SC_REPORT_ERROR("bench", sectorlab_message(gpu_));
    while (const char *kernel = target_.run_kernel())
      std::printf("%s: %s has ended\n", sc_time_stamp().to_string().c_str(), kernel);
    is_over_ = true;
  }

  void sample() {
    for (; !is_over_; wait(500, SC_NS))
      std::printf("%s: %g sectors from DRAM\n", sc_time_stamp().to_string().c_str(),
                  counter(gpu_, "dram__sectors_read.sum"));
  }

  sectorlab_gpu *gpu_;
  sectorlab::tlm_target<> target_;
  bool is_over_ = false;
};

int sc_main(int, char *[]) {
  using owned_gpu = std::unique_ptr<sectorlab_gpu, decltype(&sectorlab_destroy)>;
  owned_gpu stepped(sectorlab_create(), sectorlab_destroy);
  owned_gpu whole(sectorlab_create(), sectorlab_destroy);
  const char *kernel = nullptr;
  if (sectorlab_load_preset(stepped.get(), "a4000") ||
      sectorlab_load_preset(whole.get(), "a4000") || sectorlab_start(whole.get()) ||
      sectorlab_open_workload(whole.get(), workload, defines) ||
      sectorlab_run_kernel(whole.get(), &kernel, nullptr, nullptr)) {
    std::fprintf(stderr, "%s%s\n", sectorlab_message(stepped.get()),
                 sectorlab_message(whole.get()));
    return 2;
  }
  bench top("bench", stepped.get());
  sc_start();
  double cycles = counter(stepped.get(), "sm__cycles_elapsed.avg");
  double expected = counter(whole.get(), "sm__cycles_elapsed.avg");
  std::printf("%g cycles in SystemC's time, and %g in one call\n", cycles, expected);
  return cycles != expected;
}
