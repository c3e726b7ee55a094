package dev.gridlock.diagnostics.identity;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Gives each host one name, whether a line has its short name, its full name or its address.
final class Hosts {
  private static final Pattern ADDRESS = Pattern.compile("[\\d.]+|.*:.*");
  private static final Pattern WORD = Pattern.compile("[A-Za-z\\d]+");

  private final Set<String> names = new HashSet<>();
  private final Map<String, Set<String>> byAddress = new HashMap<>();
  private final Map<String, String> inPaths = new HashMap<>();

  Hosts(Evidence evidence) {
    evidence.processes().forEach(process -> names.add(process.emitter().host()));
    for (Fact fact : evidence.facts(FactType.INTERFACE)) {
      String address = fact.value().substring(fact.value().indexOf(':') + 1);
      byAddress.computeIfAbsent(address, _ -> new HashSet<>()).add(fact.emitter().host());
    }
  }

  /// Empty for an address that is not one known host's.
  String name(String host) {
    if (host.isEmpty() || names.contains(host)) {
      return host;
    }
    if (host.equals("localhost") && !names.isEmpty()) {
      return "";
    }
    if (ADDRESS.matcher(host).matches()) {
      Set<String> owners = byAddress.getOrDefault(host, Set.of());
      return owners.size() == 1 ? owners.iterator().next() : "";
    }
    // Other output may be glued to the front of a name.
    String local = host.split("\\.", 2)[0];
    return IntStream.range(0, local.length())
        .mapToObj(local::substring)
        .filter(names::contains)
        .findFirst()
        .orElse(local);
  }

  /// The known host whose name stands in a file's path, as in `dmesg-node7.txt`, or empty.
  String inPath(String file) {
    return inPaths.computeIfAbsent(file, this::findInPath);
  }

  private String findInPath(String file) {
    var words = WORD.matcher(file).results().toList();
    String found = "";
    for (int first = 0; first < words.size(); first++) {
      for (int last = first; last < Math.min(words.size(), first + 8); last++) {
        String candidate = file.substring(words.get(first).start(), words.get(last).end());
        found = names.contains(candidate) ? candidate : found;
      }
    }
    return found;
  }
}
