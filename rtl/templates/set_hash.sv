// A hash to start from: it maps an address to a set, a slice or a DRAM bank.
//
//   sectorlab verify hash --rtl THIS_FILE --contract
//   sectorlab run transpose_naive --rtl hash.l2-slice=THIS_FILE --explain
//
// It may also stand at hash.l1-set, hash.l2-set or hash.dram. The contract: the index is below the
// count, and the same inputs give the same index.
//
// To pipeline it, add `input logic clk_i` and `parameter int LATENCY`: the edges from an address to
// its index. The GPU adds those cycles to every request's path.
module set_hash (
    input  logic [2047:0] masks_i,    // 32 masks of 64 bits: the GPU's own hash, if you want it
    input  logic [  31:0] divisor_i,  // at hash.l2-set the number of slices, and elsewhere 1
    input  logic [  31:0] count_i,    // how many indices there are; 0 is taken as 1
    input  logic [  63:0] address_i,  // in bytes
    output logic [  31:0] index_o
);
  // The bytes of a line must stay together, so the lowest seven bits play no part.
  logic [31:0] line;
  assign line = address_i[38:7];

  // YOUR HASH. This one folds higher bits onto lower ones, which spreads strides of a power of two.
  logic [31:0] hash;
  assign hash = line ^ (line >> 5) ^ (line >> 11);

  // The slice takes the remainder of the hash, so the set takes the quotient.
  logic [31:0] quotient;
  assign quotient = divisor_i > 32'd1 ? hash / divisor_i : hash;
  assign index_o  = count_i > 32'd1 ? quotient % count_i : '0;

  logic unused;
  assign unused = ^{masks_i, address_i[63:39], address_i[6:0]};
endmodule
