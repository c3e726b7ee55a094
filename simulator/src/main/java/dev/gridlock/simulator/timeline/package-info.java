/// What each rank did between its calls, and when: the measured times that go with a trace.
@NullMarked
package dev.gridlock.simulator.timeline;

import org.jspecify.annotations.NullMarked;
