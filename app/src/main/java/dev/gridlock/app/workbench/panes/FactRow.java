package dev.gridlock.app.workbench.panes;

import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.views.picture.Labels;
import javafx.geometry.Pos;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;

/// A row of the inspector.
final class FactRow extends HBox {
  private final Label name = Controls.rigid(Controls.label("", "name"));
  private final Label value = new Label();
  private final Label place = Controls.rigid(Controls.label("", "place"));

  FactRow() {
    place.setMaxWidth(180);
    setAlignment(Pos.CENTER_LEFT);
    getChildren().addAll(name, value, Controls.spring(), place);
  }

  FactRow showing(RankFacts.Fact fact) {
    name.setText(fact.name());
    value.setText(fact.value().replace("`", ""));
    place.setText(fact.at() == null ? "" : Labels.where(fact.at()));
    Controls.restyle(this, "inspected", fact.style());
    return this;
  }
}
