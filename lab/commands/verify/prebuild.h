// Builds a user's module at all sizes side by side, so that several take little longer than one.
#pragma once

#include "lab/commands/verify/campaign.h"

// This only fills the cache. A size that does not build gives its error when it is loaded.
void lab_campaign_prebuild(const lab_campaign *campaign);
