/// Makes one trace of the evidence of one attempt.
@NullMarked
package dev.gridlock.diagnostics.join;

import org.jspecify.annotations.NullMarked;
