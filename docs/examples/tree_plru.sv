// Tree pseudo-LRU. The ways are the leaves of a binary tree, and each node has a bit that points
// away from the half that was used last. That takes a bit a way, where LRU takes a rank.
//
//   sectorlab verify replacement --rtl tree_plru.sv --contract
//   sectorlab run gather -D size=65536 --rtl replacement=tree_plru.sv
//
// The search turns aside from a half with no evictable way. So it works for any count of ways, and
// while lines wait for their fills.
module tree_plru #(
    parameter int WAYS = 16
) (
    input  logic [     3:0] policy_i,      // not used
    input  logic [     2:0] event_i,
    input  logic [     7:0] way_i,
    input  logic [     7:0] random_way_i,  // not used
    input  logic [WAYS-1:0] valid_i,       // not used
    input  logic [WAYS-1:0] evictable_i,
    input  logic [WAYS-1:0] dirty_i,       // not used
    input  logic [  1023:0] state_i,
    output logic [     7:0] victim_o,
    output logic            clean_o,
    output logic [  1023:0] state_o
);
  localparam logic [2:0] Insert = 3'd2;  // this event and those below it are uses
  localparam int Levels = WAYS > 1 ? $clog2(WAYS) : 1;
  localparam int Leaves = 1 << Levels;

  // Node 1 is the root, node n has the children 2n and 2n + 1, and way w is node Leaves + w.
  // Bit n of the state is set if node n points to its upper child.
  logic [2*Leaves-1:0] has_evictable, on_path;
  always_comb begin
    has_evictable = {Leaves'(evictable_i), Leaves'(0)};
    for (int n = Leaves - 1; n >= 1; n--) begin
      has_evictable[n] = has_evictable[2*n] || has_evictable[2*n+1];
    end

    on_path = 2;
    for (int n = 1; n < Leaves; n++) begin
      on_path[2*n+1] = on_path[n] && has_evictable[2*n+1] && (state_i[n] || !has_evictable[2*n]);
      on_path[2*n]   = on_path[n] && !on_path[2*n+1];
    end

    victim_o = '0;
    for (int w = 0; w < WAYS; w++) victim_o = victim_o | (on_path[Leaves+w] ? 8'(w) : 8'd0);
  end

  // A use turns every node above the way to its other child.
  always_comb begin
    state_o = '0;
    for (int level = 0; level < Levels; level++) begin
      for (int i = 0; i < 1 << level; i++) begin
        state_o[(1<<level)+i] = event_i <= Insert && way_i >> (Levels - level) == 8'(i) ?
            !way_i[Levels-1-level] : state_i[(1<<level)+i];
      end
    end
  end

  assign clean_o = 1'b0;

  logic unused;
  assign unused = ^{policy_i, random_way_i, valid_i, dirty_i, state_i, has_evictable[1:0], on_path};
endmodule
