// A multiplicative hash in a pipeline: one stage mixes the address, and the next scales it to the
// count without a divider. It spreads any stride, and every request pays LATENCY cycles for that.
// Further stages stand for a synthesis tool that needs more time.
//
//   sectorlab verify hash --rtl multiply_hash.sv --contract
//   sectorlab run transpose_naive --rtl hash.l2-slice=multiply_hash.sv
module multiply_hash #(
    parameter int LATENCY = 2  // at least 2; try --rtl-param hash.l2-slice=LATENCY=20
) (
    input  logic          clk_i,
    input  logic [2047:0] masks_i,    // not used
    input  logic [  31:0] divisor_i,  // not used
    input  logic [  31:0] count_i,
    input  logic [  63:0] address_i,
    output logic [  31:0] index_o
);
  localparam logic [31:0] Golden = 32'h9e3779b1;  // near 2^32 over the golden ratio

  logic [31:0] fraction_q;
  logic [63:0] scaled;
  logic [32*LATENCY-1:32] indices_q;  // the newest is in the lowest bits
  assign scaled  = 64'(fraction_q) * 64'(count_i);
  assign index_o = indices_q[32*LATENCY-1-:32];

  always_ff @(posedge clk_i) begin
    fraction_q <= address_i[38:7] * Golden;
    indices_q  <= (32 * LATENCY - 32)'({indices_q, scaled[63:32]});
  end

  logic unused;
  assign unused = ^{masks_i, divisor_i, address_i[63:39], address_i[6:0], scaled[31:0]};
endmodule
