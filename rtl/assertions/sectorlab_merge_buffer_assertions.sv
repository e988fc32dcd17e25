// The contract of a merge_buffer: keep the handshakes, lose no byte, and keep up the pace.
//
//   bind my_buffer sectorlab_merge_buffer_assertions #(
//       .ENTRIES(ENTRIES), .ENTRY_BYTES(ENTRY_BYTES)) contract (.*);
//
// One rule is left out, as no edge shows it: `out_valid_o` may not depend on `out_ready_i`.
`include "sectorlab_assertions.svh"

module sectorlab_merge_buffer_assertions #(
    parameter int ENTRIES = 16,
    parameter int ENTRY_BYTES = 128
) (
    input logic                     clk_i,
    input logic                     rst_ni,
    input logic                     in_valid_i,
    input logic                     in_split_i,
    input logic [             63:0] in_address_i,
    input logic [  ENTRY_BYTES-1:0] in_mask_i,
    input logic [8*ENTRY_BYTES-1:0] in_data_i,
    input logic                     in_ready_o,
    input logic                     in_merged_o,
    input logic                     load_valid_i,
    input logic [             63:0] load_address_i,
    input logic                     load_blocked_o,
    input logic                     fence_i,
    input logic                     empty_o,
    input logic                     out_ready_i,
    input logic                     out_valid_o,
    input logic [              7:0] out_stores_o,
    input logic [             63:0] out_address_o,
    input logic [  ENTRY_BYTES-1:0] out_mask_o,
    input logic [8*ENTRY_BYTES-1:0] out_data_o,
    input logic                     idle_o
);
  localparam int TimeoutCycles = 1024;
  localparam int MaxEntries = ENTRIES + 8;  // for registers before and after the buffer proper
  localparam int MaxStores = 255 * MaxEntries + 1;

  typedef logic [ENTRY_BYTES-1:0] mask_t;
  typedef logic [8*ENTRY_BYTES-1:0] data_t;

  `SECTORLAB_FROM_FIRST_RESET

  // Handshakes and pace.

  logic accepts, leaves, is_owed;  // the last: something waits, and no write is offered
  data_t written;  // without the bytes outside the mask, which are free
  assign accepts = in_valid_i && in_ready_o;
  assign leaves = out_valid_o && out_ready_i;
  assign is_owed = !out_valid_o &&
      (fence_i && !empty_o || in_valid_i && !in_ready_o || load_valid_i && load_blocked_o);
  always_comb begin
    for (int b = 0; b < ENTRY_BYTES; b++) written[8*b+:8] = out_mask_o[b] ? out_data_o[8*b+:8] : '0;
  end

  logic [9*ENTRY_BYTES+65:0] store;
  logic [9*ENTRY_BYTES+72:0] write;
  logic [66:0] other_inputs;
  assign store = {in_valid_i, in_split_i, in_address_i, in_mask_i, in_data_i};
  assign write = {out_valid_o, out_stores_o, out_address_o, out_mask_o, written};
  assign other_inputs = {load_valid_i, load_address_i, fence_i, out_ready_i};

  logic store_waited_q, write_waited_q, was_idle_q;
  int stalled_cycles_q;
  always_ff @(posedge clk_i) begin
    store_waited_q <= rst_ni && in_valid_i && !in_ready_o;
    write_waited_q <= rst_ni && out_valid_o && !out_ready_i;
    was_idle_q <= rst_ni && idle_o;
    stalled_cycles_q <= rst_ni && is_owed ? stalled_cycles_q + 1 : 0;
  end

  `SECTORLAB_ASSUME(store_holds_until_accepted, store_waited_q |-> $stable(store))
  `SECTORLAB_ASSUME(store_has_a_byte, in_valid_i |-> in_mask_i != '0)
  `SECTORLAB_ASSUME(store_or_load, !(in_valid_i && load_valid_i))

  `SECTORLAB_ASSERT(outputs_are_known,
                    !$isunknown({accepts, is_owed, empty_o, out_valid_o, idle_o}))
  `SECTORLAB_ASSERT(write_is_known, out_valid_o |-> !$isunknown(write))
  `SECTORLAB_ASSERT(write_holds_until_taken, write_waited_q |-> $stable(write))
  `SECTORLAB_ASSERT(write_does_something, out_valid_o |-> out_mask_o != '0 || out_stores_o != '0)
  `SECTORLAB_ASSERT(split_store_does_not_merge, accepts && in_split_i |-> !in_merged_o)
  `SECTORLAB_ASSERT(write_comes_in_time, is_owed |-> stalled_cycles_q < TimeoutCycles)
  `SECTORLAB_ASSERT(not_idle_while_something_waits, is_owed |-> !idle_o)
  `SECTORLAB_ASSERT(not_idle_while_the_contents_change, accepts != leaves |-> !idle_o)
  `SECTORLAB_ASSERT(idle_edge_changes_nothing,
                    was_idle_q && $stable({store, other_inputs}) |->
                        $stable({write, out_data_o, in_ready_o, in_merged_o}) &&
                        $stable({load_blocked_o, empty_o, idle_o}))

  // The scoreboard, as in models/blocks/merge/scoreboard.c. For each byte, the values that leave
  // must have been stored, in their order, and end with the last. Where two stores gave a byte the
  // same value, the ports do not tell which one a write carries, so this allows for either.

  typedef struct packed {
    logic [63:0] address;
    data_t data;
    mask_t allowed;  // the bytes that may still leave
    mask_t owed;  // those of them that must
    logic waits;  // it is still on the ports, though its bytes may leave already
    logic allocated;  // it took a new entry
    // For the write on offer: the bytes that it may have from here, and what it leaves behind.
    mask_t equal, allowed_after, owed_after;
    logic acknowledged;
  } store_t;

  store_t stores[$];  // that are unacknowledged, the oldest first

  // Each function copies a store out of the queue and back, as Verilator 5.006 needs.
  /* verilator lint_off BLKSEQ */
  /* verilator lint_off UNUSED */
  function automatic void check_order();
    int entries = 0, accepted = 0;
    logic can_merge = 0, load_must_wait = 0;
    for (int i = 0; i < stores.size(); i++) begin
      store_t s = stores[i];
      entries += int'(s.allocated);
      accepted += int'(!s.waits);
      can_merge |= !s.waits && s.address == in_address_i;
      load_must_wait |= s.owed != '0 && s.address == load_address_i;
    end
    `SECTORLAB_CHECK(store_merges_with_a_buffered_one, !(accepts && in_merged_o) || can_merge)
    `SECTORLAB_CHECK(load_passes_no_store, !(load_valid_i && load_must_wait) || load_blocked_o)
    `SECTORLAB_CHECK(empty_only_without_stores, !empty_o || accepted == 0)
    `SECTORLAB_CHECK(holds_no_more_than_fits, entries <= MaxEntries && stores.size() <= MaxStores)
  endfunction

  // A byte comes from the oldest store that has its value, and rules out the values before that.
  function automatic void match_bytes();
    mask_t unmatched = out_mask_o;
    for (int i = 0; i < stores.size(); i++) begin
      store_t s = stores[i];
      if (s.address == out_address_o) begin
        s.equal = s.allowed & out_mask_o;
        for (int b = 0; b < ENTRY_BYTES; b++) s.equal[b] &= s.data[8*b+:8] == written[8*b+:8];
        s.allowed_after = s.allowed & ~unmatched;
        unmatched &= ~s.equal;
        stores[i] = s;
      end
    end
    `SECTORLAB_CHECK(write_has_stored_bytes_in_order, unmatched == '0)
  endfunction

  // A written byte is no longer owed by the newest store with that value, nor by older stores.
  function automatic void settle_bytes();
    mask_t unsettled = out_mask_o;
    for (int i = stores.size() - 1; i >= 0; i--) begin
      store_t s = stores[i];
      if (s.address == out_address_o) begin
        unsettled &= ~s.equal;
        s.owed_after = s.owed & ~out_mask_o | s.allowed & unsettled;
      end
      s.acknowledged = 0;
      stores[i] = s;
    end
  endfunction

  // First the stores with no byte that may still leave, and then those with none that must.
  function automatic void match_acknowledgements();
    int left = int'(out_stores_o);
    for (int pass = 0; pass < 2; pass++) begin
      for (int i = 0; i < stores.size() && left > 0; i++) begin
        store_t s = stores[i];
        if (s.address == out_address_o && !s.acknowledged &&
            (pass == 0 ? s.allowed_after : s.owed_after) == '0) begin
          s.acknowledged = 1;
          stores[i] = s;
          left--;
        end
      end
    end
    `SECTORLAB_CHECK(acknowledged_stores_lose_no_byte, left == 0)
  endfunction

  function automatic void take_write();
    mask_t overtaken = '0;  // by a store that is acknowledged
    for (int i = stores.size() - 1; i >= 0; i--) begin
      store_t s = stores[i];
      if (s.address == out_address_o) begin
        s.allowed = s.allowed_after & ~overtaken;
        s.owed = s.owed_after;
        stores[i] = s;
        if (s.acknowledged) begin
          overtaken |= s.allowed_after;
          stores.delete(i);
        end
      end
    end
  endfunction

  function automatic void follow_store();
    store_t s = '0;
    if (store_waited_q && stores.size() > 0) s = stores[stores.size()-1];
    if (s.waits) begin
      void'(stores.pop_back());
    end else begin
      s = '0;
      s.address = in_address_i;
      s.data = in_data_i;
      s.allowed = in_mask_i;
      s.owed = in_mask_i;
    end
    if (s.waits || !store_waited_q) begin  // or else it was acknowledged while it waited
      s.waits = !in_ready_o;
      s.allocated = in_ready_o && !in_merged_o;
      stores.push_back(s);
    end
  endfunction

  always @(posedge clk_i) begin
    if (!checking) begin
      stores.delete();
    end else begin
      check_order();
      if (in_valid_i) follow_store();
      if (out_valid_o && (out_ready_i || !write_waited_q)) begin
        match_bytes();
        settle_bytes();
        match_acknowledgements();
      end
      if (leaves) take_write();
    end
  end
  /* verilator lint_on UNUSED */
  /* verilator lint_on BLKSEQ */
endmodule
