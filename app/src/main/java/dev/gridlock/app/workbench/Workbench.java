package dev.gridlock.app.workbench;

import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.Player;
import dev.gridlock.app.workbench.document.Settings;
import dev.gridlock.app.workbench.document.UserSource;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.panes.Panes;
import dev.gridlock.app.workbench.shell.Dock;
import dev.gridlock.app.workbench.shell.DocumentPanes;
import dev.gridlock.app.workbench.shell.DocumentTabs;
import dev.gridlock.app.workbench.shell.DryRunBar;
import dev.gridlock.app.workbench.shell.FileCommands;
import dev.gridlock.app.workbench.shell.LayoutBar;
import dev.gridlock.app.workbench.shell.LoadingPage;
import dev.gridlock.app.workbench.shell.Logo;
import dev.gridlock.app.workbench.shell.ProgressStrip;
import dev.gridlock.app.workbench.shell.ReplayBar;
import dev.gridlock.app.workbench.shell.ReplayCommands;
import dev.gridlock.app.workbench.shell.VerdictBanner;
import dev.gridlock.app.workbench.shell.WelcomePage;
import dev.gridlock.app.workbench.ui.Appearance;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Copying;
import dev.gridlock.app.workbench.ui.FindBar;
import dev.gridlock.app.workbench.ui.Overlay;
import dev.gridlock.app.workbench.ui.View;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.TeamSlots;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.Playback;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.Scene;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.input.DragEvent;
import javafx.scene.input.TransferMode;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import javafx.scene.paint.Paint;
import javafx.stage.Stage;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/// The window. It only puts the parts together; they talk to each other through the [Workspace].
public final class Workbench {

  private final Stage stage;
  private final Settings settings;
  private final Overlay overlay = new Overlay();
  private final ObjectProperty<Theme> theme;
  private final Workspace workspace;
  private final Dock dock;
  private final Panes panes;
  private final DocumentPanes documentPanes;
  private final UserSource userSource;
  private final FileCommands files;
  private final BorderPane frame = new BorderPane();
  private final LayoutBar layoutBar;
  private final Node workArea;
  private final Node loading;
  private final ReplayCommands replay;
  private final Set<Document> introduced = Collections.newSetFromMap(new WeakHashMap<>());
  private @Nullable Node welcome;
  private @Nullable Node hosts;
  private @Nullable Node profile;

  /// Fills the stage, ready to be shown. Call it on the UI thread.
  public Workbench(Stage stage, Settings settings) {
    this.stage = stage;
    this.settings = settings;
    theme =
        new SimpleObjectProperty<>(
            settings.get("theme", "").equals(Theme.LIGHT.name()) ? Theme.LIGHT : Theme.DARK);
    workspace =
        new Workspace(
            settings, reason -> overlay.tell("Unsaved edits are not safe from a crash", reason));
    userSource = new UserSource(settings);
    panes = new Panes(workspace, theme, view -> dock().reveal(view, false), userSource, overlay);
    dock = new Dock(panes::get);
    documentPanes = new DocumentPanes(dock, settings);
    files = new FileCommands(workspace, overlay);
    Player player = new Player(workspace);
    replay = ReplayCommands.of(workspace, player, this::showDivergence);
    Menus menus = new Menus(this, files, replay);
    layoutBar = new LayoutBar(workspace, menus.resetLayout(), menus.run());
    loading = new LoadingPage(workspace, files.reload(), files.close());
    Label account = Controls.paragraph("", "account");
    account.setId("account");
    account.textProperty().bind(workspace.active().flatMap(Document::account).orElse(""));
    account.textProperty().subscribe(text -> Controls.show(account, !text.isEmpty()));
    VBox head = new VBox(layoutBar, new DryRunBar(workspace, overlay), banner(), account);
    ReplayBar foot = new ReplayBar(workspace, player, replay);
    foot.getChildren().add(new ProgressStrip(workspace));
    workArea = new BorderPane(dock, head, null, foot, null);
    frame.setTop(titleBar(menus));

    Scene scene =
        new Scene(
            new StackPane(frame, overlay),
            Math.clamp(settings.number("width", 1280), 320, 8000),
            Math.clamp(settings.number("height", 800), 240, 8000));
    Runnable dress = () -> Appearance.apply(scene, theme.get(), workspace.fontSize().getValue());
    theme.subscribe(_ -> dress.run());
    workspace.fontSize().subscribe((_, _) -> dress.run());
    Copying.install(scene);
    acceptDrops(scene);
    stage.setScene(scene);
    stage
        .titleProperty()
        .bind(
            workspace
                .active()
                .flatMap(Document::title)
                .map(name -> name + " – Gridlock")
                .orElse("Gridlock"));
    stage.setOnCloseRequest(
        event -> {
          event.consume();
          quit();
        });
    stage.setOnHidden(_ -> shutDown());
    Stream.of(
            workspace.active(),
            workspace.script(),
            workspace.playback(),
            workspace.hosts(),
            workspace.profile())
        .forEach(value -> value.addListener((_, _, _) -> turnPage()));
    stage.setOnShowing(_ -> turnPage());
    workspace.documents().subscribe(this::turnPage);
    workspace.playback().subscribe(this::introduce);
  }

  public Workspace workspace() {
    return workspace;
  }

  public Dock dock() {
    return dock;
  }

  public Panes panes() {
    return panes;
  }

  public ObjectProperty<Theme> theme() {
    return theme;
  }

