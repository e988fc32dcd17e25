// sectorlab hash: picks the action.
#include "lab/commands/commands.h"
#include "lab/commands/hash/actions.h"
#include "tlm/util/bits.h"

#include <stdio.h>
#include <string.h>

static const char *const names[] = {"eval", "analyze", "recover", NULL};
static const lab_command *const actions[] = {&lab_hash_eval_command, &lab_hash_analyze_command,
                                             &lab_hash_recover_command};

static void print_help(const lab_command *command) {
  printf("sectorlab hash: %s\n\nusage: sectorlab hash ACTION [OPTION]...\n\n", command->summary);
  for (size_t i = 0; i < SL_COUNT(actions); i++)
    printf("  %-10s %s\n", names[i], actions[i]->summary);
  puts("\n`sectorlab hash ACTION --help` says more.\n\n"
       "Example:\n"
       "  sectorlab hash eval --gpu rtx4090 --map l2-slice 0x400");
}

static bool hash(lab_arguments *arguments, sl_error *error) {
  const char *word = arguments->words[0];
  if (!word)
    return sl_fail(error, SL_BAD_INPUT, "hash needs eval, analyze or recover");
  if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
    print_help(arguments->command);
    return true;
  }
  unsigned index = 0;
  if (!sl_take_choice(word, names, &index, error))
    return sl_fail(error, SL_BAD_INPUT, "hash: %s", error->message);
  lab_arguments rest = {.command = actions[index], .words = arguments->words + 1};
  return rest.command->main(&rest, error);
}

const lab_command lab_hash_command = {
    .name = "hash",
    .summary = "evaluate or analyse an address map, or recover one from samples",
    .main = hash,
};
