package dev.gridlock.views.fx;

import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Sheet;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.replay.Seek;
import java.util.function.Consumer;
import javafx.beans.value.ObservableValue;
import javafx.geometry.Point2D;
import javafx.scene.Cursor;
import javafx.scene.canvas.Canvas;
import javafx.scene.control.Label;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseButton;
import javafx.scene.input.MouseEvent;
import javafx.scene.input.ScrollEvent;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/// Shows any [Picture]. The wheel zooms or scrolls it, a drag pans it, and the keyboard does both
/// and moves the selection. However often it changes, it is painted at most once a frame, and not
/// at all while it is hidden.
public final class PictureView extends Region {
  private static final double ZOOM_STEP = 1.4;
  private static final double PAN_STEP = 80;

  /// Lays the picture out for a size.
  public interface Source {
    Picture picture(double width, double height);
  }

  private final Canvas canvas = new Canvas();
  private final CanvasPainter painter = new CanvasPainter(canvas);
  private final Label tip = new Label();
  private final Source source;
  private final ObservableValue<Theme> theme;
  private final Consumer<Target> onPick;
  private @Nullable Picture picture;
  private Viewport viewport = Viewport.of(Sheet.fixed(new Box(0, 0, 1, 1)));
  private @Nullable Box revealed;
  private boolean dirty;
  private Point2D pointer = Point2D.ZERO;
  private boolean scrubbing;
  private boolean wantsCloseUp;

  public PictureView(Source source, ObservableValue<Theme> theme, Consumer<Target> onPick) {
    this.source = source;
    this.theme = theme;
    this.onPick = onPick;
    getStyleClass().add("picture");
    tip.getStyleClass().add("picture-tip");
    tip.setVisible(false);
    tip.setMouseTransparent(true);
    getChildren().addAll(canvas, tip);
    setMinSize(0, 0);
    setPrefSize(400, 300);
    setFocusTraversable(true);
    theme.addListener(_ -> refresh());
    setOnMouseMoved(this::showTip);
    setOnMouseExited(_ -> tip.setVisible(false));
    setOnMousePressed(this::press);
    setOnMouseDragged(this::drag);
    setOnMouseClicked(this::click);
    setOnScroll(this::scroll);
    setOnZoom(
        event -> zoom(event.getZoomFactor(), event.getZoomFactor(), event.getX(), event.getY()));
    setOnKeyPressed(this::key);
  }

  /// Asks the source for the picture again before the next frame.
  public void refresh() {
    picture = null;
    requestLayout();
  }

  /// Zooms to the picture's close-up when it is next laid out.
  public void closeUp() {
    wantsCloseUp = true;
    refresh();
  }

  /// The latest that was laid out.
  public @Nullable Picture picture() {
    return picture;
  }

  /// Zooms all the way out.
  public void fit() {
    wantsCloseUp = false;
    show(Viewport.of(viewport.sheet()));
  }

  public void zoom(double factorX, double factorY, double x, double y) {
    boolean rigid = viewport.sheet().isRigid();
    double both = factorX == 1 ? factorY : factorX;
    show(viewport.zoomed(rigid ? both : factorX, rigid ? both : factorY, x, y));
  }

  public void pan(double dx, double dy) {
    show(viewport.panned(dx, dy));
  }

  public Viewport viewport() {
    return viewport;
  }

  /// What the latest frame has at this point.
  public @Nullable Spot spotAt(double x, double y) {
    return painter.spotAt(x, y);
  }

  @Override
  protected void layoutChildren() {
    if (getWidth() < 1 || getHeight() < 1) {
      return;
    }
    if (picture == null || canvas.getWidth() != getWidth() || canvas.getHeight() != getHeight()) {
      canvas.setWidth(getWidth());
      canvas.setHeight(getHeight());
      picture = source.picture(getWidth(), getHeight());
      viewport = viewport.on(picture.sheet());
      Box interest = picture.interest();
      if (interest != null && !interest.equals(revealed)) {
        viewport = viewport.revealing(interest);
      }
      Box closeUp = wantsCloseUp ? picture.closeUp() : null;
      viewport = closeUp == null ? viewport : viewport.filledWith(closeUp);
      wantsCloseUp = false;
      revealed = interest;
      dirty = true;
    }
    if (dirty) {
      dirty = false;
      painter.clear(theme.getValue().background);
      picture.paint(painter, viewport);
      paintScrollBars();
    }
    placeTip();
  }

  private void show(Viewport next) {
    tip.setVisible(false);
    if (!next.equals(viewport)) {
      viewport = next;
      dirty = true;
      requestLayout();
    }
  }

