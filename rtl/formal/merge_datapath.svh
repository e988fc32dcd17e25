// What merge_buffer's wide addresses and data do to the few bits that the proof sees of them.
//
// No SAT solver gets through 16 entries of 128 bytes and their control at once. So the proof has
// two stages, which merge_stages.ys runs. The first proves these lemmas with the control signals
// free. The second assumes them, and proves the rest with the addresses and data cut away.
logic has_stepped_q = 1'b0;
logic [ENTRIES-1:0] expects_watched_q;
logic [ByteBits*ENTRIES-1:0] expected_bytes_q;
always_ff @(posedge clk_i) has_stepped_q <= 1'b1;

logic is_sought;  // the search is for the watched address
assign is_sought = in_valid_i ? in_is_watched : load_valid_i && load_is_watched;

for (genvar s = 0; s < ENTRIES; s++) begin : g_datapath
  logic is_written, is_offered;
  logic [ByteBits-1:0] held, kept;
  assign is_written = accept && slot == s;
  assign is_offered = out_valid_o && head_q == s;
  assign held = slot_bytes[ByteBits*s+:ByteBits];
  assign kept = in_merged_o ? held : '0;
  always_ff @(posedge clk_i) begin
    expects_watched_q[s] <= is_written && !in_merged_o ? in_is_watched : slot_is_watched[s];
    expected_bytes_q[ByteBits*s+:ByteBits] <=
        !is_written ? held : in_byte[ByteBits-1] ? in_byte : kept;
  end

  always_comb begin
    assert (!has_stepped_q || slot_is_watched[s] == expects_watched_q[s]);
    assert (!is_sought || slots_found[s] == slot_is_watched[s]);
    assert (is_sought || !(slots_found[s] && slot_is_watched[s]));
    assert (!is_offered || out_is_watched == slot_is_watched[s]);
    assert (!has_stepped_q || held == expected_bytes_q[ByteBits*s+:ByteBits]);
    assert (!is_offered || out_byte == held);
  end
end
