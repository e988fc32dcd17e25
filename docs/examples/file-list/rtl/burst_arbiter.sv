// Round-robin, but a winner that requests again keeps its turn for up to BurstGrants grants.
`include "registers.svh"

module burst_arbiter #(
    parameter int REQUESTERS = 32
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic [           1:0] policy_i,                  // not used
    input  logic [           7:0] busy_cycles_i,
    input  logic [           7:0] conflict_window_cycles_i,  // not used
    input  logic [           7:0] conflict_cycles_i,         // not used
    input  logic [           7:0] retry_cycles_i,            // not used
    input  logic [REQUESTERS-1:0] request_i,
    input  logic                  ready_i,
    output logic                  grant_valid_o,
    output logic [           7:0] grant_index_o,
    output logic [           7:0] penalty_cycles_o,
    output logic                  idle_o
);
  logic [7:0] busy_q, busy_d;
  burst_pkg::index_t turn_q, turn_d;
  burst_pkg::grants_t grants_q, grants_d;  // that the requester in turn has had

  next_requester #(
      .REQUESTERS(REQUESTERS)
  ) choice (
      .request_i,
      .start_i(turn_q),
      .index_o(grant_index_o)
  );

  assign grant_valid_o = ready_i && busy_q == '0 && request_i != '0;
  assign penalty_cycles_o = '0;
  assign idle_o = !grant_valid_o && busy_q == '0;

  always_comb begin
    busy_d   = busy_q == '0 ? '0 : busy_q - 8'd1;
    turn_d   = turn_q;
    grants_d = grants_q;
    if (grant_valid_o) begin
      busy_d   = busy_cycles_i;
      turn_d   = grant_index_o;
      grants_d = (grant_index_o == turn_q ? grants_q : '0) + 1'b1;
      if (32'(grants_d) == burst_pkg::BurstGrants) begin
        turn_d   = grant_index_o + 8'd1;
        grants_d = '0;
      end
    end
  end

  `REGISTER(busy_q, busy_d)
  `REGISTER(turn_q, turn_d)
  `REGISTER(grants_q, grants_d)

  logic unused;
  assign unused = ^{policy_i, conflict_window_cycles_i, conflict_cycles_i, retry_cycles_i};
endmodule