  /// Thin marks that show how much lies outside the window.
  private void paintScrollBars() {
    Box window = viewport.window();
    int colour = Theme.translucent(theme.getValue().muted, 0.6);
    double wide = window.width() / (viewport.sheet().width() * viewport.zoomX());
    double high = window.height() / (viewport.sheet().height() * viewport.zoomY());
    if (wide < 0.995) {
      double length = Math.max(24, wide * window.width());
      double x = viewport.left() * wide / (1 - wide) * (1 - length / window.width());
      painter.fill(new Box(window.x() + x, window.bottom() - 5, length, 4), 2, colour);
    }
    if (high < 0.995) {
      double length = Math.max(24, high * window.height());
      double y = viewport.top() * high / (1 - high) * (1 - length / window.height());
      painter.fill(new Box(getWidth() - 6, window.y() + y, 4, length), 2, colour);
    }
  }

  private void showTip(MouseEvent event) {
    pointer = new Point2D(event.getX(), event.getY());
    Spot spot = spotAt(event.getX(), event.getY());
    setCursor(spot == null ? Cursor.DEFAULT : Cursor.HAND);
    tip.setVisible(spot != null);
    tip.setText(spot == null ? "" : spot.tip());
    requestLayout();
  }

  private void placeTip() {
    double width = Math.min(tip.prefWidth(-1), getWidth() - 8);
    double height = tip.prefHeight(width);
    double below = pointer.getY() + 18;
    tip.resizeRelocate(
        Math.rint(Math.max(4, Math.min(pointer.getX() + 12, getWidth() - width - 4))),
        Math.rint(below + height < getHeight() ? below : Math.max(0, pointer.getY() - height - 8)),
        width,
        height);
  }

  private void press(MouseEvent event) {
    requestFocus();
    pointer = new Point2D(event.getX(), event.getY());
    Spot spot = spotAt(event.getX(), event.getY());
    scrubbing = spot != null && spot.target() instanceof Seek;
  }

  /// A drag that starts on a ruler moves through time; any other pans.
  private void drag(MouseEvent event) {
    if (scrubbing) {
      pick(event.getX(), pointer.getY());
    } else {
      pan(event.getX() - pointer.getX(), event.getY() - pointer.getY());
      pointer = new Point2D(event.getX(), event.getY());
    }
  }

  private void click(MouseEvent event) {
    if (event.isStillSincePress() && event.getButton() == MouseButton.PRIMARY) {
      pick(event.getX(), event.getY());
    }
  }

  private void pick(double x, double y) {
    tip.setVisible(false);
    Spot spot = spotAt(x, y);
    if (spot != null) {
      onPick.accept(spot.target());
    }
  }

  private void scroll(ScrollEvent event) {
    // With Shift held, the toolkit reports the wheel as horizontal.
    double turn = event.isShiftDown() ? event.getDeltaX() + event.getDeltaY() : event.getDeltaY();
    if (viewport.sheet().zooms() && turn != 0) {
      double factor = Math.pow(ZOOM_STEP, turn / 60);
      zoom(
          event.isAltDown() ? 1 : factor,
          event.isShiftDown() ? 1 : factor,
          event.getX(),
          event.getY());
    } else {
      pan(event.getDeltaX(), event.getDeltaY());
    }
    event.consume();
  }

  private void key(KeyEvent event) {
    if (event.isShortcutDown() || event.isAltDown() || picture == null) {
      return;
    }
    Box interest = picture.interest();
    Box centre = interest == null ? viewport.window() : viewport.shown(interest);
    if (!viewport.window().contains(centre.centreX(), centre.centreY())) {
      centre = viewport.window();
    }
    switch (event.getCode()) {
      case LEFT -> arrow(picture, event, -1, 0);
      case RIGHT -> arrow(picture, event, 1, 0);
      case UP -> arrow(picture, event, 0, -1);
      case DOWN -> arrow(picture, event, 0, 1);
      case PAGE_UP -> pan(0, viewport.window().height());
      case PAGE_DOWN -> pan(0, -viewport.window().height());
      case PLUS, ADD, EQUALS, W -> zoom(ZOOM_STEP, ZOOM_STEP, centre.centreX(), centre.centreY());
      case MINUS, SUBTRACT, S ->
          zoom(1 / ZOOM_STEP, 1 / ZOOM_STEP, centre.centreX(), centre.centreY());
      case A -> pan(PAN_STEP, 0);
      case D -> pan(-PAN_STEP, 0);
      case DIGIT0, NUMPAD0, HOME -> fit();
      default -> {
        return;
      }
    }
    event.consume();
  }

  private void arrow(Picture shown, KeyEvent event, int dx, int dy) {
    Target target = event.isShiftDown() ? null : shown.neighbour(dx, dy);
    if (target == null) {
      pan(-dx * PAN_STEP, -dy * PAN_STEP);
    } else {
      onPick.accept(target);
    }
  }
}
