// What the blocks share: the arbiter's policies, the widths of their fields and their size limits.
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

  localparam int AddressBits = 64;
  localparam int HashBits = 32;

  localparam int MaxEntries = 64;  // of a merge buffer
  localparam int StoreCountBits = 8;  // for the stores in one entry
  localparam int MergeTimerBits = 16;

  localparam int RequesterBits = 8;  // of a requester's index on the ports
  localparam int MaxRequesters = 1 << RequesterBits;
  localparam int ArbiterTimerBits = 8;
endpackage
/* verilator lint_on UNUSED */

`endif
