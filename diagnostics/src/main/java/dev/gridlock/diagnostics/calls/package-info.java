/// Turns each kind of record into calls: capture files, dumps, logs, the watchdog, RAS and stacks.
@NullMarked
package dev.gridlock.diagnostics.calls;

import org.jspecify.annotations.NullMarked;
