#include "bridges/testbench/replay.h"

#include "tlm/util/text.h"

#include <ctype.h>
#include <string.h>

#define MAGIC "sectorlab-replay"

enum { MAX_INDEX_STEPS = 4096 }; // each looks at all the others

static const char *const check_names[] = {"twin", "contract", "index"};

bool sl_replay_of(sl_replay *replay, const sl_stimulus *stimulus, const sl_block_site *site,
                  bool checks_contract) {
  *replay = (sl_replay){*stimulus, checks_contract    ? SL_CHECK_CONTRACT
                                   : site->native_map ? SL_CHECK_INDEX
                                                      : SL_CHECK_REFERENCE};
  if (replay->check != SL_CHECK_INDEX)
    return true;
  sl_block *native = sl_site_reference(site);
  sl_error never;
  for (size_t i = 0; native && i < stimulus->count; i++)
    sl_block_evaluate(native, sl_stimulus_at(stimulus, i)->pins, &never);
  sl_block_destroy(native);
  return native != NULL;
}

// What the inputs are unless a line says otherwise: all 0, and no reset.
static sl_any_pins default_pins(const sl_block_shape *shape) {
  sl_any_pins pins = {0};
  pins.bytes[sl_descriptor_of(shape)->reset_offset] = sl_is_clocked(shape);
  return pins;
}

// Whether the port belongs on a `settings` line, or else on the line of a step.
static bool belongs(const sl_replay *replay, const sl_block_port *port, bool settings) {
  if (port->traits & SL_PORT_OUT)
    return !settings && replay->check == SL_CHECK_INDEX;
  return settings == !!(port->traits & SL_PORT_SETTING);
}

// A port may be wider than a message can hold.
static void write_value(const sl_block_port *port, const void *pins, FILE *to) {
  const uint8_t *bytes = (const uint8_t *)pins + port->offset;
  size_t size = sl_port_bytes(port);
  if (size <= sizeof(uint64_t)) {
    sl_error value = {0};
    sl_append_port_value(&value, port, pins);
    fputs(value.message, to);
    return;
  }
  while (size > 1 && !bytes[size - 1])
    size--;
  fprintf(to, "0x%x", bytes[--size]);
  while (size)
    fprintf(to, "%02x", bytes[--size]);
}

static void write_ports(const sl_replay *replay, const sl_step *step, bool settings, FILE *to) {
  const sl_block_shape *shape = &replay->stimulus.shape;
  sl_port_list ports = sl_ports_of(shape);
  sl_any_pins defaults = default_pins(shape);
  SL_EACH_PORT(port, ports) {
    bool is_default = !memcmp((const char *)step->pins + port->offset,
                              defaults.bytes + port->offset, sl_port_bytes(port));
    bool goes_without_saying =
        is_default && !settings && (sl_is_clocked(shape) || port->traits & SL_PORT_FED_BACK);
    if (!belongs(replay, port, settings) || goes_without_saying)
      continue;
    fprintf(to, " %s=", port->name);
    write_value(port, step->pins, to);
  }
  fputc('\n', to);
}

void sl_replay_write(const sl_replay *replay, const char *comment, FILE *to) {
  const sl_stimulus *stimulus = &replay->stimulus;
  fprintf(to, MAGIC " 1\n# ");
  for (; *comment && *comment != '\n'; comment++)
    fputc(isprint((unsigned char)*comment) ? *comment : '?', to);
  sl_size_text size = sl_shape_size(&stimulus->shape);
  fprintf(to, "\nblock %s%s%s\ncheck %s\n", sl_block_word(stimulus->shape.kind),
          *size.text ? " " : "", size.text, check_names[replay->check]);
  sl_byte_range range = sl_settings_of(&stimulus->shape);
  for (size_t i = 0; i < stimulus->count; i++) {
    const sl_step *step = sl_stimulus_at(stimulus, i),
                  *last = i ? sl_stimulus_at(stimulus, i - 1) : NULL;
    if (!last || memcmp((const char *)step->pins + range.offset,
                        (const char *)last->pins + range.offset, range.size) != 0) {
      fputs("settings", to);
      write_ports(replay, step, true, to);
    }
    if (step->ticks)
      fprintf(to, "cycles %u", step->repeats);
    else
      fputs("look", to);
    write_ports(replay, step, false, to);
  }
}

