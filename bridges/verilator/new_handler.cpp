extern "C" {
#include "bridges/verilator/new_handler.h"
}

#include <new>

void sl_install_new_handler(void (*handler)(void)) {
  std::set_new_handler(handler);
}
