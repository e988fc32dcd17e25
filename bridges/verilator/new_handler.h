// For the program only: what happens when Verilator's C++ runs out of memory.
#pragma once

// Makes a failed `new` anywhere in the process call sl_last_resort, and not throw.
void sl_install_new_handler(void);
