#include "models/workload/language/data_file.h"

#include "models/workload/language/lexer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#define DIGITS "0123456789"
#define SEPARATORS " \t,;"

void sl_data_file_path(char path[PATH_MAX], const char *kernel_path, const char *name) {
  const char *slash = *name == '/' ? NULL : strrchr(kernel_path, '/');
  snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - kernel_path) : 0, kernel_path, name);
}

bool sl_kernel_visit_data_files(const char *path, bool (*visit)(void *, const char *, sl_error *),
                                void *context, sl_error *error) {
  sl_text text;
  sl_source source = {0};
  sl_arena arena = {0};
  sl_error ignored; // compiling the file reports it
  if (!sl_text_open(&text, path, &ignored))
    return true;
  bool ok = true, is_read = sl_kernel_lex(&source, &text, &arena, &ignored);
  for (uint32_t i = 0; is_read && i < source.count; i++)
    for (const sl_token *token = source.lines[i].tokens; ok && token->kind != SL_TOKEN_END; token++)
      if (sl_token_is(token, "from") && token[1].kind == SL_TOKEN_STRING) {
        char data_path[PATH_MAX];
        struct stat status;
        sl_data_file_path(data_path, path, token[1].text);
        ok = stat(data_path, &status) != 0 || visit(context, data_path, error);
      }
  sl_arena_free(&arena);
  sl_text_close(&text);
  return ok;
}

typedef struct npy_layout {
  bool is_big_endian, is_signed;
  size_t bytes; // of an element
  uint64_t count;
} npy_layout;

static const char *value_of(const char *header, const char *key) {
  const char *at = strstr(header, key);
  return at ? at + strlen(key) + strspn(at + strlen(key), ": ") : "";
}

// The header is a Python dictionary: {'descr': '<i8', 'fortran_order': False, 'shape': (3, 4), }
static bool read_layout(npy_layout *layout, const char *header, const char *path, sl_error *error) {
  const char *type = value_of(header, "'descr'"), *shape = value_of(header, "'shape'");
  if (strlen(type) < 5 || *type != '\'' || !strchr("iub", type[2]) || !strchr("1248", type[3]) ||
      type[4] != '\'')
    return sl_fail_at(error, path, 0,
                      "its elements are not integers; save it after astype(numpy.int64)");
  *layout = (npy_layout){type[1] == '>', type[2] == 'i', (size_t)(type[3] - '0'), 1};
  unsigned long_axes = 0;
  for (char *end; *shape && strchr("(, L", *shape); shape = end) {
    shape += strspn(shape, "(, L");
    uint64_t side = strtoull(shape, &end, 10);
    long_axes += side > 1;
    if (end != shape && __builtin_mul_overflow(layout->count, side, &layout->count))
      return sl_fail_at(error, path, 0, "its shape is too large");
  }
  if (*shape != ')')
    return sl_fail_at(error, path, 0, "its header has no shape");
  return long_axes < 2 || *value_of(header, "'fortran_order'") != 'T' ||
         sl_fail_at(error, path, 0,
                    "it is in Fortran's order; save it after numpy.ascontiguousarray");
}

static uint64_t read_integer(FILE *file, size_t bytes, bool is_big_endian) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes; i++)
    value |= (uint64_t)(uint8_t)getc_unlocked(file) << 8 * (is_big_endian ? bytes - 1 - i : i);
  return value;
}

static bool read_npy(sl_data_file *data, FILE *file, const char *path, sl_arena *arena,
                     sl_error *error) {
  char magic[8], header[4096] = "";
  struct stat status;
  npy_layout layout;
  if (fread(magic, sizeof magic, 1, file) != 1 || memcmp(magic, "\x93NUMPY", 6) != 0)
    return sl_fail_at(error, path, 0, "this is no .npy file; write one with numpy.save");
  size_t length = read_integer(file, magic[6] == 1 ? 2 : 4, false);
  if (length >= sizeof header || fread(header, length, 1, file) != 1 ||
      fstat(fileno(file), &status))
    return sl_fail_at(error, path, 0, "its header is cut short or too long");
  if (!read_layout(&layout, header, path, error))
    return false;
  uint64_t present = (uint64_t)(status.st_size - ftell(file)) / layout.bytes;
  if (present < layout.count)
    return sl_fail_at(error, path, 0, "it is cut short: it has %" PRIu64 " of %" PRIu64 " elements",
                      present, layout.count);
  data->values = sl_arena_alloc(arena, layout.count + 1, sizeof *data->values);
  if (!data->values)
    return sl_fail_memory(error);
  for (; data->count < layout.count; data->count++) {
    uint64_t value = read_integer(file, layout.bytes, layout.is_big_endian);
    if (value >> (layout.is_signed ? 8 * layout.bytes - 1 : 63))
      return sl_fail_at(error, path, 0, "element %" PRIu64 " is negative or above 2^63",
                        data->count);
    data->values[data->count] = (int64_t)value;
  }
  return true;
}

