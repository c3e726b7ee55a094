package dev.gridlock.app.workbench.shell;

import static java.util.Objects.requireNonNull;

import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.View;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javafx.geometry.Orientation;
import javafx.scene.Node;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.StackPane;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.javafx.FontIcon;
import software.coley.bentofx.Bento;
import software.coley.bentofx.control.Header;
import software.coley.bentofx.dockable.Dockable;
import software.coley.bentofx.dockable.DockableClickBehavior;
import software.coley.bentofx.layout.DockContainer;
import software.coley.bentofx.layout.container.DockContainerBranch;
import software.coley.bentofx.layout.container.DockContainerLeaf;

/// Holds the panes. The user drags their tabs to rearrange them, or does the same from the
/// keyboard.
public final class Dock extends StackPane {
  private static final double RESIZE_STEP = 0.04;

  private final Function<View, Node> panes;
  private final Map<View, Dockable> docked = new EnumMap<>(View.class);
  private final Bento bento =
      new Bento() {
        @Override
        protected DockableClickBehavior newClickBehavior() {
          return new DockableClickBehavior() {
            @Override
            public void onMouseClick(
                DockContainerLeaf leaf, Dockable tab, Header header, MouseEvent event) {
              reveal(view(tab), true);
              if (event.getClickCount() == 2) {
                toggleMaximised();
              }
            }
          };
        }
      };
  private DockContainerBranch root = bento.dockBuilding().root();

  /// What to go back to while one pane fills the dock.
  private @Nullable Arrangement beforeMaximising;

  private View current = View.GRID;

  /// `panes` gives each view's node. It is not asked until the view first comes to the front.
  public Dock(Function<View, Node> panes) {
    this.panes = panes;
    getStyleClass().add("dock");
    setMinSize(0, 0);
  }

  public void arrange(Arrangement arrangement) {
    beforeMaximising = null;
    for (Dockable dockable : docked.values()) {
      dockable.setNode(null);
    }
    docked.clear();
    root = bento.dockBuilding().root();
    root.addContainer(build(arrangement));
    getChildren().setAll(root);
    current = isInFront(current) ? current : arrangement.groups().getFirst().front();
  }

  @Override
  public void requestFocus() {
    reveal(current, true);
  }

  /// A command that is enabled only while the panes are on show.
  public Command command(String title, String keys, Runnable action) {
    return Command.of(title, keys, action).needing(sceneProperty());
  }

  public Arrangement arrangement() {
    return beforeMaximising != null ? beforeMaximising : describe(root);
  }

  /// The pane that has, or last had, the keyboard.
  public View current() {
    return current;
  }

  public boolean isInFront(View view) {
    return docked.containsKey(view) && docked.get(view).equals(leaf(view).getSelectedDockable());
  }

  /// Brings a pane to the front. Without `focus`, the keyboard stays where it is.
  public void reveal(View view, boolean focus) {
    Node focused = getScene() == null ? null : getScene().getFocusOwner();
    if (!docked.containsKey(view) && beforeMaximising != null) {
      arrange(beforeMaximising);
    }
    if (!docked.containsKey(view)) {
      leaf(current).addDockable(dockable(view));
    }
    leaf(view).selectDockable(docked.get(view));
    if (focus) {
      current = view;
      panes.apply(view).requestFocus();
    } else if (focused != null) {
      focused.requestFocus();
    }
  }

  /// Gives the keyboard to the next or the previous pane that is in front.
  public void cycle(int direction) {
    List<View> fronts = describe(root).views().stream().filter(this::isInFront).toList();
    reveal(fronts.get(Math.floorMod(fronts.indexOf(current) + direction, fronts.size())), true);
  }

  public void toggleMaximised() {
    Arrangement before = beforeMaximising;
    Arrangement now = arrangement();
    arrange(before != null ? before : Arrangement.tabs(current));
    beforeMaximising = before != null ? null : now;
    reveal(current, true);
  }

  /// Moves the current pane in with the next group of tabs.
  public void moveOn() {
    View view = current;
    List<DockContainerLeaf> leaves =
        describe(root).views().stream().map(this::leaf).distinct().toList();
    if (leaves.size() > 1) {
      Dockable dockable = requireNonNull(docked.get(view));
      DockContainerLeaf from = leaf(view);
      from.removeDockable(dockable);
      leaves.get((leaves.indexOf(from) + 1) % leaves.size()).addDockable(dockable);
      reveal(view, true);
    }
  }

  /// Moves the nearest divider of that orientation beside the current pane.
  public void moveDivider(Orientation orientation, int direction) {
    DockContainer part = leaf(current);
    for (var split = part.getParentContainer(); split != null; split = split.getParentContainer()) {
      if (split.getOrientation() == orientation && split.getItems().size() > 1) {
        int divider =
            Math.min(split.getItems().indexOf(part.asRegion()), split.getItems().size() - 2);
        split.setDividerPosition(
            divider, split.getDividerPositions()[divider] + direction * RESIZE_STEP);
        return;
      }
      part = split;
    }
  }

  private DockContainer build(Arrangement arrangement) {
    return switch (arrangement) {
      case Arrangement.Tabs(List<View> views, View front) -> {
        DockContainerLeaf leaf = bento.dockBuilding().leaf();
        leaf.addDockable(dockable(front));
        for (int place = 0; place < views.size(); place++) {
          if (views.get(place) != front) {
            leaf.addDockable(place, dockable(views.get(place)));
          }
        }
        leaf.setMinSize(120, 70);
        yield leaf;
      }
      case Arrangement.Split(
              Orientation orientation,
              List<Arrangement> parts,
              List<Double> dividers) -> {
        DockContainerBranch branch = bento.dockBuilding().branch();
        branch.setOrientation(orientation);
        parts.forEach(part -> branch.addContainer(build(part)));
        branch.setDividerPositions(dividers.stream().mapToDouble(at -> at).toArray());
        yield branch;
      }
    };
  }

  private Dockable dockable(View view) {
    Dockable dockable = bento.dockBuilding().dockable(view.name());
    dockable.setTitle(view.title());
    dockable.setIconFactory(_ -> new FontIcon(view.icon()));
    dockable.setClosable(false);
    dockable.setCanBeDroppedToNewWindow(false);
    StackPane holder = new StackPane();
    holder.setMinSize(0, 0);
    holder
        .sceneProperty()
        .subscribe(
            scene ->
                holder
                    .getChildren()
                    .setAll(scene == null ? List.of() : List.of(panes.apply(view))));
    holder.focusWithinProperty().subscribe(focused -> current = focused ? view : current);
    dockable.setNode(holder);
    docked.put(view, dockable);
    return dockable;
  }

  private static Arrangement describe(DockContainer container) {
    return switch (container) {
      case DockContainerLeaf leaf -> {
        List<View> views = leaf.getDockables().stream().map(Dock::view).toList();
        Dockable front = leaf.getSelectedDockable();
        yield new Arrangement.Tabs(views, front == null ? views.getFirst() : view(front));
      }
      case DockContainerBranch branch -> {
        List<Arrangement> parts =
            branch.getItems().stream().map(item -> describe((DockContainer) item)).toList();
        List<Double> dividers = Arrays.stream(branch.getDividerPositions()).boxed().toList();
        yield parts.size() == 1
            ? parts.getFirst()
            : new Arrangement.Split(branch.getOrientation(), parts, dividers);
      }
    };
  }

  private DockContainerLeaf leaf(View view) {
    return requireNonNull(requireNonNull(docked.get(view)).getContainer());
  }

  private static View view(Dockable dockable) {
    return View.valueOf(dockable.getIdentifier());
  }
}
