#include "bridges/testbench/replay.h"

#include "tlm/util/text.h"

#include <ctype.h>
#include <string.h>

#define MAGIC "sectorlab-replay"

enum { MAX_INDEX_STEPS = 4096 }; // each looks at all the others

static const char *const check_names[] = {"twin", "contract", "index"};

static bool is_setting(sl_block_kind kind, const sl_port *port) {
  sl_byte_range range = sl_settings_of(kind);
  return port->offset >= range.first && port->offset < range.end;
}

// What an input is unless a line says otherwise: all 0, and no reset.
static void set_rest(sl_block_kind kind, sl_any_pins *pins) {
  memset(pins, 0, sizeof *pins);
  if (kind == SL_MERGE_BUFFER)
    pins->merge.rst_ni = 1;
  if (kind == SL_BANK_ARBITER)
    pins->arbiter.rst_ni = 1;
}

static bool belongs_in_step(const sl_replay *replay, const sl_port *port) {
  return port->direction == SL_INPUT ? !is_setting(replay->tape.shape.kind, port)
                                     : replay->check == SL_CHECK_INDEX;
}

static void write_ports(const sl_replay *replay, const sl_step *step, bool settings, FILE *to) {
  sl_port ports[SL_MAX_PORTS];
  sl_block_kind kind = replay->tape.shape.kind;
  sl_any_pins rest;
  set_rest(kind, &rest);
  for (size_t p = 0, count = sl_block_ports(&replay->tape.shape, ports); p < count; p++) {
    const sl_port *port = &ports[p];
    bool at_rest = !memcmp((const char *)step->pins + port->offset, (char *)&rest + port->offset,
                           sl_divide_up(port->bits, 8));
    if (!(settings ? is_setting(kind, port) : belongs_in_step(replay, port)) ||
        (at_rest && !settings && kind != SL_SET_HASH))
      continue;
    sl_error value = {0};
    sl_append_port_value(&value, port, step->pins);
    fprintf(to, " %s=%s", port->name, value.message);
  }
  fputc('\n', to);
}

