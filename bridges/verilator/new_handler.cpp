extern "C" {
#include "bridges/verilator/new_handler.h"
#include "tlm/last_resort.h"
}

#include <new>

void sl_install_new_handler(void) {
  std::set_new_handler(sl_last_resort);
}
