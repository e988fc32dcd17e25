// What Yosys proves of merge_buffer. The module includes this at its end.
//
// Assumptions and guarantees speak of the ports alone. The lemmas look inside, and are proved too.

// Any byte of any address: what holds for this one holds for all.
(* anyconst *) logic [63:0] watched_address;
(* anyconst *) logic [$clog2(ENTRY_BYTES)-1:0] watched_byte;

// All that the proof sees of addresses and data. A byte is {in the mask, value}.
localparam int ByteBits = 9;
logic in_is_watched, load_is_watched, out_is_watched;
logic [ENTRIES-1:0] slot_is_watched;
logic [ByteBits-1:0] in_byte, out_byte;
logic [ByteBits*ENTRIES-1:0] slot_bytes;
assign in_is_watched = in_address_i == watched_address;
assign load_is_watched = load_address_i == watched_address;
assign out_is_watched = out_address_o == watched_address;
for (genvar s = 0; s < ENTRIES; s++) assign slot_is_watched[s] = address_q[s] == watched_address;

// The watched byte of each slot, of the store and of the write. It is found by halving, since a
// variable part-select makes a far larger formula.
logic [ByteBits*(ENTRIES+2)-1:0] picked;
assign {out_byte, in_byte, slot_bytes} = picked;
for (genvar s = 0; s < ENTRIES + 2; s++) begin : g_pick
  for (genvar level = $clog2(ENTRY_BYTES); level >= 0; level--) begin : g_half
    localparam int Bytes = 1 << level;
    logic [Bytes-1:0] mask;
    logic [8*Bytes-1:0] data;
    if (Bytes < ENTRY_BYTES) begin : g_below
      assign {mask, data} = watched_byte[level] ?
          {g_half[level+1].mask[Bytes+:Bytes], g_half[level+1].data[8*Bytes+:8*Bytes]} :
          {g_half[level+1].mask[0+:Bytes], g_half[level+1].data[0+:8*Bytes]};
    end else if (s < ENTRIES) assign {mask, data} = {mask_q[s], data_q[s]};
    else if (s == ENTRIES) assign {mask, data} = {in_mask_i, in_data_i};
    else assign {mask, data} = {out_mask_o, out_data_o};
  end
  assign picked[ByteBits*s+:ByteBits] = {g_half[0].mask, g_half[0].data};
end

logic enters, leaves, enters_watched, waits;
assign enters = in_valid_i && in_ready_o;
assign leaves = out_valid_o && out_ready_i;
assign enters_watched = enters && in_is_watched;
assign waits = in_valid_i && !in_ready_o || load_blocked_o || fence_i && !empty_o;

// The scoreboard lists the entries that are owed, oldest first, and marks those of the watched
// address. A merged store joins the newest of its address, and any other adds one.
logic [6:0] owed_q;
logic [ENTRIES-1:0] is_watched_q, newest, written_to;
always_comb begin
  for (int e = 0; e < ENTRIES; e++) begin
    newest[e] = is_watched_q >> e == Oldest;
    written_to[e] = enters_watched && (in_merged_o ? newest[e] : owed_q == e);
  end
end

// It follows one of those entries at a time, which may be any, with a note: {stores, byte}.
localparam int NoteBits = 8 + ByteBits;
(* anyseq *) logic may_follow;
logic starts_to_follow;
logic [ENTRIES-1:0] followed_q, followed;
logic [NoteBits-1:0] note_q, note, offered;
assign starts_to_follow = may_follow && followed_q == '0 && enters_watched && !in_merged_o;
assign followed = starts_to_follow ? written_to : followed_q;
assign offered = {out_stores_o, out_byte};
always_comb begin
  note = starts_to_follow ? '0 : note_q;
  if ((written_to & followed) != '0) begin
    note[NoteBits-1:ByteBits] = note[NoteBits-1:ByteBits] + 8'd1;
    if (in_byte[ByteBits-1]) note[ByteBits-1:0] = in_byte;
  end
end

logic was_reset_q = 1'b0;
logic stalled_q, waited_q;
logic [NoteBits-1:0] offered_q;
always_ff @(posedge clk_i) begin
  was_reset_q <= was_reset_q || !rst_ni;
  owed_q <= rst_ni ? owed_q + 7'(enters && !in_merged_o) - 7'(leaves) : '0;
  is_watched_q <= rst_ni ? (is_watched_q | written_to) >> leaves : '0;
  followed_q <= rst_ni ? followed >> leaves : '0;
  note_q <= note;
  stalled_q <= rst_ni && out_valid_o && !out_ready_i;
  waited_q <= rst_ni && waits && !out_valid_o;
  offered_q <= offered;
end

// Assumptions.
always_comb begin
  starts_in_reset : assume (was_reset_q || !rst_ni);
  if (rst_ni) never_store_and_load : assume (!(in_valid_i && load_valid_i));
end

// Guarantees.
always_comb begin
  if (rst_ni) begin
    writes_in_order : assert (!out_valid_o || owed_q != '0 && out_is_watched == is_watched_q[0]);
    loses_no_byte :
    assert (!(out_valid_o && followed_q[0]) || offered == note_q && out_stores_o != '0);
    merges_only_into_an_entry :
    assert (!(enters_watched && in_merged_o) || !in_split_i && newest >> out_valid_o != '0);
    takes_what_fits : assert (in_ready_o == (in_merged_o || owed_q < 7'(ENTRIES)));
    empty_is_honest : assert (empty_o == (owed_q == '0));
    no_load_passes_a_store :
    assert (!(load_valid_i && load_is_watched) || load_blocked_o == (is_watched_q != '0));
    a_write_holds : assert (!stalled_q || out_valid_o && (!followed_q[0] || offered == offered_q));
    waiting_brings_a_write : assert (!waited_q || out_valid_o);
  end
end

// Lemmas: the ring of slots agrees with the scoreboard; only an address's newest entry is open.
always_comb begin
  if (was_reset_q) begin
    assert (count_q == owed_q && count_q <= 7'(ENTRIES) && head_q < ENTRIES);
    assert (((open_q | is_watched_q) & ~used) == '0);
    assert ((open_q & is_watched_q & ~newest) == '0);
    assert ((followed_q & ~is_watched_q) == '0 && (followed_q & followed_q - Oldest) == '0);
    assert (!(stalled_q || waited_q) || out_valid_o);
    assert (!(stalled_q && followed_q[0]) || offered_q == note_q);
  end
end

for (genvar s = 0; s < ENTRIES; s++) begin : g_slot
  logic [SlotBits-1:0] position;
  assign position = s >= head_q ? s - head_q : s + ENTRIES - head_q;
  always_comb begin
    if (was_reset_q && used[position]) begin
      assert (stores_q[s] != '0 && !(open_q[position] && stores_q[s] == 8'd255));
      assert (is_watched_q[position] == slot_is_watched[s]);
      assert (!followed_q[position] || {stores_q[s], slot_bytes[ByteBits*s+:ByteBits]} == note_q);
    end
  end
end

`include "formal/merge_datapath.svh"

// Cover points: what the assumptions must leave possible.
(* keep *) logic reaches_a_merged_write_after_a_stall, reaches_a_full_buffer;
(* keep *) logic reaches_a_blocked_load;
assign reaches_a_merged_write_after_a_stall =
    rst_ni && stalled_q && leaves && followed_q[0] && out_stores_o > 8'd1 && offered[7:0] != '0;
assign reaches_a_full_buffer = rst_ni && in_valid_i && !in_ready_o && is_watched_q == All;
assign reaches_a_blocked_load = rst_ni && load_blocked_o && load_is_watched;
