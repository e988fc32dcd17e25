#include "lab/cli/arguments.h"

#include "lab/cli/outcome.h"
#include "tlm/util/text.h"

#include <stdio.h>
#include <string.h>

static void print_help(const lab_command *command, const lab_option_group *groups) {
  printf("sectorlab %s: %s\n\nusage: sectorlab %s %s%s[OPTION]...\n", command->name,
         command->summary, command->name, command->operands, *command->operands ? " " : "");
  for (const lab_option_group *group = groups; group->title; group++) {
    if (group == groups || strcmp(group->title, group[-1].title) != 0)
      printf("\n%s:\n", group->title);
    for (const lab_option *option = group->options; option->name; option++) {
      char form[80];
      snprintf(form, sizeof form, "%s %s", option->name, option->value ? option->value : "");
      printf("  %-29s %s\n", form, option->help);
    }
  }
  printf("\n%s", command->details);
}

// Whether the word is this option. Sets `*value` if the word has one attached.
static bool matches(const lab_option *option, const char *word, const char **value) {
  size_t length = strlen(option->name);
  if (strncmp(word, option->name, length) != 0)
    return false;
  bool is_short = option->name[1] != '-';
  *value = !word[length] ? NULL : word + length + !is_short;
  return is_short || !word[length] || word[length] == '=';
}

// Takes the option at `*next`, and its value.
static bool take_option(const lab_command *command, const lab_option_group *groups, char ***next,
                        sl_error *error) {
  const char *word = *(*next)++, *value = NULL;
  sl_suggestion suggestion = {.word = word};
  for (const lab_option_group *group = groups; group->title; group++) {
    for (const lab_option *option = group->options; option->name; option++) {
      sl_suggestion_offer(&suggestion, option->name);
      if (!matches(option, word, &value))
        continue;
      if (!option->value && value)
        return sl_fail(error, SL_BAD_INPUT, "%s takes no value", option->name);
      if (option->value && !value && !**next)
        return sl_fail(error, SL_BAD_INPUT, "%s needs a value: %s", option->name, option->value);
      return sl_option_apply(option, group->target, option->value && !value ? *(*next)++ : value,
                             error);
    }
  }
  if (suggestion.best)
    return sl_fail(error, SL_BAD_INPUT, "unknown option %s; did you mean %s?", word,
                   suggestion.best);
  return sl_fail(error, SL_BAD_INPUT, "unknown option %s; see sectorlab %s --help", word,
                 command->name);
}

bool lab_parse_arguments(lab_arguments *arguments, const lab_option_group *groups,
                         sl_error *error) {
  const lab_command *command = arguments->command;
  bool only_operands = false;
  for (char **next = arguments->words; *next;) {
    if (only_operands || (*next)[0] != '-' || !(*next)[1]) {
      lab_note_input(*next);
      arguments->words[arguments->operand_count++] = *next++;
    } else if (!strcmp(*next, "--")) {
      only_operands = true;
      next++;
    } else if (!strcmp(*next, "--help") || !strcmp(*next, "-h")) {
      print_help(command, groups);
      return false;
    } else if (!take_option(command, groups, &next, error)) {
      return false;
    }
  }
  if (arguments->operand_count > command->max_operands)
    return sl_fail(error, SL_BAD_INPUT, "unexpected '%s'; see sectorlab %s --help",
                   arguments->words[command->max_operands], command->name);
  arguments->words[arguments->operand_count] = NULL;
  return arguments->operand_count >= command->min_operands ||
         sl_fail(error, SL_BAD_INPUT, "%s needs %s; see sectorlab %s --help", command->name,
                 command->operands, command->name);
}
