// Finds the definition that the dynamic loader would have chosen without this library. A process
// can hold two MPIs, NCCLs or CUDA runtimes, each private to the modules that brought it in.
//
// These take the loader's lock, so call them without the capture file's.
#pragma once
#include <link.h>
#include <stdint.h>

// A program or a library in memory.
struct module {
  const char *path;  // Empty for the program.
  uintptr_t base;
  const ElfW(Dyn) *dynamic;
  int order;  // Of loading, from 0 for the program.
};

// Whether the address is in a module at all.
int module_at(const void *address, struct module *into);
const char *file_name(const char *path);

// What a call to `name` from the code at `from` reaches, or null. Its library stays loaded.
void *find_symbol(const char *name, const void *from);
// A symbol of the library at `address`, or of one that it needs, or null.
void *symbol_in(const void *address, const char *name);
