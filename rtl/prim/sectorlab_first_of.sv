// The index of the lowest set bit, found by halving: a level of logic for each bit of the index.
// With no bit set, the index has no meaning.
`ifndef SECTORLAB_FIRST_OF_SV
`define SECTORLAB_FIRST_OF_SV

module sectorlab_first_of #(
    parameter int WIDTH      = 2,
    parameter int INDEX_BITS = 1   // at least $clog2(WIDTH)
) (
    input  logic [     WIDTH-1:0] bits_i,
    output logic [INDEX_BITS-1:0] index_o
);
  localparam logic [WIDTH-1:0] All = {WIDTH{1'b1}};

  function automatic logic [INDEX_BITS-1:0] first_of(input logic [WIDTH-1:0] bits);
    logic [WIDTH-1:0] rest;
    rest = bits;
    first_of = '0;
    for (int level = $clog2(WIDTH) - 1; level >= 0; level--) begin
      if ((rest & ~(All << (1 << level))) == '0) begin
        rest = rest >> (1 << level);
        first_of = first_of | INDEX_BITS'(1 << level);
      end
    end
  endfunction

  assign index_o = first_of(bits_i);

`ifndef SYNTHESIS
  initial begin : the_index_is_wide_enough
    assert (WIDTH >= 1 && INDEX_BITS >= $clog2(WIDTH));
  end
`endif
endmodule

`endif
