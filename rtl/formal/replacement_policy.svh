// What Yosys proves of replacement_policy, for the policy `POLICY. The module includes this at its
// end. The proof follows one set, which has an event in every step.
//
// Assumptions and guarantees speak of the ports alone. The lemmas look inside, and are proved too.

// Any two ways: what holds for these holds for all.
(* anyconst *) logic [7:0] watched, rival;

localparam bit IsRandom = `POLICY == sectorlab_pkg::Random;
localparam bit IsThreeAge = `POLICY == sectorlab_pkg::ThreeAge;

logic [WAYS-1:0] named, watched_way, rival_way;
logic is_eviction, is_insertion, counts_as_use, both_evictable;
assign named = One << victim_o;
assign watched_way = One << watched;
assign rival_way = One << rival;
assign is_eviction = event_i == sectorlab_pkg::Evict;
assign is_insertion = event_i == sectorlab_pkg::Insert;
assign counts_as_use =
    is_insertion || event_i < sectorlab_pkg::Insert && `POLICY != sectorlab_pkg::Fifo;
assign both_evictable = (evictable_i & watched_way) != '0 && (evictable_i & rival_way) != '0;

// What the cache keeps, and what the ports have shown since the set was empty.
logic [1023:0] kept_q = '0;
logic [7:0] filled_count_q = '0, filled_count_d;  // ways that have ever had a line
logic [WAYS-1:0] filled;
assign filled = ~(All << filled_count_q);
assign filled_count_d = filled_count_q + 8'(is_insertion && way_i == filled_count_q);
logic newer_q = 1'b0;  // the watched way was used after the rival's last use
logic hit_q = 1'b0, fresh_q = 1'b0;  // since the last eviction: the watched line was read, and the
                                     // rival was inserted and not read
always @($global_clock) begin
  kept_q <= state_o;
  filled_count_q <= filled_count_d;
  if (counts_as_use && way_i == watched) newer_q <= 1'b1;
  if (counts_as_use && way_i == rival) newer_q <= 1'b0;
  if (is_eviction || is_insertion && way_i == watched) hit_q <= 1'b0;
  else if (event_i == sectorlab_pkg::ReadHit && way_i == watched) hit_q <= 1'b1;
  if (is_eviction || event_i == sectorlab_pkg::ReadHit && way_i == rival) fresh_q <= 1'b0;
  else if (is_insertion && way_i == rival) fresh_q <= 1'b1;
end

// Assumptions.
always_comb begin
  policy_holds_still : assume (policy_i == `POLICY);
  the_cache_keeps_the_state : assume (state_i == kept_q);
  ways_exist : assume (way_i < WAYS && watched < WAYS && rival < WAYS && watched != rival);
  empty_ways_fill_in_order : assume (!is_insertion || way_i <= filled_count_q);
  only_lines_are_used : assume (is_insertion || is_eviction || way_i < filled_count_q);
  only_lines_are_evictable : assume ((evictable_i & ~filled) == '0);
  some_way_can_leave : assume (!is_eviction || evictable_i != '0);
end

// Guarantees.
always_comb begin
  victim_is_evictable : assert (!is_eviction || (named & evictable_i) != '0);
  cleans_only_a_dirty_line :
  assert (!clean_o || is_insertion && (named & evictable_i & dirty_i) != '0);
  // So the victim is the evictable line that was used, or under FIFO inserted, longest ago.
  if (!IsRandom && !IsThreeAge) begin
    newer_line_stays : assert (!(is_eviction && both_evictable && newer_q && victim_o == watched));
  end
  if (IsRandom) begin
    takes_the_random_way :
    assert (!is_eviction || (evictable_i & One << random_way_i) == '0 || victim_o == random_way_i);
  end
  // A line that was read outlasts a clean one that was only inserted.
  if (IsThreeAge) begin
    read_line_stays :
    assert (!(is_eviction && both_evictable && hit_q && fresh_q && (dirty_i & rival_way) == '0 &&
              victim_o == watched));
  end
end

// Lemmas: the ways that have had a line hold the highest ranks, one each, and the others have 0.
// That is so while none has had a line. It is assumed here of all ways before an event, and proved
// of any two after it, which is an induction that the solver finds far easier.
if (!IsRandom && !IsThreeAge) begin : g_ranks
  function automatic logic [RankBits-1:0] rank_of(input logic [1023:0] state,
                                                  input logic [WAYS-1:0] way);
    for (int b = 0; b < RankBits; b++) rank_of[b] = (state[Word*b+:WAYS] & way) != '0;
  endfunction

  function automatic logic in_range(input logic [RankBits-1:0] rank, input logic [7:0] way, count);
    in_range = way < count ? rank + count >= Word : rank == '0;
  endfunction

  always_comb begin
    for (int w = 0; w < WAYS; w++) begin
      assume (in_range(rank_of(state_i, One << w), 8'(w), filled_count_q));
      for (int v = 0; v < w; v++) begin
        assume (!filled[w] || rank_of(state_i, One << w) != rank_of(state_i, One << v));
      end
    end
    assert (in_range(rank_of(state_o, watched_way), watched, filled_count_d));
    assert (watched >= filled_count_d || rival >= filled_count_d ||
            rank_of(state_o, watched_way) != rank_of(state_o, rival_way));
    assert (filled_count_q <= WAYS);
    assert (!newer_q || watched < filled_count_q && (rival >= filled_count_q ||
            rank_of(state_i, watched_way) > rank_of(state_i, rival_way)));
  end
end

if (IsThreeAge) begin : g_ages
  always_comb begin
    assert (!hit_q || (hot & watched_way) != '0);
    assert (!fresh_q || ((hot | queued) & rival_way) == '0);
  end
end

// Cover points: what the assumptions must leave possible.
(* keep *) logic reaches_a_victim_past_a_newer_line, reaches_a_cleaning;
(* keep *) logic reaches_a_read_and_a_new_line;
assign reaches_a_victim_past_a_newer_line = is_eviction && both_evictable && newer_q;
assign reaches_a_cleaning = clean_o;
assign reaches_a_read_and_a_new_line = is_eviction && both_evictable && hit_q && fresh_q;
