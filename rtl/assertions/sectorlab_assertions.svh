// What the assertion modules share. Each has a block's contract in plain SystemVerilog, with no C,
// and looks at the ports at each rising edge of `clk_i`. Assumptions are about the inputs.
`ifndef SECTORLAB_ASSERTIONS_SVH
`define SECTORLAB_ASSERTIONS_SVH

// Declares `checking` for a clocked block, whose outputs mean nothing before its first reset.
`define SECTORLAB_FROM_FIRST_RESET \
  bit was_reset_q; \
  logic checking; \
  always @(posedge clk_i) if (!rst_ni) was_reset_q <= 1'b1; \
  assign checking = was_reset_q && rst_ni;

// `disable iff` by itself would see a reset end at the very edge that still belongs to it.
`define SECTORLAB_ASSERT(name, rule) \
  name: assert property (@(posedge clk_i) disable iff (!$sampled(checking)) rule) \
  else $error("broken contract");

// The same within a procedure.
`define SECTORLAB_CHECK(name, rule) name: assert (rule) else $error("broken contract");

`define SECTORLAB_ASSUME(name, rule) \
  name: assume property (@(posedge clk_i) disable iff (!$sampled(checking)) rule) \
  else $error("wrong input");

`endif
