#include "bridges/api/stage.h"

static bool has_failed(const sectorlab_port *port) {
  return port->chip->sim.error.status != SL_OK;
}

static bool is_blocking(const sectorlab_port *port) {
  return port->chip->fast || port->serves_host;
}

// Whether the payload gets a response. A write gets none on a link that posts its writes.
static bool returns(const sectorlab_port *port, const sl_payload *payload) {
  return sl_op_returns(payload->op) || port->kind == SL_LINK_CROSSBAR || port->kind == SL_LINK_L2;
}

static uint64_t cycle_of(const sectorlab_port *port) {
  return sl_clock_now(port->process.clock);
}

static void wake_at(sectorlab_port *port, uint64_t time_ps) {
  const sl_clock *clock = port->process.clock;
  uint64_t now = sl_clock_now(clock);
  sl_wake_after(&port->process, sl_max(sl_divide_up(time_ps, clock->period_ps), now + 1) - now);
}

static void plan_at(sectorlab_port *port, sl_job *job, uint64_t time_ps) {
  job->due_ps = time_ps;
  if (!port->agenda.first || port->agenda.last->due_ps <= time_ps) {
    sl_jobs_append(&port->agenda, job);
    return;
  }
  sl_job **link = &port->agenda.first;
  while ((*link)->due_ps <= time_ps)
    link = &(*link)->next;
  job->next = *link;
  *link = job;
}

// A job from outside the port's own callbacks waits for the next edge, so that its time does not
// depend on whether the port has run yet in this cycle.
static uint64_t due_after(sectorlab_port *port, uint64_t delay_ps) {
  uint64_t due_ps = sectorlab_now_ps(port->gpu) + sl_max(delay_ps, !port->is_working);
  if (!port->is_working)
    wake_at(port, due_ps);
  return due_ps;
}

void sl_stage_plan(sectorlab_port *port, sl_job *job, uint64_t delay_ps) {
  plan_at(port, job, due_after(port, delay_ps));
}

void sl_stage_send(sectorlab_port *port, sl_job *job, uint64_t delay_ps) {
  job->due_ps = due_after(port, delay_ps);
  port->own_waiting += !sl_job_is_request(port, job);
  sl_jobs_append(&port->outbox, job);
}

static void call(sectorlab_port *port, sectorlab_callback *callback, void *context,
                 const sl_job *job, uint64_t time_ps) {
  if (!callback || has_failed(port))
    return;
  uint64_t failures = sl_api_before_callback(port->gpu, time_ps);
  sectorlab_status status = callback(context, port, job->access.op ? &job->access : NULL);
  sl_api_after_callback(port->gpu, failures, status, port->link);
}

static sl_job *accept_request(sectorlab_port *port, sl_payload *payload, uint64_t time_ps) {
  sl_job *request = sl_request_open(port, payload);
  if (port->on_request) {
    port->may_hold = payload && (port->may_hold || payload->op != SL_OP_FENCE);
    call(port, port->on_request, port->context, request, time_ps);
  } else {
    request->state = SL_JOB_PASSING;
    request->due_ps = time_ps;
    sl_jobs_append(&port->outbox, request);
  }
  return request;
}

// One of the job's payloads is done below. The payload is NULL if it was posted.
static void arrive(sectorlab_port *port, sl_job *job, sl_payload *payload, uint64_t time_ps) {
  if (payload)
    sl_job_keep(port, job, payload);
  if (sl_job_is_request(port, job)) {
    job->payload = payload;
    plan_at(port, job, time_ps);
    return;
  }
  if (payload) {
    port->fence_is_out &= payload->op != SL_OP_FENCE;
    sl_pool_free(&port->chip->sim.pool, payload);
  }
  job->done_ps = sl_max(job->done_ps, time_ps);
  if (!--job->unanswered)
    plan_at(port, job, job->done_ps);
}

