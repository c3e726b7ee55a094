#define _GNU_SOURCE
#include "linking.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

// Only during a visit is a module safe from being unloaded by another thread.
typedef int (*visitor)(const struct module *, const struct dl_phdr_info *, void *);

struct visit {
  visitor accepts;
  void *wanted;
  struct module *module;
};

static int visit_one(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct visit *visit = data;
  *visit->module = (struct module){info->dlpi_name, info->dlpi_addr, NULL, visit->module->order + 1};
  for (int i = 0; i < info->dlpi_phnum; i++) {
    if (info->dlpi_phdr[i].p_type == PT_DYNAMIC) {
      visit->module->dynamic = (void *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    }
  }
  return visit->module->dynamic && visit->accepts(visit->module, info, visit->wanted);
}

static int first_module(visitor accepts, void *wanted, struct module *into) {
  into->order = -1;
  return dl_iterate_phdr(visit_one, &(struct visit){accepts, wanted, into});
}

static int holds(const struct module *module, const struct dl_phdr_info *info, void *address) {
  for (int i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *part = &info->dlpi_phdr[i];
    if (part->p_type == PT_LOAD && (uintptr_t)address - module->base - part->p_vaddr < part->p_memsz) return 1;
  }
  return 0;
}

int module_at(const void *address, struct module *into) { return first_module(holds, (void *)address, into); }

const char *file_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static uintptr_t value_of(const struct module *module, int tag) {
  const ElfW(Dyn) *each = module->dynamic;
  while (each->d_tag != DT_NULL && each->d_tag != tag) each++;
  return each->d_tag == tag ? each->d_un.d_val : 0;
}

// The loader has made only some of these addresses absolute.
static const char *table_of(const struct module *module, int tag) {
  uintptr_t address = value_of(module, tag);
  return (const char *)(address && address < module->base ? address + module->base : address);
}

static int needs(const struct module *module, const struct dl_phdr_info *info, void *wanted) {
  (void)info;
  const struct module *library = wanted;
  for (const ElfW(Dyn) *each = module->dynamic; module->order < library->order && each->d_tag != DT_NULL; each++) {
    if (each->d_tag == DT_NEEDED &&
        strcmp(file_name(table_of(module, DT_STRTAB) + each->d_un.d_val), file_name(library->path)) == 0) {
      return 1;
    }
  }
  return 0;
}

// The module that dlopen was asked for when it loaded this one. They all share its scope.
static struct module root_of(struct module module) {
  for (struct module parent; first_module(needs, &module, &parent);) module = parent;
  return module;
}

static void *open_loaded(const char *path) { return *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL; }

// Each CUDA runtime versions its symbols, so a caller passes over those of another release. Without
// a caller, any version will do.
static void *look_up(void *scope, const char *name, const struct module *caller) {
  void *found = dlsym(scope, name);
  struct module definer;
  if (!found || !caller || !module_at(found, &definer) || !value_of(&definer, DT_VERDEF)) return found;
  const char *file = table_of(caller, DT_VERNEED);
  for (uintptr_t files = value_of(caller, DT_VERNEEDNUM); file && files; files--) {
    const ElfW(Verneed) *needed = (const void *)file;
    const char *at = file + needed->vn_aux;
    for (int i = 0; i < needed->vn_cnt; i++) {
      const ElfW(Vernaux) *version = (const void *)at;
      void *exact = dlvsym(scope, name, table_of(caller, DT_STRTAB) + version->vna_name);
      if (exact) return exact;
      at += version->vna_next;
    }
    file += needed->vn_next;
  }
  return NULL;
}

static int order_at(const void *address) {
  struct module module;
  return module_at(address, &module) ? module.order : 0;
}

// The global scope comes first, but not a library that joined it after the caller had been bound.
static void *reached_from(const struct module *caller, const char *name) {
  void *root = open_loaded(root_of(*caller).path), *global = NULL, *own = NULL;
  for (int any_version = 0; any_version <= 1 && !global && !own; any_version++) {
    global = look_up(RTLD_NEXT, name, any_version ? NULL : caller);
    own = root ? look_up(root, name, any_version ? NULL : caller) : NULL;
    if (own && order_at(own) == order_at(reached_from)) own = NULL;
  }
  if (root) dlclose(root);
  if (!own) return global;
  return global && (order_at(global) < order_at(own) || order_at(global) < caller->order) ? global : own;
}

struct search {
  const char *name;
  int after;
  char path[PATH_MAX];
};

static int mentions(const struct module *module, const struct dl_phdr_info *info, void *wanted) {
  (void)info;
  struct search *search = wanted;
  return module->order > search->after && table_of(module, DT_STRTAB) &&
         memmem(table_of(module, DT_STRTAB), value_of(module, DT_STRSZ), search->name, strlen(search->name) + 1) &&
         snprintf(search->path, sizeof search->path, "%s", module->path) >= 0;
}

// A function that ends in the call leaves no return address, so the module that seems to call may
// know nothing of it. Then the latest module that imports it decides, or else one that defines it.
static void *reached_from_anywhere(const char *name) {
  struct search search = {name, 0, ""};
  void *imported = NULL, *defined = NULL;
  for (struct module module; first_module(mentions, &search, &module); search.after = module.order) {
    void *held = module.order == order_at(reached_from) ? NULL : open_loaded(search.path);
    void *found = held ? reached_from(&module, name) : NULL;
    if (found) *(order_at(found) == module.order ? &defined : &imported) = found;
    if (held) dlclose(held);
  }
  return imported ? imported : defined;
}

void *find_symbol(const char *name, const void *from) {
  struct module module;
  void *found = module_at(from, &module) ? reached_from(&module, name) : dlsym(RTLD_NEXT, name);
  if (!found) found = reached_from_anywhere(name);
  if (found && module_at(found, &module)) open_loaded(module.path);
  dlerror();
  return found;
}

void *symbol_in(const void *address, const char *name) {
  struct module module;
  void *library = module_at(address, &module) ? open_loaded(module.path) : NULL;
  void *found = library ? dlsym(library, name) : NULL;
  if (library) dlclose(library);
  dlerror();
  return found;
}
