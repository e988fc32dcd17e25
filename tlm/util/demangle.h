// The names of C++ functions, as their authors wrote them.
#pragma once

#include <stdbool.h>

// "f(int)" for "_Z1fi", which the caller frees. NULL if the name is not mangled, or if the host has
// no C++ runtime library to ask.
char *sl_demangle(const char *name);

// Whether a glob matches the name as it is, demangled, or demangled up to its template arguments
// or parameters: "_Z1fi", "f(int)" or "f". The last leaves out a return type of void.
bool sl_name_matches(const char *glob, const char *name);
