package dev.gridlock.views.paint;

import java.util.List;

/// Stands in for a picture that has nothing to show, and says why.
public record Placeholder(String title, String detail, Theme theme, double width, double height)
    implements Picture {
  /// For any picture of a document that has no result.
  public static Placeholder notYet(Theme theme, double width, double height) {
    return new Placeholder(
        "Nothing to show yet", "The picture appears once the scenario runs.", theme, width, height);
  }

  @Override
  public Sheet sheet() {
    return Sheet.fixed(new Box(0, 0, width, height));
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    List<String> lines = TextStyle.BODY.wrap(detail, Math.min(380, width - 32));
    double y = height / 2 - 9 * lines.size() - 2;
    painter.text(
        TextStyle.TITLE.fit(title, width - 16),
        width / 2,
        y,
        TextStyle.TITLE,
        theme.text,
        Align.CENTRE);
    y += 4;
    for (String line : lines) {
      y += 18;
      painter.text(line, width / 2, y, TextStyle.BODY, theme.muted, Align.CENTRE);
    }
  }
}
