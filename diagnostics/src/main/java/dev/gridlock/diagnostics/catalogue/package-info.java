/// What known log messages mean, as data: Gridlock's rows and the user's.
@NullMarked
package dev.gridlock.diagnostics.catalogue;

import org.jspecify.annotations.NullMarked;
