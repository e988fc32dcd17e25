#include "tlm/util/demangle.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef char *demangle_fn(const char *name, char *buffer, size_t *length, int *status);

// The library is loaded on demand, so that a build needs no C++ compiler. It then stays.
char *sl_demangle(const char *name) {
  void *library =
      strncmp(name, "_Z", 2) ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);
  if (!library)
    return NULL;
  void *symbol = dlsym(library, "__cxa_demangle");
  demangle_fn *demangle = NULL;
  memcpy((void *)&demangle, (void *)&symbol, sizeof demangle);
  char *demangled = demangle ? demangle(name, NULL, NULL, &(int){0}) : NULL;
  dlclose(library);
  return demangled;
}

bool sl_name_matches(const char *glob, const char *name) {
  if (!strcmp(glob, name) || !fnmatch(glob, name, 0))
    return true;
  char *demangled = sl_demangle(name);
  if (!demangled)
    return false;
  bool matches = !strcmp(glob, demangled) || !fnmatch(glob, demangled, 0);
  char *function = demangled + (strncmp(demangled, "void ", 5) ? 0 : 5);
  matches |= !fnmatch(glob, function, 0);
  function[strcspn(function, "<(")] = '\0';
  matches |= !fnmatch(glob, function, 0);
  free(demangled);
  return matches;
}
