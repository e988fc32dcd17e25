// A merge buffer to start from. It has a single entry, which stores to one address join until it
// closes; then it leaves for L2 as one write.
//
//   sectorlab verify merge --rtl THIS_FILE --contract
//   sectorlab run byte_stores --rtl merge=THIS_FILE --check-data
//
// The contract: lose, invent and reorder no byte; acknowledge every store once; let no load pass a
// store to its address; and keep moving while something waits. The rest is up to you.
module merge_buffer #(
    parameter int ENTRIES     = 32,  // the most that you may hold, 1 to 64; sectorlab sets both
    parameter int ENTRY_BYTES = 128  // 32, 64 or 128
) (
    input logic clk_i,
    input logic rst_ni, // synchronous, active low

    // Settings, which hold still between resets. Each is off at 0, and none binds you.
    input logic [ 7:0] max_stores_i,      // an entry closes with this many stores
    input logic [15:0] max_age_cycles_i,  // an entry closes this long after its allocation
    input logic [15:0] pause_cycles_i,    // an entry closes after so many cycles without a store

    // Stores in.
    input  logic                     in_valid_i,    // holds, with the rest, until `in_ready_o`
    input  logic                     in_split_i,    // this store may not join an entry
    input  logic [             63:0] in_address_i,  // a multiple of ENTRY_BYTES
    input  logic [  ENTRY_BYTES-1:0] in_mask_i,     // the bytes that it writes
    input  logic [8*ENTRY_BYTES-1:0] in_data_i,     // byte 0 is in the lowest bits
    output logic                     in_ready_o,    // the store is accepted in this cycle
    output logic                     in_merged_o,   // and it joins an entry

    // Loads only look.
    input  logic        load_valid_i,    // never together with `in_valid_i`
    input  logic [63:0] load_address_i,  // a multiple of ENTRY_BYTES
    output logic        load_blocked_o,  // a store to that address has yet to leave

    input  logic fence_i,  // everything must leave
    output logic empty_o,  // everything has left

    // Writes out.
    input  logic                     out_ready_i,    // the write is taken in this cycle
    output logic                     out_valid_o,    // holds, with the rest, until `out_ready_i`
    output logic [              7:0] out_stores_o,   // how many stores it acknowledges
    output logic [             63:0] out_address_o,
    output logic [  ENTRY_BYTES-1:0] out_mask_o,
    output logic [8*ENTRY_BYTES-1:0] out_data_o,

    output logic idle_o  // with these inputs, a clock edge would change nothing
);
  localparam logic [7:0] PatienceCycles = 8'd32;

  typedef enum logic [1:0] {
    Empty,
    Open,   // stores may join
    Closed  // the write is on offer
  } state_e;

  state_e state_q;
  logic [7:0] quiet_q;  // cycles since the last store

  // The entry itself is in the `out_` registers.
  assign empty_o = state_q == Empty;
  assign out_valid_o = state_q == Closed;
  assign in_merged_o = state_q == Open && in_address_i == out_address_o && !in_split_i &&
      out_stores_o != 8'd255;
  assign in_ready_o = empty_o || in_merged_o;
  assign load_blocked_o = load_valid_i && !empty_o && load_address_i == out_address_o;

  // The entry has to close when a store, a load or a fence waits for it.
  logic accept, must_close, may_close;
  assign accept = in_valid_i && in_ready_o;
  assign must_close = (in_valid_i && !in_ready_o) || load_blocked_o || fence_i;

  // YOUR POLICY. This one gives up on further stores after a pause.
  assign may_close = quiet_q == PatienceCycles;

  // The simulator skips idle cycles. Tying this low is always correct, and only slower.
  assign idle_o = empty_o && !in_valid_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) state_q <= Empty;
    else if (state_q == Empty && accept) state_q <= Open;
    else if (state_q == Open && (must_close || may_close)) state_q <= Closed;
    else if (state_q == Closed && out_ready_i) state_q <= Empty;
  end

  always_ff @(posedge clk_i) begin
    if (accept) begin
      quiet_q <= '0;
      out_address_o <= in_address_i;
      out_stores_o <= in_merged_o ? out_stores_o + 8'd1 : 8'd1;
      out_mask_o <= in_merged_o ? out_mask_o | in_mask_i : in_mask_i;
      for (int b = 0; b < ENTRY_BYTES; b++) begin
        if (in_mask_i[b]) out_data_o[8*b+:8] <= in_data_i[8*b+:8];
      end
    end else if (state_q == Open) begin
      quiet_q <= quiet_q + 8'd1;
    end
  end

  logic unused;
  assign unused = ^{ENTRIES, max_stores_i, max_age_cycles_i, pause_cycles_i};
endmodule