void sl_replay_write(const sl_replay *replay, const char *comment, FILE *to) {
  const sl_stimulus *tape = &replay->tape;
  fprintf(to, MAGIC " 1\n# ");
  for (; *comment && *comment != '\n'; comment++)
    fputc(isprint((unsigned char)*comment) ? *comment : '?', to);
  fprintf(to, "\nblock %s", sl_block_word(tape->shape.kind));
  if (tape->shape.kind != SL_SET_HASH)
    fprintf(to, " %s", sl_shape_size(&tape->shape).text);
  fprintf(to, "\ncheck %s\n", check_names[replay->check]);
  sl_byte_range range = sl_settings_of(tape->shape.kind);
  for (size_t i = 0; i < tape->count; i++) {
    const sl_step *step = sl_stimulus_at(tape, i), *last = i ? sl_stimulus_at(tape, i - 1) : NULL;
    if (!last || memcmp((const char *)step->pins + range.first,
                        (const char *)last->pins + range.first, range.end - range.first) != 0) {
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
  sl_any_pins settings;   // with all other inputs at rest
  uint64_t settings_line; // of new ones that no reset has followed yet, or 0
  uint64_t cycles;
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
  if (!starts_line(self, "block", "block merge|arbiter|hash SIZE"))
    return false;
  const char *word = next_word(self);
  sl_block_shape shape = {.kind = SL_MERGE_BUFFER};
  while (strcmp(word, sl_block_word(shape.kind)) != 0)
    if (shape.kind++ == SL_BANK_ARBITER)
      return refuse(self, "the block '%.60s' is not merge, arbiter or hash", word);
  if (shape.kind != SL_SET_HASH && !sl_shape_read_size(&shape, next_word(self), self->error))
    return refuse(self, "%s", self->error->message);
  self->replay->tape = sl_stimulus_start(&shape);
  set_rest(shape.kind, &self->settings);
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
  bool is_hash = self->replay->tape.shape.kind == SL_SET_HASH;
  for (unsigned check = 0; check < (is_hash ? SL_COUNT(check_names) : SL_CHECK_INDEX); check++) {
    self->replay->check = (sl_replay_check)check;
    if (!strcmp(word, check_names[check]))
      return ends_line(self);
  }
  return refuse(self, "the check '%.60s' is not twin or contract%s", word,
                is_hash ? " or index" : "");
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

static bool read_port(reader *self, char *word, bool settings, sl_any_pins *pins) {
  char *value = strchr(word, '=');
  if (!value)
    return refuse(self, "expected PORT=VALUE, not '%.60s'", word);
  *value++ = '\0';
  sl_port ports[SL_MAX_PORTS];
  const sl_block_shape *shape = &self->replay->tape.shape;
  sl_suggestion suggestion = {.word = word};
  for (size_t p = sl_block_ports(shape, ports); p--;) {
    const sl_port *port = &ports[p];
    sl_suggestion_offer(&suggestion, port->name);
    if (strcmp(word, port->name) != 0)
      continue;
    if (!(settings ? is_setting(shape->kind, port) : belongs_in_step(self->replay, port)))
      return refuse(self, "%s is %s", word,
                    port->direction == SL_OUTPUT ? "an output"
                    : settings                   ? "no setting"
                                                 : "a setting, so it belongs on a 'settings' line");
    return parse_value(value, (uint8_t *)pins + port->offset, port->bits) ||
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
  return true;
}

// What a block may assume of its inputs, beyond the handshakes that a tape keeps by itself.
static bool check_assumptions(reader *self, const sl_any_pins *pins) {
  const sl_block_shape *shape = &self->replay->tape.shape;
  if (shape->kind == SL_BANK_ARBITER && pins->arbiter.policy_i > SL_OLDEST_FIRST)
    return refuse(self, "policy_i is not 0, 1 or 2");
  if (shape->kind != SL_MERGE_BUFFER)
    return true;
  if (pins->merge.in_valid_i && pins->merge.load_valid_i)
    return refuse(self, "a store and a load may not come in one cycle");
  if (pins->merge.in_valid_i && !sl_sectors_touched(pins->merge.in_mask_i))
    return refuse(self, "a store needs a byte in in_mask_i");
  return !((pins->merge.in_address_i | pins->merge.load_address_i) % shape->entry_bytes) ||
         refuse(self, "an address is not a multiple of %u", shape->entry_bytes);
}

static bool read_step(reader *self, bool ticks) {
  sl_stimulus *tape = &self->replay->tape;
  uint64_t repeats = 1;
  if (ticks && (!sl_parse_u64(next_word(self), &repeats) || !repeats))
    return refuse(self, "'cycles' needs a count of at least 1");
  if (repeats > SL_REPLAY_MAX_CYCLES - self->cycles)
    return refuse(self, "a replay may have %d cycles at the most", SL_REPLAY_MAX_CYCLES);
  self->cycles += repeats;
  sl_any_pins pins = self->settings;
  if (!read_ports(self, false, &pins) || !check_assumptions(self, &pins))
    return false;
  sl_stimulus_add(tape, &pins, (uint32_t)repeats, ticks);
  if (tape->failed && tape->count * tape->step_bytes < SL_STIMULUS_MAX_BYTES / 2)
    return sl_fail_memory(self->error);
  if (tape->failed || (self->replay->check == SL_CHECK_INDEX && self->cycles > MAX_INDEX_STEPS))
    return refuse(self, "the replay is too long");
  if (tape->count == 1 || sl_step_resets(tape->shape.kind, sl_stimulus_at(tape, tape->count - 1)))
    self->settings_line = 0;
  return !self->settings_line || sl_pins_in_reset(tape->shape.kind, &pins) ||
         sl_fail_at(self->error, self->text.name, self->settings_line,
                    "new settings need a reset: follow them with 'cycles 1 rst_ni=0'");
}

static bool read_line(reader *self, const char *word) {
  if (!strcmp(word, "cycles") || !strcmp(word, "look"))
    return read_step(self, *word == 'c');
  if (strcmp(word, "settings") != 0)
    return refuse(self, "expected 'settings', 'cycles' or 'look', not '%.60s'", word);
  self->settings_line = self->text.line;
  set_rest(self->replay->tape.shape.kind, &self->settings);
  return read_ports(self, true, &self->settings) && check_assumptions(self, &self->settings);
}

bool sl_replay_read(sl_replay *replay, const char *path, sl_error *error) {
  *replay = (sl_replay){0};
  reader self = {.replay = replay, .error = error};
  if (!sl_text_open(&self.text, path, error))
    return false;
  bool ok = read_head(&self);
  for (const char *word; ok && (word = next_line(&self));)
    ok = read_line(&self, word);
  ok = ok && (replay->tape.count || refuse(&self, "the replay has no 'cycles' line"));
  sl_text_close(&self.text);
  if (!ok)
    sl_stimulus_free(&replay->tape);
  return ok;
}

uint32_t sl_replay_index(const void *tape, uint64_t address) {
  for (size_t i = 0; i < ((const sl_stimulus *)tape)->count; i++) {
    const sl_hash_pins *pins = (const void *)sl_stimulus_at(tape, i)->pins;
    if (pins->address_i == address)
      return pins->index_o;
  }
  return 0;
}
