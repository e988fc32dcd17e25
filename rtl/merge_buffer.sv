// Merges stores to one aligned run of ENTRY_BYTES into a single write, by byte mask.
//
// A store joins the open entry of its address, or takes a new one. An entry closes on its store
// count, its age, a pause in the stores, a split, a load, a fence, or for lack of room. In the
// cycle in which it closes a store may still join it; it can leave from the next. Entries leave in
// the order of their allocation. Whether NVIDIA's hardware merges like this is a hypothesis.
//
// Entries sit in a ring of slots. A bit mask over entries is in order of age: bit 0 is the oldest.
`include "sectorlab_pkg.sv"
`include "prim/sectorlab_first_of.sv"

module merge_buffer #(
    parameter int ENTRIES     = 32,  // 1 to 64
    parameter int ENTRY_BYTES = 128  // 32, 64 or 128
) (
    input logic clk_i,  // everything happens on the rising edge
    input logic rst_ni, // synchronous, active low

    // Limits, which hold still between resets. Each is off at 0.
    input logic [ 7:0] max_stores_i,      // an entry closes with this many stores; 255 at most
    input logic [15:0] max_age_cycles_i,  // an entry closes this long after its allocation
    input logic [15:0] pause_cycles_i,    // after so many cycles without a store, each further one
                                          // closes the oldest open entry

    // Stores in. One that finds neither an open entry to join nor a free one closes the oldest.
    input  logic                     in_valid_i,    // holds, with the rest, until `in_ready_o`
    input  logic                     in_split_i,    // close the entry it would join; take a new one
    input  logic [             63:0] in_address_i,  // a multiple of ENTRY_BYTES
    input  logic [  ENTRY_BYTES-1:0] in_mask_i,     // the bytes that it writes
    input  logic [8*ENTRY_BYTES-1:0] in_data_i,     // byte 0 is in the lowest bits
    output logic                     in_ready_o,    // the store is accepted in this cycle
    output logic                     in_merged_o,   // and it joins an entry

    // A load closes the entries up to the last one of its address.
    input  logic        load_valid_i,    // never together with `in_valid_i`
    input  logic [63:0] load_address_i,  // a multiple of ENTRY_BYTES
    output logic        load_blocked_o,  // a store to that address has yet to leave

    input  logic fence_i,  // closes every entry
    output logic empty_o,  // no entry is in use, so a fence has passed

    // Writes out. The other outputs are 0 while `out_valid_o` is.
    input  logic                     out_ready_i,    // the write is taken in this cycle
    output logic                     out_valid_o,    // holds, with the rest, until `out_ready_i`
    output logic [              7:0] out_stores_o,   // how many stores it acknowledges
    output logic [             63:0] out_address_o,  // theirs
    output logic [  ENTRY_BYTES-1:0] out_mask_o,     // the bytes that they wrote
    output logic [8*ENTRY_BYTES-1:0] out_data_o,     // the last value of each; 0 outside the mask

    output logic idle_o  // with these inputs, a clock edge would change nothing
);
  localparam int SlotBits = ENTRIES > 1 ? $clog2(ENTRIES) : 1;
  localparam int CountBits = SlotBits + 1;  // enough for a slot plus a count of entries
  localparam int StoreBits = sectorlab_pkg::StoreCountBits;
  localparam int TimerBits = sectorlab_pkg::MergeTimerBits;
  localparam int AddressBits = sectorlab_pkg::AddressBits;
  localparam logic [CountBits-1:0] Full = CountBits'(ENTRIES);
  localparam logic [StoreBits-1:0] MaxStores = {StoreBits{1'b1}};
  localparam logic [ENTRIES-1:0] Oldest = 1;
  localparam logic [ENTRIES-1:0] All = {ENTRIES{1'b1}};

  logic [SlotBits-1:0] head_q;  // the slot of the oldest entry
  logic [CountBits-1:0] count_q;  // entries in use
  logic [ENTRIES-1:0] open_q, open_d;  // entries that stores may still join
  logic [TimerBits-1:0] quiet_q, quiet_d;  // cycles since the last store, up to the pause limit
  logic [TimerBits-1:0] now_q, now_d;  // counts the cycles in which some entry ages

  logic [StoreBits-1:0] stores_q[0:ENTRIES-1];
  logic [TimerBits-1:0] born_q[0:ENTRIES-1];  // `now_q` in the cycle after the allocation
  logic [AddressBits-1:0] address_q[0:ENTRIES-1];
  logic [ENTRY_BYTES-1:0] mask_q[0:ENTRIES-1];
  logic [8*ENTRY_BYTES-1:0] data_q[0:ENTRIES-1];

  function automatic logic [SlotBits-1:0] slot_of(input logic [SlotBits-1:0] head,
                                                  input logic [CountBits-1:0] position);
    logic [CountBits-1:0] sum;
    sum = CountBits'(head) + position;
    slot_of = SlotBits'(sum >= Full ? sum - Full : sum);
  endfunction

  // Some entries and all that are older than one of them.
  function automatic logic [ENTRIES-1:0] up_to_last(input logic [ENTRIES-1:0] entries);
    up_to_last = entries;
    for (int level = 0; level < SlotBits; level++) begin
      up_to_last = up_to_last | up_to_last >> (1 << level);
    end
  endfunction

  // The bytes of `over` that the mask selects, and those of `under` elsewhere; a word at a time.
  function automatic logic [8*ENTRY_BYTES-1:0] overlay(input logic [8*ENTRY_BYTES-1:0] under,
                                                       input logic [8*ENTRY_BYTES-1:0] over,
                                                       input logic [ENTRY_BYTES-1:0] mask);
    logic [31:0] lanes;
    overlay = under;
    for (int w = 0; w < ENTRY_BYTES / 4; w++) begin
      lanes = {{8{mask[4*w+3]}}, {8{mask[4*w+2]}}, {8{mask[4*w+1]}}, {8{mask[4*w]}}};
      overlay[32*w+:32] = over[32*w+:32] & lanes | under[32*w+:32] & ~lanes;
    end
  endfunction

  // The search, which stores and loads share.
  logic [AddressBits-1:0] wanted;
  logic [ENTRIES-1:0] slots_found, found, used;
  assign wanted = in_valid_i ? in_address_i : load_address_i;
  always_comb begin
    slots_found = '0;
    if (in_valid_i || load_valid_i) begin
      for (int s = 0; s < ENTRIES; s++) slots_found[s] = address_q[s] == wanted;
    end
  end
  assign used = ~(All << count_q);
  assign found = used & (slots_found >> head_q | slots_found << (Full - CountBits'(head_q)));
  assign load_blocked_o = load_valid_i && found != '0;
  assign empty_o = count_q == '0;

  // Stores in.
  logic [ENTRIES-1:0] joinable, target;
  logic [CountBits-1:0] joined;  // the position of the entry that a merged store joins
  logic [SlotBits-1:0] slot;
  logic [StoreBits-1:0] stores;
  logic accept, filled;
  assign joinable = in_valid_i ? found & open_q : '0;
  sectorlab_first_of #(
      .WIDTH(ENTRIES),
      .INDEX_BITS(CountBits)
  ) find_joined (
      .bits_i (joinable),
      .index_o(joined)
  );
  assign in_merged_o = joinable != '0 && !in_split_i;
  assign in_ready_o = in_merged_o || count_q != Full;
  assign accept = in_valid_i && in_ready_o;
  assign target = in_merged_o ? joinable : Oldest << count_q;
  assign slot = slot_of(head_q, in_merged_o ? joined : count_q);
  assign stores = (in_merged_o ? stores_q[slot] : '0) + 1'd1;
  assign filled = stores == max_stores_i || stores == MaxStores;

  // The timers. Entries are allocated in different cycles, so only the oldest open one can be due.
  logic [CountBits-1:0] oldest_open;
  logic [TimerBits-1:0] age;
  logic ageing, pausing, aged, paused;
  sectorlab_first_of #(
      .WIDTH(ENTRIES),
      .INDEX_BITS(CountBits)
  ) find_oldest_open (
      .bits_i (open_q),
      .index_o(oldest_open)
  );
  assign ageing = open_q != '0 && max_age_cycles_i != '0;
  assign now_d = now_q + TimerBits'(ageing);
  assign age = now_d - born_q[slot_of(head_q, oldest_open)];
  assign aged = ageing && age == max_age_cycles_i;
  assign pausing = open_q != '0 && pause_cycles_i != '0 && !in_valid_i;
  assign paused = pausing && quiet_q == pause_cycles_i;
  assign quiet_d = in_valid_i ? '0 : quiet_q + TimerBits'(pausing && !paused);

  // Every reason to close an entry.
  always_comb begin
    open_d = open_q;
    if (accept) open_d = filled ? open_d & ~target : open_d | target;
    if (in_split_i) open_d = open_d & ~joinable;
    if (in_valid_i && !in_ready_o) open_d = open_d & ~Oldest;
    if (aged || paused) open_d = open_d & ~(Oldest << oldest_open);
    if (load_blocked_o) open_d = open_d & ~up_to_last(found);
    if (fence_i) open_d = '0;
  end

  // Writes out.
  logic leave;
  assign out_valid_o = !empty_o && !open_q[0];
  assign out_stores_o = out_valid_o ? stores_q[head_q] : '0;
  assign out_address_o = out_valid_o ? address_q[head_q] : '0;
  assign out_mask_o = out_valid_o ? mask_q[head_q] : '0;
  assign out_data_o = out_valid_o ? data_q[head_q] : '0;
  assign leave = out_valid_o && out_ready_i;

  assign idle_o = rst_ni && !accept && !leave && open_d == open_q && quiet_d == quiet_q && !ageing;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      head_q  <= '0;
      count_q <= '0;
      open_q  <= '0;
      quiet_q <= '0;
      now_q   <= '0;
    end else begin
      if (leave) head_q <= slot_of(head_q, CountBits'(1));
      count_q <= count_q + CountBits'(accept && !in_merged_o) - CountBits'(leave);
      open_q  <= open_d >> leave;
      quiet_q <= quiet_d;
      now_q   <= now_d;
    end
  end

  always_ff @(posedge clk_i) begin
    if (accept) begin
      if (!in_merged_o) begin
        address_q[slot] <= in_address_i;
        born_q[slot] <= now_d;
      end
      stores_q[slot] <= stores;
      mask_q[slot] <= (in_merged_o ? mask_q[slot] : '0) | in_mask_i;
      data_q[slot] <= overlay(in_merged_o ? data_q[slot] : '0, in_data_i, in_mask_i);
    end
  end

`ifndef SYNTHESIS
  initial begin : entries_is_from_1_to_64
    assert (ENTRIES >= 1 && ENTRIES <= sectorlab_pkg::MaxEntries);
  end
  initial begin : entry_bytes_is_32_64_or_128
    assert (ENTRY_BYTES == 32 || ENTRY_BYTES == 64 || ENTRY_BYTES == 128);
  end

  always @(posedge clk_i) begin
    // What the buffer assumes.
    if (rst_ni) begin : store_or_load
      assume (!(in_valid_i && load_valid_i));
    end

    // What it guarantees.
    if (rst_ni) begin : never_overfull
      assert (count_q <= Full);
    end
    if (rst_ni) begin : open_entries_are_in_use
      assert ((open_q & ~used) == '0);
    end
    if (rst_ni) begin : one_open_entry_an_address
      assert ((joinable & (joinable - Oldest)) == '0);
    end
    if (rst_ni) begin : no_entry_outlives_its_age
      assert (!ageing || age <= max_age_cycles_i);
    end
    if (rst_ni) begin : a_write_acknowledges_a_store
      assert (!out_valid_o || out_stores_o != '0);
    end
  end
`endif

`ifdef SECTORLAB_PROOF
  `include "formal/merge_buffer.svh"
`endif
endmodule
