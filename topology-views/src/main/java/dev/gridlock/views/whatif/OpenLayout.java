package dev.gridlock.views.whatif;

import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.views.paint.Target;

/// Asks for the scenario to be shown on this layout.
public record OpenLayout(Layout layout) implements Target {}
