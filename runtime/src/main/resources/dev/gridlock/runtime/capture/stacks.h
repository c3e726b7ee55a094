// Says where a call is made: its site, and the frames that lead to it. They tell apart the uses of a
// library's function, or of the program's own wrapper. These need the lock.
#pragma once
#include "hook.h"

// The site alone.
definition define_site(struct site *site);
// It may let go of the lock for a while.
definition define_stack(struct entry *entry);
// The same place, as the site of another function.
definition define_alias(definition site, const char *function_name);
