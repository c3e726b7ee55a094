package dev.gridlock.views.paint;

import java.util.Base64;
import java.util.StringJoiner;
import org.apache.commons.text.StringEscapeUtils;

/// Paints into SVG text that refers to nothing outside itself. It uses neither ids nor styles, so
/// several pictures can share one page.
public final class SvgPainter implements Painter {
  private static final String SANS = "Inter,Helvetica,Arial,sans-serif";
  private static final String MONO = "'JetBrains Mono',Menlo,Consolas,monospace";

  private final StringBuilder svg = new StringBuilder();

  /// Starts a picture whose `title` is read out in its place.
  public SvgPainter(String title, double width, double height) {
    open("svg").set("xmlns", "http://www.w3.org/2000/svg").set("role", "img");
    set("aria-label", title).set("width", width).set("height", height).set("font-family", SANS);
    set("viewBox", numbers(0, 0, width, height));
    set("stroke-linecap", "round").set("stroke-linejoin", "round");
    svg.append(">\n");
  }

  /// The whole `svg` element.
  public String finish() {
    return svg + "</svg>\n";
  }

  @Override
  public void fill(Box box, double radius, int colour) {
    open("rect").place(box).set("rx", radius).set("fill", Theme.css(colour)).close();
  }

  @Override
  public void outline(Box box, double radius, Pen pen) {
    double half = pen.width() / 2;
    open("rect").place(box.inset(half)).set("rx", Math.max(0, radius - half)).stroke(pen).close();
  }

  @Override
  public void polygon(int colour, double... points) {
    open("polygon").set("points", numbers(points)).set("fill", Theme.css(colour)).close();
  }

  @Override
  public void line(Pen pen, double... points) {
    open("polyline").set("points", numbers(points)).stroke(pen).close();
  }

  @Override
  public void text(String text, double x, double y, TextStyle type, int colour, Align align) {
    open("text").set("x", x).set("y", type.baseline(y));
    set("font-size", type.size()).set("fill", Theme.css(colour));
    switch (type.face()) {
      case STRONG -> set("font-weight", "600");
      case CODE -> set("font-family", MONO);
      case PLAIN -> {}
    }
    if (align != Align.LEFT) {
      set("text-anchor", align == Align.CENTRE ? "middle" : "end");
    }
    svg.append('>').append(escaped(text)).append("</text>\n");
  }

  @Override
  public void raster(Raster raster) {
    String png = Base64.getEncoder().encodeToString(raster.png());
    open("image").place(raster.area()).set("image-rendering", "pixelated");
    set("href", "data:image/png;base64," + png).close();
  }

  @Override
  public void clipped(Box box, Runnable drawing) {
    open("svg").place(box).set("viewBox", numbers(box.x(), box.y(), box.width(), box.height()));
    around("svg", drawing);
  }

  @Override
  public void scaled(double factor, double x, double y, Runnable drawing) {
    open("g").set("transform", "matrix(" + numbers(factor, 0, 0, factor, x, y) + ")");
    around("g", drawing);
  }

  /// A page has no selection to change.
  @Override
  public void spot(Box box, Spot.Probe probe) {}

  private void around(String element, Runnable drawing) {
    svg.append(">\n");
    drawing.run();
    svg.append("</").append(element).append(">\n");
  }

  private SvgPainter open(String element) {
    svg.append('<').append(element);
    return this;
  }

  private void close() {
    svg.append("/>\n");
  }

  private SvgPainter place(Box box) {
    return set("x", box.x())
        .set("y", box.y())
        .set("width", Math.max(0, box.width()))
        .set("height", Math.max(0, box.height()));
  }

  private SvgPainter stroke(Pen pen) {
    set("fill", "none").set("stroke", Theme.css(pen.colour())).set("stroke-width", pen.width());
    return pen.dashed() ? set("stroke-dasharray", numbers(pen.width(), 2.2 * pen.width())) : this;
  }

  private SvgPainter set(String name, double value) {
    return set(name, numbers(value));
  }

  private SvgPainter set(String name, String value) {
    svg.append(' ').append(name).append("=\"").append(escaped(value)).append('"');
    return this;
  }

  private static String numbers(double... values) {
    StringJoiner text = new StringJoiner(" ");
    for (double value : values) {
      long hundredths = Math.round(value * 100);
      text.add(
          hundredths % 100 == 0
              ? Long.toString(hundredths / 100)
              : Double.toString(hundredths / 100.0));
    }
    return text.toString();
  }

  private static String escaped(String text) {
    return StringEscapeUtils.escapeXml10(text);
  }
}
