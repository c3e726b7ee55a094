package dev.gridlock.views.paint;

/// A surface that a picture is drawn on.
public interface Painter {
  void fill(Box box, double radius, int colour);

  /// The line lies just inside the box.
  void outline(Box box, double radius, Pen pen);

  /// Points come as x, y, x, y and so on.
  void polygon(int colour, double... points);

  void line(Pen pen, double... points);

  /// One line of text, centred vertically on `y`.
  void text(String text, double x, double y, TextStyle type, int colour, Align align);

  /// The raster must not change afterwards.
  void raster(Raster raster);

  /// Drops whatever `drawing` puts outside the box.
  void clipped(Box box, Runnable drawing);

  /// Draws enlarged by `factor`, with the origin moved to `x`, `y`.
  void scaled(double factor, double x, double y, Runnable drawing);

  /// Lets a region answer the pointer. Later regions cover earlier ones.
  void spot(Box box, Spot.Probe probe);

  default void disc(double x, double y, double radius, int colour) {
    fill(Box.around(x, y, 2 * radius, 2 * radius), radius, colour);
  }

  default void ring(double x, double y, double radius, Pen pen) {
    outline(Box.around(x, y, 2 * radius, 2 * radius), radius, pen);
  }

  default void panel(Box box, double radius, int colour, Pen edge) {
    fill(box, radius, colour);
    outline(box, radius, edge);
  }
}
