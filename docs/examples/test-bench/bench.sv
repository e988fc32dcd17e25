// A test bench of your own, with sectorlab's stimulus, reference model, checker and assertions.
// `make` builds it with plain Verilator and runs it; `make bug` shows each check catching a bug.
module bench;
  localparam int REQUESTERS = 6;
  localparam int Cycles = 100_000;

  logic clk_i = 0, rst_ni, ready_i, grant_valid_o, idle_o;
  logic [1:0] policy_i;
  logic [7:0] busy_cycles_i, conflict_window_cycles_i, conflict_cycles_i, retry_cycles_i;
  logic [7:0] grant_index_o, penalty_cycles_o;
  logic [REQUESTERS-1:0] request_i;

  initial forever #5 clk_i = !clk_i;

  my_arbiter #(.REQUESTERS(REQUESTERS)) dut (.*);

  // Random traffic that keeps the handshakes, with resets and new settings now and then.
  sectorlab_bank_arbiter_stimulus #(.REQUESTERS(REQUESTERS)) stimulus (.*);

  // The contract, twice: through DPI-C as `sectorlab verify` checks it, and as assertions.
  bind my_arbiter sectorlab_bank_arbiter_checker #(.REQUESTERS(REQUESTERS)) by_dpi (.*);
  bind my_arbiter sectorlab_bank_arbiter_assertions #(.REQUESTERS(REQUESTERS)) by_assertions (.*);

  // The reference model as a scoreboard. Held to round-robin, it must grant as the design does.
  logic expected_valid;
  logic [7:0] expected_index;
  sectorlab_bank_arbiter_model #(
      .REQUESTERS(REQUESTERS)
  ) model (
      .*,
      .policy_i(2'd0),
      .grant_valid_o(expected_valid),
      .grant_index_o(expected_index),
      .penalty_cycles_o(),
      .idle_o()
  );

  int cycles = 0, grants = 0;
  bit differs = 0;
  always @(posedge clk_i) begin
    if (rst_ni) begin
      grants <= grants + int'(grant_valid_o);
      if (grant_valid_o != expected_valid) differs <= 1;
      if (grant_valid_o && grant_index_o != expected_index) differs <= 1;
    end
    cycles <= cycles + 1;
  end

  initial begin
    wait (differs || cycles == Cycles);
    if (differs) $fatal(1, "cycle %0d: the grant is not the reference model's", cycles - 1);
    else $display("passed: %0d grants in %0d cycles", grants, cycles);
    $finish;
  end
endmodule
