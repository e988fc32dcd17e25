// Which of the RTX 4090's 36 L2 slices holds a physical address. Fergus Finn measured the function,
// in "What happens when a GPU reads memory" (Doubleword, 2026). Its sums modulo 3 and 9 are beyond
// what rtl/set_hash.sv can express.
//
//   sectorlab verify hash.l2-slice --gpu rtx4090 --rtl rtx4090_slice.sv
//   sectorlab run copy --gpu rtx4090 --rtl hash.l2-slice=rtx4090_slice.sv \
//       --cosim hash.l2-slice=lockstep
module rtx4090_slice (
    input  logic [2047:0] masks_i,    // not used
    input  logic [  31:0] divisor_i,  // not used
    input  logic [  31:0] count_i,    // not used: it is 36
    input  logic [  63:0] address_i,
    output logic [  31:0] index_o
);
  logic p1, p2, r, q0, q1, q2, q3;
  assign p1 = ^(address_i & 64'h7_6A99_0400);
  assign p2 = ^(address_i & 64'h2_CCF7_B000);
  assign r  = ^(address_i & 64'h2_882B_0800);
  assign q0 = address_i[15];
  assign q1 = ^(address_i & 64'h5_985E_0500);
  assign q2 = ^(address_i & 64'h2_354E_4400);
  assign q3 = ^(address_i & 64'h3_C904_1000);

  // One of 12 memory controllers: two parities and a digit in base 3.
  logic [1:0] digit;
  logic [3:0] controller;
  assign digit = 2'(((address_i >> 15) + 64'({q3, r}) + 64'd2) % 64'd3);
  assign controller = 4'd6 * 4'(p1) + 4'd3 * 4'(p2) + 4'(digit);

  // A phase that goes round a circle of nine, a step every 128 KiB.
  logic [1:0] ones;
  logic [4:0] behind;
  logic [3:0] phase;
  assign ones = 2'(q0) + 2'(q1) + 2'(q2);
  assign behind = (digit == 2'd0 ? 5'd10 : 5'd4 + 5'(digit)) + 5'd7 * 5'(q0) + 5'd5 * 5'(q1) +
      5'({q2, q3});
  assign phase = 4'((((address_i + 64'h1_0000) >> 17) + 64'd27 + 64'(ones[1]) - 64'(behind)) % 64'd9);

  // The circle has three arcs of unequal length, one for each of the controller's slices.
  logic [1:0] arc;
  always_comb begin
    if (phase < 4'd3) arc = 2'd2;
    else arc = {1'b0, q2 ^ (phase < (ones[0] ? 4'd4 : 4'd5))};
  end
  assign index_o = 32'd3 * 32'(controller) + (32'(arc) + 32'(digit == 2'd0)) % 32'd3;

  logic unused;
  assign unused = ^{masks_i, divisor_i, count_i};
endmodule
