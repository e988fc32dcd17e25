// An arbiter that serves reads before writes, since a warp waits for its loads and not for its
// stores. It asks for `request_write_i` to tell them apart. Each kind goes by its own round-robin,
// and a write goes after at most MAX_READS reads, so that none starves. An SM's own requests stay
// in order, so this helps where some SMs read while others flood a slice with writes.
//
//   sectorlab verify arbiter --rtl read_first_arbiter.sv --contract
//   sectorlab run transpose_naive --rtl arbiter=read_first_arbiter.sv --explain
module read_first_arbiter #(
    parameter int REQUESTERS = 32,
    parameter int MAX_READS  = 16   // in a row while a write waits, 0 to 63
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic [           1:0] policy_i,                  // not used
    input  logic [           7:0] busy_cycles_i,
    input  logic [           7:0] conflict_window_cycles_i,  // not used
    input  logic [           7:0] conflict_cycles_i,         // not used
    input  logic [           7:0] retry_cycles_i,            // not used
    input  logic [REQUESTERS-1:0] request_i,
    input  logic [REQUESTERS-1:0] request_write_i,
    input  logic                  ready_i,
    output logic                  grant_valid_o,
    output logic [           7:0] grant_index_o,
    output logic [           7:0] penalty_cycles_o,
    output logic                  idle_o
);
  logic [7:0] busy_q;
  logic [7:0] read_turn_q, write_turn_q;  // one past the last winner of each kind
  logic [5:0] reads_q;  // that have gone ahead of a write since the last write

  logic serves_writes;
  logic [REQUESTERS-1:0] reads, writes, waiting, in_turn, candidates;
  assign writes = request_i & request_write_i;
  assign reads = request_i & ~request_write_i;
  assign serves_writes = writes != '0 && (reads == '0 || reads_q == 6'(MAX_READS));
  assign waiting = serves_writes ? writes : reads;
  assign in_turn = waiting & ({REQUESTERS{1'b1}} << (serves_writes ? write_turn_q : read_turn_q));
  assign candidates = in_turn != '0 ? in_turn : waiting;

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
      read_turn_q <= '0;
      write_turn_q <= '0;
      reads_q <= '0;
    end else if (grant_valid_o) begin
      busy_q <= busy_cycles_i;
      if (serves_writes) write_turn_q <= grant_index_o + 8'd1;
      else read_turn_q <= grant_index_o + 8'd1;
      reads_q <= serves_writes || writes == '0 ? '0 : reads_q + 6'd1;
    end else if (busy_q != '0) begin
      busy_q <= busy_q - 8'd1;
    end
  end

  logic unused;
  assign unused = ^{policy_i, conflict_window_cycles_i, conflict_cycles_i, retry_cycles_i};
endmodule
