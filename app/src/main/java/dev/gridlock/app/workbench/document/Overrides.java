package dev.gridlock.app.workbench.document;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.interpreter.Fault;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.LayoutChoices;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.layout.Placement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What the user has chosen in place of a scenario's own layout and parameters, and the faults to
/// inject into it.
public record Overrides(LayoutChoices layout, Map<String, String> parameters, List<Fault> faults) {
  public static final Overrides NONE = new Overrides(LayoutChoices.NONE, Map.of(), List.of());

  public Overrides {
    parameters = Map.copyOf(parameters);
    faults = List.copyOf(faults);
  }

  /// Every choice as the setup makes it.
  public static Overrides of(Setup setup) {
    return new Overrides(LayoutChoices.of(setup.layout()), setup.parameters(), setup.faults());
  }

  /// A number of GPUs, as it was typed.
  public static int parseGpus(String text) {
    if (!text.strip().matches("\\d{1,7}")) {
      throw new InputException("`" + text + "` is not a number of GPUs");
    }
    return Integer.parseInt(text.strip());
  }

  public Overrides withGrid(Grid grid) {
    return with(grid, layout.gpusPerNode(), layout.order(), layout.placement());
  }

  public Overrides withGpusPerNode(int gpus) {
    return with(layout.grid(), gpus, layout.order(), layout.placement());
  }

  public Overrides withOrder(Order order) {
    return with(layout.grid(), layout.gpusPerNode(), order, layout.placement());
  }

  public Overrides withPlacement(Placement placement) {
    return with(layout.grid(), layout.gpusPerNode(), layout.order(), placement);
  }

  public Overrides withParameter(String name, String value) {
    Map<String, String> changed = new HashMap<>(parameters);
    changed.put(name, value);
    return new Overrides(layout, changed, faults);
  }

  private Overrides with(
      @Nullable Grid grid,
      @Nullable Integer gpus,
      @Nullable Order order,
      @Nullable Placement placement) {
    return new Overrides(
        new LayoutChoices(grid, null, gpus, order, placement, layout.clique()), parameters, faults);
  }
}
