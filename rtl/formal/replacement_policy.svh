// What Yosys proves of replacement_policy, for the policy `POLICY. The module includes this at its
// end. The proof follows one set, which has an event in every step.
//
// Assumptions and guarantees speak of the ports alone. The lemmas look inside, and are proved too.

// Any two ways: what holds for these holds for all.
(* anyconst *) logic [7:0] watched, rival;

localparam bit IsRandom = `POLICY == sectorlab_pkg::Random;
localparam bit IsThreeAge = `POLICY == sectorlab_pkg::ThreeAge;

logic [WAYS-1:0] named, happens_to, watched_way, rival_way;
logic is_eviction, is_insertion, counts_as_use, both_evictable;
assign named = One << victim_o;
assign happens_to = One << way_i;
assign watched_way = One << watched;
assign rival_way = One << rival;
assign is_eviction = event_i == sectorlab_pkg::Evict;
assign is_insertion = event_i == sectorlab_pkg::Insert;
assign counts_as_use = is_insertion || event_i < sectorlab_pkg::Insert && `POLICY != sectorlab_pkg::Fifo;
assign both_evictable = (evictable_i & watched_way) != '0 && (evictable_i & rival_way) != '0;

// What the cache keeps, and what the ports have shown since the set was empty.
logic [1023:0] kept_q = '0;
logic [WAYS-1:0] filled_q = '0;  // ways that have ever had a line
logic newer_q = 1'b0;  // the watched way was used after the rival's last use
logic hit_q = 1'b0, fresh_q = 1'b0;  // since the last eviction: the watched line was read, and the
                                     // rival was inserted and not read
always @($global_clock) begin
  kept_q <= state_o;
  if (is_insertion) filled_q <= filled_q | happens_to;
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
  only_lines_are_used : assume (is_insertion || is_eviction || (happens_to & filled_q) != '0);
  only_lines_are_evictable : assume ((evictable_i & ~filled_q) == '0);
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
if (!IsRandom && !IsThreeAge) begin : g_ranks
  logic [RankBits*WAYS-1:0] ranks;
  logic [RankBits:0] filled_count;
  always_comb begin
    filled_count = '0;
    for (int w = 0; w < WAYS; w++) begin
      for (int b = 0; b < RankBits; b++) ranks[RankBits*w+b] = kept_q[Word*b+w];
      filled_count = filled_count + filled_q[w];
    end
    for (int w = 0; w < WAYS; w++) begin
      assert (filled_q[w] ? ranks[RankBits*w+:RankBits] + filled_count >= Word :
                            ranks[RankBits*w+:RankBits] == '0);
      for (int v = 0; v < w; v++) begin
        assert (!filled_q[w] || ranks[RankBits*w+:RankBits] != ranks[RankBits*v+:RankBits] ||
                !filled_q[v]);
      end
    end
    assert (!newer_q || (filled_q & watched_way) != '0 &&
            (ranks[RankBits*watched+:RankBits] > ranks[RankBits*rival+:RankBits] ||
             (filled_q & rival_way) == '0));
  end
end

if (IsThreeAge) begin : g_ages
  always_comb begin
    assert (!hit_q || (hot & watched_way) != '0);
    assert (!fresh_q || ((hot | queued) & rival_way) == '0);
  end
end

// Cover points: what the assumptions must leave possible.
(* keep *) logic reaches_a_victim_past_a_newer_line, reaches_a_cleaning, reaches_a_read_and_a_new_line;
assign reaches_a_victim_past_a_newer_line = is_eviction && both_evictable && newer_q;
assign reaches_a_cleaning = clean_o;
assign reaches_a_read_and_a_new_line = is_eviction && both_evictable && hit_q && fresh_q;