typedef struct reader {
  sl_replay *replay;
  sl_text text;
  char *rest; // of the line
  sl_error *error;
  sl_any_pins settings;   // with all other inputs at their defaults
  uint64_t settings_line; // of new ones that no reset has followed yet, or 0
  uint64_t cycles, steps;
} reader;

#define refuse(self, ...)                                                                          \
  sl_fail_at((self)->error, (self)->text.name, (self)->text.line, __VA_ARGS__)

static bool is_space(const char *at) {
  return *at == ' ' || *at == '\t';
}

// The line's next word; empty after the last.
static char *next_word(reader *self) {
  char *word = self->rest = sl_trim(self->rest);
  while (*self->rest && !is_space(self->rest))
    self->rest++;
  if (*self->rest)
    *self->rest++ = '\0';
  return word;
}

// The first word of the next line that has one, or NULL at the end.
static char *next_line(reader *self) {
  while ((self->rest = sl_text_line(&self->text))) {
    self->rest[strcspn(self->rest, "#")] = '\0';
    for (char *at = self->rest; *at; at++)
      *at = (char)tolower((unsigned char)*at);
    char *word = next_word(self);
    if (*word)
      return word;
  }
  return NULL;
}

static bool starts_line(reader *self, const char *keyword, const char *form) {
  const char *word = next_line(self);
  return (word && !strcmp(word, keyword)) || refuse(self, "expected the line '%s'", form);
}

static bool ends_line(reader *self) {
  const char *word = next_word(self);
  return !*word || refuse(self, "unexpected '%.60s'", word);
}

static bool read_block(reader *self) {
  if (!starts_line(self, "block", "block BLOCK SIZE"))
    return false;
  const char *word = next_word(self);
  sl_block_shape shape = {0};
  while (strcmp(word, sl_block_word(shape.kind)) != 0)
    if (++shape.kind == SL_BLOCK_KINDS)
      return refuse(self, "the block '%.60s' is not one of:" SL_BLOCK_WORDS, word);
  if (sl_descriptor_of(&shape)->parameters[0].name &&
      !sl_shape_read_size(&shape, next_word(self), self->error))
    return refuse(self, "%s", self->error->message);
  self->replay->stimulus = sl_stimulus_start(&shape);
  self->settings = default_pins(&shape);
  return ends_line(self);
}

static bool read_head(reader *self) {
  const char *word = next_line(self);
  if (!word || strcmp(word, MAGIC) != 0)
    return refuse(self, "this is no replay file: it should start with '" MAGIC " 1'");
  if (!sl_check_format(next_word(self), self->error))
    return refuse(self, "%s", self->error->message);
  if (!ends_line(self) || !read_block(self) || !starts_line(self, "check", "check twin|contract"))
    return false;
  word = next_word(self);
  bool has_index = sl_descriptor_of(&self->replay->stimulus.shape)->replayed_map;
  for (unsigned check = 0; check < (has_index ? SL_COUNT(check_names) : SL_CHECK_INDEX); check++) {
    self->replay->check = (sl_replay_check)check;
    if (!strcmp(word, check_names[check]))
      return ends_line(self);
  }
  return refuse(self, "the check '%.60s' is not twin or contract%s", word,
                has_index ? " or index" : "");
}

// A decimal or 0x number of any length; false if it is anything else or needs more bits.
static bool parse_value(const char *text, uint8_t *bytes, uint32_t bits) {
  bool hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
  size_t size = sl_divide_up(bits, 8);
  memset(bytes, 0, size);
  text += hex ? 2 : 0;
  do {
    int letter = tolower((unsigned char)*text);
    if (!(hex ? isxdigit(letter) : isdigit(letter)))
      return false;
    unsigned carry = (unsigned)(isdigit(letter) ? letter - '0' : letter - 'a' + 10);
    for (size_t i = 0; i < size; i++, carry >>= 8) {
      carry += bytes[i] * (hex ? 16U : 10U);
      bytes[i] = (uint8_t)carry;
    }
    if (carry || (bits % 8 && bytes[size - 1] >> bits % 8))
      return false;
  } while (*++text);
  return true;
}

// The stimulus takes up room for an optional port only from when a line names it.
static void take_up(sl_stimulus *stimulus, const sl_block_port *port) {
  sl_port_list optional = sl_optional_ports_of(&stimulus->shape);
  for (unsigned p = 0; p < optional.count; p++)
    if (!strcmp(optional.at[p].name, port->name) && !(stimulus->shape.optional_ports >> p & 1))
      sl_stimulus_add_port(stimulus, p);
}

