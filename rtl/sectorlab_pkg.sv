// What the blocks share: their policies and events, the widths of their fields and their size limits.
//
// Each block includes what it needs from this folder, so it is the only file that a tool must be
// given. The names start with "sectorlab_" to stay clear of those in a user's design.
`ifndef SECTORLAB_PKG_SV
`define SECTORLAB_PKG_SV

/* verilator lint_off UNUSED */  // no block needs all of these
package sectorlab_pkg;
  // The values of bank_arbiter's `policy_i`.
  typedef enum logic [1:0] {
    RoundRobin    = 2'd0,  // the first requester after the last winner
    FixedPriority = 2'd1,  // the lowest requester
    OldestFirst   = 2'd2   // the request that has waited longest; the lowest among equals
  } policy_e;

  // The values of replacement_policy's `policy_i` and `event_i`.
  typedef enum logic [3:0] {
    Lru      = 4'd0,
    Fifo     = 4'd1,
    Random   = 4'd2,
    ThreeAge = 4'd3
  } replacement_e;

  typedef enum logic [2:0] {
    Use     = 3'd0,  // a request has found the line's tag, and is no read hit
    ReadHit = 3'd1,  // a load has found some of its sectors
    Insert  = 3'd2,  // the way gets a new line, in the place of any that it held
    Clean   = 3'd3,  // the line is written back
    Remove  = 3'd4,  // the way is emptied
    Evict   = 3'd5   // the cache asks for a victim
  } event_e;

  localparam int AddressBits = 64;
  localparam int HashBits = 32;

  localparam int MaxEntries = 64;  // of a merge buffer
  localparam int StoreCountBits = 8;  // for the stores in one entry
  localparam int MergeTimerBits = 16;

  localparam int RequesterBits = 8;  // of a requester's index on the ports
  localparam int MaxRequesters = 1 << RequesterBits;
  localparam int ArbiterTimerBits = 8;

  localparam int RankBits = 6;  // of a line's place in its set's order of use
  localparam int MaxWays = 1 << RankBits;
endpackage
/* verilator lint_on UNUSED */

`endif
