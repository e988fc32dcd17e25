// Uses a GPU from C: it chases pointers with real data, streams with callbacks, and runs a kernel.
// The exit status is 1 if a result is not what the config or a count by hand says.
//
//   cc main.c $(pkg-config --cflags --libs sectorlab)
#include <sectorlab/sectorlab.h>

#include <stdio.h>
#include <stdlib.h>

enum { LINE_BYTES = 128, LINES = 64, CYCLE_PS = 1000, L1_CYCLES = 30 };

static sectorlab_gpu *gpu;

static void must(sectorlab_status status) {
  if (status != SECTORLAB_OK) {
    fprintf(stderr, "%s\n", sectorlab_message(gpu));
    exit(2);
  }
}

static void expect(const char *what, double found, double least, double most) {
  printf("%-48s %g\n", what, found);
  if (found < least || found > most) {
    fprintf(stderr, "expected %g to %g\n", least, most);
    exit(1);
  }
}

static double counter(const char *name) {
  double value = 0;
  must(sectorlab_counter(gpu, name, &value));
  return value;
}

static double cycles_since(uint64_t start_ps) {
  return (double)(sectorlab_now_ps(gpu) - start_ps) / CYCLE_PS;
}

// Each line holds the address of another, in one ring.
static void store_ring(sectorlab_port *sm) {
  for (uint64_t line = 0; line < LINES; line++) {
    uint64_t next = (line + 27) % LINES * LINE_BYTES;
    sectorlab_access store = {.struct_size = sizeof store,
                              .op = SECTORLAB_STORE,
                              .address = line * LINE_BYTES,
                              .size = sizeof next,
                              .write_bytes = &next};
    must(sectorlab_send(sm, &store, NULL, NULL));
  }
}

// Goes round the ring with blocking loads, and returns the cycles that each took.
static double chase(sectorlab_port *sm) {
  uint64_t start_ps = sectorlab_now_ps(gpu), address = 0, steps = 0;
  do {
    sectorlab_access load = {.struct_size = sizeof load,
                             .op = SECTORLAB_LOAD,
                             .address = address,
                             .size = sizeof address,
                             .read_bytes = &address};
    must(sectorlab_transport(sm, &load));
  } while (++steps <= LINES && address);
  expect("steps round the ring", (double)steps, LINES, LINES);
  return cycles_since(start_ps) / LINES;
}

static sectorlab_status add_up(void *sum, sectorlab_port *sm, const sectorlab_access *load) {
  (void)sm;
  *(uint64_t *)sum += *(const uint64_t *)load->read_bytes / LINE_BYTES;
  return SECTORLAB_OK;
}

// Loads all lines at once, and returns the cycles that they took together.
static double stream(sectorlab_port *sm) {
  uint64_t start_ps = sectorlab_now_ps(gpu), sum = 0, expected = LINES * (LINES - 1) / 2;
  for (uint64_t line = 0; line < LINES; line++) {
    sectorlab_access load = {.struct_size = sizeof load,
                             .op = SECTORLAB_LOAD,
                             .address = line * LINE_BYTES,
                             .size = sizeof sum};
    must(sectorlab_send(sm, &load, add_up, &sum));
  }
  must(sectorlab_drain(gpu));
  expect("sum of the lines' numbers", (double)sum, (double)expected, (double)expected);
  return cycles_since(start_ps);
}

int main(void) {
  sectorlab_port *first, *second;
  gpu = sectorlab_create();
  must(sectorlab_load_preset(gpu, "a4000"));
  must(sectorlab_set(gpu, "clock.sm_mhz", "1000"));
  must(sectorlab_set(gpu, "l1.latency_cycles", "30"));
  must(sectorlab_attach(gpu, "sm0.l1", &first));
  must(sectorlab_attach(gpu, "sm1.l1", &second));
  must(sectorlab_start(gpu));

  store_ring(first);
  must(sectorlab_flush(gpu));
  double from_dram = chase(first), from_l1 = chase(first), together = stream(second);
  expect("cycles a load, from DRAM", from_dram, 10 * L1_CYCLES, 1000);
  expect("cycles a load, from L1", from_l1, L1_CYCLES + 1, L1_CYCLES + 1); // 1 to leave the port
  expect("cycles for all of them at once, from L2", together, LINES, 2 * from_dram);
  expect("sectors read from DRAM", counter("dram__sectors_read.sum"), LINES, LINES);

  const char *defines[] = {"size=4096", NULL}, *kernel;
  must(sectorlab_open_workload(gpu, "add", defines));
  for (;;) {
    must(sectorlab_run_kernel(gpu, &kernel, NULL, NULL));
    if (!kernel)
      break;
    double bytes = sizeof(double) * 2 * 4096;
    expect("bytes that the kernel add reads from DRAM", counter("dram__bytes_read.sum"), bytes,
           bytes);
  }
  sectorlab_destroy(gpu);
  return 0;
}
