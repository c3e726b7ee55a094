package dev.gridlock.views.fx;

import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Raster;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.TextStyle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javafx.geometry.Point2D;
import javafx.scene.canvas.Canvas;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.image.PixelFormat;
import javafx.scene.image.WritableImage;
import javafx.scene.paint.Color;
import javafx.scene.shape.StrokeLineCap;
import javafx.scene.shape.StrokeLineJoin;
import javafx.scene.text.TextAlignment;
import javafx.scene.transform.Affine;
import org.jspecify.annotations.Nullable;

/// Paints on a JavaFX canvas, and remembers which regions answer the pointer.
final class CanvasPainter implements Painter {
  private static final double[] NO_DASHES = {};

  /// A box of more than this many radii is mostly its middle.
  private static final double WIDE = 10;

  /// A region as it appears, and how to get from there back to the picture's own coordinates.
  private record Region(Box clip, Box box, Affine transform, Spot.Probe probe) {}

  private final GraphicsContext graphics;
  private final List<Region> regions = new ArrayList<>();
  private final List<WritableImage> images = new ArrayList<>();

  /// What each of the images holds.
  private final Map<WritableImage, Raster> contents = new HashMap<>();

  private int imagesUsed;
  private double scale = 1;
  private Box clip = new Box(0, 0, 0, 0);

  CanvasPainter(Canvas canvas) {
    graphics = canvas.getGraphicsContext2D();
    graphics.setLineCap(StrokeLineCap.ROUND);
    graphics.setLineJoin(StrokeLineJoin.ROUND);
    graphics.setImageSmoothing(false);
  }

  /// Starts a new frame.
  void clear(int background) {
    regions.clear();
    imagesUsed = 0;
    clip = new Box(0, 0, graphics.getCanvas().getWidth(), graphics.getCanvas().getHeight());
    fill(clip, 0, background);
  }

  @Nullable Spot spotAt(double x, double y) {
    for (Region region : regions.reversed()) {
      Affine transform = region.transform();
      double ownX = (x - transform.getTx()) / transform.getMxx();
      double ownY = (y - transform.getTy()) / transform.getMyy();
      if (region.clip().contains(x, y) && region.box().contains(ownX, ownY)) {
        return region.probe().at(ownX, ownY);
      }
    }
    return null;
  }

  @Override
  public void fill(Box box, double radius, int colour) {
    graphics.setFill(colour(colour));
    if (radius <= 0) {
      graphics.fillRect(box.x(), box.y(), box.width(), box.height());
    } else if (box.width() > WIDE * Math.ceil(radius)
        && colour >>> 24 == 0xFF
        && scale == 1
        && box.equals(box.snapped())) {
      // Without a GPU, a rounded pixel costs many times a square one, so only the ends are rounded.
      double end = 2 * Math.ceil(radius);
      fill(new Box(box.x(), box.y(), end, box.height()), radius, colour);
      fill(new Box(box.right() - end, box.y(), end, box.height()), radius, colour);
      graphics.fillRect(box.x() + end / 2, box.y(), box.width() - end, box.height());
    } else {
      graphics.fillRoundRect(box.x(), box.y(), box.width(), box.height(), 2 * radius, 2 * radius);
    }
  }

  @Override
  public void outline(Box box, double radius, Pen pen) {
    use(pen);
    Box line = box.inset(pen.width() / 2);
    double arc = Math.max(0, 2 * radius - pen.width());
    graphics.strokeRoundRect(line.x(), line.y(), line.width(), line.height(), arc, arc);
  }

  @Override
  public void polygon(int colour, double... points) {
    graphics.setFill(colour(colour));
    trace(points);
    graphics.fill();
  }

  @Override
  public void line(Pen pen, double... points) {
    use(pen);
    trace(points);
    graphics.stroke();
  }

  @Override
  public void text(String text, double x, double y, TextStyle type, int colour, Align align) {

    graphics.setFill(colour(colour));
    graphics.setTextAlign(
        switch (align) {
          case LEFT -> TextAlignment.LEFT;
          case CENTRE -> TextAlignment.CENTER;
          case RIGHT -> TextAlignment.RIGHT;
        });
    if (scale == 1) {
      graphics.setFont(Fonts.of(type));
      graphics.fillText(text, x, type.baseline(y));
      return;
    }
    // Scaled letters would be traced anew in every frame, where those of another size are cached.
    Affine transform = graphics.getTransform();
    Point2D at = transform.transform(x, y);
    TextStyle sized = new TextStyle(type.face(), Math.floor(4 * scale * type.size()) / 4);
    graphics.setTransform(1, 0, 0, 1, 0, 0);
    graphics.setFont(Fonts.of(sized));
    graphics.fillText(text, at.getX(), sized.baseline(at.getY()));
    graphics.setTransform(transform);
  }

  /// Images are kept from frame to frame: making one costs more than filling it.
  @Override
  public void raster(Raster raster) {
    Box area = raster.area();
    int width = (int) area.width();
    int height = (int) area.height();
    if (imagesUsed == images.size()) {
      images.add(new WritableImage(width, height));
    }
    WritableImage image = images.get(imagesUsed);
    if (image.getWidth() != width || image.getHeight() != height) {
      contents.remove(image);
      image = new WritableImage(width, height);
      images.set(imagesUsed, image);
    }
    imagesUsed++;
    if (!raster.equals(contents.put(image, raster))) {
      image
          .getPixelWriter()
          .setPixels(
              0, 0, width, height, PixelFormat.getIntArgbPreInstance(), raster.pixels(), 0, width);
    }
    graphics.drawImage(image, area.x(), area.y());
  }

  @Override
  public void clipped(Box box, Runnable drawing) {
    Box outer = clip;
    clip = box.snapped();
    graphics.save();
    graphics.beginPath();
    graphics.rect(clip.x(), clip.y(), clip.width(), clip.height());
    graphics.clip();
    drawing.run();
    graphics.restore();
    clip = outer;
  }

  @Override
  public void scaled(double factor, double x, double y, Runnable drawing) {
    Affine outer = graphics.getTransform();
    double outerScale = scale;
    scale *= factor;
    graphics.transform(factor, 0, 0, factor, x, y);
    drawing.run();
    scale = outerScale;
    graphics.setTransform(outer);
  }

  @Override
  public void spot(Box box, Spot.Probe probe) {
    regions.add(new Region(clip, box, graphics.getTransform(), probe));
  }

  private void use(Pen pen) {
    graphics.setStroke(colour(pen.colour()));
    graphics.setLineWidth(pen.width());
    graphics.setLineDashes(
        pen.dashed() ? new double[] {pen.width(), 2.2 * pen.width()} : NO_DASHES);
  }

  private void trace(double[] points) {
    graphics.beginPath();
    graphics.moveTo(points[0], points[1]);
    for (int at = 2; at < points.length; at += 2) {
      graphics.lineTo(points[at], points[at + 1]);
    }
  }

  private static Color colour(int argb) {
    return Color.rgb(argb >> 16 & 0xFF, argb >> 8 & 0xFF, argb & 0xFF, (argb >>> 24) / 255.0);
  }
}
