// The contract of a replacement_policy: name only lines that the cache can evict or write back.
//
//   bind my_policy sectorlab_replacement_policy_assertions #(.WAYS(WAYS)) contract (
//       .*, .clk_i(bench.clk), .rst_ni(bench.has_event));
//
// A cycle with `rst_ni` low is not checked.
`include "sectorlab_assertions.svh"

module sectorlab_replacement_policy_assertions #(
    parameter int WAYS = 16
) (
    input logic            clk_i,
    input logic            rst_ni,
    input logic [     2:0] event_i,
    input logic [WAYS-1:0] valid_i,
    input logic [WAYS-1:0] evictable_i,
    input logic [WAYS-1:0] dirty_i,
    input logic [     7:0] victim_o,
    input logic            clean_o,
    input logic [  1023:0] state_o
);
  localparam logic [2:0] Insert = 3'd2, Evict = 3'd5;

  logic checking, evicts, cleans;
  logic [WAYS-1:0] victim;
  assign checking = rst_ni;
  assign evicts = event_i == Evict;
  assign cleans = event_i == Insert && clean_o;
  assign victim = WAYS'(1) << victim_o;

  `SECTORLAB_ASSUME(some_way_is_evictable, evicts |-> (evictable_i & valid_i) != '0)

  `SECTORLAB_ASSERT(outputs_are_known, !$isunknown({state_o, cleans}))
  `SECTORLAB_ASSERT(victim_holds_a_line, evicts || cleans |-> (victim & valid_i) != '0)
  `SECTORLAB_ASSERT(victim_is_evictable, evicts || cleans |-> (victim & evictable_i) != '0)
  `SECTORLAB_ASSERT(way_to_clean_is_dirty, cleans |-> (victim & dirty_i) != '0)
endmodule
