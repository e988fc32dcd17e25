// The models of kernel_model.h on our event kernel.
#include "tests/bench/kernel_model.h"
#include "tlm/socket.h"

typedef struct player {
  sl_process process;
  const struct player *partner;
  uint64_t number, left;
  struct model *model;
} player;

typedef struct model {
  sl_sim sim;
  sl_clock *clock;
  model_choice choice;
  uint64_t checksum;

  player players[2 * MAX_WIDTH];

  sl_process initiator, target;
  sl_socket initiator_socket, target_socket;
  uint64_t sent;
} model;

static uint64_t play(void *context, uint64_t now) {
  player *self = context;
  if (self->left) {
    self->model->checksum += checksum_term(self->model->sim.now_ps, self->number);
    sl_wake(&self->partner->process, now + delay_cycles(self->number, --self->left));
  }
  return SL_NEVER;
}

static void add_players(model *self) {
  uint64_t count = 2 * self->choice.width;
  for (uint64_t i = 0; i < count; i++) {
    player *added = &self->players[i];
    *added = (player){.partner = &self->players[i ^ 1],
                      .number = i,
                      .left = self->choice.count / count,
                      .model = self};
    sl_process_init(&added->process, self->clock, SL_EVALUATE, "player", play, added);
  }
}

static uint64_t initiate(void *context, uint64_t now) {
  model *self = context;
  const sl_socket *socket = &self->initiator_socket;
  sl_payload *response = sl_queue_peek(socket->responses, now);
  if (response) {
    sl_queue_pop(socket->responses, now);
    self->checksum += checksum_term(self->sim.now_ps, response->address);
    sl_pool_free(&self->sim.pool, response);
  }
  bool has_credit = response || self->sent < self->choice.width;
  if (has_credit && self->sent < self->choice.count &&
      sl_queue_has_room(socket->requests, 1, now)) {
    static const sl_payload any_load = {.op = SL_OP_LOAD, .sectors = 0xF};
    sl_payload *load = sl_pool_alloc(&self->sim.pool, &any_load);
    load->address = self->sent++ * LINE_BYTES;
    sl_queue_push(socket->requests, load, now, 0);
  }
  return self->sent < self->choice.width ? now + 1 : sl_queue_due(socket->responses);
}

static uint64_t answer(void *context, uint64_t now) {
  model *self = context;
  const sl_socket *socket = &self->target_socket;
  sl_payload *request = sl_queue_peek(socket->requests, now);
  if (request && sl_queue_has_room(socket->responses, 1, now)) {
    sl_queue_pop(socket->requests, now);
    self->checksum += checksum_term(self->sim.now_ps, request->address);
    sl_queue_push(socket->responses, request, now, 0);
  }
  return sl_queue_due(socket->requests);
}

static void add_link(model *self) {
  sl_process_init(&self->initiator, self->clock, SL_EVALUATE, "initiator", initiate, self);
  sl_process_init(&self->target, self->clock, SL_EVALUATE, "target", answer, self);
  self->initiator_socket = sl_socket_of(&self->initiator, NULL);
  self->target_socket = sl_socket_of(&self->target, NULL);
  self->target_socket.name = "target";
  sl_bind(&self->initiator_socket, &self->target_socket,
          (sl_link){.request_depth = 2,
                    .request_cycles = LINK_CYCLES,
                    .response_depth = 2,
                    .response_cycles = LINK_CYCLES});
}

static bool run(model *self) {
  self->clock = sl_sim_clock(&self->sim, PERIOD_PS);
  (self->choice.trips ? add_link : add_players)(self);
  if (!sl_sim_start(&self->sim, (sl_sim_options){0}, &self->sim.error))
    return false;
  if (self->choice.trips)
    sl_wake_after(&self->initiator, 1);
  else
    for (uint64_t pair = 0; pair < self->choice.width; pair++)
      sl_wake_after(&self->players[2 * pair].process, 1);

  double start = stopwatch_seconds();
  if (!sl_sim_run(&self->sim, SL_NEVER))
    return false;
  stopwatch_report(self->checksum, start);
  return true;
}

int main(int argc, char **argv) {
  static model self;
  if (!read_model_choice(argc, argv, &self.choice))
    return 2;
  bool ran = run(&self);
  if (!ran)
    fprintf(stderr, "kernel: %s\n", self.sim.error.message);
  sl_sim_free(&self.sim);
  return !ran;
}
