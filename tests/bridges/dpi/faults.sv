// Each block's model under its stimulus, with a fault on its outputs, before both the DPI-C checker
// and the assertions. tests/package/check compares the times at which the two object.
//
//   +block=N   0 to 4, in the order below       +from=CYCLE +for=CYCLES
//   +bit=N     among the block's outputs        +stuck=0|1
module faults;
  int block, from, length, position, stuck, cycle = 0;
  logic [4:0] clocks = '0;

  initial begin
    void'($value$plusargs("block=%d", block));
    void'($value$plusargs("from=%d", from));
    void'($value$plusargs("for=%d", length));
    void'($value$plusargs("bit=%d", position));
    void'($value$plusargs("stuck=%d", stuck));
    repeat (length == 0 ? 4000 : from + length + 100) begin
      #1 clocks = 5'(1) << block;
      #1 clocks = '0;
      cycle++;
    end
    $finish;
  end

  // `right` has the model's outputs, with the narrow ones in the lowest bits.
  `define FAULTY(outputs) \
    logic [$bits(outputs)-1:0] right, hit; \
    assign hit = $bits(hit)'(cycle >= from && cycle < from + length) << position; \
    assign outputs = stuck != 0 ? right | hit : right & ~hit;

  if (1) begin : merge
    logic clk_i, rst_ni, in_valid_i, in_split_i, in_ready_o, in_merged_o, load_valid_i;
    logic load_blocked_o, fence_i, empty_o, out_ready_i, out_valid_o, idle_o;
    logic [7:0] max_stores_i, out_stores_o;
    logic [15:0] max_age_cycles_i, pause_cycles_i;
    logic [63:0] in_address_i, load_address_i, out_address_o;
    logic [31:0] in_mask_i, out_mask_o;
    logic [255:0] in_data_i, out_data_o;
    assign clk_i = clocks[0];
    `FAULTY({out_data_o, out_address_o, out_mask_o, out_stores_o, in_ready_o, in_merged_o,
             load_blocked_o, empty_o, out_valid_o, idle_o})
    sectorlab_merge_buffer_model #(3, 32) model (
        .*, .out_data_o(right[365:110]), .out_address_o(right[109:46]), .out_mask_o(right[45:14]),
        .out_stores_o(right[13:6]), .in_ready_o(right[5]), .in_merged_o(right[4]),
        .load_blocked_o(right[3]), .empty_o(right[2]), .out_valid_o(right[1]), .idle_o(right[0]));
    sectorlab_merge_buffer_stimulus #(3, 32) stimulus (.*);
    sectorlab_merge_buffer_checker #(3, 32) by_dpi (.*);
    sectorlab_merge_buffer_assertions #(3, 32) by_assertions (.*);
  end

  if (1) begin : arbiter
    logic clk_i, rst_ni, ready_i, grant_valid_o, idle_o;
    logic [1:0] policy_i;
    logic [7:0] busy_cycles_i, conflict_window_cycles_i, conflict_cycles_i, retry_cycles_i;
    logic [7:0] grant_index_o, penalty_cycles_o;
    logic [4:0] request_i, request_write_i;
    logic [319:0] request_address_i;
    assign clk_i = clocks[1];
    `FAULTY({penalty_cycles_o, grant_index_o, grant_valid_o, idle_o})
    sectorlab_bank_arbiter_model #(5) model (
        .*, .penalty_cycles_o(right[17:10]), .grant_index_o(right[9:2]), .grant_valid_o(right[1]),
        .idle_o(right[0]));
    sectorlab_bank_arbiter_wide_stimulus #(5) stimulus (.*);
    sectorlab_bank_arbiter_wide_checker #(5) wide (.*);
    sectorlab_bank_arbiter_checker #(5) by_dpi (.*);
    sectorlab_bank_arbiter_assertions #(5) by_assertions (.*);
  end

  for (genvar pipelined = 0; pipelined < 2; pipelined++) begin : hash
    logic clk_i, rst_ni;
    logic [2047:0] masks_i;
    logic [31:0] divisor_i, count_i, index_o;
    logic [63:0] address_i;
    assign clk_i = clocks[2+pipelined];
    `FAULTY(index_o)
    sectorlab_set_hash_model #(2 * pipelined) model (.*, .index_o(right));
    sectorlab_set_hash_stimulus #(2 * pipelined) stimulus (.*);
    sectorlab_set_hash_checker #(2 * pipelined) by_dpi (.*);
    sectorlab_set_hash_assertions #(2 * pipelined) by_assertions (.*);
  end

  if (1) begin : replacement
    logic clk_i, rst_ni, clean_o;
    logic [3:0] policy_i;
    logic [2:0] event_i;
    logic [7:0] way_i, random_way_i, victim_o;
    logic [5:0] valid_i, evictable_i, dirty_i;
    logic [1023:0] state_i, state_o;
    assign clk_i = clocks[4];
    `FAULTY({victim_o, clean_o})
    sectorlab_replacement_policy_model #(6) model (.*, .victim_o(right[8:1]), .clean_o(right[0]));
    sectorlab_replacement_policy_stimulus #(6) stimulus (.*);
    sectorlab_replacement_policy_checker #(6) by_dpi (.*);
    sectorlab_replacement_policy_assertions #(6) by_assertions (.*);
  end
endmodule
