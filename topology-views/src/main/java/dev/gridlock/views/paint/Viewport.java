package dev.gridlock.views.paint;

/// What is in view of a sheet. It cannot be moved or zoomed beyond the sheet's limits.
///
/// @param left how many pixels of the zoomed sheet lie left of the window
public record Viewport(Sheet sheet, double zoomX, double zoomY, double left, double top) {
  public Viewport {
    zoomX = Math.clamp(zoomX, 1, sheet.maxZoomX());
    zoomY = Math.clamp(zoomY, 1, sheet.maxZoomY());
    left = Math.clamp(left, 0, Math.max(0, sheet.width() * zoomX - sheet.window().width()));
    top = Math.clamp(top, 0, Math.max(0, sheet.height() * zoomY - sheet.window().height()));
  }

  public static Viewport of(Sheet sheet) {
    return new Viewport(sheet, 1, 1, 0, 0);
  }

  /// The same view of a sheet that has been laid out anew.
  public Viewport on(Sheet other) {
    return new Viewport(
        other,
        zoomX,
        zoomY,
        left * other.width() / sheet.width(),
        top * other.height() / sheet.height());
  }

  public Box window() {
    return sheet.window();
  }

  /// Where a point of the sheet appears.
  public double x(double sheetX) {
    return window().x() + sheetX * zoomX - left;
  }

  public double y(double sheetY) {
    return window().y() + sheetY * zoomY - top;
  }

  /// Which point of the sheet appears here.
  public double sheetX(double x) {
    return (x - window().x() + left) / zoomX;
  }

  public double sheetY(double y) {
    return (y - window().y() + top) / zoomY;
  }

  public Box shown(Box onSheet) {
    return new Box(
        x(onSheet.x()), y(onSheet.y()), onSheet.width() * zoomX, onSheet.height() * zoomY);
  }

  /// With the sheet dragged by this many pixels.
  public Viewport panned(double dx, double dy) {
    return new Viewport(sheet, zoomX, zoomY, left - dx, top - dy);
  }

  /// Zoomed so that whatever is at `x`, `y` stays there.
  public Viewport zoomed(double factorX, double factorY, double x, double y) {
    Viewport zoomed = new Viewport(sheet, zoomX * factorX, zoomY * factorY, 0, 0);
    return zoomed.panned(x - zoomed.x(sheetX(x)), y - zoomed.y(sheetY(y)));
  }

  /// Zoomed and moved so that this part of the sheet fills the window, as far as it can.
  public Viewport filledWith(Box onSheet) {
    Viewport zoomed =
        new Viewport(
            sheet, window().width() / onSheet.width(), window().height() / onSheet.height(), 0, 0);
    return zoomed.panned(
        window().centreX() - zoomed.x(onSheet.centreX()),
        window().centreY() - zoomed.y(onSheet.centreY()));
  }

  /// Moved, if need be, to bring this part of the sheet into view.
  public Viewport revealing(Box onSheet) {
    Box box = shown(onSheet);
    Box window = window();
    return panned(
        shift(box.x(), box.right(), window.x(), window.right()),
        shift(box.y(), box.bottom(), window.y(), window.bottom()));
  }

  private static double shift(double from, double to, double least, double most) {
    boolean inside = from >= least && to <= most;
    boolean covers = to - from > most - least && from < most && to > least;
    return inside || covers ? 0 : (least + most - from - to) / 2;
  }
}
