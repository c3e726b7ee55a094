/// Starts a real program in a sandbox on a pretended cluster, and stands in for PyTorch's backend.
@NullMarked
package dev.gridlock.runtime.dryrun;

import org.jspecify.annotations.NullMarked;
