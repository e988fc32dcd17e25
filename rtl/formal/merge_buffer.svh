// What Yosys proves of merge_buffer. The module includes this at its end.
//
// Assumptions and guarantees speak of the ports alone. The lemmas look inside, and are proved too.

// Any byte of any address: what holds for this one holds for all.
(* anyconst *) logic [63:0] watched_address;
(* anyconst *) logic [$clog2(ENTRY_BYTES)-1:0] watched_byte;

logic enters, leaves, enters_watched, waits;
assign enters = in_valid_i && in_ready_o;
assign leaves = out_valid_o && out_ready_i;
assign enters_watched = enters && in_address_i == watched_address;
assign waits = in_valid_i && !in_ready_o || load_blocked_o || fence_i && !empty_o;

// A note is what an entry holds of the watched byte: {stores, in the mask, value}.
localparam int NoteBits = 17;
logic [NoteBits-1:0] offered;
assign offered = {out_stores_o, out_mask_o[watched_byte], out_data_o[{watched_byte, 3'd0}+:8]};

// The scoreboard lists the entries that are owed, oldest first. A merged store joins the newest of
// its address, and any other adds one. Notes are kept only for the watched address.
logic [6:0] owed_q;
logic [ENTRIES-1:0] is_watched_q, newest, written_to;
logic [NoteBits*ENTRIES-1:0] notes_q, notes_d;
logic [NoteBits-1:0] note;
always_comb begin
  for (int e = 0; e < ENTRIES; e++) begin
    newest[e] = is_watched_q >> e == Oldest;
    written_to[e] = enters_watched && (in_merged_o ? newest[e] : owed_q == e);
    note = written_to[e] && !in_merged_o ? '0 : notes_q[NoteBits*e+:NoteBits];
    if (written_to[e]) begin
      note[16:9] = note[16:9] + 8'd1;
      if (in_mask_i[watched_byte]) note[8:0] = {1'b1, in_data_i[{watched_byte, 3'd0}+:8]};
    end
    notes_d[NoteBits*e+:NoteBits] = note;
  end
end

logic was_reset_q = 1'b0;
logic stalled_q, waited_q;
logic [NoteBits-1:0] offered_q;
always_ff @(posedge clk_i) begin
  was_reset_q <= was_reset_q || !rst_ni;
  owed_q <= rst_ni ? owed_q + 7'(enters && !in_merged_o) - 7'(leaves) : '0;
  is_watched_q <= rst_ni ? (is_watched_q | written_to) >> leaves : '0;
  notes_q <= leaves ? notes_d >> NoteBits : notes_d;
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
    writes_in_order :
    assert (!out_valid_o || owed_q != '0 && (out_address_o == watched_address) == is_watched_q[0]);
    loses_no_byte :
    assert (!(out_valid_o && is_watched_q[0]) ||
            offered == notes_q[NoteBits-1:0] && out_stores_o != '0);
    merges_only_into_an_entry :
    assert (!(enters_watched && in_merged_o) || !in_split_i && newest >> out_valid_o != '0);
    takes_what_fits : assert (in_ready_o == (in_merged_o || owed_q < 7'(ENTRIES)));
    empty_is_honest : assert (empty_o == (owed_q == '0));
    no_load_passes_a_store :
    assert (!(load_valid_i && load_address_i == watched_address) ||
            load_blocked_o == (is_watched_q != '0));
    a_write_holds :
    assert (!stalled_q || out_valid_o && (!is_watched_q[0] || offered == offered_q));
    waiting_brings_a_write : assert (!waited_q || out_valid_o);
  end
end

// Lemmas: the ring of slots agrees with the scoreboard; only an address's newest entry is open.
always_comb begin
  if (was_reset_q) begin
    assert (count_q == owed_q && count_q <= 7'(ENTRIES) && head_q < ENTRIES);
    assert (((open_q | is_watched_q) & ~used) == '0);
    assert ((open_q & is_watched_q & ~newest) == '0);
    assert (!(stalled_q || waited_q) || out_valid_o);
    assert (!(stalled_q && is_watched_q[0]) || offered_q == notes_q[NoteBits-1:0]);
  end
end

for (genvar s = 0; s < ENTRIES; s++) begin : g_slot
  logic [SlotBits-1:0] position;
  logic [NoteBits-1:0] held;
  assign position = s >= head_q ? s - head_q : s + ENTRIES - head_q;
  assign held = {stores_q[s], mask_q[s][watched_byte], data_q[s][{watched_byte, 3'd0}+:8]};
  always_comb begin
    if (was_reset_q && used[position]) begin
      assert (stores_q[s] != '0 && !(open_q[position] && stores_q[s] == 8'd255));
      assert (is_watched_q[position] == (address_q[s] == watched_address));
      for (int e = 0; e < ENTRIES; e++) begin
        if (is_watched_q[e] && position == e) assert (held == notes_q[NoteBits*e+:NoteBits]);
      end
    end
  end
end

// Cover points: what the assumptions must leave possible.
(* keep *) logic reaches_a_merged_write_after_a_stall, reaches_a_full_buffer;
(* keep *) logic reaches_a_blocked_load;
assign reaches_a_merged_write_after_a_stall =
    rst_ni && stalled_q && leaves && is_watched_q[0] && out_stores_o > 8'd1 && offered[7:0] != '0;
assign reaches_a_full_buffer = rst_ni && in_valid_i && !in_ready_o && is_watched_q == All;
assign reaches_a_blocked_load = rst_ni && load_blocked_o && load_address_i == watched_address;