// The port's part of a route is the tag of the job that waits for the response, in two words.
#define NO_JOB UINT32_MAX

enum { TAG_WORDS = 2 };

static uint32_t tag_of(const sl_payload *response) {
  const uint16_t *words = response->route + response->route_length - TAG_WORDS;
  return (uint32_t)words[1] << 16 | words[0];
}

// Sends a payload down the link. With blocking transport, returns the time at which it is done.
static uint64_t pass_down(sectorlab_port *port, sl_payload *payload, uint32_t tag,
                          uint64_t time_ps) {
  sl_sim *sim = &port->chip->sim;
  bool comes_back = returns(port, payload);
  if (!(payload->flags & SL_FLAG_DRAIN))
    port->needs_fence = payload->op != SL_OP_FENCE;
  if (comes_back) {
    sl_route_push(payload, tag & UINT16_MAX);
    sl_route_push(payload, tag >> 16);
  }
  if (!is_blocking(port))
    sl_queue_push(port->below.requests, payload, cycle_of(port), 0);
  else if (!port->serves_host)
    sl_transport(&port->below, payload, &time_ps);
  else
    sl_debug(&port->below, payload);
  if (comes_back && is_blocking(port))
    payload->route_length -= TAG_WORDS;
  else if (port->serves_host)
    sl_pool_free(&sim->pool, payload);
  sim->moves++;
  return time_ps;
}

static void send_payload(sectorlab_port *port, sl_job *job, sl_payload *payload, uint64_t time_ps) {
  bool comes_back = returns(port, payload);
  uint64_t done_ps = pass_down(port, payload, job->tag, time_ps);
  if (!comes_back)
    arrive(port, job, NULL, time_ps);
  else if (is_blocking(port))
    arrive(port, job, payload, done_ps);
}

static void forward(sectorlab_port *port, sl_job *request, uint64_t time_ps) {
  sl_payload *payload = request->payload;
  sl_jobs_pop(&port->outbox);
  if (!request->callback) {
    request->due_ps = payload ? pass_down(port, payload, NO_JOB, time_ps) : time_ps;
    sl_request_close(port, request);
  } else if (!payload) {
    arrive(port, request, NULL, time_ps);
  } else {
    send_payload(port, request, payload, time_ps);
  }
}

// Sends one payload of the outbox's first job.
static void send_first(sectorlab_port *port, uint64_t time_ps) {
  sl_job *job = port->outbox.first;
  if (sl_job_is_request(port, job)) {
    forward(port, job, time_ps);
    return;
  }
  sl_payload *payload = sl_job_next_payload(port, job);
  bool is_last = job->sent_bytes == job->access.size;
  port->own_waiting -= is_last;
  if (is_last)
    sl_jobs_pop(&port->outbox);
  if (payload) {
    job->unanswered++;
    port->fence_is_out |= payload->op == SL_OP_FENCE;
    send_payload(port, job, payload, time_ps);
  }
  if (is_last)
    arrive(port, job, NULL, time_ps);
}

static void answer(sectorlab_port *port, sl_job *request) {
  sl_payload *payload = request->payload;
  if (payload && sl_access_reads(&request->access))
    sl_copy_masked(payload->data->bytes, request->access.read_bytes, payload->bytes);
  if (payload && !returns(port, payload)) {
    sl_pool_free(&port->chip->sim.pool, payload);
  } else if (payload && !is_blocking(port)) {
    sl_jobs_append(&port->answers, request);
    return;
  }
  sl_request_close(port, request);
}

static void do_first_planned(sectorlab_port *port, uint64_t time_ps) {
  sl_job *job = sl_jobs_pop(&port->agenda);
  if (job->state == SL_JOB_ANSWERED) {
    answer(port, job);
  } else if (sl_job_is_request(port, job)) {
    job->state = SL_JOB_HELD;
    call(port, job->callback, job->context, job, time_ps);
  } else {
    call(port, job->callback, job->context, job, time_ps);
    sl_job_destroy(port, job);
  }
}

