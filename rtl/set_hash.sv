// Maps an address to a set, a slice or a channel. Combinational, so it has no clock:
//
//   hash bit i = parity(address AND mask i)        index = (hash / divisor) mod count
//
// That covers linear, XOR, IPOLY and measured parity hashes, at any count. The divisor lets two
// maps share one hash: the slice takes the remainder by the slice count, and the set the quotient.
`include "sectorlab_pkg.sv"

module set_hash (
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

  assign quotient = divisor_i > 32'd1 ? hash / divisor_i : hash;
  assign index_o  = count_i > 32'd1 ? quotient % count_i : '0;

`ifdef FORMAL
  // With no clock to sample it, a simulator would check this on values that have yet to settle.
  always_comb begin : index_is_in_range
    assert (index_o == '0 || index_o < count_i);
  end
`endif
endmodule
