// Watches the queues: a lane and a depth for each, the triggers on requests, and the followed one.
// A queue has an observer only inside the window, so that it costs nothing outside.
#pragma once

#include "waves/waves.h"

void sl_lanes_declare(sl_waves *waves, sl_sim *sim);
void sl_lanes_attach(sl_waves *waves);
void sl_lanes_detach(sl_waves *waves);
