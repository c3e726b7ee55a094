package dev.gridlock.app.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gridlock.app.Installation;
import dev.gridlock.simulator.Credentials;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.commons.text.StringEscapeUtils;

/// A self-contained web page. All text is escaped, and the page may run and load nothing.
final class Page {
  private final StringBuilder html = new StringBuilder();

  private Page() {}

  /// Some elements, for [#markup] to put into a page.
  static Page fragment() {
    return new Page();
  }

  Page(String title) {
    html.append("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n")
        .append(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n")
        .append("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n")
        .append(
            "<title>"
                + StringEscapeUtils.escapeHtml4(title)
                + "</title>\n<style>\n"
                + style()
                + "</style>\n<main>\n");
  }

  private static String style() {
    try (InputStream in = requireNonNull(Page.class.getResourceAsStream("page.css"))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Page open(String tag, String styleClass) {
    return markup("<" + tag + (styleClass.isEmpty() ? "" : " class=\"" + styleClass + "\"") + ">");
  }

  Page close(String tag) {
    return markup("</" + tag + ">\n");
  }

  Page element(String tag, String text) {
    return element(tag, "", text);
  }

  /// What the text has in backticks is set as code, except in preformatted text.
  Page element(String tag, String styleClass, String text) {
    String escaped = StringEscapeUtils.escapeHtml4(Credentials.masked(text));
    return open(tag, styleClass)
        .markup(
            tag.equals("pre") || tag.equals("samp")
                ? escaped
                : escaped.replaceAll("`([^`]+)`", "<code>$1</code>"))
        .close(tag);
  }

  /// A picture keeps a size at which it can be read; on a narrow screen, it scrolls.
  Page picture(String heading, String svg) {
    return element("h2", heading).open("div", "scroll").markup(svg).close("div");
  }

  /// Markup that Gridlock made itself.
  Page markup(String trusted) {
    html.append(trusted);
    return this;
  }

  Page list(String heading, List<?> items) {
    if (!items.isEmpty()) {
      element("h2", heading).open("ul", "");
      items.forEach(item -> element("li", item.toString()));
      close("ul");
    }
    return this;
  }

  /// The first row is the heading. `styleOfRow` counts the others from 0.
  Page table(List<List<String>> rows, IntFunction<String> styleOfRow) {
    open("div", "scroll").open("table", "");
    for (int row = 0; row < rows.size(); row++) {
      String tag = row == 0 ? "th" : "td";
      open("tr", row == 0 ? "" : styleOfRow.apply(row - 1));
      rows.get(row).forEach(cell -> element(tag, cell));
      close("tr");
    }
    return close("table").close("div");
  }

  String finish() {
    String now =
        ZonedDateTime.now(ZoneOffset.UTC)
            .format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm 'UTC'"));
    return element("footer", "muted", "Written by " + Installation.VERSION + " on " + now + ".")
        .close("main")
        .close("html")
        .html
        .toString();
  }

  @Override
  public String toString() {
    return html.toString();
  }
}
