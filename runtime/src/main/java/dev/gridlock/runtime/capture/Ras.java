package dev.gridlock.runtime.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Asks NCCL's RAS service for its report, as `ncclras -v` does.
public final class Ras {
  public static final String ADDRESS = "NCCL_RAS_ADDR";
  private static final int PATIENCE_MILLIS = 15_000;
  private static final int MAX_BYTES = 64 << 20;

  private Ras() {}

  /// Empty unless one of these processes listens on this host at the port of `address`.
  public static Optional<String> report(String address, List<ProcessHandle> job) {
    Matcher port = Pattern.compile(":(\\d{1,5})$").matcher(address);
    if (!port.find() || !listens(job, Integer.parseInt(port.group(1)))) {
      return Optional.empty();
    }
    for (InetAddress loopback :
        List.of(InetAddress.ofLiteral("127.0.0.1"), InetAddress.ofLiteral("::1"))) {
      try (Socket socket = new Socket(loopback, Integer.parseInt(port.group(1)))) {
        socket.setSoTimeout(PATIENCE_MILLIS);
        socket.getOutputStream().write("verbose status\n".getBytes(UTF_8));
        return Optional.of(new String(socket.getInputStream().readNBytes(MAX_BYTES), UTF_8));
      } catch (IOException _) {
        // It listens on one of the two.
      }
    }
    return Optional.empty();
  }

  private static boolean listens(List<ProcessHandle> job, int port) {
    List<String> sockets =
        (Proc.text("net/tcp") + Proc.text("net/tcp6"))
            .lines()
            .map(line -> List.of(line.strip().split("\\s+")))
            .filter(
                fields ->
                    fields.size() > 9
                        && fields.get(1).endsWith(":%04X".formatted(port))
                        && fields.get(3).equals("0A"))
            .map(fields -> "socket:[" + fields.get(9) + "]")
            .toList();
    return job.stream()
        .anyMatch(process -> !Collections.disjoint(Proc.openFiles(process.pid()), sockets));
  }
}
