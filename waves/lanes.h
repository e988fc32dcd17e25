// Monitors the queues. Each gets a lane (a text signal that shows its payloads) and a depth. The
// monitor also fires the triggers on requests, and traces the followed request.
// A queue has an observer only inside the window, so that it costs nothing outside.
#pragma once

#include "waves/waves.h"

void sl_lanes_declare(sl_waves *waves, sl_sim *sim);
void sl_lanes_detach(sl_waves *waves);
