// Verilator's options for every module, whether CMake builds it or the program does.
--cc -O3
// In 5.006 this optimiser miscompiles trees in packed arrays.
-fno-dfg
--assert
--no-timing
--timescale-override 1ns/1ns
--relative-includes
--output-split 0
--no-skip-identical
// A warning does not stop a build, unless it leaves open which module is meant.
-Wno-fatal -Werror-MULTITOP
