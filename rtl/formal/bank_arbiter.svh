// What Yosys proves of bank_arbiter, for the policy `POLICY. The module includes this at its end.
//
// Assumptions and guarantees speak of the ports alone. The lemmas look inside, and are proved too.

// Any two requesters: what holds for these holds for all.
(* anyconst *) logic [7:0] watched, rival;

logic [REQUESTERS-1:0] served;
logic watched_waits, rival_served;
assign served = grant_valid_o ? One << grant_index_o : '0;
assign watched_waits = (request_i & ~served & One << watched) != '0;
assign rival_served = grant_valid_o && grant_index_o == rival;

// What the ports have shown since the last reset.
logic was_reset_q = 1'b0;
logic [REQUESTERS-1:0] unserved_q;
logic [7:0] rest_q;  // what is left of the busy time
logic overtaken_q;  // the rival has had a grant while the watched request waited
always_ff @(posedge clk_i) begin
  was_reset_q <= was_reset_q || !rst_ni;
  unserved_q <= rst_ni ? request_i & ~served : '0;
  rest_q <= !rst_ni ? '0 : grant_valid_o ? busy_cycles_i : rest_q - 8'(rest_q != '0);
  overtaken_q <= rst_ni && watched_waits && (overtaken_q || rival_served);
end

// Assumptions.
always_comb begin
  starts_in_reset : assume (was_reset_q || !rst_ni);
  policy_holds_still : assume (policy_i == `POLICY);
  if (rst_ni) requests_hold : assume ((unserved_q & ~request_i) == '0);
end

// Guarantees.
always_comb begin
  if (rst_ni) begin
    grants_one_that_asks : assert (!grant_valid_o || (served & request_i) != '0);
    grants_whenever_it_may :
    assert (grant_valid_o == (request_i != '0 && ready_i && rest_q == '0));
    // So a request is granted after at most REQUESTERS - 1 others. Fixed priority breaks this.
    nobody_overtakes_twice : assert (!(watched_waits && overtaken_q && rival_served));
    // So a requester that always asks starves all above it.
    if (`POLICY == sectorlab_pkg::FixedPriority) begin
      lowest_wins : assert ((request_i & (served - One)) == '0 || !grant_valid_o);
    end
  end
end

// Lemmas.
always_comb begin
  if (was_reset_q) begin
    assert (busy_q == rest_q);
    assert ((lost_q & ~unserved_q) == '0);
    assert (waiting_q == (`POLICY == sectorlab_pkg::OldestFirst ? unserved_q : '0));
    assert (!overtaken_q || (unserved_q & One << watched) != '0 && rival < REQUESTERS);
  end
end

if (`POLICY == sectorlab_pkg::RoundRobin) begin : g_round_robin
  // Counting on from `start_q`, the watched requester comes before a rival that has overtaken it.
  always_comb begin
    if (was_reset_q && overtaken_q) begin
      assert ({watched < start_q, watched} < {rival < start_q, rival});
    end
  end
end

if (`POLICY == sectorlab_pkg::OldestFirst) begin : g_oldest_first
  // The tickets that are out run from `serving_q` up to `next_ticket_q`, and each has a holder.
  // Places in the line count from `serving_q`; the solver is far quicker with them in registers.
  localparam int PlaceBits = $clog2(REQUESTERS + 1);
  logic [PlaceBits*REQUESTERS-1:0] places_q;
  logic [PlaceBits-1:0] length_q, place, watched_place, rival_place;
  logic [TicketBits-1:0] ticket;
  logic [REQUESTERS-1:0] places_held;
  logic moves_up, rival_waits;
  assign moves_up = grant_valid_o && first_in_line == granted;
  always_ff @(posedge clk_i) begin
    length_q <= rst_ni ? length_q + ((request_i & ~waiting_q) != '0) - moves_up : '0;
    for (int r = 0; r < REQUESTERS; r++) begin
      places_q[PlaceBits*r+:PlaceBits] <=
          (waiting_q[r] ? places_q[PlaceBits*r+:PlaceBits] : length_q) - moves_up;
    end
  end

  always_comb begin
    {places_held, watched_place, rival_place, rival_waits} = '0;
    for (int r = 0; r < REQUESTERS; r++) begin
      for (int b = 0; b < TicketBits; b++) ticket[b] = ticket_q[b][r];
      place = places_q[PlaceBits*r+:PlaceBits];
      if (waiting_q[r]) places_held = places_held | One << place;
      if (r == watched) watched_place = place;
      if (r == rival) {rival_waits, rival_place} = {waiting_q[r], place};
      if (was_reset_q && waiting_q[r]) begin
        assert (place < length_q && ticket == TicketBits'(serving_q + place));
      end
    end
    if (was_reset_q) begin
      assert (length_q <= REQUESTERS && next_ticket_q == TicketBits'(serving_q + length_q));
      assert (places_held == ~(All << length_q));
      assert (!(overtaken_q && rival_waits) || watched_place < rival_place);
    end
  end
end

// Cover points: what the assumptions must leave possible.
(* keep *) logic reaches_a_grant_after_overtaking, reaches_a_busy_time_with_all_asking;
assign reaches_a_grant_after_overtaking = rst_ni && overtaken_q && served == One << watched;
assign reaches_a_busy_time_with_all_asking = rst_ni && rest_q != '0 && request_i == All;
