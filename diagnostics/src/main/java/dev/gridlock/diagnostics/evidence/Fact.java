package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import org.jspecify.annotations.Nullable;

/// An [Observation] whose rank is not known yet.
public record Fact(
    Observation.Kind kind,
    String name,
    String value,
    @Nullable CallSite stack,
    Emitter emitter,
    Location at) {

  public static Fact of(FactType sign, String value, Emitter emitter, Location at) {
    return new Fact(sign.kind(), sign.code(), value, null, emitter, at);
  }

  public Fact with(@Nullable CallSite frames) {
    return new Fact(kind, name, value, frames, emitter, at);
  }

  public boolean is(FactType sign) {
    return name.equals(sign.code());
  }
}
