/// What a stack shows: the table of what frameworks' frames mean, and where each rank stands.
@NullMarked
package dev.gridlock.diagnostics.stacks;

import org.jspecify.annotations.NullMarked;
