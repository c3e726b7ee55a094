package dev.gridlock.runtime.nccl;

import dev.gridlock.runtime.data.Elements;
import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.runtime.data.Segment;
import dev.gridlock.runtime.work.RankCommand;
import dev.gridlock.simulator.trace.Operation;
import java.util.List;
import java.util.stream.IntStream;

/// The NCCL functions that carry out one [RankCall].
///
/// @param peers see [RankCommand.Route]
record NcclCall(
    RankCall rankCall,
    long input,
    long output,
    long communicator,
    List<Integer> peers,
    long stream) {
  /// The call in terms that NCCL has. It has no barrier, and members of a subset can only send and
  /// receive: there, each gets all contributions to a reduction, as in a hand-written one.
  static RankCall expressible(RankCall rankCall, RankCommand.Route route) {
    boolean subset = !route.peers().isEmpty();
    return switch (rankCall.operation()) {
      case BARRIER, SCAN, COLLECTIVE, WINDOW_CREATE, DEV_COMM_CREATE, GROW, SUSPEND, RESUME ->
          rankCall.as(subset ? Operation.ALL_GATHER : Operation.ALL_REDUCE, 1);
      case ALL_REDUCE -> subset ? rankCall.as(Operation.ALL_GATHER, rankCall.count()) : rankCall;
      case REDUCE -> subset ? rankCall.as(Operation.GATHER, rankCall.count()) : rankCall;
      case REDUCE_SCATTER ->
          subset ? rankCall.as(Operation.ALL_TO_ALL, rankCall.count()) : rankCall;
      default -> rankCall;
    };
  }

  /// Queues it. The caller has opened a group.
  void issue(Nccl nccl) {
    long count = rankCall.count();
    int type = Elements.code(rankCall.type());
    int reduction = rankCall.reduction().code();
    switch (rankCall.operation()) {
      case SEND -> nccl.call("ncclSend", input, count, type, peers.getLast(), communicator, stream);
      case RECV ->
          nccl.call("ncclRecv", output, count, type, peers.getFirst(), communicator, stream);
      case Operation _ when !peers.isEmpty() -> sendAndReceive(nccl);
      case ALL_REDUCE ->
          nccl.call("ncclAllReduce", input, output, count, type, reduction, communicator, stream);
      case REDUCE ->
          nccl.call(
              "ncclReduce",
              input,
              output,
              count,
              type,
              reduction,
              rankCall.root(),
              communicator,
              stream);
      case REDUCE_SCATTER ->
          nccl.call(
              "ncclReduceScatter", input, output, count, type, reduction, communicator, stream);
      case ALL_GATHER ->
          nccl.call("ncclAllGather", input, output, count, type, communicator, stream);
      case BROADCAST ->
          nccl.call(
              "ncclBroadcast", input, output, count, type, rankCall.root(), communicator, stream);
      default -> sendAndReceive(nccl);
    }
  }

  /// As PyTorch and cuDecomp do it, and as works on every NCCL since 2.7.
  private void sendAndReceive(Nccl nccl) {
    for (Segment segment : rankCall.inputs()) {
      int to = segment.label().to();
      (to == Segment.ALL ? IntStream.range(0, rankCall.quorum()) : IntStream.of(to))
          .forEach(position -> transfer(nccl, "ncclSend", input, segment, position));
    }
    for (Segment segment : rankCall.outputs()) {
      transfer(nccl, "ncclRecv", output, segment, segment.label().from());
    }
  }

  private void transfer(Nccl nccl, String function, long buffer, Segment segment, int position) {
    long address = buffer + segment.offset() * rankCall.type().bytes();
    int peer = peers.isEmpty() ? position : peers.get(position);
    nccl.call(
        function,
        address,
        segment.count(),
        Elements.code(rankCall.type()),
        peer,
        communicator,
        stream);
  }
}
