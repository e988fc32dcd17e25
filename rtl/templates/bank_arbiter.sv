// An arbiter to start from: it chooses which SM an L2 slice serves next, here by round-robin.
//
//   sectorlab verify arbiter --rtl THIS_FILE --contract
//   sectorlab run gather --rtl arbiter=THIS_FILE --explain
//
// The contract: grant only a requester, only while the bank is ready and not busy; grant someone
// before long; and starve nobody. Who wins, and the penalty, are up to you.
//
// To see what each request is, add either of these inputs:
//
//   input logic [   REQUESTERS-1:0] request_write_i,    // a store or an atomic
//   input logic [64*REQUESTERS-1:0] request_address_i,  // of its line; requester 0 is lowest
module bank_arbiter #(
    parameter int REQUESTERS = 32  // the number of SMs, 1 to 256; sectorlab sets it
) (
    input logic clk_i,
    input logic rst_ni, // synchronous, active low

    // Settings, which hold still between resets. Only the busy time binds you.
    input logic [1:0] policy_i,                  // 0 round-robin, 1 lowest first, 2 oldest first
    input logic [7:0] busy_cycles_i,             // cycles without a grant after each grant
    input logic [7:0] conflict_window_cycles_i,  // a grant this soon after the last conflicts
    input logic [7:0] conflict_cycles_i,         // what a conflict costs
    input logic [7:0] retry_cycles_i,            // the cost instead after losing to a grant

    input logic [REQUESTERS-1:0] request_i,  // each stays high until it is granted
    input logic                  ready_i,    // the bank can take a request

    output logic       grant_valid_o,     // a request is served in this cycle
    output logic [7:0] grant_index_o,     // whose
    output logic [7:0] penalty_cycles_o,  // cycles to add to the winner's latency

    output logic idle_o  // with these inputs, a clock edge would change nothing
);
  logic [7:0] busy_q;  // cycles until the next grant may come
  logic [7:0] last_q;  // the last winner

  // YOUR POLICY. This one picks the first requester after the last winner, or else the first of all.
  // The loops count down, so the lowest that they find is assigned last.
  always_comb begin
    grant_index_o = '0;
    for (int r = REQUESTERS - 1; r >= 0; r--) begin
      if (request_i[r]) grant_index_o = 8'(r);
    end
    for (int r = REQUESTERS - 1; r >= 0; r--) begin
      if (request_i[r] && 8'(r) > last_q) grant_index_o = 8'(r);
    end
  end

  assign grant_valid_o = ready_i && busy_q == '0 && request_i != '0;
  assign penalty_cycles_o = '0;

  // The simulator skips idle cycles. If you add a register that changes without a grant, such as a
  // timer, add it here. Tying this low is always correct, and only slower.
  assign idle_o = !grant_valid_o && busy_q == '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_q <= '0;
      last_q <= '0;
    end else if (grant_valid_o) begin
      busy_q <= busy_cycles_i;
      last_q <= grant_index_o;
    end else if (busy_q != '0) begin
      busy_q <= busy_q - 8'd1;
    end
  end

  logic unused;
  assign unused = ^{policy_i, conflict_window_cycles_i, conflict_cycles_i, retry_cycles_i};
endmodule
