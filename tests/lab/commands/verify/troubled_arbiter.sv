// A round-robin arbiter that goes wrong at its 40th grant, as `conflict_cycles_i` picks.
module troubled_arbiter #(
    parameter int REQUESTERS = 32
) (
    input logic clk_i, rst_ni,
    input logic [1:0] policy_i,
    input logic [7:0] busy_cycles_i, conflict_window_cycles_i, conflict_cycles_i, retry_cycles_i,
    input logic [REQUESTERS-1:0] request_i,
    input logic ready_i,
    output logic grant_valid_o,
    output logic [7:0] grant_index_o, penalty_cycles_o,
    output logic idle_o
);
  import "DPI-C" function int raise(input int signal_number);

  // Each has four bits set, so that shrinking, which clears bits, cannot turn one into another.
  localparam logic [7:0] Fatal = 195, Stop = 197, Finish = 198, Assertion = 201, Oscillation = 202;
  localparam logic [7:0] Loop = 204, InterruptedLoop = 209, Interrupt = 210, Terminate = 212;
  localparam logic [7:0] MuchLater = 216, ByTheClock = 225;

  logic [7:0] trouble, winner;
  int grants_q, spins;
  logic due, ring;
  assign trouble = conflict_cycles_i;
  assign due = grants_q == 40;

  // verilator lint_off UNOPTFLAT
  assign ring = due && trouble == Oscillation && !ring;

  bank_arbiter #(REQUESTERS) ours (.*, .grant_index_o(winner), .penalty_cycles_o());
  assign penalty_cycles_o = 8'(ring);

  // Nobody has this index.
  assign grant_index_o = trouble == MuchLater && grants_q == 30000 ||
      trouble == ByTheClock && $time > 400000 ? 8'd200 : winner;

  always_ff @(posedge clk_i) grants_q <= rst_ni ? grants_q + int'(grant_valid_o) : 0;

  always @(posedge clk_i) begin
    if (due && trouble == Fatal) $fatal(1, "my own words");
    if (due && trouble == Stop) $stop;
    if (due && trouble == Finish) $finish;
    never_due : assert (!(due && trouble == Assertion));
    if (due && grant_valid_o && (trouble == InterruptedLoop || trouble == Interrupt)) spins = raise(2);
    if (due && grant_valid_o && trouble == Terminate) spins = raise(15);
    while (due && grant_valid_o && (trouble == Loop || trouble == InterruptedLoop)) spins = spins + 1;
  end
endmodule
