/// Works out which rank, host and process stand behind a line or a file, and who is in a
/// communicator.
@NullMarked
package dev.gridlock.diagnostics.identity;

import org.jspecify.annotations.NullMarked;
