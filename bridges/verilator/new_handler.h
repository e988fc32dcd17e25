// For the program only: what happens when Verilator's C++ runs out of memory.
#pragma once

// Makes a failed `new` anywhere in the process call the handler, and not throw.
void sl_install_new_handler(void (*handler)(void));