  /// Whether a result is still to come.
  public boolean isBusy() {
    return workspace.documents().stream().anyMatch(document -> document.task().isBusy())
        || panes.isBusy();
  }

  /// Reopens whatever a crash left unsaved, and says so.
  public void recover() {
    int count = workspace.recover();
    if (count > 0) {
      overlay.tell(
          "Unsaved edits were recovered",
          "The workbench was not closed properly. The edits to "
              + Words.count(count, "scenario")
              + " are open again, still unsaved.");
    }
  }

  /// A pane as it looks now or, for null, the whole window.
  public byte[] png(@Nullable View view) {
    Paint background = stage.getScene().getFill();
    return view == null
        ? Screenshotter.png(frame, background)
        : Screenshotter.withoutControls((Parent) panes.get(view), background);
  }

  Overlay overlay() {
    return overlay;
  }

  DocumentPanes documentPanes() {
    return documentPanes;
  }

  UserSource userSource() {
    return userSource;
  }

  Settings settings() {
    return settings;
  }

  void switchTheme() {
    theme.set(theme.get() == Theme.DARK ? Theme.LIGHT : Theme.DARK);
    settings.set("theme", theme.get());
  }

  void focusLayout() {
    layoutBar.requestFocus();
  }

  void resetPanes() {
    documentPanes.reset(frame.getWidth());
  }

  void quit() {
    workspace.remember();
    files.settleAll(stage::close);
  }

  void copy() {
    Copying.copyFrom(stage.getScene().getFocusOwner());
  }

  /// In the pane that has the keyboard or, if that has no text, in the scenario or the evidence.
  void find() {
    FindBar.Owner owner =
        Controls.around(stage.getScene().getFocusOwner(), FindBar.Owner.class).orElse(null);
    if (owner == null) {
      dock.reveal(workspace.script().getValue() == null ? View.EVIDENCE : View.EDITOR, true);
    }
    Controls.around(stage.getScene().getFocusOwner(), FindBar.Owner.class)
        .ifPresent(found -> found.findBar().open());
  }

  private void showDivergence() {
    if (workspace.script().getValue() == null) {
      dock.reveal(View.TIMELINE, false);
    }
    panes.showDivergence();
  }

  /// Hosts and profiles list their findings beside the banner in any case.
  private Node banner() {
    return new VerdictBanner(
        workspace,
        replay.toDivergence(),
        panes::cite,
        () -> {
          if (dock.getScene() != null) {
            dock.reveal(View.PROBLEMS, true);
          }
        });
  }

  private Node titleBar(Menus menus) {
    Button search =
        menus.palette().button(Feather.SEARCH, menus.palette().shortcutText(), "search");
    Button shade = menus.theme().button(Feather.SUN);
    search.setFocusTraversable(false);
    shade.setFocusTraversable(false);
    return Controls.row(
        "title-bar",
        new Logo(16),
        menus.bar(),
        new DocumentTabs(workspace, files::close),
        Controls.spring(),
        search,
        shade);
  }

  /// Shows the welcome page, a document that is being read, hosts side by side, a profile, or the
  /// panes.
  private void turnPage() {
    Document document = workspace.active().get();
    if (document == null) {
      welcome = welcome == null ? new WelcomePage(workspace, settings, files) : welcome;
      frame.setCenter(welcome);
      return;
    }
    if (document.hosts().getValue() != null) {
      if (hosts == null) {
        Node banner = banner();
        hosts = new BorderPane(panes.hostsPage(), banner, null, null, null);
      }
      frame.setCenter(hosts);
      return;
    }
    if (document.profile().getValue() != null) {
      if (profile == null) {
        Node banner = banner();
        profile = new BorderPane(panes.profilePage(), banner, null, null, null);
      }
      frame.setCenter(profile);
      return;
    }
    boolean scripted = document.script().getValue() != null;
    if (!scripted && document.viewState().getValue() == null) {
      frame.setCenter(loading);
      return;
    }
    Controls.show(layoutBar, scripted);
    documentPanes.show(document, workspace.documents().size() > 1, stage.getScene().getWidth());
    if (!workArea.equals(frame.getCenter())) {
      frame.setCenter(workArea);
      dock.cycle(0);
    }
  }

  /// A document's first result brings forward the pane that shows its fault, if only one does.
  private void introduce(@Nullable Playback playback) {
    if (playback == null || !introduced.add(workspace.active().get())) {
      return;
    }
    TeamSlots slots = playback.trace().teamSlots();
    if (slots != null && slots.shortage() != null) {
      dock.reveal(View.TEAMS, false);
    } else if (!playback.analysis().device().staleReads().isEmpty()) {
      dock.reveal(View.TIMELINE, false);
    }
  }

  private void acceptDrops(Scene scene) {
    scene.addEventFilter(
        DragEvent.ANY,
        event -> {
          if (event.getDragboard() != null && event.getDragboard().hasFiles()) {
            if (event.getEventType() == DragEvent.DRAG_OVER) {
              event.acceptTransferModes(TransferMode.COPY);
            } else if (event.getEventType() == DragEvent.DRAG_DROPPED) {
              files.openAll(event.getDragboard().getFiles());
              event.setDropCompleted(true);
            }
            event.consume();
          }
        });
  }

  private void shutDown() {
    workspace.shutDown();
    documentPanes.store();
    if (!stage.isMaximized()) {
      settings.set("width", stage.getScene().getWidth());
      settings.set("height", stage.getScene().getHeight());
    }
    settings.save();
  }
}
