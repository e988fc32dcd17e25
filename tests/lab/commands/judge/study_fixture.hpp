// What the tests of judge and decide share: parts of studies, and ways to read verdicts.
#pragma once

#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/shell.hpp"

#include <gmock/gmock.h>

inline Words survivors(const Json &verdicts) {
  Words names;
  for (const Json &hypothesis : verdicts["hypotheses"].items()) {
    bool survives = hypothesis["refuted_by"].items().empty();
    EXPECT_EQ(hypothesis["verdict"].text(), survives ? "survives" : "refuted");
    if (survives)
      names.push_back(hypothesis["name"].text());
  }
  return names;
}

inline Json named(const Json &array, const std::string &name, const char *key = "name") {
  for (const Json &item : array.items())
    if (item[key].text() == name)
      return item;
  throw std::runtime_error("nothing is called " + name);
}

// What ncu would export of a probe, if the GPU were the model of this run.
inline std::string export_of(const Json &run) {
  std::string csv = "\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n";
  for (const Json &kernel : run["kernels"].items())
    for (const std::string &metric : kernel["ncu"].keys())
      if (metric.find("sectors") != std::string::npos)
        csv += "\"" + kernel["id"].dump() + "\",\"" + kernel["name"].text() + "_" +
               kernel["id"].dump() + "\",\"" + metric + "\",\"sector\",\"" +
               kernel["ncu"][metric].dump() + "\"\n";
  return csv;
}

// The GPU is small, since most of the time of a short run goes into making it.
inline const std::string HEAD = "sm.count = 1\nl2.slices = 1\ndram.controllers = 1\n"
                                "gpu = rtx3060m\nmetric = hwkeep\nsource = a test\n"
                                "merge.max_age_cycles = 0\nmerge.pause_cycles = 0\n";
inline const std::string ON_AND_OFF = "[hypothesis off]\nmerge.entries = 0\n"
                                      "[hypothesis on]\nmerge.entries = 16\n";
inline const std::string UNROLLED = "[evidence unrolled]\nrun = fill_then_move\nrange = 0.25\n";
