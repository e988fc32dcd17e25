// Files for tests: a scratch folder, the source tree, and the reference material beside it.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

// A new folder that is removed with the object.
class Scratch {
public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  std::string path(const std::string &name = "") const;
  // Writes a file, with the folders above it, and returns its path.
  std::string write(const std::string &name, const std::string &contents) const;

private:
  std::filesystem::path folder_;
};

std::string read_file(const std::string &path);
std::string source_path(const std::string &relative);
std::string shared_path(const std::string &relative);

// The path of one of our modules, such as "set_hash", with its patch from docs/examples/bugs.
std::string planted_bug(const std::string &module);

#define SKIP_WITHOUT_SHARED()                                                                      \
  if (!std::filesystem::exists(shared_path("README.md")))                                          \
  GTEST_SKIP() << "needs the reference material in ../shared"
