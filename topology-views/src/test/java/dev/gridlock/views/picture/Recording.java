package dev.gridlock.views.picture;

import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Raster;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Viewport;
import java.util.ArrayList;
import java.util.List;

/// A painter that keeps the texts and the spots of a picture, and counts its shapes.
public final class Recording implements Painter {
  public record Words(String text, Box box, boolean clipped) {}

  private record Region(Box box, Spot.Probe probe, double scale, double x, double y) {}

  public final List<Words> texts = new ArrayList<>();
  public int shapes;
  private final List<Region> regions = new ArrayList<>();
  private double scale = 1;
  private double originX;
  private double originY;
  private boolean clipping;

  public static Recording of(Picture picture, Viewport viewport) {
    Recording recording = new Recording();
    picture.paint(recording, viewport);
    return recording;
  }

  public static Recording of(Picture picture) {
    return of(picture, Viewport.of(picture.sheet()));
  }

  public List<String> words() {
    return texts.stream().map(Words::text).toList();
  }

  /// What a click on the first text that reads so would hit.
  public Spot under(String text) {
    Box box = texts.get(words().indexOf(text)).box();
    for (Region region : regions.reversed()) {
      double x = (box.centreX() - region.x()) / region.scale();
      double y = (box.centreY() - region.y()) / region.scale();
      if (region.box().contains(x, y)) {
        return region.probe().at(x, y);
      }
    }
    return null;
  }

  @Override
  public void text(String text, double x, double y, TextStyle type, int colour, Align align) {
    double width = type.width(text);
    double centre = x + (align == Align.LEFT ? width / 2 : align == Align.RIGHT ? -width / 2 : 0);
    if (!text.isBlank()) {
      texts.add(
          new Words(
              text,
              Box.around(
                  originX + centre * scale,
                  originY + y * scale,
                  width * scale,
                  type.size() * 0.8 * scale),
              clipping));
    }
  }

  @Override
  public void scaled(double factor, double x, double y, Runnable drawing) {
    double[] outer = {scale, originX, originY};
    originX += x * scale;
    originY += y * scale;
    scale *= factor;
    drawing.run();
    scale = outer[0];
    originX = outer[1];
    originY = outer[2];
  }

  @Override
  public void clipped(Box box, Runnable drawing) {
    boolean outer = clipping;
    clipping = true;
    drawing.run();
    clipping = outer;
  }

  @Override
  public void spot(Box box, Spot.Probe probe) {
    regions.add(new Region(box, probe, scale, originX, originY));
  }

  @Override
  public void fill(Box box, double radius, int colour) {
    shapes++;
  }

  @Override
  public void outline(Box box, double radius, Pen pen) {
    shapes++;
  }

  @Override
  public void polygon(int colour, double... points) {
    shapes++;
  }

  @Override
  public void line(Pen pen, double... points) {
    shapes++;
  }

  @Override
  public void raster(Raster raster) {
    shapes++;
  }
}
