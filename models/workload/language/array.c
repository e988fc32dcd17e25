// Buffers, rings, and shared, local and constant arrays, and where each is placed.
#include "models/workload/language/data_file.h"
#include "models/workload/language/parser.h"

#include <inttypes.h>

enum { BUFFER_ALIGNMENT = 512, WIDEST_ACCESS = 16, POINTER_BYTES = 8 };

static const int64_t max_buffer_bytes = INT64_C(1) << SL_KERNEL_MAX_BUFFER_BITS;
static const int64_t address_limit = INT64_C(1) << SL_KERNEL_ADDRESS_BITS;

static uint64_t round_up(uint64_t value, uint64_t unit) {
  return sl_divide_up(value, unit) * unit;
}

sl_symbol *sl_parse_array_name(sl_parser *parser) {
  sl_symbol *symbol = sl_symbol_read(parser);
  if (symbol && symbol->kind != SL_SYMBOL_ARRAY)
    sl_parser_fail(parser, "'%s' is not a buffer or an array", symbol->name->text);
  return parser->failed ? NULL : symbol;
}

static void set_size(sl_parser *parser, sl_kernel_array *array, int64_t count, int64_t max_bytes) {
  if (count > max_bytes / (int64_t)array->element_bytes)
    sl_parser_fail(parser, "'%s' is too large: the limit is %" PRId64 " bytes", array->name,
                   max_bytes);
  array->bytes = array->element_bytes * (parser->failed ? 1 : (uint64_t)count);
}

static int64_t parse_count(sl_parser *parser) {
  sl_parser_expect(parser, "[");
  int64_t count = sl_parse_constant(parser, "the number of elements", 1, INT64_MAX);
  sl_parser_expect(parser, "]");
  return count;
}

// Returns the type's name.
static const char *parse_type(sl_parser *parser, sl_kernel_array *array) {
  static const char *const names[] = {"u8",  "u16",  "u32", "u64", "i8",    "i16",   "i32",  "i64",
                                      "f16", "bf16", "f32", "f64", "f32x2", "f32x4", "f64x2"};
  static const uint8_t bytes[SL_COUNT(names)] = {1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16, 16};
  unsigned type = sl_parser_choice(parser, "a type", names, SL_COUNT(names));
  array->element_bytes = bytes[type];
  return names[type];
}

// "FILE". `count` is 0 if the file decides it.
static int64_t parse_data_file(sl_parser *parser, sl_kernel_array *buffer, const char *type,
                               int64_t count) {
  if (*type != 'u' && *type != 'i')
    sl_parser_fail(parser, "only a buffer of integers can be filled from a file");
  if (parser->token->kind != SL_TOKEN_STRING)
    sl_parser_fail_expected(parser, "a file's name in quotes");
  if (parser->failed)
    return 1;
  char path[PATH_MAX];
  sl_data_file data;
  sl_error cause = {0};
  sl_data_file_path(path, parser->program->file, sl_parser_next(parser)->text);
  if (!sl_data_file_read(&data, path, &parser->program->arena, &cause))
    sl_parser_fail(parser, "%s", cause.message);
  else if (count && (uint64_t)count != data.count)
    sl_parser_fail(parser,
                   "%s has %" PRIu64 " numbers, not %" PRId64 "; %s[] takes as many as there are",
                   path, data.count, count, type);
  uint64_t largest = sl_low_bits(8 * (unsigned)buffer->element_bytes - (*type == 'i'));
  for (uint64_t i = 0; i < data.count && !parser->failed; i++)
    if ((uint64_t)data.values[i] > largest)
      sl_parser_fail(parser, "%s: element %" PRIu64 " is %" PRId64 ", which is no %s", path, i,
                     data.values[i], type);
  buffer->values = data.values;
  buffer->has_contents = true;
  return (int64_t)data.count;
}

// As cudaMalloc does, small buffers share a page and others start on one.
static uint64_t allocate(sl_parser *parser, uint64_t bytes, uint64_t alignment) {
  uint64_t address = round_up(parser->heap, alignment), size = round_up(bytes, BUFFER_ALIGNMENT);
  if (address % SL_KERNEL_PAGE_BYTES + size > SL_KERNEL_PAGE_BYTES)
    address = round_up(address, SL_KERNEL_PAGE_BYTES);
  parser->heap = address + size;
  return address;
}

static void check_placement(sl_parser *parser, const sl_kernel_array *buffer) {
  if (buffer->address % WIDEST_ACCESS)
    sl_parser_fail(parser, "the address must be a multiple of %d", WIDEST_ACCESS);
  if (buffer->address + buffer->bytes > (uint64_t)address_limit)
    sl_parser_fail(parser, "'%s' ends above the limit of 2^%d", buffer->name,
                   SL_KERNEL_ADDRESS_BITS);
  for (size_t i = 0; i < parser->program->buffer_count; i++) {
    const sl_kernel_array *other = &parser->program->buffers[i];
    if (buffer->address < other->address + other->bytes &&
        other->address < buffer->address + buffer->bytes)
      sl_parser_fail(parser, "'%s' overlaps '%s', which is at 0x%" PRIx64, buffer->name,
                     other->name, other->address);
  }
}

