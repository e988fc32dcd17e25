#include "tests/support/files.hpp"

#include "tests/support/program.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "sectorlab-test-XXXXXX";
  if (!mkdtemp(pattern.data()))
    throw std::runtime_error("cannot make " + pattern);
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::path(const std::string &name) const {
  return name.empty() ? folder_ : folder_ / name;
}

std::string Scratch::write(const std::string &name, const std::string &contents) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name, std::ios::binary) << contents;
  return path(name);
}

std::string read_file(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::string source_path(const std::string &relative) {
  return SL_SOURCE_DIR "/" + relative;
}

std::string shared_path(const std::string &relative) {
  return source_path("../shared/" + relative);
}

// At a lasting path, so that the next test finds the module's builds in the cache.
std::string planted_bug(const std::string &module) {
  std::string folder = sectorlab_path() + "-bugs/", draft = folder + std::to_string(getpid());
  std::filesystem::create_directories(folder);
  Outcome patched = run_program({"patch", "-o", draft, source_path("rtl/" + module + ".sv"),
                                 source_path("docs/examples/bugs/" + module + ".patch")});
  if (patched.status != 0)
    throw std::runtime_error(patched.out + patched.err);
  std::filesystem::rename(draft, folder + module + ".sv");
  return folder + module + ".sv";
}