static void do_planned(sectorlab_port *port, uint64_t now_ps) {
  while (port->agenda.first && port->agenda.first->due_ps <= now_ps)
    do_first_planned(port, now_ps);
}

// Returns whether a response was passed up the link.
static bool receive_response(sectorlab_port *port, uint64_t now, uint64_t now_ps) {
  sl_payload *response = sl_queue_peek(port->below.responses, now);
  if (!response)
    return false;
  uint32_t tag = tag_of(response);
  bool is_ours = tag != NO_JOB;
  if (!is_ours && !sl_queue_has_room(port->above.responses, 1, now))
    return false;
  sl_queue_pop(port->below.responses, now);
  response->route_length -= TAG_WORDS;
  if (!is_ours)
    sl_queue_push(port->above.responses, response, now, 0);
  else if (tag < port->capacity)
    arrive(port, &port->requests[tag].job, response, now_ps);
  else
    arrive(port, port->own[tag - port->capacity].job, response, now_ps);
  return !is_ours;
}

static bool can_accept(const sectorlab_port *port) {
  return sl_max(port->request_count, port->own_waiting) < port->capacity - 1;
}

// Whether the outbox's first job has room below. If it has not, the port is woken when it has.
static bool can_send(sectorlab_port *port) {
  const sl_job *job = port->outbox.first;
  if (!job ||
      (port->fence_is_out && job->access.op == SECTORLAB_FENCE && !sl_job_is_request(port, job)))
    return false;
  return port->chip->fast || sl_queue_has_room(port->below.requests, 1, cycle_of(port));
}

// Ends a turn of the port, and wakes it when its next job is due.
static void sleep_until_due(sectorlab_port *port) {
  port->is_working = false;
  uint64_t next_ps = port->agenda.first ? port->agenda.first->due_ps : SL_NEVER;
  if (can_send(port))
    next_ps = sl_min(next_ps, port->outbox.first->due_ps);
  if (next_ps == SL_NEVER)
    return;
  wake_at(port, next_ps);
  port->chip->sim.moves++; // a port that waits for its time is not stuck
}

// When a queue is next due, unless `seen` is still its first and waits for something else.
static uint64_t due_after_look(const sl_queue *queue, const sl_payload *seen, uint64_t now) {
  return seen && seen == sl_queue_peek(queue, now) ? SL_NEVER : sl_queue_due(queue);
}

static uint64_t run_port(void *context, uint64_t now) {
  sectorlab_port *port = context;
  uint64_t now_ps = port->chip->sim.now_ps;
  const sl_payload *response = sl_queue_peek(port->below.responses, now);
  port->is_working = true;
  bool has_answered = receive_response(port, now, now_ps);
  do_planned(port, now_ps);
  sl_payload *request = sl_queue_peek(port->above.requests, now);
  bool accepts = request && can_accept(port);
  if (accepts) {
    sl_queue_pop(port->above.requests, now);
    accept_request(port, request, now_ps);
    do_planned(port, now_ps);
  }
  if (can_send(port) && port->outbox.first->due_ps <= now_ps)
    send_first(port, now_ps);
  if (!has_answered && port->answers.first && sl_queue_has_room(port->above.responses, 1, now)) {
    sl_queue_push(port->above.responses, port->answers.first->payload, now, 0);
    sl_request_close(port, sl_jobs_pop(&port->answers));
  }
  if ((request && !accepts && can_accept(port)) ||
      (port->answers.first && sl_queue_has_room(port->above.responses, 1, now)))
    wake_at(port, now_ps);
  sleep_until_due(port);
  return sl_min(due_after_look(port->below.responses, response, now),
                due_after_look(port->above.requests, request, now));
}

