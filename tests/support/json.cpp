#include "tests/support/json.hpp"

#include "tests/support/program.hpp"

#include <jansson.h>

#include <stdexcept>

static void require(bool holds, const std::string &what) {
  if (!holds)
    throw std::runtime_error("JSON: expected " + what);
}

static void release(json_t *value) {
  json_decref(value);
}

Json::Json(const std::string &text)
    : value_(json_loads(text.c_str(), JSON_REJECT_DUPLICATES, nullptr), release) {
  require(value_ != nullptr, "a valid document, not: " + text.substr(0, 300));
}

Json::Json(json_t *borrowed, const std::string &what) : value_(json_incref(borrowed), release) {
  require(borrowed != nullptr, what);
}

Json Json::operator[](const std::string &key) const {
  return {json_object_get(value_.get(), key.c_str()), "the key " + key};
}

Json Json::operator[](size_t index) const {
  return {json_array_get(value_.get(), index), "item " + std::to_string(index)};
}

bool Json::has(const std::string &key) const {
  return json_object_get(value_.get(), key.c_str()) != nullptr;
}

bool Json::is_null() const {
  return json_is_null(value_.get());
}

std::vector<Json> Json::items() const {
  require(json_is_array(value_.get()), "an array");
  std::vector<Json> all;
  for (size_t i = 0; i < json_array_size(value_.get()); i++)
    all.push_back((*this)[i]);
  return all;
}

std::vector<std::string> Json::keys() const {
  require(json_is_object(value_.get()), "an object");
  std::vector<std::string> all;
  for (void *at = json_object_iter(value_.get()); at; at = json_object_iter_next(value_.get(), at))
    all.emplace_back(json_object_iter_key(at));
  return all;
}

double Json::number() const {
  require(json_is_number(value_.get()), "a number");
  return json_number_value(value_.get());
}

int64_t Json::integer() const {
  require(json_is_integer(value_.get()), "an integer");
  return json_integer_value(value_.get());
}

bool Json::boolean() const {
  require(json_is_boolean(value_.get()), "true or false");
  return json_is_true(value_.get());
}

std::string Json::text() const {
  require(json_is_string(value_.get()), "a string");
  return json_string_value(value_.get());
}

std::string Json::dump() const {
  std::unique_ptr<char, decltype(&free)> text(json_dumps(value_.get(), JSON_ENCODE_ANY), free);
  return text.get();
}

Json sectorlab_json(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--format", "json"});
  Outcome outcome = sectorlab(arguments);
  require(outcome.status == 0,
          "exit 0, not " + std::to_string(outcome.status) + ": " + outcome.err);
  return Json(outcome.out);
}
