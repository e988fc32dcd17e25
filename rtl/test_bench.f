// All that a test bench of your own can use, for a simulator's -F once sectorlab is installed.
dpi/sectorlab_dpi_pkg.sv
dpi/sectorlab_dpi_modules.sv

// These need no DPI-C.
+incdir+assertions
-y assertions
+libext+.sv
