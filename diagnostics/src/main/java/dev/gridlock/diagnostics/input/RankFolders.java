package dev.gridlock.diagnostics.input;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// What a file's name and folders say about the process that wrote it. Each answer is -1 if they
/// say nothing.
public final class RankFolders {
  /// `rank3/`, or `rank.3/` as Open MPI's `--output-filename` makes it.
  private static final Pattern RANK = Pattern.compile("(?is)(?:.*/)?rank[-_.]?(\\d{1,6})/.*");

  /// Torchrun's `--log-dir` has a folder for each host's run, each attempt and each local rank.
  private static final Pattern TORCHRUN =
      Pattern.compile("(?s)((?:.*/)?attempt_(\\d{1,4})/)(\\d{1,4})/[^/]*");

  private static final Pattern IN_NAME =
      Pattern.compile("(?is).*?(?<!local.)rank[-_.]?(\\d{1,6})(?!\\d)[^/]*");

  private RankFolders() {}

  /// The number after `rank` in the file's own name.
  public static int inName(String file) {
    return number(IN_NAME, file.substring(file.lastIndexOf('/') + 1), 1);
  }

  public static int rank(String file) {
    return number(RANK, file, 1);
  }

  public static int attempt(String file) {
    return number(TORCHRUN, file, 2);
  }

  /// The rank on its host.
  public static int localRank(String file) {
    return number(TORCHRUN, file, 3);
  }

  /// The folder that holds the local ranks of one host, or empty.
  public static String hostFolder(String file) {
    Matcher path = TORCHRUN.matcher(file);
    return path.matches() ? path.group(1) : "";
  }

  private static int number(Pattern pattern, String file, int group) {
    Matcher path = pattern.matcher(file);
    return path.matches() ? Integer.parseInt(path.group(group)) : -1;
  }
}
