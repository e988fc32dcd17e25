// Reads the program's JSON. Asking for something that is not there throws, which fails the test.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct json_t;

class Json {
public:
  explicit Json(const std::string &text);

  Json operator[](const std::string &key) const;
  Json operator[](size_t index) const;
  bool has(const std::string &key) const;
  bool is_null() const;
  std::vector<Json> items() const; // of an array
  std::vector<std::string> keys() const;

  double number() const;
  int64_t integer() const;
  bool boolean() const;
  std::string text() const;
  std::string dump() const; // for comparing whole values

private:
  Json(json_t *borrowed, const std::string &what);
  std::shared_ptr<json_t> value_;
};

// Runs sectorlab with `--format json` added, and throws unless it exits with 0.
Json sectorlab_json(std::vector<std::string> arguments);
