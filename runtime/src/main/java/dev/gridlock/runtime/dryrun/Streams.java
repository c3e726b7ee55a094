package dev.gridlock.runtime.dryrun;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/// Ends posted calls as NCCL would: once all partners have theirs at the front of a stream, and
/// agree. Nothing is buffered.
final class Streams {
  /// A call that has ended.
  ///
  /// @param source of a receive, the sender's position in the group
  record Ended(int rank, int number, int source, Results.Result result) {}

  private record Lane(int rank, int stream) {}

  /// Calls that start together. The stream goes on when all have ended.
  private static final class Batch {
    final List<Integer> calls = new ArrayList<>();
    final List<Ended> ended = new ArrayList<>();
  }

  private record Open(Post post, Batch batch) {}

  private final Calls calls = new Calls();
  private final List<Communicator> communicators;
  private final Matching matching;
  private final Consumer<Ended> listener;
  private final Map<Integer, Open> open = new HashMap<>();
  private final Map<Lane, Deque<Batch>> lanes = new HashMap<>();
  private final Map<Integer, Integer> startedOfMatch = new HashMap<>();
  private final Deque<Batch> starting = new ArrayDeque<>();

  /// The list may still grow.
  Streams(List<Communicator> communicators, Consumer<Ended> listener) {
    this.communicators = communicators;
    this.listener = listener;
    matching = new Matching(calls, communicators);
  }

  /// Queues the calls of one batch.
  void post(int rank, List<Post> posts) {
    Batch batch = new Batch();
    for (Post post : posts) {
      int call =
          calls.add(
              rank,
              post.communicator(),
              calls.signatures().intern(post.signature()),
              Calls.STREAM + post.stream());
      if (post.signature().operation().role() == Operation.Role.POINT_TO_POINT) {
        calls.setPeer(call, post.peer() < 0 ? Calls.ANY_SOURCE : members(post).get(post.peer()));
      }
      matching.add(call);
      batch.calls.add(call);
      open.put(call, new Open(post, batch));
    }
    int stream = posts.getFirst().stream();
    Deque<Batch> lane =
        stream == 0
            ? new ArrayDeque<>()
            : lanes.computeIfAbsent(new Lane(rank, stream), _ -> new ArrayDeque<>());
    lane.add(batch);
    if (lane.size() == 1) {
      starting.add(batch);
    }
    while (!starting.isEmpty()) {
      starting.remove().calls.forEach(this::start);
    }
  }

  private RankList members(Post post) {
    return communicators.get(post.communicator()).members();
  }

  private void start(int call) {
    int match = matching.matchOf(call);
    if (startedOfMatch.merge(match, 1, Integer::sum) < matching.quorum(match)
        || matching.disagreement(match) != null) {
      return;
    }
    startedOfMatch.remove(match);
    int[] partners = matching.calls(match);
    List<Open> opened =
        IntStream.of(partners).mapToObj(each -> Objects.requireNonNull(open.remove(each))).toList();
    List<Results.Result> results = Results.of(opened.stream().map(Open::post).toList());
    int source = members(opened.getFirst().post()).indexOf(calls.rank(partners[0]));
    for (int at = 0; at < partners.length; at++) {
      Open each = opened.get(at);
      end(each, new Ended(calls.rank(partners[at]), each.post().number(), source, results.get(at)));
    }
  }

  private void end(Open call, Ended ended) {
    Batch batch = call.batch();
    batch.ended.add(ended);
    if (batch.ended.size() < batch.calls.size()) {
      return;
    }
    batch.ended.forEach(listener);
    Deque<Batch> lane = lanes.get(new Lane(ended.rank(), call.post().stream()));
    if (lane != null && lane.remove(batch) && !lane.isEmpty()) {
      starting.add(lane.getFirst());
    }
  }
}
