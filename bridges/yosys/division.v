// A `techmap` rule for unsigned `/` and `%`. Every module gets it, so that a user's hash is costed
// on the same terms as ours.
//
// By a constant, such as a count of slices, the remainder and the quotient's low bits need no
// divider. All else is long division, with a remainder as wide as the divisor: Yosys's own rule
// works at the dividend's width throughout, which gives many times the cells. Logic for bits that
// the design does not use drops out later.
`include "prim/sectorlab_divide_by_constant.sv"

(* techmap_celltype = "$div $mod" *)
module division (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  parameter _TECHMAP_CELLTYPE_ = "", _TECHMAP_CONSTMSK_B_ = 0, _TECHMAP_CONSTVAL_B_ = 0;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  wire _TECHMAP_FAIL_ = A_SIGNED || B_SIGNED;
  wire [1023:0] _TECHMAP_DO_ = "RECURSION; opt -fast -fine; wreduce; opt_clean";

  wire [A_WIDTH-1:0] quotient;
  wire [B_WIDTH*(A_WIDTH+1)-1:0] remainders;  // one for each bit of A, and 0 above them
  assign remainders[B_WIDTH*A_WIDTH+:B_WIDTH] = 0;

  genvar i;
  for (i = 0; i < A_WIDTH; i = i + 1) begin : step
    wire [B_WIDTH:0] partial = {remainders[B_WIDTH*(i+1)+:B_WIDTH], A[i]};
    wire [B_WIDTH:0] less = partial - B;
    assign quotient[i] = !less[B_WIDTH];
    assign remainders[B_WIDTH*i+:B_WIDTH] = quotient[i] ? less[B_WIDTH-1:0] : partial[B_WIDTH-1:0];
  end

  if (&_TECHMAP_CONSTMSK_B_ && (|_TECHMAP_CONSTVAL_B_) === 1'b1) begin : by_constant
    localparam Width = A_WIDTH > B_WIDTH ? A_WIDTH : B_WIDTH;
    // The multiplier for all 32 bits would have ten times the cells of long division.
    localparam [Width-1:0] LowBits = 12'hfff;
    wire [Width-1:0] dividend = A, product, remainder;
    sectorlab_divide_by_constant #(
        .WIDTH  (Width),
        .DIVISOR(_TECHMAP_CONSTVAL_B_)
    ) divide (
        .dividend_i (dividend),
        .quotient_o (product),
        .remainder_o(remainder)
    );
    assign Y = _TECHMAP_CELLTYPE_ == "$div" ? quotient & ~LowBits | product & LowBits : remainder;
  end else begin : by_variable
    assign Y = _TECHMAP_CELLTYPE_ == "$div" ? quotient : remainders[B_WIDTH-1:0];
  end
endmodule
