#include "lab/report/html/page.h"

#include "lab/cli/outcome.h"
#include "tlm/util/text.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

extern const sl_embedded lab_html_styles[];

static void write_text(FILE *to, const char *text) {
  static const char special[] = "&<>\"'";
  static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  json_t *utf8 = lab_json_text(text);
  for (text = json_string_value(utf8); text && *text; text++) {
    const char *entity = strchr(special, *text);
    if (entity)
      fputs(entities[entity - special], to);
    else
      fputc((unsigned char)*text < ' ' && *text != '\n' ? '?' : *text, to);
  }
  json_decref(utf8);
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

bool lab_page_open(sl_output_file *page, const sl_output *output, const char *title,
                   sl_error *error) {
  if (!sl_output_open(page, output, &lab_output_rules, error))
    return false;
  FILE *to = page->stream;
  lab_html(to,
           "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<meta http-equiv=\"Content-Security-Policy\""
           " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
           "<title>%s</title>\n<style>\n",
           title);
  fputs(lab_html_styles[0].bytes, to);
  lab_html(to, "</style>\n</head>\n<body>\n<h1>%s</h1>\n", title);
  return true;
}

bool lab_page_commit(sl_output_file *page, sl_error *error) {
  fputs("<footer>Made by sectorlab " SECTORLAB_VERSION "</footer>\n</body>\n</html>\n",
        page->stream);
  if (!lab_scratch.failed)
    return sl_output_commit(page, error);
  sl_output_discard(page);
  return sl_fail_memory(error);
}

void lab_html_warnings(FILE *to) {
  if (!lab_warnings.count)
    return;
  fputs("<div class=\"notice\">\n", to);
  for (size_t i = 0; i < lab_warnings.count; i++)
    lab_html(to, "<p>%s: %s</p>\n", lab_warnings.items[i].severity == SL_NOTE ? "Note" : "Warning",
             lab_warnings.items[i].text);
  fputs("</div>\n", to);
}

static void write_cell(FILE *to, const lab_cell *cell) {
  const char *number = cell->type >= LAB_TYPE_COUNT ? "number" : "";
  const char *style = cell->is_marked ? "poor" : cell->style ? cell->style : "";
  lab_html(to, *number || *style ? "<td class=\"%s%s%s\"" : "<td", number,
           *number && *style ? " " : "", style);
  lab_html(to, cell->tip ? " title=\"%s\">" : ">", cell->tip);
  if (cell->link)
    lab_html(to, "<a href=\"%s\">%s</a>", cell->link, cell->shown);
  else
    lab_html(to, cell->is_marked ? "&#x2717; %s" : "%s", cell->shown);
  lab_html(to, cell->note ? " <div class=\"faint\">%s</div></td>" : "</td>", cell->note);
}

void lab_write_html_row(const lab_table *table, bool is_heading) {
  if (is_heading && table->title && *table->title)
    lab_html(table->to, "<h2>%s</h2>\n", table->title);
  fputs(is_heading ? "<div class=\"table\"><table>\n<tr>" : "<tr>", table->to);
  for (size_t i = 0; i < table->count; i++) {
    const lab_cell *cell = &table->cells[i].cell;
    if (!is_heading)
      write_cell(table->to, cell);
    else
      lab_html(table->to,
               cell->type >= LAB_TYPE_COUNT ? "<th class=\"number\">%s</th>" : "<th>%s</th>",
               cell->heading);
  }
  fputs("</tr>\n", table->to);
}
