// The public API as it has been released, and so the list of what the library exports. This stops
// compiling if a header changes any of it. Lines may be added here, but never changed.
#include <sectorlab/sectorlab.h>

typedef sectorlab_status status;
typedef sectorlab_gpu gpu;
typedef sectorlab_port port;
typedef const char *text;
typedef const sectorlab_access *access;
typedef status callback(void *, port *, access);

// NOLINTBEGIN(readability-redundant-declaration)
status sectorlab_advance(gpu *, uint64_t);
status sectorlab_attach(gpu *, text, port **);
status sectorlab_call_after(port *, uint64_t, callback *, void *);
status sectorlab_counter(gpu *, text, double *);
text sectorlab_counter_name(const gpu *, size_t);
gpu *sectorlab_create(void);
status sectorlab_debug(gpu *, access);
status sectorlab_destroy(gpu *);
status sectorlab_drain(gpu *);
status sectorlab_flush(gpu *);
status sectorlab_forward(port *, access, uint64_t, callback *, void *);
status sectorlab_get(gpu *, text, text *);
status sectorlab_intercept(port *, uint32_t, callback *, void *);
status sectorlab_load_config(gpu *, text);
status sectorlab_load_preset(gpu *, text);
text sectorlab_message(const gpu *);
uint64_t sectorlab_next_ps(const gpu *);
text sectorlab_notes(const gpu *);
uint64_t sectorlab_now_ps(const gpu *);
status sectorlab_open_workload(gpu *, text, const text *);
status sectorlab_respond(port *, access, uint64_t);
status sectorlab_run_kernel(gpu *, text *, status (*)(void *, gpu *), void *);
status sectorlab_send(port *, access, callback *, void *);
status sectorlab_set(gpu *, text, text);
status sectorlab_start(gpu *);
status sectorlab_transport(port *, access);
text sectorlab_version(void);
// From version 2:
status sectorlab_begin_kernel(gpu *, text *);
status sectorlab_cosim_report(gpu *, text, uint64_t *, uint64_t *, uint64_t *);
status sectorlab_finish(gpu *);
status sectorlab_on_print(gpu *, void (*)(void *, text), void *);
status sectorlab_step_kernel(gpu *, uint64_t, int *);
// NOLINTEND(readability-redundant-declaration)

_Static_assert(SECTORLAB_OK == 0 && SECTORLAB_CHECK_FAILED == 1 && SECTORLAB_BAD_INPUT == 2 &&
                   SECTORLAB_SYSTEM == 3 && SECTORLAB_STOPPED == 4 && SECTORLAB_MISUSE == 5 &&
                   SECTORLAB_BUSY == 6 && sizeof(status) == 4,
               "statuses");
_Static_assert(SECTORLAB_LOAD == 1 && SECTORLAB_STORE == 2 && SECTORLAB_ATOMIC == 3 &&
                   SECTORLAB_REDUCTION == 4 && SECTORLAB_FENCE == 5 && SECTORLAB_FLUSH == 6,
               "ops");
_Static_assert(SECTORLAB_BYPASS_L1 == 1 && SECTORLAB_FROM_HOST == 2, "flags");

#define AT(field, offset) (offsetof(sectorlab_access, field) == (offset))
_Static_assert(sizeof(void *) != 8 ||
                   (AT(struct_size, 0) && AT(op, 8) && AT(flags, 12) && AT(address, 16) &&
                    AT(size, 24) && AT(enables, 32) && AT(write_bytes, 40) && AT(read_bytes, 48)),
               "the fields of an access");
