// A merge buffer of one entry that leaves a sector at a time, as over a link 32 bytes wide. The
// last of those writes acknowledges the entry's stores.
//
//   sectorlab verify merge --rtl sector_writes.sv --contract
//   sectorlab run copy --rtl merge=sector_writes.sv --check-data
module sector_writes #(
    parameter int ENTRIES     = 32,  // not used
    parameter int ENTRY_BYTES = 128
) (
    input  logic                     clk_i,
    input  logic                     rst_ni,
    input  logic [              7:0] max_stores_i,      // not used
    input  logic [             15:0] max_age_cycles_i,  // not used
    input  logic [             15:0] pause_cycles_i,    // not used
    input  logic                     in_valid_i,
    input  logic                     in_split_i,
    input  logic [             63:0] in_address_i,
    input  logic [  ENTRY_BYTES-1:0] in_mask_i,
    input  logic [8*ENTRY_BYTES-1:0] in_data_i,
    output logic                     in_ready_o,
    output logic                     in_merged_o,
    input  logic                     load_valid_i,
    input  logic [             63:0] load_address_i,
    output logic                     load_blocked_o,
    input  logic                     fence_i,
    output logic                     empty_o,
    input  logic                     out_ready_i,
    output logic                     out_valid_o,
    output logic [              7:0] out_stores_o,
    output logic [             63:0] out_address_o,
    output logic [  ENTRY_BYTES-1:0] out_mask_o,
    output logic [8*ENTRY_BYTES-1:0] out_data_o,
    output logic                     idle_o
);
  localparam logic [ENTRY_BYTES-1:0] FirstSector = ENTRY_BYTES'(32'hFFFF_FFFF);

  logic [ENTRY_BYTES-1:0] mask_q;  // the bytes that have yet to leave
  logic [7:0] stores_q;

  logic accept, last;
  assign empty_o = mask_q == '0;
  assign in_merged_o = !empty_o && !out_valid_o && in_address_i == out_address_o && !in_split_i &&
      stores_q != 8'd255;
  assign in_ready_o = empty_o || in_merged_o;
  assign accept = in_valid_i && in_ready_o;
  assign load_blocked_o = load_valid_i && !empty_o && load_address_i == out_address_o;

  // The lowest sector that has a byte.
  always_comb begin
    out_mask_o = '0;
    for (int first = ENTRY_BYTES - 32; first >= 0; first -= 32) begin
      if ((mask_q & FirstSector << first) != '0) out_mask_o = mask_q & FirstSector << first;
    end
  end
  assign last = out_mask_o == mask_q;
  assign out_stores_o = last ? stores_q : '0;

  // The entry stays open for as long as nothing waits for it.
  logic closes;
  assign closes = !empty_o && ((in_valid_i && !in_ready_o) || load_blocked_o || fence_i);
  assign idle_o = !accept && (out_valid_o ? !out_ready_i : !closes);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      mask_q <= '0;
      out_valid_o <= 1'b0;
    end else if (out_valid_o) begin
      if (out_ready_i) mask_q <= mask_q & ~out_mask_o;
      out_valid_o <= !(out_ready_i && last);
    end else begin
      if (accept) mask_q <= mask_q | in_mask_i;
      out_valid_o <= closes;
    end
  end

  always_ff @(posedge clk_i) begin
    if (accept) begin
      out_address_o <= in_address_i;
      stores_q <= in_merged_o ? stores_q + 8'd1 : 8'd1;
      for (int b = 0; b < ENTRY_BYTES; b++) begin
        if (in_mask_i[b]) out_data_o[8*b+:8] <= in_data_i[8*b+:8];
      end
    end
  end

  logic unused;
  assign unused = ^{ENTRIES, max_stores_i, max_age_cycles_i, pause_cycles_i};
endmodule
