// Chooses which requester a bank serves next, and what that access costs beyond a plain one.
//
// Oldest first works like a ticket counter: the requests that arrive in one cycle share a ticket,
// and tickets are served in order. So no counter runs while requests wait.
//
// Requesters that never ask change nothing, so a wide arbiter can stand in for a narrow one.
`include "sectorlab_pkg.sv"
`include "prim/sectorlab_first_of.sv"

module bank_arbiter #(
    parameter int REQUESTERS = 32  // 1 to 256
) (
    input logic clk_i,  // everything happens on the rising edge
    input logic rst_ni, // synchronous, active low

    // Settings, which hold still between resets.
    input logic [1:0] policy_i,                  // 0 round-robin, 1 lowest first, 2 oldest first
    input logic [7:0] busy_cycles_i,             // cycles without a grant after each grant
    input logic [7:0] conflict_window_cycles_i,  // a grant this soon after the last conflicts
    input logic [7:0] conflict_cycles_i,         // what a conflict costs
    input logic [7:0] retry_cycles_i,            // the cost instead after losing; off at 0

    input logic [REQUESTERS-1:0] request_i,  // each stays high until it is granted
    input logic                  ready_i,    // the bank can take a request

    // A grant takes effect in its own cycle. The other outputs are 0 while `grant_valid_o` is.
    output logic       grant_valid_o,     // a request is served
    output logic [7:0] grant_index_o,     // whose
    output logic [7:0] penalty_cycles_o,  // cycles to add to the winner's latency

    output logic idle_o  // with these inputs, a clock edge would change nothing
);
  localparam int IndexBits = REQUESTERS > 1 ? $clog2(REQUESTERS) : 1;
  localparam int TicketBits = IndexBits;  // no more tickets are out than there are requesters
  localparam int TimerBits = sectorlab_pkg::ArbiterTimerBits;
  localparam logic [REQUESTERS-1:0] One = 1;
  localparam logic [REQUESTERS-1:0] All = {REQUESTERS{1'b1}};

  logic [TimerBits-1:0] busy_q;  // cycles until the next grant may come
  logic [TimerBits-1:0] window_q;  // cycles in which a grant is still a conflict
  logic [IndexBits-1:0] start_q;  // one past the last winner
  logic [REQUESTERS-1:0] lost_q;  // requests that the last grant passed over

  logic [TicketBits-1:0] next_ticket_q, serving_q;
  logic [REQUESTERS-1:0] waiting_q;  // requests that hold a ticket
  (* mem2reg *) logic [REQUESTERS-1:0] ticket_q[0:TicketBits-1];  // bit b of everyone's ticket

  // One bit of everyone's ticket. Whoever holds none is about to get the next.
  function automatic logic [REQUESTERS-1:0] ticket_bits(
      input logic [REQUESTERS-1:0] held, input logic [REQUESTERS-1:0] waiting, input logic next);
    ticket_bits = next ? held | ~waiting : held & waiting;
  endfunction

  logic by_age;
  assign by_age = policy_i == sectorlab_pkg::OldestFirst;
  assign grant_valid_o = ready_i && busy_q == '0 && request_i != '0;

  // The winner is the lowest of those whom the policy prefers, or else the lowest of all.
  logic [REQUESTERS-1:0] first_in_line, preferred, granted;
  always_comb begin
    first_in_line = '0;
    if (grant_valid_o && by_age) begin
      first_in_line = request_i;
      for (int b = 0; b < TicketBits; b++) begin
        first_in_line = first_in_line &
            (ticket_bits(ticket_q[b], waiting_q, next_ticket_q[b]) ^ (serving_q[b] ? '0 : All));
      end
    end
  end
  assign preferred =
      policy_i == sectorlab_pkg::RoundRobin ? request_i & (All << start_q) : first_in_line;

  logic [IndexBits-1:0] winner;
  sectorlab_first_of #(
      .WIDTH(REQUESTERS),
      .INDEX_BITS(IndexBits)
  ) find_winner (
      .bits_i (preferred != '0 ? preferred : request_i),
      .index_o(winner)
  );
  assign grant_index_o = grant_valid_o ? 8'(winner) : '0;
  assign granted = grant_valid_o ? One << winner : '0;

  logic retried, conflict;
  assign retried = retry_cycles_i != '0 && (granted & lost_q) != '0;
  assign conflict = grant_valid_o && window_q != '0;
  assign penalty_cycles_o = retried ? retry_cycles_i : conflict ? conflict_cycles_i : '0;

  assign idle_o = rst_ni && !grant_valid_o && busy_q == '0 && window_q == '0 &&
      !(by_age && request_i != waiting_q);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_q   <= '0;
      window_q <= '0;
      start_q  <= '0;
      lost_q   <= '0;
    end else if (grant_valid_o) begin
      busy_q   <= busy_cycles_i;
      window_q <= conflict_window_cycles_i;
      start_q  <= winner + 1'd1;
      lost_q   <= request_i & ~granted;
    end else begin
      if (busy_q != '0) busy_q <= busy_q - 1'd1;
      if (window_q != '0) window_q <= window_q - 1'd1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      next_ticket_q <= '0;
      serving_q <= '0;
      waiting_q <= '0;
    end else if (by_age) begin
      if ((request_i & ~waiting_q) != '0) begin
        for (int b = 0; b < TicketBits; b++) begin
          ticket_q[b] <= ticket_bits(ticket_q[b], waiting_q, next_ticket_q[b]);
        end
        next_ticket_q <= next_ticket_q + 1'd1;
      end
      waiting_q <= request_i & ~granted;
      if (grant_valid_o && first_in_line == granted) serving_q <= serving_q + 1'd1;
    end
  end

`ifndef SYNTHESIS
  initial begin : requesters_is_from_1_to_256
    assert (REQUESTERS >= 1 && REQUESTERS <= sectorlab_pkg::MaxRequesters);
  end

  always @(posedge clk_i) begin
    // What the arbiter assumes.
    if (rst_ni) begin : requests_hold_until_granted
      assume (((lost_q | waiting_q) & ~request_i) == '0);
    end

    // What it guarantees.
    if (rst_ni) begin : grants_only_a_requester
      assert (grant_valid_o == ((granted & request_i) != '0));
    end
    if (rst_ni) begin : someone_holds_the_ticket
      assert (!(grant_valid_o && by_age) || first_in_line != '0);
    end
  end
`endif

`ifdef SECTORLAB_PROOF
  `include "formal/bank_arbiter.svh"
`endif
endmodule
