package dev.gridlock.runtime.dryrun;

import dev.gridlock.simulator.trace.RankList;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The backend of a PyTorch dry run. It knows what each rank waits for, and so when none can go on.
///
/// `gridlock_backend.py` is the other end. A message is its length, its kind, and:
/// - `HELLO`: the rank.
/// - `JOIN`: a group's name, whether it is NCCL's, and its members. Answered with its number.
/// - `POST`: a [Post]. `FLUSH` follows the last of a batch.
/// - `WAIT`, `POLL`: a call's number. Answered, once it has ended or at once, with all new results.
/// - `PAUSE`: the rank has made its steps. Answered if others need it to make one more.
/// - `NOTE`: a [Remark].
public final class Hub implements AutoCloseable {
  private enum Message {
    HELLO,
    JOIN,
    POST,
    WAIT,
    POLL,
    PAUSE,
    NOTE,
    FLUSH
  }

  /// Where a rank stands.
  public enum State {
    RUNNING,
    JOINING,
    WAITING,
    PAUSED,
    ENDED
  }

  /// What a rank has said about itself.
  ///
  /// @param kind `made-up`, with a line that used such a value; or how it ended: `finished`,
  ///   `refused`, `failed`, `doubtful` or `unsupported`, with its error
  public record Remark(int rank, String kind, String text) {}

  private static final int MAX_FURTHER_STEPS = 10;
  private static final int MAX_MESSAGE_BYTES = 1 << 30;
  private static final int RESULT_HEAD_BYTES = 13;

  private static final class Rank {
    final List<Streams.Ended> results = new ArrayList<>();
    final List<Post> batch = new ArrayList<>();
    final Set<Integer> open = new HashSet<>();
    @Nullable SocketChannel line;
    State state = State.RUNNING;
    int awaited;
  }

  private final ServerSocketChannel server;
  private final List<Rank> ranks;
  private final Groups groups = new Groups();
  private final Streams streams = new Streams(groups.communicators(), this::ended);
  private final List<Remark> remarks = new ArrayList<>();
  private int running;
  private int furtherSteps;
  private @Nullable RuntimeException failure;

  Hub(Path socket, int size) throws IOException {
    ranks = Stream.generate(Rank::new).limit(size).toList();
    running = size;
    server =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(UnixDomainSocketAddress.of(socket), size);
    Thread.ofVirtual().start(this::accept);
  }

  /// Whether no rank can ever go on.
  public synchronized boolean isAtRest() {
    if (failure != null) {
      throw failure;
    }
    return running == 0;
  }

  public synchronized RankList ranksThatAre(State state) {
    return RankList.of(
        IntStream.range(0, ranks.size()).filter(rank -> ranks.get(rank).state == state).toArray());
  }

  public synchronized List<Remark> remarks() {
    return List.copyOf(remarks);
  }

  /// Makes the groups that are complete, without waiting for the ranks that are busy elsewhere.
  public synchronized void makeGroups() {
    for (int number : groups.make()) {
      groups.communicators().get(number).members().stream()
          .forEach(member -> answer(ranks.get(member), buffer(Integer.BYTES).putInt(number)));
    }
  }

  private void accept() {
    try {
      while (true) {
        SocketChannel line = server.accept();
        Thread.ofVirtual().start(() -> serve(line));
      }
    } catch (IOException e) {
      fail(new IllegalStateException("cannot take in another rank: " + e.getMessage(), e));
    }
  }

  private synchronized void fail(RuntimeException e) {
    failure = e;
  }

