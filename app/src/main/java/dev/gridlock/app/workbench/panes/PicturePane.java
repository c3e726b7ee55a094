package dev.gridlock.app.workbench.panes;

import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.views.fx.PictureView;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Placeholder;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.picture.PictureContext;
import java.util.function.Function;
import javafx.beans.value.ObservableValue;
import javafx.scene.layout.BorderPane;
import org.jspecify.annotations.Nullable;

/// A picture of the active document, under a bar of options if it has any.
public abstract class PicturePane extends BorderPane {
  private final PictureView view;

  PicturePane(Workspace workspace, ObservableValue<Theme> theme) {
    view =
        new PictureView(
            (width, height) ->
                picture(workspace.viewState().getValue(), theme.getValue(), width, height),
            theme,
            workspace::pick);
    setCenter(view);
    setMinSize(0, 0);
    workspace.viewState().addListener((_, _, _) -> view.refresh());
    workspace.active().addListener((_, _, _) -> view.fit());
  }

  public final PictureView view() {
    return view;
  }

  @Override
  public final void requestFocus() {
    view.requestFocus();
  }

  abstract Picture picture(PictureContext context);

  private Picture picture(@Nullable ViewState here, Theme theme, double width, double height) {
    return here == null
        ? Placeholder.notYet(theme, width, height)
        : picture(new PictureContext(here.moment(), here.selection(), theme, width, height));
  }

  /// A pane with no options.
  static PicturePane of(
      Workspace workspace, ObservableValue<Theme> theme, Function<PictureContext, Picture> source) {
    return new PicturePane(workspace, theme) {
      @Override
      Picture picture(PictureContext context) {
        return source.apply(context);
      }
    };
  }
}
