// Ports: your own loads and stores, with real data, on any link of a GPU.
//
//   Link          From, to                 Addresses   A store is done
//   smN.l1        SM N, its L1             virtual     as it leaves the port
//   smN.merge     L1, the merge buffer     virtual     as it leaves the port
//   smN.port      that, the crossbar       virtual     when L2 acknowledges it
//   sliceN.l2     the crossbar, slice N    physical    when L2 acknowledges it
//   sliceN.dram   slice N, DRAM            physical    as it leaves the port
//
// To act as an SM, use smN.l1. L1s are not coherent: another SM sees a store once both have
// fenced, first the writer. A slice's links take any address, whatever the slice map says.
//
// A GPU with a port holds the bytes of every line that is written, by a workload too. The others
// hold a fixed scramble of their address.
#ifndef SECTORLAB_PORT_H
#define SECTORLAB_PORT_H

#include <sectorlab/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sectorlab_port sectorlab_port;

// Later versions may add ops and flags.
enum sectorlab_op {
  SECTORLAB_LOAD = 1,
  SECTORLAB_STORE = 2,
  SECTORLAB_ATOMIC = 3,    // swaps bytes in L2, a line at a time; the model does no arithmetic
  SECTORLAB_REDUCTION = 4, // an atomic that returns nothing, and is done when a store would be
  SECTORLAB_FENCE = 5,     // empties L1, and waits until L2 has the SM's stores; sent on smN.l1
  SECTORLAB_FLUSH = 6      // only a component gets this: write back and forget all that you hold
};

enum sectorlab_flag {
  SECTORLAB_BYPASS_L1 = 1 << 0, // a load that L2 serves
  SECTORLAB_FROM_HOST = 1 << 1  // only a component gets this: it takes no time and is not counted
};

// Later versions may add fields at the end, for which 0 keeps today's meaning. So start with zeros:
//
//   sectorlab_access load = {.struct_size = sizeof load, .op = SECTORLAB_LOAD,
//                            .address = 0x1000, .size = sizeof word, .read_bytes = &word};
//
// One that a callback gets can be copied and sent: its `struct_size` is never more than you know
// of.
typedef struct sectorlab_access {
  size_t struct_size;
  uint32_t op;    // a sectorlab_op
  uint32_t flags; // any of sectorlab_flag
  uint64_t address;
  size_t size; // 1 byte to 64 MiB, at any alignment; 0 for a fence
  // Each of these has `size` bytes, or is NULL.
  const uint8_t *enables;  // a byte takes part unless its entry is 0; NULL for all
  const void *write_bytes; // of a store, an atomic or a reduction
  void *read_bytes;        // of a load or an atomic; bytes that take no part are left alone
} sectorlab_access;

typedef sectorlab_status sectorlab_callback(void *context, sectorlab_port *port,
                                            const sectorlab_access *access);

// Puts a port on a link, which takes only one. The link's own traffic then takes one more cycle
// each way. The port lasts as long as the GPU.
SECTORLAB_NODISCARD sectorlab_status sectorlab_attach(sectorlab_gpu *gpu, const char *link,
                                                      sectorlab_port **port);

// Queues an access, and does not simulate. Accesses leave a port in order, a line a cycle, from the
// next clock edge (from the port's own callbacks: this one), and may be done in any order. Then
// `done` is called unless it is NULL, with a copy of the access that lasts for the call.
//
// Everything is copied here but `read_bytes`, which must last until then. If it is NULL, the copy
// has a buffer of its own.
SECTORLAB_NODISCARD sectorlab_status sectorlab_send(sectorlab_port *port,
                                                    const sectorlab_access *access,
                                                    sectorlab_callback *done, void *context);

// Sends an access, and simulates until it is done. Not from a callback.
SECTORLAB_NODISCARD sectorlab_status sectorlab_transport(sectorlab_port *port,
                                                         const sectorlab_access *access);

// Calls back once, with no access, at the port's first edge after a delay of up to a second. Until
// then the timer counts as under way, so one that always sets another never lets a kernel end.
SECTORLAB_NODISCARD sectorlab_status sectorlab_call_after(sectorlab_port *port, uint64_t delay_ps,
                                                          sectorlab_callback *callback,
                                                          void *context);

// A debugger's load or store at a virtual address: it takes no time, and changes no counter and no
// cache's choices. A store changes every copy. It is SECTORLAB_BUSY, and not wrong, whenever newer
// bytes may be on their way, above L2 or in a component. sectorlab_flush ends all of those.
// Not from a callback.
SECTORLAB_NODISCARD sectorlab_status sectorlab_debug(sectorlab_gpu *gpu,
                                                     const sectorlab_access *access);

#ifdef __cplusplus
}
#endif
#endif
