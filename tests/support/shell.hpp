// Commands as a user types them, with `sectorlab` on the PATH.
#pragma once

#include "tests/support/program.hpp"

// Runs the lines with Bash in that folder, and stops at the first that fails.
Outcome typed(const std::string &folder, const std::string &lines);

// Fills a folder with what the manual takes its reader to have: see own_files.sh.
void write_own_files(const std::string &folder);

// The words that name each subcommand, such as "run" and "hash eval", as --help lists them.
Words subcommands();

Words lines_of(const std::string &text);
