// Maps an address to a set, a slice or a channel. Combinational, so it has no clock:
//
//   hash bit i = parity(address AND mask i)        index = (hash / divisor) mod count
//
// That covers linear, XOR, IPOLY and measured parity hashes, at any count. The divisor lets two
// maps share one hash: the slice takes the remainder by the slice count, and the set the quotient.
//
// In silicon both are constants. Given as parameters, they need no divider. The model leaves the
// parameters at 0 and uses the ports, so that one build serves every GPU.
`include "sectorlab_pkg.sv"
`include "prim/sectorlab_divide_by_constant.sv"

module set_hash #(
    parameter int DIVISOR = 0,  // if not 0, it takes the place of `divisor_i`
    parameter int COUNT   = 0   // likewise for `count_i`
) (
    input  logic [2047:0] masks_i,    // 32 masks of 64 bits; mask 0 is in the lowest bits
    input  logic [  31:0] divisor_i,  // 0 is taken as 1
    input  logic [  31:0] count_i,    // how many indices there are; 0 is taken as 1
    input  logic [  63:0] address_i,  // in bytes
    output logic [  31:0] index_o     // below the count
);
  localparam int HashBits = sectorlab_pkg::HashBits;
  localparam int AddressBits = sectorlab_pkg::AddressBits;

  logic [HashBits-1:0] hash, quotient;

  for (genvar i = 0; i < HashBits; i++) begin : g_parity
    assign hash[i] = ^(address_i & masks_i[AddressBits*i+:AddressBits]);
  end

  logic [HashBits-1:0] fixed_quotient, fixed_index, unused_remainder, unused_quotient;
  sectorlab_divide_by_constant #(
      .WIDTH  (HashBits),
      .DIVISOR(DIVISOR != 0 ? DIVISOR : 1)
  ) by_divisor (
      .dividend_i (hash),
      .quotient_o (fixed_quotient),
      .remainder_o(unused_remainder)
  );
  sectorlab_divide_by_constant #(
      .WIDTH  (HashBits),
      .DIVISOR(COUNT != 0 ? COUNT : 1)
  ) by_count (
      .dividend_i (quotient),
      .quotient_o (unused_quotient),
      .remainder_o(fixed_index)
  );

  assign quotient = DIVISOR != 0 ? fixed_quotient : divisor_i > 32'd1 ? hash / divisor_i : hash;
  assign index_o = COUNT != 0 ? fixed_index : count_i > 32'd1 ? quotient % count_i : '0;

`ifdef FORMAL
  // With no clock to sample it, a simulator would check this on values that have yet to settle.
  always_comb begin : index_is_in_range
    assert (index_o == '0 || index_o < (COUNT != 0 ? 32'(COUNT) : count_i));
  end
`endif
endmodule
