package dev.gridlock.app.report;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Finds the names of hosts in text, the job's own and any others, and replaces them.
final class HostNames {
  private static final String NAME = "[A-Za-z0-9][\\w.-]{0,252}";
  private static final String ANY = "([A-Za-z][\\w.-]{0,252})";

  /// Where logs name a host that need not be one of the job's. Each has the name as its only group.
  private static final List<Pattern> NAMED_HOSTS =
      Stream.of(
              // Before a pid and a thread, or before a port.
              "(?<![\\w.-])"
                  + ANY
                  + "(?::\\d+:\\d+ |<\\d+>|:[1-9]\\d{3,4}\\b(?<!\\.(?:py|cc|cu):\\d{4})(?<!\\.[ch]pp:\\d{4})(?<!\\.c:\\d{4}))",
              "(?:to|on|for) \\('?" + ANY + "'?, \\d{4,5}\\)",
              // Where launchers and the kernel put one.
              "(?:\\[pod/|\\w@|tcp://|srun: error: (?=\\S+: task)|RUNNING AT |\\d ON )" + ANY,
              "(?<![\\w.-])" + ANY + " kernel: ",
              // What a resolver or ssh says.
              "(?i)(?:resolve(?: host(?:name)?)?:? (?!host)(?=['\"]|\\S+(?::|$))|resolve host(?:name)?:? |unknown host:? |UnknownHostException: |connect to host |addresses of \\()['\"]?"
                  + ANY,
              "(?i)connect\\w{0,4} (?:to|with|from) "
                  + ANY
                  + "(?: port | failed| refused| timed out| closed)",
              // Numbered as pods and nodes are, whatever stands around it.
              "(?<![\\w./-])(?!(?:utf|sha|iso|x86|slurm|gridlock|attempt|rank|version|cudecomp)-)([a-z][a-z0-9]+(?:-[a-z0-9]+){0,12}-[a-z]{0,2}\\d+)(?![\\w-]|\\.\\d)",
              // A pod of a deployment.
              "(?<![\\w./-])([a-z][a-z0-9-]{0,62}-(?=[a-z]{0,9}\\d)[a-z0-9]{8,10}-[a-z0-9]{5})(?![\\w-])",
              // As the value of a setting.
              "(?i)(?:host|hostname|addr|endpoint|nodelist|nodename)(?:=['\"]?|['\"]? {0,8}: (?:['\"]|(?=[\\w-]{0,62}\\d)))"
                  + ANY,
              // After a word that announces one, if it has a digit, as few ordinary words do.
              "(?i)\\b(?:nodes?|hosts?|hostname|peer|server|machine|pod|on|reach|resolve|connect\\w{0,4} (?:to|with|from)) ['\"]?(?=[\\w-]{0,62}\\d)"
                  + ANY)
          .map(Pattern::compile)
          .toList();

  /// Such words follow `on` too.
  private static final Pattern DEVICE =
      Pattern.compile(
          "(?:cuda|eth|ib|mlx\\d_|ens?p?|bond|docker|sm_|x86_|rank|gpu)\\d+(?:s\\d+)?|(?:en[opsx]|ib[ps]|hsn|rdmap?)\\d[a-z\\d]*|localhost|peer|remote|server|host|store");

  private static final Pattern QUALIFIED_HOST =
      Pattern.compile(
          "(?i)(?<![\\w.-])[a-z0-9][\\w-]*(?:\\.[\\w-]+){0,8}\\.(?:com|org|net|edu|gov|mil|int|local|localdomain|internal|intra|lan|corp|home|cloud|cluster|svc|hpc"
              + "|io|ai|co|dev|app|tech|info|biz|xyz|example|test|eu|uk|de|fr|ch|jp|cn|us|ca|au|in|kr|sg|tw|hk|ru|it|es|nl|se|fi|no|dk|at|be|cz|il|br|sa|ae|nz|ie)(?![\\w.-]*\\w)");
  private static final Pattern WORD = Pattern.compile(NAME);
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  /// Slurm's way to write several hosts: `gpu[01-04,09]`.
  private static final Pattern HOST_RANGE =
      Pattern.compile("(?<![\\w.-])([A-Za-z][\\w-]{0,62})\\[\\d[\\d,-]{0,999}]");

  private final Map<String, String> hosts = new HashMap<>();
  private final Set<String> families = new HashSet<>();

  void add(String name) {
    if (!name.isEmpty() && !name.matches("[\\d.]+|.*:.*")) {
      standIn(shortName(name));
      families.add(family(shortName(name)));
    }
  }

  void learn(String text) {
    NAMED_HOSTS.stream()
        .flatMap(place -> place.matcher(text).results())
        .map(match -> match.group(1))
        .filter(name -> !DEVICE.matcher(shortName(name)).matches())
        .forEach(this::add);
  }

  String replace(String original) {
    String text =
        HOST_RANGE
            .matcher(original)
            .replaceAll(
                match ->
                    families.contains(family(match.group(1).toLowerCase(Locale.ROOT) + "0"))
                            || match.group().matches(".*\\[.*(?:\\d-\\d|0\\d).*")
                        ? "hosts"
                        : match.group());
    return WORD.matcher(text).replaceAll(match -> Matcher.quoteReplacement(word(match.group())));
  }

  private String word(String word) {
    String replaced = withoutHosts(word);
    // Its first label, such as `api`, may be an ordinary word elsewhere.
    return replaced.equals(word)
        ? QUALIFIED_HOST
            .matcher(word)
            .replaceAll(match -> standIn(match.group().toLowerCase(Locale.ROOT)))
        : replaced;
  }

  /// The hosts of one cluster differ only in their numbers.
  private static String family(String name) {
    return NUMBER.matcher(name).replaceAll("#");
  }

  private @Nullable String hostStandIn(String name) {
    return hosts.containsKey(name) || families.contains(family(name)) ? standIn(name) : null;
  }

  private static String shortName(String name) {
    return name.replaceFirst("\\..*", "").toLowerCase(Locale.ROOT);
  }

  /// A host may stand alone, have a domain, or be part of a file's name, as in `nccl.gpu7.412.log`.
  private String withoutHosts(String word) {
    String lower = word.toLowerCase(Locale.ROOT);
    for (int start = 0; start < word.length(); start++) {
      for (int end = word.length(); end > start && isBoundary(word, start - 1); end--) {
        String standIn = isBoundary(word, end) ? hostStandIn(lower.substring(start, end)) : null;
        if (standIn != null) {
          String rest =
              word.substring(end)
                  .replaceFirst(
                      "^(\\.(?!(?:log|txt|out|err|json|gz|zip|tar)\\b)[A-Za-z][\\w-]*)+", "");
          return word.substring(0, start) + standIn + withoutHosts(rest);
        }
      }
    }
    return word;
  }

  private static boolean isBoundary(String word, int index) {
    return index < 0 || index == word.length() || !Character.isLetterOrDigit(word.charAt(index));
  }

  private String standIn(String name) {
    return hosts.computeIfAbsent(name, _ -> "host" + hosts.size());
  }
}
