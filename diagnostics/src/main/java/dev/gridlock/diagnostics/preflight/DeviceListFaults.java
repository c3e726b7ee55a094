package dev.gridlock.diagnostics.preflight;

import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.host.Setting;
import dev.gridlock.diagnostics.nccl.NameList;
import dev.gridlock.simulator.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/// What goes wrong alike in the lists of interfaces and of RDMA devices.
final class DeviceListFaults {
  private DeviceListFaults() {}

  /// Why the way that the list is written keeps it from matching.
  static List<String> slips(String value) {
    Map<String, String> slips = new LinkedHashMap<>();
    slips.put("[*?\\[]", "There are no wildcards: each name is a prefix already.");
    slips.put("\r", "It ends in a carriage return; save the file with Unix line ends.");
    slips.put("[ \t\u00A0]", "Blanks are part of a name; only a comma separates two.");
    slips.put("[\"']", "The quotes are part of the name.");
    slips.put(";", "Only a comma separates two names.");
    slips.put(
        ".\\^|[^^]=",
        "`^` and `=` count only at the very start, in that order, for the whole list.");
    return slips.entrySet().stream()
        .filter(slip -> Pattern.compile(slip.getKey()).matcher(value).find())
        .map(Map.Entry::getValue)
        .toList();
  }

  /// Notes a full name that is also the prefix of another, and a name that matches nothing.
  static void review(
      Host host, Setting setting, NameList list, List<String> present, FindingCollector collector) {
    List<String> absent = new ArrayList<>();
    for (NameList.Item item : list.items()) {
      List<String> named =
          present.stream().filter(name -> list.names(item, name, NameList.ANY_PORT)).toList();
      List<String> unasked =
          named.stream()
              .filter(name -> list.items().stream().noneMatch(other -> other.name().equals(name)))
              .toList();
      if (named.isEmpty()) {
        absent.add("`" + Setting.visible(item.name()) + "`");
      } else if (named.contains(item.name()) && !unasked.isEmpty()) {
        collector.note(
            host,
            setting
                + " also "
                + (list.excludes() ? "excludes " : "matches ")
                + Words.series(unasked, "and")
                + ", because names are prefixes. Start the list with `"
                + (list.excludes() ? "^=" : "=")
                + "` to match whole names");
      }
    }
    List<String> slips = slips(setting.value());
    if (!absent.isEmpty() && !(list.excludes() && slips.isEmpty())) {
      collector.note(
          host,
          (setting
                  + " lists "
                  + Words.series(absent, "and")
                  + ", which NCCL cannot use there. "
                  + String.join(" ", slips))
              .strip());
    }
  }
}
