// What the parts of the study reader share.
#pragma once

#include "lab/commands/judge/study.h"

// Puts the study's name and a line before the error's message.
static inline bool lab_study_blame(const lab_study *study, uint64_t line, sl_error *error) {
  sl_status status = error->status;
  sl_error_set_at(error, study->text.name, line, "%s", error->message);
  error->status = status;
  return false;
}

// Checks that every key of the section is a setting, or one that its kind may have.
bool lab_study_check_keys(const lab_study *study, const lab_section *section, sl_error *error);

// Whether a key that has passed that check is one of the config.
bool lab_key_is_setting(const char *key);

// Checks a setting and adds it, in place of any with its key. A failure gives only the cause.
bool lab_settings_put(lab_settings *settings, lab_setting setting, sl_arena *arena,
                      sl_error *error);

// A path as the study has it, for use from the current folder. The file joins the snapshot.
const char *lab_study_path(lab_study *study, const char *path);

// Takes the GPU, the cache control and the settings of a section, over those that are there.
bool lab_setup_read(lab_study *study, const lab_section *section, lab_setup *setup,
                    sl_error *error);

// Gives the setup its model, and the default GPU if it has none. A failure gives only the cause.
bool lab_setup_load(lab_study *study, lab_setup *setup, sl_error *error);

// Each adds what one section stands for.
bool lab_hypotheses_read(lab_study *study, const lab_section *section, sl_error *error);
bool lab_evidence_read(lab_study *study, const lab_section *section, sl_error *error);

// Fills in what the section's ncu export says of observations that have their quantities: their
// measured values and launches, and the setup's model. `launch` is from 1, or 0 for all.
bool lab_export_read(lab_study *study, const lab_section *section, uint64_t launch,
                     lab_setup *setup, lab_observation *observations, size_t count,
                     sl_error *error);

bool lab_setup_defines(const lab_setup *setup, lab_defines *defines, sl_error *error);