  private void serve(SocketChannel line) {
    int rank = -1;
    try (line) {
      rank = read(line).position(1).getInt();
      while (true) {
        handle(rank, line, read(line));
      }
    } catch (IOException _) {
      // The rank's process has ended.
      leave(rank);
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  private static ByteBuffer read(SocketChannel line) throws IOException {
    return fill(line, Math.clamp(fill(line, Integer.BYTES).getInt(), 0, MAX_MESSAGE_BYTES));
  }

  private static ByteBuffer fill(SocketChannel line, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    while (bytes.hasRemaining()) {
      if (line.read(bytes) < 0) {
        throw new EOFException();
      }
    }
    return bytes.flip();
  }

  private synchronized void handle(int number, SocketChannel line, ByteBuffer message) {
    Rank rank = ranks.get(number);
    rank.line = line;
    switch (Message.values()[message.get()]) {
      case HELLO -> throw new IllegalStateException("rank " + number + " has started twice");
      case JOIN -> {
        String name = Post.text(message);
        boolean onDevice = message.get() != 0;
        int[] members = new int[message.remaining() / Integer.BYTES];
        message.asIntBuffer().get(members);
        groups.join(name, RankList.of(members), onDevice);
        stop(rank, State.JOINING);
      }
      case POST -> {
        Post post = Post.read(message);
        rank.open.add(post.number());
        rank.batch.add(post);
        if (!post.fused()) {
          flush(number);
        }
      }
      case FLUSH -> flush(number);
      case WAIT -> {
        rank.awaited = message.getInt();
        if (rank.open.contains(rank.awaited)) {
          stop(rank, State.WAITING);
        } else {
          deliver(rank);
        }
      }
      case POLL -> deliver(rank);
      case PAUSE -> stop(rank, State.PAUSED);
      case NOTE -> remarks.add(new Remark(number, Post.text(message), Post.text(message)));
    }
  }

  private void flush(int rank) {
    List<Post> batch = List.copyOf(ranks.get(rank).batch);
    ranks.get(rank).batch.clear();
    if (!batch.isEmpty()) {
      streams.post(rank, batch);
    }
  }

  private synchronized void leave(int rank) {
    if (rank >= 0) {
      stop(ranks.get(rank), State.ENDED);
    }
  }

  private void stop(Rank rank, State state) {
    running -= rank.state == State.RUNNING ? 1 : 0;
    rank.state = state;
    if (running == 0) {
      makeGroups();
    }
    // A rank may be paused just before the call that another one waits for.
    if (running == 0 && furtherSteps < MAX_FURTHER_STEPS) {
      List<Rank> paused = ranks.stream().filter(each -> each.state == State.PAUSED).toList();
      if (!paused.isEmpty() && paused.size() < ranks.size()) {
        furtherSteps++;
        paused.forEach(each -> answer(each, buffer(0)));
      }
    }
  }

  private void ended(Streams.Ended call) {
    Rank rank = ranks.get(call.rank());
    rank.open.remove(call.number());
    rank.results.add(call);
    if (rank.state == State.WAITING && rank.awaited == call.number()) {
      deliver(rank);
    }
  }

  private void deliver(Rank rank) {
    int length = 0;
    for (Streams.Ended call : rank.results) {
      ByteBuffer values = call.result().values();
      length += RESULT_HEAD_BYTES + (values == null ? 0 : values.limit());
    }
    ByteBuffer reply = buffer(length);
    for (Streams.Ended call : rank.results) {
      ByteBuffer values = call.result().values();
      reply
          .putInt(call.number())
          .putInt(call.source())
          .put((byte) (call.result().madeUp() ? 1 : 0));
      if (values == null) {
        reply.putInt(-1);
      } else {
        reply.putInt(values.limit()).put(values.duplicate());
      }
    }
    rank.results.clear();
    answer(rank, reply);
  }

  private static ByteBuffer buffer(int length) {
    return ByteBuffer.allocate(Integer.BYTES + length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(length);
  }

  /// The rank is reading, so this does not block for long.
  private void answer(Rank rank, ByteBuffer reply) {
    if (rank.state == State.ENDED || rank.line == null) {
      return;
    }
    running += rank.state == State.RUNNING ? 0 : 1;
    rank.state = State.RUNNING;
    try {
      for (reply.flip(); reply.hasRemaining(); ) {
        rank.line.write(reply);
      }
    } catch (IOException _) {
      // Its own thread sees the end of the line too.
    }
  }

  @Override
  public void close() {
    try {
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
