`ifndef A
`define A leaf \
  #(p::N)
`include "input.sv"
`elsif B
`undef A
`endif
package automatic p; localparam N = 1; endpackage
module leaf; initial $display("top t(); \""); endmodule
module top; `A u(); endmodule : top
