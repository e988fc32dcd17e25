// A `techmap` rule for unsigned division: long division, with a remainder as wide as the divisor.
//
// Yosys's own rule works at the dividend's width throughout. For a small constant divisor, such as
// a count of slices, that gives many times the cells and takes many times as long.
(* techmap_celltype = "$div $mod" *)
module long_division (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  parameter _TECHMAP_CELLTYPE_ = "";
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  wire _TECHMAP_FAIL_ = A_SIGNED || B_SIGNED;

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

  assign Y = _TECHMAP_CELLTYPE_ == "$div" ? quotient : remainders[B_WIDTH-1:0];
endmodule
