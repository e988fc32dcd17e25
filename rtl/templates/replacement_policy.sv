// A replacement policy to start from: it chooses which line leaves a set, here one that was not
// recently used.
//
//   sectorlab verify replacement --rtl THIS_FILE --contract
//   sectorlab run gather --rtl replacement.l1=THIS_FILE --explain
//
// It may also stand at replacement.l2. There is no clock: the cache keeps the state of each set,
// hands it in with every event, and stores what comes out. The contract: the victim is evictable,
// and a line to clean is evictable and dirty.
module replacement_policy #(
    parameter int WAYS = 16  // 1 to 64, and not always a power of two; sectorlab sets it
) (
    input logic [3:0] policy_i,  // the GPU's own: 0 LRU, 1 FIFO, 2 random, 3 three ages

    input logic [2:0] event_i,      // see below
    input logic [7:0] way_i,        // to which it happens
    input logic [7:0] random_way_i, // drawn anew after each eviction

    input logic [WAYS-1:0] valid_i,      // ways that held a line before the event
    input logic [WAYS-1:0] evictable_i,  // of those, the ones that wait for no fill
    input logic [WAYS-1:0] dirty_i,
    input logic [  1023:0] state_i,      // zeros at first, and then the set's last `state_o`

    output logic [   7:0] victim_o,  // at an eviction: the way that leaves
    output logic          clean_o,   // at an insertion: write `victim_o` back early, and keep it
    output logic [1023:0] state_o    // use as many bits as you need
);
  // A miss takes an empty way, or else asks for a victim. Either way an insertion follows.
  typedef enum logic [2:0] {
    Use,      // a request has found the line's tag, and is no read hit
    ReadHit,  // a load has found some of its sectors
    Insert,   // the way gets a new line
    Clean,    // the line is written back
    Remove,   // the way is emptied
    Evict     // the cache asks for a victim; some way is evictable
  } event_e;

  // YOUR POLICY. This one keeps a bit for each way that has been used. The victim is the first way
  // without one; if there is none, all bits are cleared.
  logic [WAYS-1:0] used, used_d, unused_ways, candidates;
  assign used = state_i[WAYS-1:0];
  assign unused_ways = evictable_i & ~used;
  assign candidates = unused_ways != '0 ? unused_ways : evictable_i;

  always_comb begin
    case (event_i)
      Use, ReadHit, Insert: used_d = used | WAYS'(1) << way_i;
      Evict: used_d = unused_ways != '0 ? used : '0;
      Clean, Remove: used_d = used;
      default: used_d = used;
    endcase
  end

  // The loop counts down, so the lowest that it finds is assigned last.
  always_comb begin
    victim_o = '0;
    for (int w = WAYS - 1; w >= 0; w--) begin
      if (candidates[w]) victim_o = 8'(w);
    end
  end

  assign clean_o = 1'b0;
  assign state_o = 1024'(used_d);

  logic unused;
  assign unused = ^{policy_i, random_way_i, valid_i, dirty_i, state_i[1023:WAYS]};
endmodule
