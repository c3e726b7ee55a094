package dev.gridlock.runtime.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/// Where the hub listens, and the secret that gets a worker in.
record HubCredentials(List<String> addresses, int port, String secret) {
  private static final byte[] START = "{\"addresses\":".getBytes(UTF_8);

  static HubCredentials to(ServerSocket server) throws IOException {
    byte[] secret = new byte[32];
    new SecureRandom().nextBytes(secret);
    Stream<InetAddress> addresses =
        server.getInetAddress().isLoopbackAddress()
            ? Stream.of(server.getInetAddress())
            : NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                .sorted(Comparator.comparingInt(address -> address.getAddress().length));
    return new HubCredentials(
        addresses.map(address -> address.getHostAddress().replaceFirst("%.*", "")).toList(),
        server.getLocalPort(),
        HexFormat.of().formatHex(secret));
  }

  static HubCredentials parse(byte[] json) {
    return JsonMapper.shared().readValue(json, HubCredentials.class);
  }

  byte[] json() {
    return JsonMapper.shared().writeValueAsBytes(this);
  }

  /// Refuses a rendezvous file that cannot be written, or would replace something else.
  static void checkPlace(Path file) {
    if (!Files.isWritable(requireNonNull(file.toAbsolutePath().getParent()))) {
      throw new InputException(
          "cannot write the rendezvous file " + file + "; name a shared place with --rendezvous");
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] head = in.readNBytes(START.length);
      if (head.length > 0 && !Arrays.equals(head, START)) {
        throw new InputException(file + " exists and is no rendezvous file; name another");
      }
    } catch (NoSuchFileException _) {
      // As it usually is.
    } catch (IOException e) {
      throw InputException.cannot("replace", file, e);
    }
  }

  /// The file appears whole, and only its owner can read it.
  void publish(Path file) {
    checkPlace(file);
    try {
      Path draft =
          Files.createTempFile(requireNonNull(file.toAbsolutePath().getParent()), ".gridlock", "");
      draft.toFile().deleteOnExit();
      file.toFile().deleteOnExit();
      Files.write(draft, json());
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw InputException.cannot("write the rendezvous file", file, e);
    }
  }
}
