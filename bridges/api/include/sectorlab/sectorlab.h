// All of sectorlab's C API. gpu.h has the rules that hold for every call.
#ifndef SECTORLAB_SECTORLAB_H
#define SECTORLAB_SECTORLAB_H

#include <sectorlab/component.h>
#include <sectorlab/gpu.h>
#include <sectorlab/port.h>

#endif
