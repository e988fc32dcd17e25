// Components: your own code between two sockets, such as a cache, a prefetcher or a monitor.
//
// A component is a port that is handed the link's requests. It ends each in one of two ways, in the
// callback or in a later one of the same port (a timer, a `done` or a `back`):
//
//   sectorlab_respond   serves it, as a cache does with a hit
//   sectorlab_forward   passes it on, as it must with an op that it does not know
//
// It may also send accesses of its own and set timers. It must not wait for a later request before
// it ends an earlier one: none may come. The same code then runs in timed and in fast mode.
#ifndef SECTORLAB_COMPONENT_H
#define SECTORLAB_COMPONENT_H

#include <sectorlab/port.h>

#ifdef __cplusplus
extern "C" {
#endif

// Has `take` called for each request, at most one a cycle. The link waits while the component has
// `capacity` (1 to 65,536) requests, or as many accesses of its own that have yet to leave.
//
// A request is for one whole line, always has `enables`, and lasts until it is ended. Its address
// in memory names it, so a copy will not do.
SECTORLAB_NODISCARD sectorlab_status sectorlab_intercept(sectorlab_port *port, uint32_t capacity,
                                                         sectorlab_callback *take, void *context);

// Ends a request, whose `read_bytes` you have filled in if it has them. The response leaves after
// a delay of up to a second, and may overtake others. A fence has to be forwarded first.
SECTORLAB_NODISCARD sectorlab_status sectorlab_respond(sectorlab_port *port,
                                                       const sectorlab_access *request,
                                                       uint64_t delay_ps);

// Passes a request on after a delay of up to a second. It never overtakes what was forwarded or
// sent before it. If `back` is NULL, that ends it. Otherwise `back` gets the request again once it
// is done below, with what it has read, and you respond to it.
SECTORLAB_NODISCARD sectorlab_status sectorlab_forward(sectorlab_port *port,
                                                       const sectorlab_access *request,
                                                       uint64_t delay_ps, sectorlab_callback *back,
                                                       void *context);

#ifdef __cplusplus
}
#endif
#endif