// [at ADDRESS | align BYTES] [managed [read_mostly]]
static void parse_placement(sl_parser *parser, sl_kernel_array *buffer) {
  if (sl_parser_accept(parser, "at")) {
    buffer->address = (uint64_t)sl_parse_constant(parser, "the address", 0, address_limit - 1);
  } else {
    uint64_t alignment =
        sl_parser_accept(parser, "align")
            ? (uint64_t)sl_parse_constant(parser, "the alignment", 1, max_buffer_bytes)
            : 1;
    if (!sl_is_power_of_two(alignment))
      sl_parser_fail(parser, "the alignment must be a power of two");
    buffer->address = allocate(parser, buffer->bytes, alignment);
  }
  check_placement(parser, buffer);
  buffer->managed = sl_parser_accept(parser, "managed");
  buffer->read_mostly = sl_parser_accept(parser, "read_mostly");
  buffer->managed |= buffer->read_mostly;
}

// holds INDEX: EXPRESSION
static void parse_contents(sl_parser *parser, sl_kernel_array *buffer) {
  uint32_t symbols = parser->symbol_count;
  sl_code_begin(parser);
  sl_value index = sl_slot_value(sl_code_slot(parser));
  sl_symbol_define(parser, sl_parser_name(parser), SL_NO_INDEX, (sl_symbol){.value = index});
  sl_parser_expect(parser, ":");
  buffer->element = sl_value_operand(parser, sl_parse_expression(parser));
  buffer->contents = sl_code_keep(parser);
  buffer->has_contents = true;
  parser->symbol_count = symbols;
}

static void add_buffer(sl_parser *parser, const sl_token *name, sl_kernel_array buffer) {
  sl_kernel_array *kept = &parser->program->buffers[parser->program->buffer_count];
  sl_symbol_define(parser, name, SL_NO_INDEX, (sl_symbol){.kind = SL_SYMBOL_ARRAY, .array = kept});
  if (parser->failed)
    return;
  *kept = buffer;
  parser->program->buffer_count++;
  sl_command manage = {.kind = SL_COMMAND_MANAGE,
                       .address = buffer.address,
                       .bytes = buffer.bytes,
                       .read_mostly = buffer.read_mostly};
  if (buffer.managed)
    sl_add_command(parser, (sl_kernel_command){.command = manage, .buffer = kept});
}

void sl_parse_buffer(sl_parser *parser) {
  const sl_token *name = sl_parser_name(parser);
  sl_kernel_array buffer = {.name = sl_parser_keep(parser, name->text)};
  const char *type = parse_type(parser, &buffer);
  bool is_open = sl_token_is(parser->token, "[") && sl_token_is(parser->token + 1, "]");
  int64_t count = is_open ? 0 : parse_count(parser);
  parser->token += is_open ? 2 : 0;
  if (sl_parser_accept(parser, "from"))
    count = parse_data_file(parser, &buffer, type, count);
  else if (is_open)
    sl_parser_fail(parser, "give the number of elements, or a file as in: from \"indices.npy\"");
  set_size(parser, &buffer, count, max_buffer_bytes);
  parse_placement(parser, &buffer);
  if (!buffer.values && sl_parser_accept(parser, "holds")) {
    if (*type != 'u')
      sl_parser_fail(parser, "only a buffer of u8, u16, u32 or u64 can have contents");
    parse_contents(parser, &buffer);
  }
  add_buffer(parser, name, buffer);
}

void sl_parse_ring(sl_parser *parser) {
  const sl_token *name = sl_parser_name(parser);
  sl_kernel_array ring = {.name = sl_parser_keep(parser, name->text), .is_ring = true};
  int64_t count = parse_count(parser);
  sl_parser_expect(parser, "stride");
  ring.element_bytes =
      (uint64_t)sl_parse_constant(parser, "the stride", POINTER_BYTES, max_buffer_bytes);
  if (ring.element_bytes % POINTER_BYTES)
    sl_parser_fail(parser, "the stride must be a multiple of %d bytes", POINTER_BYTES);
  set_size(parser, &ring, count, max_buffer_bytes);
  if (sl_parser_accept(parser, "seed"))
    ring.seed = sl_parse_constant(parser, "the seed", 0, INT64_MAX);
  ring.shuffled = ring.seed != 0;
  parse_placement(parser, &ring);
  add_buffer(parser, name, ring);
}

static void parse_on_chip(sl_parser *parser, sl_kernel_space space, uint32_t *used,
                          uint32_t max_bytes) {
  const sl_token *name = sl_parser_name(parser);
  sl_kernel_array *array = sl_parser_take(parser, 1, sizeof *array);
  if (!array)
    return;
  *array = (sl_kernel_array){.name = sl_parser_keep(parser, name->text), .space = space};
  parse_type(parser, array);
  set_size(parser, array, parse_count(parser), max_bytes);
  uint64_t start = round_up(*used, WIDEST_ACCESS);
  *used = (uint32_t)(start + array->bytes);
  array->address = space == SL_KERNEL_LOCAL ? SL_KERNEL_STACK_TOP - *used : start;
  if (*used > max_bytes)
    sl_parser_fail(parser, "together these arrays take %u bytes; the limit is %u", *used,
                   max_bytes);
  sl_symbol_define(parser, name, SL_NO_INDEX, (sl_symbol){.kind = SL_SYMBOL_ARRAY, .array = array});
}

void sl_parse_shared(sl_parser *parser) {
  parse_on_chip(parser, SL_KERNEL_SHARED, &parser->launch->command.launch.shared_bytes,
                SL_KERNEL_MAX_SHARED_BYTES);
}

void sl_parse_local(sl_parser *parser) {
  parse_on_chip(parser, SL_KERNEL_LOCAL, &parser->launch->local_bytes, SL_KERNEL_MAX_LOCAL_BYTES);
}

void sl_parse_constant_array(sl_parser *parser) {
  parse_on_chip(parser, SL_KERNEL_CONSTANT, &parser->constant_bytes, SL_KERNEL_MAX_CONSTANT_BYTES);
}
