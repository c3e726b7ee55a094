/// Collects the evidence of a job that is running now, and was not started under capture.
@NullMarked
package dev.gridlock.runtime.attach;

import org.jspecify.annotations.NullMarked;
