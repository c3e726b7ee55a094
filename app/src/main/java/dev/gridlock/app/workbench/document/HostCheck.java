package dev.gridlock.app.workbench.document;

import dev.gridlock.diagnostics.host.Descriptions;
import dev.gridlock.diagnostics.nccl.Defects;
import dev.gridlock.diagnostics.preflight.HostComparison;
import dev.gridlock.diagnostics.preflight.Preflight;
import java.nio.file.Path;
import java.util.List;

/// The check of some descriptions of hosts, with their facts side by side.
public record HostCheck(Preflight preflight, HostComparison facts) {
  private static final int APART = 8;
  private static final int MAX_COLUMNS = 32;

  static HostCheck of(List<Path> paths) {
    Preflight preflight = Preflight.of(Descriptions.read(paths), Defects.installed());
    return new HostCheck(preflight, HostComparison.of(preflight, APART, MAX_COLUMNS));
  }
}
