import dev.gridlock.app.workbench.Toolkit;
import dev.gridlock.app.workbench.Workbench;
import dev.gridlock.app.workbench.document.Overrides;
import dev.gridlock.app.workbench.document.Settings;
import dev.gridlock.app.workbench.panes.PicturePane;
import dev.gridlock.app.workbench.ui.View;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.views.fx.PictureView;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Seek;
import java.lang.management.ManagementFactory;
import javafx.animation.AnimationTimer;
import javafx.application.Platform;
import javafx.scene.control.ScrollPane;
import javafx.stage.Stage;
import org.fxmisc.richtext.CodeArea;

/// Drives a real workbench window and times its frames. Run it through workbench.py.
final Path samples = Path.of(System.getProperty("gridlock.home"), "samples");

Stage stage;
Workbench workbench;

void main(String[] parts) {
  Toolkit.start(false);
  Settings settings = Settings.forgetful();
  settings.set("width", 1920);
  settings.set("height", 1080);
  Toolkit.run(
      () -> {
        stage = new Stage();
        workbench = new Workbench(stage, settings);
        stage.show();
      });
  for (String part : parts) {
    switch (part) {
      case "edit" -> edits();
      case "ranks" ->
          frames(
              Overrides.NONE.withGrid(Grid.parse("dp=512,pp=4,tp=8")).withParameter("layers", "3"));
      case "calls" ->
          frames(
              Overrides.NONE.withGrid(Grid.parse("dp=8,pp=4,tp=2")).withParameter("steps", "560"));
      case "hosts" -> hosts();
      case "search" -> search();
      case "teams" ->
          views(
              "nvshmem-teams.grid",
              Overrides.NONE.withGrid(Grid.of(512, 8)),
              View.TEAMS,
              View.TIMELINE);
      case "signals" ->
          views(
              "mscclpp-all-gather.grid",
              Overrides.NONE.withGrid(Grid.of(512, 8)),
              View.NODES,
              View.TIMELINE);
      case "tenfold" ->
          views(
              "training.grid",
              Overrides.NONE.withGrid(Grid.parse("dp=5120,pp=4,tp=8")).withParameter("steps", "1"),
              View.GRID,
              View.NODES,
              View.WAITS,
              View.TIMELINE,
              View.INSPECTOR,
              View.STACKS,
              View.TRAFFIC);
      default -> throw new IllegalArgumentException(part);
    }
  }
  Platform.exit();
}

Playback open(String sample, Overrides overrides) {
  Toolkit.run(
      () -> {
        workbench.workspace().withActive(workbench.workspace()::close);
        workbench.workspace().open(List.of(samples.resolve(sample)), overrides);
      });
  Toolkit.settle(workbench);
  return Toolkit.call(() -> workbench.workspace().playback().getValue());
}

void frames(Overrides overrides) {
  Playback playback = open("training.grid", overrides);
  System.out.printf("%,d ranks, %,d calls%n", playback.ranks(), playback.trace().calls().size());
  scrub("scrub", playback);
  for (View view : List.of(View.GRID, View.TIMELINE, View.NODES)) {
    PictureView picture = Toolkit.call(() -> ((PicturePane) workbench.panes().get(view)).view());
    if (view != View.NODES) {
      rate("zoom " + view.title(), frame -> zoom(picture, frame % 60 < 30 ? 1.25 : 0.8));
      Toolkit.run(picture::fit);
      Toolkit.run(() -> zoom(picture, 3));
      rate("pan " + view.title() + ", far", frame -> pan(picture, frame));
      Toolkit.run(() -> zoom(picture, 1e6));
    }
    rate("pan " + view.title() + ", near", frame -> pan(picture, frame));
    Toolkit.run(picture::fit);
  }
}

/// Every frame shows another step, in all panes at once.
void scrub(String title, Playback playback) {
  rate(
      title,
      frame -> workbench.workspace().pick(new Seek(frame * 7 % 101 * playback.lastStep() / 100)));
  Toolkit.run(() -> workbench.workspace().pick(new Seek(playback.lastStep())));
}

/// Scrubs the whole window, and then moves through each of the views while it fills the window.
void views(String sample, Overrides overrides, View... views) {
  Playback playback = open(sample, overrides);
  System.out.printf(
      "%s: %,d ranks, %,d calls%n", sample, playback.ranks(), playback.trace().calls().size());
  scrub("scrub", playback);
  for (View view : views) {
    Toolkit.run(() -> workbench.dock().reveal(view, true));
    Toolkit.run(workbench.dock()::toggleMaximised);
    Toolkit.settle(workbench);
    scrub("scrub " + view.title(), playback);
    rate(
        "select in " + view.title(),
        frame -> workbench.workspace().pick(playback.end().select(frame * 37 % playback.ranks())));
    if (Toolkit.call(() -> workbench.panes().get(view).lookup(".picture"))
        instanceof PictureView picture) {
      rate("zoom " + view.title(), frame -> zoom(picture, frame % 60 < 30 ? 1.25 : 0.8));
      Toolkit.run(picture::fit);
    }
    Toolkit.run(workbench.dock()::toggleMaximised);
    Toolkit.settle(workbench);
  }
}

