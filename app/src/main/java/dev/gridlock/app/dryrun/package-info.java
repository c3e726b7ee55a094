/// Carries out dry runs for the command line and the workbench, and makes traces of them.
@NullMarked
package dev.gridlock.app.dryrun;

import org.jspecify.annotations.NullMarked;
