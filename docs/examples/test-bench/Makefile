# Needs an installed sectorlab, whose files pkg-config finds. Another simulator takes the same
# sources, and the library with an option such as -sv_lib.
RTL := $(shell pkg-config --variable=rtldir sectorlab-dpi)
LIB := $(shell pkg-config --variable=libdir sectorlab-dpi)

run: build/Vbench
	build/Vbench

# Without the higher limit, the first error ends the run.
bug: build/Vbench
	build/Vbench +bug +verilator+error+limit+3

build/Vbench: bench.sv my_arbiter.sv
	verilator --binary --assert -j 0 --Mdir build --top-module bench -F $(RTL)/test_bench.f $^ \
	  -LDFLAGS '-L$(LIB) -Wl,-rpath,$(LIB) -lsectorlab_dpi'

.PHONY: run bug
