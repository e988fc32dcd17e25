`ifndef REGISTERS_SVH
`define REGISTERS_SVH

// A register that a synchronous reset clears.
`define REGISTER(q, d) always_ff @(posedge clk_i) q <= rst_ni ? (d) : '0;

`endif
