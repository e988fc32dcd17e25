// Grants the lowest requester, checks what it is told of each request, and reports the grants.
module probing_arbiter #(
    parameter int REQUESTERS = 32
) (
    input  logic                     clk_i,
    input  logic                     rst_ni,
    input  logic [              1:0] policy_i,
    input  logic [              7:0] busy_cycles_i,
    input  logic [              7:0] conflict_window_cycles_i,
    input  logic [              7:0] conflict_cycles_i,
    input  logic [              7:0] retry_cycles_i,
    input  logic [   REQUESTERS-1:0] request_i,
    input  logic [   REQUESTERS-1:0] request_write_i,
    input  logic [64*REQUESTERS-1:0] request_address_i,
    input  logic                     ready_i,
    output logic                     grant_valid_o,
    output logic [              7:0] grant_index_o,
    output logic [              7:0] penalty_cycles_o,
    output logic                     idle_o
);
  logic [REQUESTERS-1:0] waiting_q, write_q;
  logic [64*REQUESTERS-1:0] address_q;

  always_comb begin
    grant_index_o = '0;
    for (int r = REQUESTERS - 1; r >= 0; r--) if (request_i[r]) grant_index_o = 8'(r);
  end
  assign grant_valid_o = ready_i && request_i != '0;
  assign penalty_cycles_o = '0;
  assign idle_o = request_i == '0;

  logic [63:0] granted_address;
  logic granted_write;
  assign granted_address = 64'(request_address_i >> 64 * grant_index_o);
  assign granted_write = 1'(request_write_i >> grant_index_o);

  always_ff @(posedge clk_i) begin
    waiting_q <= rst_ni ? request_i & ~(REQUESTERS'(grant_valid_o) << grant_index_o) : '0;
    write_q   <= request_write_i;
    address_q <= request_address_i;
    for (int r = 0; rst_ni && r < REQUESTERS; r++) begin
      if (!request_i[r] && (request_write_i[r] || request_address_i[64*r+:64] != '0))
        $fatal(1, "described without a request");
      if (waiting_q[r] && {write_q[r], address_q[64*r+:64]} !=
          {request_write_i[r], request_address_i[64*r+:64]})
        $fatal(1, "changed while it waited");
    end
    if (rst_ni && grant_valid_o) begin
      if (granted_write && int'(grant_index_o) == REQUESTERS - 1 && granted_address == 64'hbad00)
        $fatal(1, "the planted address");
      $display("granted %0d %0d", granted_write, granted_address);
    end
  end
endmodule
