// The contract of a set_hash: the index is below the count, and depends on the inputs alone.
//
//   bind my_hash sectorlab_set_hash_assertions contract (.*, .clk_i(bench.clk), .rst_ni(1'b1));
//
// A cycle with `rst_ni` low is not checked, and empties a pipeline.
`include "sectorlab_assertions.svh"

module sectorlab_set_hash_assertions #(
    parameter int LATENCY = 0
) (
    input logic          clk_i,
    input logic          rst_ni,
    input logic [2047:0] masks_i,
    input logic [  31:0] divisor_i,
    input logic [  31:0] count_i,
    input logic [  63:0] address_i,
    input logic [  31:0] index_o
);
  localparam int MaxAnswers = 4096;
  // A pipeline may keep its settings in registers, so they get the time to pass through it first.
  localparam int SettleCycles = LATENCY == 0 ? 0 : 2 * LATENCY + 1;

  logic [2111:0] settings, settings_q;
  logic [64*LATENCY+63:0] addresses, addresses_q;  // the newest in the lowest bits
  logic [63:0] address;  // that `index_o` answers
  int steady_cycles_q;
  logic is_steady, checking;
  assign settings = {masks_i, divisor_i, count_i};
  assign addresses = $bits(addresses)'({addresses_q, address_i});
  assign address = addresses[64*LATENCY+:64];
  assign is_steady = rst_ni && (LATENCY == 0 || settings === settings_q);
  assign checking = is_steady && steady_cycles_q >= SettleCycles;

  always @(posedge clk_i) begin
    settings_q  <= settings;
    addresses_q <= addresses;
    if (!is_steady) steady_cycles_q <= 0;
    else if (!checking) steady_cycles_q <= steady_cycles_q + 1;
  end

  `SECTORLAB_ASSERT(index_is_known, !$isunknown(index_o))
  `SECTORLAB_ASSERT(index_is_below_the_count, index_o == '0 || index_o < count_i)

  logic [31:0] answers[bit [63:0]];  // under the present settings

  /* verilator lint_off BLKSEQ */
  always @(posedge clk_i) begin
    if (settings !== settings_q || answers.num() == MaxAnswers) answers.delete();
    if (checking) begin
      if (answers.exists(address) != 0) begin
        same_inputs_give_the_same_index :
        assert (index_o == answers[address])
        else $error("broken contract: address %h gave %0d before", address, answers[address]);
      end
      answers[address] = index_o;
    end
  end
  /* verilator lint_on BLKSEQ */
endmodule
