#include "bridges/verilator/list_options.h"

#include "tlm/util/bits.h"

#include <string.h>

// Each has its names, between spaces. A name that ends with a colon takes a value, in the next word
// or after an equals sign. One that ends with a star stands for all that start so, and the rest of
// the word is the value. Simulators take one dash or two alike. The first match counts.
static const struct {
  sl_list_meaning meaning;
  const char *names;
} options[] = {
    {SL_LIST_NESTED, "-f: -file:"},
    {SL_LIST_NESTED_BESIDE, "-F:"},
    {SL_LIST_FOLDER, "+incdir+* -incdir: -INCDIR: -I: -I* -y:"},
    {SL_LIST_LIBRARY_FILE, "-v:"},
    {SL_LIST_SUFFIX, "+libext+* -libext:"},
    {SL_LIST_DEFINE, "+define+* -define: -DEFINE: -D: -D*"},
    {SL_LIST_PARAMETER, "-G: -G* -pvalue+*"},
    {SL_LIST_TOP, "-top: -top-module:"},
    {SL_LIST_FOR_VERILATOR,
     "-Wall -Wno-* -Wwarn-* -Werror-* -U* +1364-* +1800-* +systemverilogext+* -language: "
     "-default-language: -unroll-count: -unroll-stmts: -converge-limit: -max-num-width: -bbox-sys "
     "-bbox-unsup"},
    {SL_LIST_OURS,
     "-Mdir: -prefix: -o: -x-initial: -x-assign: -threads: -lib-create: -protect-lib: "
     "-CFLAGS: -LDFLAGS: -MAKEFLAGS: -output-split: -sc -exe -main -build -binary -lint-only "
     "-xml-only -json-only -E -timing "
     "-hierarchical -savable -protect-ids -vpi -trace* -coverage* -prof-* -version -V -help"},
};

sl_list_option sl_list_option_of(const char *word) {
  word += word[0] == '-' && word[1] == '-';
  for (size_t i = 0; i < SL_COUNT(options); i++) {
    size_t length = 0;
    for (const char *name = options[i].names; *name; name += length + (name[length] != '\0')) {
      length = strcspn(name, " ");
      bool is_prefix = name[length - 1] == '*', has_value = name[length - 1] == ':';
      size_t stem = length - (is_prefix || has_value);
      if (strncmp(word, name, stem) != 0)
        continue;
      const char *rest = word + stem;
      if (is_prefix)
        return (sl_list_option){options[i].meaning, rest, false, *word == '+'};
      if (!*rest || (has_value && *rest == '='))
        return (sl_list_option){options[i].meaning, *rest ? rest + 1 : NULL, has_value && !*rest,
                                false};
    }
  }
  return (sl_list_option){SL_LIST_UNKNOWN, NULL, false, false};
}
