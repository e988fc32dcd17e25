// The first requester at or after `start_i`, going round; 0 if nobody requests.
module next_requester #(
    parameter int REQUESTERS = 32
) (
    input  logic [REQUESTERS-1:0] request_i,
    input  logic [           7:0] start_i,
    output logic [           7:0] index_o
);
  logic [REQUESTERS-1:0] from_start, candidates;
  assign from_start = request_i & ({REQUESTERS{1'b1}} << start_i);
  assign candidates = from_start != '0 ? from_start : request_i;

  always_comb begin
    index_o = '0;
    for (int r = REQUESTERS - 1; r >= 0; r--) begin
      if (candidates[r]) index_o = 8'(r);
    end
  end
endmodule
