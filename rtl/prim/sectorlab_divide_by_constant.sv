// Quotient and remainder by a constant, without a divider.
//
// The divisor's power of two is a shift, which leaves an odd divisor. For the remainder, a table
// gives each pair of bits its residue, and a tree adds those modulo the divisor. Less its
// remainder the dividend is an exact multiple, so the quotient is its product with the divisor's
// inverse modulo 2^WIDTH. The low bits of that product, which a set index takes, cost little.
`ifndef SECTORLAB_DIVIDE_BY_CONSTANT_SV
`define SECTORLAB_DIVIDE_BY_CONSTANT_SV

module sectorlab_divide_by_constant #(
    parameter int               WIDTH   = 32,
    parameter logic [WIDTH-1:0] DIVISOR = 1    // not 0
) (
    input  logic [WIDTH-1:0] dividend_i,
    output logic [WIDTH-1:0] quotient_o,
    output logic [WIDTH-1:0] remainder_o
);
  localparam logic [WIDTH-1:0] PowerOfTwo = DIVISOR & -DIVISOR;
  localparam int Shift = $clog2(PowerOfTwo);
  localparam logic [WIDTH-1:0] Odd = DIVISOR >> Shift;
  localparam int ResidueBits = Odd > 1 ? $clog2(Odd) : 1;
  localparam int Pairs = (WIDTH - Shift + 1) / 2;
  localparam int WideBits = WIDTH + 1;  // for a whole last pair

  function automatic logic [ResidueBits-1:0] residue_of(input int pair, input int shift);
    residue_of = ResidueBits'((WideBits'(pair) << shift) % WideBits'(Odd));
  endfunction

  // Newton's iteration, which doubles the number of correct bits in each step.
  function automatic logic [WIDTH-1:0] inverse_of(input logic [WIDTH-1:0] odd);
    inverse_of = odd;
    for (int bits = 3; bits < WIDTH; bits = 2 * bits) begin
      inverse_of = inverse_of * (WIDTH'(2) - odd * inverse_of);
    end
  endfunction

  localparam logic [WIDTH-1:0] Inverse = inverse_of(Odd);

  logic [WideBits-1:0] shifted;
  assign shifted = WideBits'(dividend_i) >> Shift;

  // Node n adds nodes 2n and 2n + 1. Node 1 is the root, and the pairs are the leaves.
  for (genvar n = 2 * Pairs - 1; n >= 1; n--) begin : g_node
    logic [ResidueBits-1:0] residue;
    if (n >= Pairs) begin : g_leaf
      localparam int First = 2 * (n - Pairs);
      localparam logic [ResidueBits-1:0] One = residue_of(1, First);
      localparam logic [ResidueBits-1:0] Two = residue_of(2, First);
      localparam logic [ResidueBits-1:0] Three = residue_of(3, First);
      assign residue = shifted[First] ? (shifted[First+1] ? Three : One) :
          shifted[First+1] ? Two : '0;
    end else begin : g_sum
      logic [ResidueBits:0] sum, less;
      assign sum = {1'b0, g_node[2*n].residue} + {1'b0, g_node[2*n+1].residue};
      assign less = sum - {1'b0, Odd[ResidueBits-1:0]};
      assign residue = less[ResidueBits] ? sum[ResidueBits-1:0] : less[ResidueBits-1:0];
    end
  end

  logic [WIDTH-1:0] odd_remainder;
  assign odd_remainder = Odd > 1 ? WIDTH'(g_node[1].residue) : '0;
  assign remainder_o = odd_remainder << Shift | dividend_i & (PowerOfTwo - 1'd1);
  assign quotient_o = (shifted[WIDTH-1:0] - odd_remainder) * Inverse;
endmodule

`endif
