// The design under test: round-robin, without penalties. It knows nothing of the checks on it.
// The plusarg +bug makes it rest a cycle too little after each grant.
module my_arbiter #(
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
  bit has_bug;
  initial has_bug = $test$plusargs("bug") != 0;

  logic [7:0] busy_q;
  int turn_q;

  always_comb begin
    grant_index_o = '0;
    for (int r = turn_q + REQUESTERS - 1; r >= turn_q; r--) begin
      if (request_i[r%REQUESTERS]) grant_index_o = 8'(r % REQUESTERS);
    end
  end

  assign grant_valid_o = ready_i && request_i != '0 && busy_q <= 8'(has_bug);
  assign penalty_cycles_o = '0;
  assign idle_o = !grant_valid_o && busy_q == '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_q <= '0;
      turn_q <= 0;
    end else if (grant_valid_o) begin
      busy_q <= busy_cycles_i;
      turn_q <= int'(grant_index_o) + 1;
    end else if (busy_q != '0) begin
      busy_q <= busy_q - 8'd1;
    end
  end

  logic unused;
  assign unused = ^{policy_i, conflict_window_cycles_i, conflict_cycles_i, retry_cycles_i};
endmodule
