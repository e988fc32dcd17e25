#include "lab/report/html/page.h"

#include "tlm/util/text.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

extern const sl_embedded lab_html_styles[];

// How many bytes the UTF-8 character at `text` has, or 0 if they are not one.
static size_t character_bytes(const unsigned char *text) {
  size_t count = *text < 0x80 ? 1 : *text < 0xC2 ? 0 : *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
  for (size_t i = 1; i < count; i++)
    if ((text[i] & 0xC0) != 0x80)
      return 0;
  return *text > 0xF4 ? 0 : count;
}

static void write_text(FILE *to, const char *text) {
  static const char special[] = "&<>\"'";
  static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  while (*text) {
    size_t count = character_bytes((const unsigned char *)text);
    const char *entity = strchr(special, *text);
    if (entity)
      fputs(entities[entity - special], to);
    else if (!count || ((unsigned char)*text < ' ' && *text != '\n'))
      fputc('?', to);
    else
      fwrite(text, 1, count, to);
    text += count ? count : 1;
  }
}

static void convert(FILE *to, const char *conversion, va_list *arguments) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in the type that they take
  if (strchr(conversion, 's'))
    write_text(to, va_arg(*arguments, const char *));
  else if (strpbrk(conversion, "fg"))
    fprintf(to, conversion, va_arg(*arguments, double));
  else if (strchr(conversion, 'z'))
    fprintf(to, conversion, va_arg(*arguments, size_t));
  else if (strchr(conversion, 'l'))
    fprintf(to, conversion, va_arg(*arguments, uint64_t));
  else if (strpbrk(conversion, "du"))
    fprintf(to, conversion, va_arg(*arguments, int));
  else
    fputc('%', to);
  // NOLINTEND(bugprone-branch-clone)
}

void lab_html(FILE *to, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (const char *percent; (percent = strchr(format, '%'));) {
    fwrite(format, 1, (size_t)(percent - format), to);
    char conversion[16] = "";
    size_t length = 2 + strspn(percent + 1, "+-.0123456789lz");
    assert(length < sizeof conversion && strchr("sdufg%", percent[length - 1]));
    memcpy(conversion, percent, length);
    convert(to, conversion, &arguments);
    format = percent + length;
  }
  fputs(format, to);
  va_end(arguments);
}

void lab_html_begin(FILE *to, const char *title) {
  lab_html(to,
           "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<meta http-equiv=\"Content-Security-Policy\""
           " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
           "<title>%s</title>\n<style>\n",
           title);
  fputs(lab_html_styles[0].bytes, to);
  lab_html(to, "</style>\n</head>\n<body>\n<h1>%s</h1>\n", title);
}

void lab_html_end(FILE *to) {
  fputs("<footer>Made by sectorlab " SECTORLAB_VERSION "</footer>\n</body>\n</html>\n", to);
}

void lab_html_warnings(FILE *to, const sl_warnings *warnings) {
  if (!warnings->count)
    return;
  fputs("<div class=\"notice\">\n", to);
  for (size_t i = 0; i < warnings->count; i++)
    lab_html(to, "<p>%s: %s</p>\n", warnings->items[i].severity == SL_NOTE ? "Note" : "Warning",
             warnings->items[i].text);
  fputs("</div>\n", to);
}

void lab_html_table_begin(FILE *to, const char *const *headings) {
  fputs("<div class=\"table\"><table>\n<tr>", to);
  for (; *headings; headings++) {
    if (**headings == '>')
      lab_html(to, "<th class=\"number\">%s</th>", *headings + 1);
    else
      lab_html(to, "<th>%s</th>", *headings);
  }
}

void lab_html_row(FILE *to) {
  fputs("</tr>\n<tr>", to);
}

void lab_html_cell(FILE *to, const char *classes, const char *text) {
  if (*classes)
    lab_html(to, "<td class=\"%s\">%s</td>", classes, text);
  else
    lab_html(to, "<td>%s</td>", text);
}

void lab_html_table_end(FILE *to) {
  fputs("</tr>\n</table></div>\n", to);
}
