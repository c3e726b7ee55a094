package dev.gridlock.app.workbench.whatif;

import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.cluster.Description;
import java.io.File;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.scene.control.MenuButton;
import javafx.scene.control.SeparatorMenuItem;
import javafx.stage.FileChooser;

/// Chooses the cluster, from the presets or from a file.
final class ClusterMenu extends MenuButton {
  private final ObjectProperty<Cluster> cluster;
  private final Consumer<String> complain;
  private final BackgroundTask task = new BackgroundTask();

  /// Gives the rates that a file leaves open.
  private Cluster preset = Cluster.GENERIC;

  /// `complain` is told why a file cannot be used, and an empty text after a good choice.
  ClusterMenu(ObjectProperty<Cluster> cluster, Consumer<String> complain) {
    this.cluster = cluster;
    this.complain = complain;
    getStyleClass().add("cluster-menu");
    setMnemonicParsing(false);
    Stream.concat(Stream.of(Cluster.GENERIC), Cluster.PRESETS.stream())
        .map(choice -> Command.of(choice.name(), "", () -> cluster.set(choice)).menuItem())
        .forEach(getItems()::add);
    getItems()
        .addAll(new SeparatorMenuItem(), Command.of("From a file…", "", this::browse).menuItem());
    cluster.subscribe(
        chosen -> {
          preset = chosen.imported() == null ? chosen : preset;
          setText("Cluster: " + chosen.name());
          complain.accept("");
        });
  }

  void read(Path file) {
    Description base = new Description(preset, null);
    task.start(
        "Reading " + file.getFileName(),
        _ -> base.with(file.toAbsolutePath().toString()).cluster(),
        read -> {
          complain.accept("");
          cluster.set(read);
        },
        thrown -> complain.accept(StudyPane.message(thrown)));
  }

  private void browse() {
    FileChooser chooser = new FileChooser();
    chooser.setTitle("Open a cluster file, nvidia-smi topo -m output or NCCL topology XML");
    File file = chooser.showOpenDialog(getScene().getWindow());
    if (file != null) {
      read(file.toPath());
    }
  }
}
