package dev.gridlock.runtime.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.runtime.data.Buffer;
import dev.gridlock.runtime.data.StagingWindow;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import tools.jackson.databind.json.JsonMapper;

/// A connection between the hub and a worker, on which both have proved that they hold the secret.
/// Any thread may send; one receives.
final class Connection implements AutoCloseable {
  private static final int HANDSHAKE_MILLIS = 20_000;
  private static final int CONNECT_MILLIS = 2_000;
  private static final int NONCE_BYTES = 32;

  private final Socket socket;
  private final DataInputStream in;
  private final DataOutputStream out;

  private Connection(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    socket.setKeepAlive(true);
    socket.setSoTimeout(HANDSHAKE_MILLIS);
    this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    this.out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
  }

  /// The hub's side. The socket is closed if the other side fails the test.
  static Connection accept(Socket socket, String secret) throws IOException {
    return authenticated(socket, secret, "hub", "worker");
  }

  /// A worker's side. It tries each of the hub's addresses.
  static Connection connect(HubCredentials credentials) throws IOException {
    IOException failure = new IOException("the host of rank 0 has no network address");
    for (String address : credentials.addresses()) {
      Socket socket = new Socket();
      try {
        socket.connect(
            new InetSocketAddress(InetAddress.ofLiteral(address), credentials.port()),
            CONNECT_MILLIS);
        return authenticated(socket, credentials.secret(), "worker", "hub");
      } catch (IOException e) {
        socket.close();
        failure =
            new IOException(address + " port " + credentials.port() + ": " + e.getMessage(), e);
      }
    }
    throw failure;
  }

  /// Each side signs the other's random challenge, so the secret itself never travels.
  private static Connection authenticated(
      Socket socket, String secret, String role, String otherRole) throws IOException {
    try {
      Connection connection = new Connection(socket);
      byte[] challenge = new byte[NONCE_BYTES];
      new SecureRandom().nextBytes(challenge);
      byte[] proof = connection.swap(sign(secret, role, connection.swap(challenge)));
      if (!MessageDigest.isEqual(proof, sign(secret, otherRole, challenge))) {
        throw new IOException("the other side does not hold this run's secret");
      }
      socket.setSoTimeout(0);
      return connection;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  private byte[] swap(byte[] own) throws IOException {
    out.write(own);
    out.flush();
    byte[] other = new byte[own.length];
    in.readFully(other);
    return other;
  }

  private static byte[] sign(String secret, String role, byte[] challenge) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), mac.getAlgorithm()));
      mac.update(role.getBytes(UTF_8));
      return mac.doFinal(challenge);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /// Makes [#receive] throw a [SocketTimeoutException] after so long a silence.
  void expectWithin(Duration silence) throws IOException {
    socket.setSoTimeout((int) silence.toMillis());
  }

  synchronized void send(Message message) throws IOException {
    write(message);
    out.flush();
  }

  /// Sends a message, followed by the first `bytes` of the buffer.
  synchronized void send(Message message, Buffer data, long bytes)
      throws IOException, InterruptedException {
    write(message);
    for (StagingWindow window = new StagingWindow(bytes); window.advance(); ) {
      data.read(window.offset(), window.bytes(), window.length());
      out.write(window.bytes(), 0, window.length());
    }
    out.flush();
  }

  private void write(Message message) throws IOException {
    byte[] json = JsonMapper.shared().writeValueAsBytes(message);
    out.writeInt(json.length);
    out.write(json);
  }

  Message receive() throws IOException {
    int length = in.readInt();
    byte[] json = in.readNBytes(length);
    if (json.length < length) {
      throw new EOFException();
    }
    return JsonMapper.shared().readValue(json, Message.class);
  }

  /// Reads the data that follows a message.
  void receive(Buffer data, long bytes) throws IOException, InterruptedException {
    for (StagingWindow window = new StagingWindow(bytes); window.advance(); ) {
      in.readFully(window.bytes(), 0, window.length());
      data.write(window.offset(), window.bytes(), window.length());
    }
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