// A whole number, also as numpy.savetxt writes one by default: 1.200000000000000000e+01. With a
// point and three digits, as in 12.000, it may be a thousand times that.
static bool parse_whole(char *word, int64_t *value) {
  char *exponent = strstr(word, "0x") ? NULL : strpbrk(word, "eE"), *point = strchr(word, '.');
  uint64_t shift = 0, number;
  if (exponent) {
    *exponent++ = '\0';
    if (!sl_parse_u64(exponent + (*exponent == '+'), &shift) || shift > 18)
      return false;
  }
  const char *fraction = point ? point + 1 : "";
  if (point)
    *point = '\0';
  if (!sl_parse_u64(word, &number) || fraction[strspn(fraction, DIGITS)] ||
      (!exponent && strlen(fraction) == 3))
    return false;
  for (; shift; shift--) {
    if (number > INT64_MAX / 10)
      return false;
    number = 10 * number + (*fraction ? (uint64_t)(*fraction++ - '0') : 0);
  }
  *value = (int64_t)number;
  return number <= INT64_MAX && !fraction[strspn(fraction, "0")];
}

// Whether the line could be one number with its thousands set apart, as in 12,345.
static bool looks_grouped(const char *line) {
  const char *at = line + strspn(line, DIGITS);
  if (at == line || at - line > 3 || *at != ',' || *line == '0')
    return false;
  while (*at == ',' && strspn(at + 1, DIGITS) == 3)
    at += 4;
  return !*at;
}

// A spreadsheet's error, such as #N/A or #DIV/0!, is no comment.
static void cut_comment(char *line) {
  char *mark = line + strcspn(line, "#");
  size_t length = *mark ? strspn(mark + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") : 0;
  if (strncmp(mark, "#N/A", 4) != 0 &&
      !(length && (mark[length + 1] == '!' || mark[length + 1] == '?')))
    *mark = '\0';
}

// Whether a number is missing before another, which would move all that follow.
static bool has_empty_cell(const char *line) {
  for (const char *at = line; *at; at += strcspn(at, ",;"), at += *at != '\0') {
    at += strspn(at, " \t");
    if (*at == ',' || *at == ';')
      return at[strspn(at, SEPARATORS)] != '\0';
  }
  return false;
}

static bool read_line(sl_data_file *data, const sl_text *text, char *line, sl_error *error) {
  char *rest;
  if (has_empty_cell(line))
    return sl_fail_at(error, text->name, text->line, "a cell is empty");
  for (char *word = strtok_r(line, SEPARATORS, &rest); word;
       word = strtok_r(NULL, SEPARATORS, &rest)) {
    char copy[64];
    size_t length = strlen(word), quotes = length > 2 && *word == '"' && word[length - 1] == '"';
    snprintf(copy, sizeof copy, "%.*s", (int)(length - 2 * quotes), word + quotes);
    if (length >= sizeof copy || !parse_whole(sl_trim(copy), &data->values[data->count++]))
      return sl_fail_at(
          error, text->name, text->line,
          "'%.60s' is not a plain whole number from 0 to 2^63 - 1; a heading needs a # before it",
          word);
  }
  return true;
}

static bool read_text(sl_data_file *data, sl_text *text, sl_arena *arena, sl_error *error) {
  size_t words = 1;
  for (const char *at = text->next; at && *at; at += strspn(at, SEPARATORS "\r\n"), words++)
    at += strcspn(at, SEPARATORS "\r\n");
  data->values = sl_arena_alloc(arena, words, sizeof *data->values);
  if (!data->values)
    return sl_fail_memory(error);
  uint64_t grouped_line = 0;
  bool has_rows = false; // with commas that can only part numbers
  for (char *line; (line = sl_text_line(text));) {
    cut_comment(line);
    line = sl_trim(line);
    if (!looks_grouped(line))
      has_rows |= strchr(line, ',') != NULL;
    else if (!grouped_line)
      grouped_line = text->line;
    if (!read_line(data, text, line, error))
      return false;
  }
  return has_rows || !grouped_line ||
         sl_fail_at(error, text->name, grouped_line,
                    "a comma here may part two numbers or the thousands of one; part numbers with "
                    "spaces, and write thousands plainly");
}

bool sl_data_file_read(sl_data_file *data, const char *path, sl_arena *arena, sl_error *error) {
  const char *suffix = strrchr(path, '.');
  bool ok;
  *data = (sl_data_file){0};
  if (suffix && !strcasecmp(suffix, ".npy")) {
    FILE *file = fopen(path, "rb");
    if (!file)
      return sl_fail_at(error, path, 0, "cannot open it: %s", strerror(errno));
    ok = read_npy(data, file, path, arena, error);
    fclose(file);
  } else {
    sl_text text;
    ok = sl_text_open(&text, path, error) && read_text(data, &text, arena, error);
    sl_text_close(&text);
  }
  return ok && (data->count || sl_fail_at(error, path, 0, "it has no numbers"));
}
