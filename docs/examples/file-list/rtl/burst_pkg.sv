package burst_pkg;
  localparam int BurstGrants = `BURST_GRANTS;  // 1 is round-robin

  typedef logic [7:0] index_t;
  typedef logic [$clog2(BurstGrants + 1)-1:0] grants_t;
endpackage
