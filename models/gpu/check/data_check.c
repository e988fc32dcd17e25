#include "models/gpu/check/data_check.h"

typedef struct tap {
  sl_data_check *check;
  bool into_l2;
  sl_socket inner; // with the transport that the tap replaces
  sl_observer requests, responses;
} tap;

void sl_data_check_init(sl_data_check *check, sl_chip *chip, const sl_pages *pages) {
  check->chip = chip;
  sl_shadow_init(&check->shadow, pages);
}

// Queues keep their order, so a payload counts as accepted when it enters one.
static void see(const tap *link, const sl_payload *payload, bool is_response) {
  sl_shadow *shadow = &link->check->shadow;
  sl_sim *sim = &link->check->chip->sim;
  sl_shadow_ticket *ticket = sl_payload_extension(payload);
  if (sim->error.status != SL_OK)
    return;
  if (link->into_l2) {
    if (!is_response && sl_op_writes(payload->op))
      sl_shadow_order(shadow, payload, ticket, &sim->error);
  } else if (!is_response) {
    sl_shadow_issue(shadow, payload, ticket, &sim->error);
  } else if (sl_op_reads(payload->op)) {
    sl_shadow_return(shadow, payload, ticket, &sim->error);
  }
}

static void notify(void *context, const sl_queue *queue, sl_queue_event event,
                   const sl_payload *payload) {
  const tap *link = context;
  if (event == SL_PUSHED)
    see(link, payload, queue == link->inner.responses);
}

static void transport(void *context, sl_payload *payload, uint64_t *time_ps) {
  const tap *link = context;
  bool returns = sl_op_reads(payload->op);
  see(link, payload, false);
  sl_transport(&link->inner, payload, time_ps);
  if (returns)
    see(link, payload, true);
}

static void debug(void *context, sl_payload *payload) {
  sl_debug(&((const tap *)context)->inner, payload);
}

void sl_data_check_tap(sl_data_check *check, sl_socket *initiator, bool into_l2) {
  static const sl_target_ops ops = {.transport = transport, .debug = debug};
  tap *link = sl_chip_alloc(check->chip, 1, sizeof *link);
  if (!link)
    return;
  sl_observer observer = {.notify = notify, .context = link};
  *link = (tap){check, into_l2, *initiator, observer, observer};
  sl_queue_observe(initiator->requests, &link->requests);
  sl_queue_observe(initiator->responses, &link->responses);
  initiator->ops = &ops;
  initiator->context = link;
}