static bool read_port(reader *self, char *word, bool settings, sl_any_pins *pins) {
  char *value = strchr(word, '=');
  if (!value)
    return refuse(self, "expected PORT=VALUE, not '%.60s'", word);
  *value++ = '\0';
  const sl_block_shape *shape = &self->replay->stimulus.shape;
  sl_port_list ports = sl_descriptor_of(shape)->list_ports(shape);
  sl_suggestion suggestion = {.word = word};
  for (size_t p = ports.count; p--;) {
    const sl_block_port *port = &ports.at[p];
    sl_suggestion_offer(&suggestion, port->name);
    if (strcmp(word, port->name) != 0)
      continue;
    if (!belongs(self->replay, port, settings))
      return refuse(self, "%s is %s", word,
                    port->traits & SL_PORT_OUT ? "an output"
                    : settings                 ? "no setting"
                                               : "a setting, so it belongs on a 'settings' line");
    if (port->traits & SL_PORT_OPTIONAL)
      take_up(&self->replay->stimulus, port);
    return parse_value(value, pins->bytes + port->offset, port->bits) ||
           refuse(self, "%s: '%.60s' is not a number of %u bit%s", word, value, port->bits,
                  port->bits == 1 ? "" : "s");
  }
  if (suggestion.best)
    return refuse(self, "unknown port '%.60s'; did you mean %s?", word, suggestion.best);
  return refuse(self, "a %s has no port '%.60s'", sl_block_kind_name(shape->kind), word);
}

static bool read_ports(reader *self, bool settings, sl_any_pins *pins) {
  for (char *word; *(word = next_word(self));)
    if (!read_port(self, word, settings, pins))
      return false;
  return sl_inputs_are_valid(&self->replay->stimulus.shape, pins, self->error) ||
         refuse(self, "%s", self->error->message);
}

static bool read_step(reader *self, bool ticks) {
  sl_stimulus *stimulus = &self->replay->stimulus;
  uint64_t repeats = 1;
  if (ticks && (!sl_parse_u64(next_word(self), &repeats) || !repeats))
    return refuse(self, "'cycles' needs a count of at least 1");
  if (repeats > SL_REPLAY_MAX_CYCLES - self->cycles)
    return refuse(self, "a replay may have %d cycles at the most", SL_REPLAY_MAX_CYCLES);
  self->cycles += repeats;
  sl_any_pins pins = self->settings;
  if (!read_ports(self, false, &pins))
    return false;
  sl_stimulus_add(stimulus, &pins, (uint32_t)repeats, ticks);
  self->steps++;
  if (stimulus->failed && self->steps * stimulus->step_bytes < SL_STIMULUS_MAX_BYTES / 2)
    return sl_fail_memory(self->error);
  if (stimulus->failed || (self->replay->check == SL_CHECK_INDEX && self->cycles > MAX_INDEX_STEPS))
    return refuse(self, "the replay is too long");
  if (stimulus->count == 1 ||
      sl_step_may_set_settings(&stimulus->shape, sl_stimulus_at(stimulus, stimulus->count - 1)))
    self->settings_line = 0;
  return !self->settings_line || sl_pins_in_reset(&stimulus->shape, &pins) ||
         sl_fail_at(self->error, self->text.name, self->settings_line,
                    "new settings need a reset: follow them with 'cycles 1 rst_ni=0'");
}

static bool read_line(reader *self, const char *word) {
  if (!strcmp(word, "cycles") || !strcmp(word, "look"))
    return read_step(self, *word == 'c');
  if (strcmp(word, "settings") != 0)
    return refuse(self, "expected 'settings', 'cycles' or 'look', not '%.60s'", word);
  self->settings_line = self->text.line;
  self->settings = default_pins(&self->replay->stimulus.shape);
  return read_ports(self, true, &self->settings);
}

bool sl_replay_read(sl_replay *replay, const char *path, sl_error *error) {
  *replay = (sl_replay){0};
  reader self = {.replay = replay, .error = error};
  if (!sl_text_open(&self.text, path, error))
    return false;
  bool ok = read_head(&self);
  for (const char *word; ok && (word = next_line(&self));)
    ok = read_line(&self, word);
  ok = ok && (replay->stimulus.count || refuse(&self, "the replay has no 'cycles' line"));
  sl_text_close(&self.text);
  if (!ok)
    sl_stimulus_free(&replay->stimulus);
  return ok;
}
