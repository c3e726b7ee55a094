// The library that gives a rank the layout's answers about its place. It is loaded behind the
// recording library, which so records what the program asked for.
#pragma once
#include "linking.h"

#define EXPORT __attribute__((visibility("default")))

typedef uintptr_t word;

// How many GPUs this process is to see, or 0 if it is no rank.
int pretended_gpus(void);
// Whether the code at this address is in a library whose file name starts with one of these.
int is_in(const void *address, const char *const *prefixes);
