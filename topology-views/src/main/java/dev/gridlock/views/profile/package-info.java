/// Pictures of a profile: who causes waiting, where each rank's time goes, and one step's timeline.
@NullMarked
package dev.gridlock.views.profile;

import org.jspecify.annotations.NullMarked;
