// Small, successful uses of every subcommand, and a folder with their inputs.
#pragma once

#include "tests/support/files.hpp"
#include "tests/support/shell.hpp"

#include <gmock/gmock.h>

#include <map>
#include <sstream>

// `@` stands for the stem of all file names. Operands come last, after `--`.
struct Job {
  std::string name, line;
};

inline void PrintTo(const Job &job, std::ostream *to) {
  *to << job.line;
}

inline const Job JOBS[] = {
    {"run", "run --config @.gpu --explain --follow slowest --check-data --threads 1 --format json "
            "-- @.kernel"},
    {"run_trace", "run --config @.config --mode fast --threads 2 --format csv -- @.trace"},
    {"run_waves", "run --config @.gpu --threads 1 --waves @.fst -- @.kernel"},
    {"run_slowest", "run --config @.gpu --threads 1 --kernels 1 --waves @.fst --waves-trigger "
                    "slowest -- @.kernel"},
    {"run_lockstep", "run --config @.gpu --cosim lockstep --format json -- @.kernel"},
    {"cost", "cost --config @.gpu --format json -- arbiter"},
    {"gpus", "gpus --format json"},
    {"gpus_one", "gpus --config @.gpu --format json"},
    {"kernels", "kernels"},
    {"measure", "measure --config @.gpu --set l1.sets=1 --set l1.carve_out=no --format json"},
    {"trace", "trace -o @.written -- stencil"},
    {"starter", "starter -o @.sv -- hash"},
    {"verify", "verify --replay @.replay --waves @.fst --format json -- merge"},
    {"correlate", "correlate --config @.gpu --ncu @.ncu --report @.html --format json -- @.trace"},
    {"sweep", "sweep --config @.gpu --vary n=1,2 --jobs 1 -o @.csv -- @.kernel"},
    {"studies", "studies"},
    {"judge", "judge --jobs 1 --report @.html --format json -- @.study"},
    {"decide",
     "decide --jobs 1 --between buffer/0,buffer/8 --budget 2 --format json -- @.study probe_merge"},
    {"probe", "probe -o @.cu -- @.kernel"},
    {"hash_eval", "hash eval --config @.gpu --map l2-set -- 0x100"},
    {"hash_strides", "hash analyze --config @.gpu --map l2-set --format json"},
    {"hash_analyze", "hash analyze --map l1-set --report @.html --format json -- @.kernel"},
    {"hash_recover", "hash recover --save-config @.out --save-rtl @.sv --format json -- @.sets"},
    {"ncu", "ncu --format json -- @.ncu"},
};

inline const Job &job_named(const std::string &name) {
  for (const Job &job : JOBS)
    if (job.name == name)
      return job;
  throw std::runtime_error("no job is called " + name);
}

inline std::string replaced(std::string text, const std::string &from, const std::string &to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

inline std::string sample(const std::string &name) {
  return read_file(source_path("tests/robustness/samples/" + name));
}

using Files = std::map<std::string, std::string>; // contents by path

class Desk : public Scratch {
public:
  explicit Desk(std::string stem = "x") : stem_(std::move(stem)) {
    for (const auto &[name, contents] : inputs())
      write(replaced(name, "@", stem_), contents);
  }

  // `around` is a line of Bash in which "$@" is the job.
  Outcome run(const std::string &line, const std::string &around = "exec \"$@\"") const {
    Words words = {"bash", "-c", "cd \"$0\"; " + around, path(), sectorlab_path()};
    std::istringstream stream(line);
    for (std::string word; stream >> word;)
      words.push_back(replaced(word, "@", stem_));
    return run_program(words);
  }

  // All that is not an input as it was written, with `@` for the stem.
  Files outputs() const {
    Files found;
    for (const auto &entry : std::filesystem::recursive_directory_iterator(path()))
      if (!entry.is_directory())
        found[entry.path().lexically_relative(path())] = read_file(entry.path());
    Files others;
    for (const auto &[name, contents] : found) {
      std::string plain = name.starts_with(stem_) ? "@" + name.substr(stem_.size()) : name;
      if (!inputs().contains(plain) || inputs().at(plain) != contents)
        others[plain] = contents;
    }
    return others;
  }

  void remove_outputs() const {
    for (const auto &[name, contents] : outputs())
      std::filesystem::remove(path(replaced(name, "@", stem_)));
  }

  static const Files &inputs() {
    static const Files files = [] {
      Scratch own;
      write_own_files(own.path());
      Files all;
      for (std::string suffix : {"gpu", "kernel", "study", "replay"})
        all["@." + suffix] = sample("sample." + suffix);
      for (auto [name, source] : {std::pair{"@.config", "gpgpusim.config"},
                                  {"@.ncu", "counters.csv"},
                                  {"@.sets", "sets.csv"},
                                  {"@.trace/kernelslist.g", "traces/kernelslist.g"},
                                  {"@.trace/kernel-1.traceg", "traces/kernel-1.traceg"}})
        all[name] = read_file(own.path(source));
      return all;
    }();
    return files;
  }

private:
  std::string stem_;
};
