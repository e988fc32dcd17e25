// An arbiter that favours the low SMs: the lowest requester wins, except that one grant in FAIR_EVERY
// goes by round-robin, so that nobody starves. It grants as often as ours does. Under load, most
// requests get through sooner and the rest much later, which shows in the tail of the latency.
//
//   sectorlab verify arbiter --rtl priority_arbiter.sv --contract
//   sectorlab run gather -D size=65536 --rtl arbiter=priority_arbiter.sv --explain
module priority_arbiter #(
    parameter int REQUESTERS = 32,
    parameter int FAIR_EVERY = 32   // 1 is round-robin; try --rtl-param arbiter=FAIR_EVERY=4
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
  logic [7:0] busy_q;
  logic [7:0] turn_q;  // one past the last fair winner
  int favours_q;  // grants since that one

  logic fair;
  logic [REQUESTERS-1:0] in_turn, candidates;
  assign fair = favours_q == FAIR_EVERY - 1;
  assign in_turn = request_i & ({REQUESTERS{1'b1}} << turn_q);
  assign candidates = fair && in_turn != '0 ? in_turn : request_i;

  always_comb begin
    grant_index_o = '0;
    for (int r = REQUESTERS - 1; r >= 0; r--) begin
      if (candidates[r]) grant_index_o = 8'(r);
    end
  end

  assign grant_valid_o = ready_i && busy_q == '0 && request_i != '0;
  assign penalty_cycles_o = '0;
  assign idle_o = !grant_valid_o && busy_q == '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_q <= '0;
      turn_q <= '0;
      favours_q <= 0;
    end else if (grant_valid_o) begin
      busy_q <= busy_cycles_i;
      favours_q <= fair ? 0 : favours_q + 1;
      if (fair) turn_q <= grant_index_o + 8'd1;
    end else if (busy_q != '0) begin
      busy_q <= busy_q - 8'd1;
    end
  end

  logic unused;
  assign unused = ^{policy_i, conflict_window_cycles_i, conflict_cycles_i, retry_cycles_i};
endmodule
