// Reads an FST file back with libfst's reader. A test that includes this links with sl_libfst.
#pragma once

#include <fstapi.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

struct Change {
  uint64_t time_ps;
  std::string value; // binary digits, or text
  bool operator==(const Change &) const = default;
};

inline std::ostream &operator<<(std::ostream &out, const Change &change) {
  return out << '"' << change.value << "\" at " << change.time_ps;
}

struct Waveform {
  uint64_t begin_ps = 0, end_ps = 0;
  int time_exponent = 0;
  std::map<std::string, std::vector<Change>> signals; // by dotted path, without the bit range
  std::vector<std::string> enumerations;              // "NAME COUNT LITERAL... VALUE..."

  // Throws if the file cannot be read.
  explicit Waveform(const std::string &path) {
    auto *reader = fstReaderOpen(path.c_str());
    if (!reader)
      throw std::runtime_error("libfst cannot open " + path);
    begin_ps = fstReaderGetStartTime(reader);
    end_ps = fstReaderGetEndTime(reader);
    time_exponent = int{fstReaderGetTimescale(reader)};
    std::vector<std::string> scopes{""};
    while (const fstHier *item = fstReaderIterateHier(reader))
      add_item(*item, scopes);
    fstReaderSetFacProcessMaskAll(reader);
    fstReaderIterBlocks2(reader, add_bits, add_text, this, nullptr);
    fstReaderClose(reader);
  }

  // The last value given at or before that time.
  std::string at(const std::string &path, uint64_t time_ps) const {
    const std::vector<Change> &changes = signals.at(path);
    auto after = std::partition_point(changes.begin(), changes.end(),
                                      [&](const Change &c) { return c.time_ps <= time_ps; });
    return after == changes.begin() ? "x" : after[-1].value;
  }

  uint64_t number_at(const std::string &path, uint64_t time_ps) const {
    return std::stoull(at(path, time_ps), nullptr, 2);
  }

  // The changes of a lane that are not blank: one for each payload.
  std::vector<Change> texts(const std::string &path) const {
    std::vector<Change> changes = signals.at(path);
    std::erase_if(changes, [](const Change &change) { return change.value.empty(); });
    return changes;
  }

private:
  std::map<fstHandle, std::vector<Change> *> by_handle_;

  void add_item(const fstHier &item, std::vector<std::string> &scopes) {
    if (item.htyp == FST_HT_SCOPE) {
      scopes.push_back(scopes.back() + item.u.scope.name + ".");
    } else if (item.htyp == FST_HT_UPSCOPE) {
      scopes.pop_back();
    } else if (item.htyp == FST_HT_VAR) {
      std::string name = item.u.var.name;
      by_handle_[item.u.var.handle] = &signals[scopes.back() + name.substr(0, name.find(' '))];
    } else if (item.htyp == FST_HT_ATTRBEGIN && item.u.attr.name_length) {
      enumerations.emplace_back(item.u.attr.name);
    }
  }

  static void add_bits(void *self, uint64_t time_ps, fstHandle handle, const unsigned char *bits) {
    static_cast<Waveform *>(self)->by_handle_.at(handle)->push_back(
        {time_ps, reinterpret_cast<const char *>(bits)});
  }

  static void add_text(void *context, uint64_t time_ps, fstHandle handle,
                       const unsigned char *bytes, uint32_t size) {
    auto *self = static_cast<Waveform *>(context);
    self->by_handle_.at(handle)->push_back({time_ps, std::string(bytes, bytes + size)});
  }
};