/// From typing to the first hit, for a line in the middle of a 1 GB log and for its last line.
void search() {
  try {
    Path log = Files.createTempFile("search", ".log");
    try {
      Files.writeString(
          log,
          "gpu-0:1:1 [0] NCCL INFO comm 0x1 rank 0 nranks 2 cudaDev 0 busId 10 - Init COMPLETE\n");
      Toolkit.run(() -> workbench.workspace().open(log));
      Toolkit.settle(workbench);
      byte[] block =
          "[rank0]: step 1200 loss 0.2531 lr 3.0e-4 tokens/s 48211\n".repeat(18_000).getBytes();
      try (var out = Files.newOutputStream(log, StandardOpenOption.APPEND)) {
        for (int part = 0; part < 1000; part++) {
          out.write(block);
          out.write(("checkpoint <" + part + ">\n").getBytes());
        }
      }
      Toolkit.run(() -> workbench.dock().reveal(View.SEARCH, true));
      Toolkit.settle(workbench);
      var pane = Toolkit.call(() -> workbench.panes().get(View.SEARCH));
      var field = (javafx.scene.control.TextField) pane.lookup("#search-text");
      var hits = (javafx.scene.control.ListView<?>) pane.lookup("#hits");
      for (int part : new int[] {0, 500, 999, 998, 997}) {
        long start = System.nanoTime();
        Toolkit.run(() -> field.setText("Checkpoint <" + part + ">"));
        while (Toolkit.call(() -> hits.getItems().isEmpty())) {
          Thread.sleep(5);
        }
        System.out.printf(
            "first hit %d MB into the log: %.2f s%n", part + 1, (System.nanoTime() - start) / 1e9);
        Toolkit.settle(workbench);
      }
    } finally {
      Files.delete(log);
    }
  } catch (IOException | InterruptedException e) {
    throw new IllegalStateException(e);
  }
}

void hosts() {
  long start = System.nanoTime();
  open(System.getProperty("hosts"), Overrides.NONE);
  System.out.printf("hosts side by side: open in %.1f s%n", (System.nanoTime() - start) / 1e9);
  ScrollPane table = Toolkit.call(() -> (ScrollPane) stage.getScene().lookup(".hosts-scroll"));
  rate(
      "scroll",
      frame -> {
        table.setHvalue(frame % 30 / 30.0);
        table.setVvalue(frame % 30 / 30.0);
      });
}

/// The nanoseconds that the UI thread and the renderer have worked, which other load hardly
/// changes.
long work() {
  return Thread.getAllStackTraces().keySet().stream()
      .filter(thread -> thread.getName().matches("JavaFX Application Thread|QuantumRenderer.*"))
      .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()))
      .sum();
}

void zoom(PictureView picture, double factor) {
  picture.zoom(factor, factor, picture.getWidth() / 3, picture.getHeight() / 2);
}

void pan(PictureView picture, int frame) {
  double step = frame % 30 < 15 ? -9 : 9;
  picture.pan(step, step);
}

/// Acts once a frame. A frame does not start until the one before it has been rendered.
void rate(String title, IntConsumer action) {
  int warmUp = 30;
  long[] times = new long[warmUp + 61];
  var warm = new CompletableFuture<Boolean>();
  var done = new CompletableFuture<Boolean>();
  Toolkit.run(
      () ->
          new AnimationTimer() {
            int frame;

            @Override
            public void handle(long now) {
              times[frame] = System.nanoTime();
              action.accept(frame);
              if (frame == warmUp) {
                warm.complete(true);
              }
              if (++frame == times.length) {
                stop();
                done.complete(true);
              }
            }
          }.start());
  warm.join();
  long before = work();
  done.join();
  double work = (work() - before) / 60e6;
  long slowest =
      IntStream.range(warmUp, times.length - 1)
          .mapToLong(at -> times[at + 1] - times[at])
          .max()
          .orElseThrow();
  System.out.printf(
      "  %-28s %5.1f frames/s, slowest %3.0f ms, %5.1f ms of CPU each%n",
      title, 60e9 / (times[times.length - 1] - times[warmUp]), slowest / 1e6, work);
}

/// Each edit is one character that turns the hang into a healthy run, or back.
void edits() {
  Playback first =
      open("cudecomp.grid", Overrides.NONE.withGrid(Grid.of(512, 2)).withGpusPerNode(3));
  CodeArea editor = Toolkit.call(() -> (CodeArea) stage.getScene().lookup("#scenario"));
  int at = Toolkit.call(() -> editor.getText().indexOf("!= \"pre98\""));
  double[] millis = new double[21];
  for (int edit = 0; edit < millis.length; edit++) {
    String typed = edit % 2 == 0 ? "=" : "!";
    var before = Toolkit.call(() -> workbench.workspace().playback().getValue().report().verdict());
    var drawn = new CompletableFuture<Long>();
    Runnable afterLayout =
        () -> {
          if (workbench.workspace().playback().getValue().report().verdict() != before) {
            Platform.runLater(() -> drawn.complete(System.nanoTime()));
          }
        };
    long start = System.nanoTime();
    Toolkit.run(
        () -> {
          stage.getScene().addPostLayoutPulseListener(afterLayout);
          editor.replaceText(at, at + 1, typed);
        });
    millis[edit] = (drawn.join() - start) / 1e6;
    Toolkit.run(() -> stage.getScene().removePostLayoutPulseListener(afterLayout));
    Toolkit.settle(workbench);
  }
  double cold = millis[0];
  Arrays.sort(millis);
  System.out.printf(
      "edit to verdict, %,d ranks: median %.0f ms, first %.0f ms, slowest %.0f ms%n",
      first.ranks(), millis[millis.length / 2], cold, millis[millis.length - 1]);
}
