package dev.gridlock.runtime.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class WorkerAcceptorTest {
  @Test
  void admitsOnlyThoseWhoHoldTheSecret() throws Exception {
    try (WorkerAcceptor acceptor = new WorkerAcceptor(1, false);
        Socket silent =
            new Socket(InetAddress.getLoopbackAddress(), acceptor.credentials().port())) {
      HubCredentials real = acceptor.credentials();
      assertThat(real.addresses()).containsExactly(silent.getInetAddress().getHostAddress());

      assertThatThrownBy(
              () ->
                  Connection.connect(new HubCredentials(real.addresses(), real.port(), "a guess")))
          .hasMessageContaining("secret");

      try (Connection worker = Connection.connect(real)) {
        worker.send(new Message.Hello(0, "invited", "", "", ""));
        assertThat(acceptor.admitAll(() -> {}))
            .extracting(accepted -> accepted.hello().host())
            .containsExactly("invited");
      }
    }
  }

  @Test
  void onlyItsOwnerCanReadTheRendezvousFile(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("rendezvous");
    HubCredentials credentials = new HubCredentials(List.of("127.0.0.1"), 1, "secret");

    credentials.publish(file);

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(HubCredentials.parse(Files.readAllBytes(file))).isEqualTo(credentials);
  }
}
