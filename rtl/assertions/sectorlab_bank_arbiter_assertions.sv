// The contract of a bank_arbiter: grant a requester when the bank is free, and starve none.
//
//   bind my_arbiter sectorlab_bank_arbiter_assertions #(.REQUESTERS(REQUESTERS)) contract (.*);
`include "sectorlab_assertions.svh"

module sectorlab_bank_arbiter_assertions #(
    parameter int REQUESTERS = 32
) (
    input logic                  clk_i,
    input logic                  rst_ni,
    input logic [           1:0] policy_i,
    input logic [           7:0] busy_cycles_i,
    input logic [REQUESTERS-1:0] request_i,
    input logic                  ready_i,
    input logic                  grant_valid_o,
    input logic [           7:0] grant_index_o,
    input logic [           7:0] penalty_cycles_o,
    input logic                  idle_o
);
  localparam int TimeoutCycles = 1024;
  localparam logic [1:0] FixedPriority = 2'd1;  // which starves by design
  // Whoever asks at the start of a round must be served within it.
  localparam int RoundGrants = 64 * REQUESTERS + TimeoutCycles;

  `SECTORLAB_FROM_FIRST_RESET

  logic [7:0] busy_q;
  int stalled_cycles_q;  // since the last grant, in which one was possible
  int round_grants_q;
  logic [REQUESTERS-1:0] unserved_q, waiting_q;
  logic was_idle_q;
  logic [REQUESTERS:0] last_inputs_q;

  logic can_grant;
  logic [REQUESTERS-1:0] granted, unserved_d;
  assign can_grant = ready_i && request_i != '0;
  assign granted = REQUESTERS'(grant_valid_o) << grant_index_o;
  assign unserved_d = (round_grants_q == 0 ? request_i : unserved_q) & ~granted;

  always_ff @(posedge clk_i) begin
    last_inputs_q <= {request_i, ready_i};
    was_idle_q <= rst_ni && idle_o;
    waiting_q <= rst_ni ? request_i & ~granted : '0;
    if (!rst_ni) begin
      busy_q <= '0;
      stalled_cycles_q <= 0;
      round_grants_q <= 0;
    end else if (grant_valid_o) begin
      busy_q <= busy_cycles_i;
      stalled_cycles_q <= 0;
      unserved_q <= unserved_d;
      round_grants_q <= policy_i == FixedPriority || unserved_d == '0 ? 0 : round_grants_q + 1;
    end else if (busy_q != '0) begin
      busy_q <= busy_q - 8'd1;
    end else if (can_grant) begin
      stalled_cycles_q <= stalled_cycles_q + 1;
    end
  end

  `SECTORLAB_ASSUME(requests_hold_until_granted, (waiting_q & ~request_i) == '0)

  `SECTORLAB_ASSERT(outputs_are_known, !$isunknown({grant_valid_o, idle_o}))
  `SECTORLAB_ASSERT(grant_is_known,
                    grant_valid_o |-> !$isunknown({grant_index_o, penalty_cycles_o}))
  `SECTORLAB_ASSERT(grant_goes_to_a_requester, grant_valid_o |-> (granted & request_i) != '0)
  `SECTORLAB_ASSERT(grant_needs_a_ready_bank, grant_valid_o |-> ready_i)
  `SECTORLAB_ASSERT(grant_waits_out_the_busy_time, grant_valid_o |-> busy_q == '0)
  `SECTORLAB_ASSERT(grant_comes_in_time,
                    can_grant && !grant_valid_o |-> stalled_cycles_q < TimeoutCycles)
  `SECTORLAB_ASSERT(nobody_starves, round_grants_q < RoundGrants)
  `SECTORLAB_ASSERT(not_idle_while_a_request_waits, can_grant && !grant_valid_o |-> !idle_o)
  `SECTORLAB_ASSERT(idle_edge_changes_nothing,
                    was_idle_q && last_inputs_q == {request_i, ready_i} |->
                        $stable({grant_valid_o, grant_index_o, penalty_cycles_o, idle_o}))
endmodule
