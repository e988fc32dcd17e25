// Runs a program as a user would, without a shell.
#pragma once

#include <string>
#include <vector>

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Outcome {
  int status; // the exit status, or 128 plus the signal
  std::string out, err;
};

// The first word is looked for on PATH; status 127 means that it was not found.
Outcome run_program(const std::vector<std::string> &words);

std::string sectorlab_path();
Outcome sectorlab(std::vector<std::string> arguments);
