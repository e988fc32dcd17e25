// Chooses which line leaves a set: by LRU, FIFO, at random, or by the RTX 4090's three ages.
// Combinational: the cache keeps each set's state, hands it in with an event, and stores the reply.
//
// The state is words of 64 bits with a bit for each way, so that all ways are compared at once:
//
//   0 to 5  The bits of each way's rank. The line that was used last has 63, the one before it 62,
//           and so on; a way that was never used has 0. Under FIFO only an insertion is a use.
//   6, 7    Three ages: young (of age 0 or 1), and hot (of age 0).
//   8       Three ages: the line waits in the write-back queue.
//   9       Three ages: bit 0 is set after an odd number of insertions.
//
// Under three ages, a line enters at age 1 and a read hit sets 0. The search for a victim passes
// lines from the oldest on, and the least recently used first within an age. The dirty ones that it
// passes join the queue, and the first clean one leaves; if none is clean, the queue's head does.
// All lines then age until those passed have age 2. Every second insertion cleans the queue's head.
//
// Ways that never hold a line change nothing, so a wide policy can stand in for a narrow one.
`include "sectorlab_pkg.sv"
`include "prim/sectorlab_first_of.sv"

module replacement_policy #(
    parameter int WAYS = 16  // 1 to 64
) (
    input logic [3:0] policy_i,  // a setting: 0 LRU, 1 FIFO, 2 random, 3 three ages

    input logic [2:0] event_i,      // 0 use, 1 read hit, 2 insert, 3 clean, 4 remove, 5 evict
    input logic [7:0] way_i,        // to which it happens; 0 for an eviction
    input logic [7:0] random_way_i, // drawn anew after each eviction

    input logic [WAYS-1:0] valid_i,      // ways that held a line before the event
    input logic [WAYS-1:0] evictable_i,  // of those, the ones that wait for no fill
    input logic [WAYS-1:0] dirty_i,
    input logic [  1023:0] state_i,      // zeros at first, and then the set's last `state_o`

    output logic [   7:0] victim_o,  // the way that leaves, or that is cleaned; or else 0
    output logic          clean_o,   // at an insertion: write `victim_o` back, and keep it
    output logic [1023:0] state_o
);
  localparam int RankBits = sectorlab_pkg::RankBits;
  localparam int Word = sectorlab_pkg::MaxWays;
  localparam int Young = 6, Hot = 7, Queued = 8, OddFills = 9;
  localparam logic [WAYS-1:0] One = 1;
  localparam logic [WAYS-1:0] All = {WAYS{1'b1}};

  // The ways with the lowest value of one bit of a key.
  function automatic logic [WAYS-1:0] lowest(input logic [WAYS-1:0] ways, bits);
    lowest = (ways & ~bits) != '0 ? ways & ~bits : ways;
  endfunction

  // One step of a comparison with the key of `way`, from the lowest bit up.
  function automatic logic [WAYS-1:0] above(input logic [WAYS-1:0] so_far, bits, way);
    above = (bits & way) != '0 ? so_far & bits : so_far | bits;
  endfunction

  function automatic logic [WAYS-1:0] ranked_above(input logic [Word*RankBits-1:0] words,
                                                   input logic [WAYS-1:0] way);
    ranked_above = '0;
    for (int b = 0; b < RankBits; b++) ranked_above = above(ranked_above, words[Word*b+:WAYS], way);
  endfunction

  logic three_age, random, inserts, evicts, is_read_hit, is_hit, touches;
  assign three_age = policy_i == sectorlab_pkg::ThreeAge;
  assign random = policy_i == sectorlab_pkg::Random;
  assign inserts = event_i == sectorlab_pkg::Insert;
  assign evicts = event_i == sectorlab_pkg::Evict;
  assign is_read_hit = event_i == sectorlab_pkg::ReadHit;
  assign is_hit = is_read_hit || event_i == sectorlab_pkg::Use;
  assign touches = !random && (inserts || is_hit && policy_i != sectorlab_pkg::Fifo);

  logic [WAYS-1:0] own, young, hot, queued, unqueued, clean;
  logic [Word*RankBits-1:0] ranks;
  logic odd_fills;
  assign own = One << way_i;
  assign ranks = state_i[Word*RankBits-1:0];
  assign young = state_i[Word*Young+:WAYS];
  assign hot = state_i[Word*Hot+:WAYS];
  assign queued = state_i[Word*Queued+:WAYS];
  assign odd_fills = state_i[Word*OddFills];
  assign unqueued = evictable_i & ~queued;
  assign clean = unqueued & ~dirty_i;

  // The victim is the least recently used of the candidates.
  logic [WAYS-1:0] candidates, from_random_way;
  assign from_random_way = evictable_i & (All << random_way_i);
  always_comb begin
    candidates = evicts ? evictable_i : '0;
    if (three_age && evicts && clean != '0) candidates = lowest(lowest(clean, hot), young);
    if (three_age && inserts && odd_fills) candidates = evictable_i & queued & dirty_i;
    if (random) begin
      if (evicts && from_random_way != '0) candidates = from_random_way;
    end else begin
      for (int b = RankBits - 1; b >= 0; b--) candidates = lowest(candidates, ranks[Word*b+:WAYS]);
    end
  end

  logic [7:0] first;
  sectorlab_first_of #(
      .WIDTH(WAYS),
      .INDEX_BITS(8)
  ) find_victim (
      .bits_i (candidates),
      .index_o(first)
  );
  assign victim_o = candidates != '0 ? first : '0;
  assign clean_o  = candidates != '0 && inserts;

  // One comparator serves both kinds of event: it finds the ways whose rank is above the used
  // line's, or the victim's.
  logic [WAYS-1:0] pivot, more_recent, passed;
  assign pivot = three_age && evicts ? candidates : own;
  assign more_recent = ranked_above(ranks, pivot);
  assign passed =
      clean != '0 ? unqueued & ~above(above(more_recent, young, pivot), hot, pivot) : unqueued;

  logic [WAYS-1:0] young_d, hot_d, queued_d;
  always_comb begin
    {young_d, hot_d, queued_d} = {young, hot, queued};
    if (inserts || is_read_hit) young_d = young | own;
    if (is_read_hit) hot_d = hot | own;
    if (inserts) hot_d = hot & ~own;
    if (inserts || event_i == sectorlab_pkg::Clean) queued_d = queued & ~own;
    if (evicts) begin
      queued_d = queued | passed & dirty_i;
      if ((passed & young) != '0) begin
        young_d = (passed & hot) != '0 ? '0 : hot;
        hot_d   = '0;
      end
    end
  end

  // The used line takes the highest rank, and those that were above it move down by one.
  logic [WAYS-1:0] borrow;
  always_comb begin
    state_o = '0;
    borrow  = more_recent;
    for (int b = 0; b < RankBits; b++) begin
      state_o[Word*b+:WAYS] = touches ? ranks[Word*b+:WAYS] ^ borrow | own : ranks[Word*b+:WAYS];
      borrow = borrow & ~ranks[Word*b+:WAYS];
    end
    if (three_age) begin
      state_o[Word*Young+:WAYS] = young_d;
      state_o[Word*Hot+:WAYS] = hot_d;
      state_o[Word*Queued+:WAYS] = queued_d;
      state_o[Word*OddFills] = odd_fills ^ inserts;
    end
  end

`ifndef SYNTHESIS
  initial begin : ways_is_from_1_to_64
    assert (WAYS >= 1 && WAYS <= sectorlab_pkg::MaxWays);
  end
`endif

  logic unused;
  assign unused = ^{valid_i, state_i};

`ifdef SECTORLAB_PROOF
  `include "formal/replacement_policy.svh"
`endif
endmodule
