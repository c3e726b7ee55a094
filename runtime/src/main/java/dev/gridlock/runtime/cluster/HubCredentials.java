package dev.gridlock.runtime.cluster;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/// Where the hub listens, and the secret that gets a worker in.
record HubCredentials(List<String> addresses, int port, String secret) {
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

  /// The file appears whole, and only its owner can read it.
  void publish(Path file) {
    try {
      Path draft =
          Files.createTempFile(requireNonNull(file.toAbsolutePath().getParent()), ".gridlock", "");
      Files.write(draft, json());
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw InputException.cannot("write the rendezvous file", file, e);
    }
  }
}
