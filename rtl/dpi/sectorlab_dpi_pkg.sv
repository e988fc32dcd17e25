// The reference models, contract checkers and stimulus of libsectorlab_dpi.so, for any simulator
// with DPI-C. <sectorlab/dpi.h> says what each function does. sectorlab_dpi_modules.sv, which the
// build makes from the blocks' descriptors, wraps them in modules with each block's ports.
`ifndef SECTORLAB_DPI_PKG_SV
`define SECTORLAB_DPI_PKG_SV

package sectorlab_dpi_pkg;
  typedef bit [16383:0] sectorlab_value_t;  // holds any port

  import "DPI-C" function chandle sectorlab_dpi_open(
    string part,
    string block,
    string size,
    int latency,
    string name
  );
  import "DPI-C" function void sectorlab_dpi_close(chandle handle);
  import "DPI-C" function string sectorlab_dpi_message(chandle handle);
  import "DPI-C" function string sectorlab_dpi_port(chandle handle, int index);
  import "DPI-C" function int sectorlab_dpi_bits(chandle handle, string port);
  import "DPI-C" function void sectorlab_dpi_set(
    chandle handle,
    string port,
    sectorlab_value_t value
  );
  import "DPI-C" function void sectorlab_dpi_get(
    chandle handle,
    string port,
    inout sectorlab_value_t value
  );
  import "DPI-C" function void sectorlab_dpi_seed(chandle handle, int seed);
  import "DPI-C" function int sectorlab_dpi_evaluate(chandle handle);
  import "DPI-C" function int sectorlab_dpi_tick(chandle handle);
  import "DPI-C" function longint sectorlab_dpi_checked(chandle handle);

  function automatic sectorlab_value_t sectorlab_dpi_value(chandle handle, string port);
    sectorlab_value_t value = 0;
    sectorlab_dpi_get(handle, port, value);
    return value;
  endfunction

  // A tick that reports the handle's first failure with $error.
  function automatic void sectorlab_dpi_step(chandle handle);
    if (sectorlab_dpi_message(handle) == "") begin
      if (sectorlab_dpi_tick(handle) == 0) $error("%s", sectorlab_dpi_message(handle));
    end
  endfunction

  // An open that ends the simulation if it fails.
  function automatic chandle sectorlab_dpi_start(string part, string block, string size,
                                                 int latency, string name);
    chandle handle = sectorlab_dpi_open(part, block, size, latency, name);
    if (sectorlab_dpi_message(handle) != "") $fatal(1, "%s", sectorlab_dpi_message(handle));
    return handle;
  endfunction
endpackage

`endif