// Blocking transport: works until the request has ended, and for the host until nothing is left.
static uint64_t serve(sectorlab_port *port, sl_payload *payload, uint64_t time_ps) {
  port->is_working = true;
  const sl_job *request = accept_request(port, payload, time_ps);
  for (;;) {
    while (port->outbox.first)
      send_first(port, time_ps = sl_max(time_ps, port->outbox.first->due_ps));
    if (!port->agenda.first || (request->state == SL_JOB_FREE && !port->serves_host))
      break;
    do_first_planned(port, time_ps = sl_max(time_ps, port->agenda.first->due_ps));
  }
  if (request->state == SL_JOB_FREE)
    return request->due_ps;
  if (!has_failed(port)) {
    sl_api_fail(port->gpu, SECTORLAB_CHECK_FAILED,
                "deadlock: the component on %s holds a request and has nothing to wait for; %s",
                port->link,
                port->serves_host ? "one from the host cannot be put off"
                                  : "in fast mode it cannot be put off");
    sl_api_end_run(port->gpu);
  }
  return time_ps;
}

static void transport(void *context, sl_payload *payload, uint64_t *time_ps) {
  sectorlab_port *port = context;
  if (has_failed(port)) { // the rest of the cycle runs all the same
    sl_transport(&port->below, payload, time_ps);
    return;
  }
  uint64_t period_ps = port->process.clock->period_ps;
  *time_ps = serve(port, payload, *time_ps + period_ps) + period_ps;
  sleep_until_due(port);
}

void sl_stage_serve_host(sectorlab_port *port, sl_payload *payload) {
  port->serves_host = true;
  serve(port, payload, port->chip->sim.now_ps);
  port->serves_host = port->is_working = false;
}

// A component in front of DRAM sees what the host makes L2 read and write, as it may have the
// newest bytes. Any other debug access goes past it.
static void debug(void *context, sl_payload *payload) {
  sectorlab_port *port = context;
  if (!port->on_request || port->kind != SL_LINK_DRAM || !(payload->flags & SL_FLAG_FROM_HOST)) {
    sl_debug(&port->below, payload);
  } else if (sl_op_reads(payload->op)) {
    sl_stage_serve_host(port, payload);
  } else { // the port ends a write, and a debug payload stays its caller's
    sl_payload *write = sl_pool_alloc(&port->chip->sim.pool, payload);
    *write->data = *payload->data;
    sl_stage_serve_host(port, write);
  }
}

static uint64_t idle_from_ps(const void *context) {
  const sectorlab_port *port = context;
  return port->request_count || port->own_count ? SL_NEVER : 0;
}

void sl_stage_flush(sectorlab_port *port) {
  accept_request(port, NULL, port->chip->sim.now_ps);
}

// The latency on the way down stays above the port, and that on the way back goes below it. So a
// component in front of DRAM that responds by itself is spared DRAM's.
void sl_stage_init(sectorlab_port *port, const sl_link_site *site) {
  static const sl_target_ops ops = {transport, debug, NULL, idle_from_ps};
  sl_chip *chip = port->chip = site->chip;
  port->requests = sl_chip_alloc(chip, port->capacity, sizeof *port->requests);
  port->free = (sl_job_list){0};
  for (uint32_t tag = 0; port->requests && tag < port->capacity; tag++) {
    port->requests[tag].job.tag = tag;
    sl_jobs_append(&port->free, &port->requests[tag].job);
  }
  chip->sim.pool.reserve += port->capacity + 1;
  sl_process_init(&port->process, site->initiator->request_process->clock, SL_EVALUATE,
                  sl_arena_format(&chip->sim.arena, "%s.outside", port->link), run_port, port);
  port->above = sl_socket_of(&port->process, &ops);
  port->below = sl_socket_of(&port->process, NULL);
  sl_link upper = site->link, lower = site->link;
  upper.response_cycles = lower.request_cycles = 1;
  sl_bind(site->initiator, &port->above, upper);
  sl_bind(&port->below, site->target, lower);
}
