package dev.gridlock.simulator.trace;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Every call of a job, in columns. A call is its row number, and each rank's calls are in the
/// order in which it made them. Not safe for concurrent writes.
public final class Calls {
  /// In place of a call's number, a peer or a site, where there is none.
  public static final int NONE = -1;

  /// The peer of a receive from any source that has not been matched.
  public static final int ANY_SOURCE = -2;

  /// The lane of a call that blocks the host thread.
  public static final int HOST = 0;

  /// The lane of a non-blocking request, which waits behind nothing.
  public static final int REQUEST = 1;

  /// The lane of a rank's first stream; further streams count up. A stream runs its calls in order.
  public static final int STREAM = 2;

  private static final CallState[] STATES = CallState.values();
  private static final int STATE_BITS = 3;
  private static final int FUSED = 4;
  private static final int AWAITED = 8;
  private static final int WILDCARD = 16;
  private static final int LANE_SHIFT = 5;

  private final InternTable<Signature> signatureTable = new InternTable<>();
  private final InternTable<CallSite> siteTable = new InternTable<>();
  private final InternTable<String> fileTable = new InternTable<>();

  // Optional columns hold their value plus one, so that an unused column takes no memory.
  private final IntColumn ranks = new IntColumn();
  private final IntColumn communicators = new IntColumn();
  private final IntColumn signatures = new IntColumn();
  private final IntColumn flags = new IntColumn();
  private final IntColumn sites = new IntColumn();
  private final IntColumn peers = new IntColumn();
  private final IntColumn sequences = new IntColumn();
  private final IntColumn modes = new IntColumn();
  private final IntColumn paths = new IntColumn();
  private final IntColumn files = new IntColumn();
  private final IntColumn lines = new IntColumn();
  private final LongColumn starts = new LongColumn();
  private final LongColumn ends = new LongColumn();
  private int size;

  public InternTable<Signature> signatures() {
    return signatureTable;
  }

  public InternTable<CallSite> sites() {
    return siteTable;
  }

  /// The files in which calls were recorded.
  public InternTable<String> files() {
    return fileTable;
  }

  /// A copy with its sites and the names of its files replaced, and without decisions.
  public Calls relocated(UnaryOperator<CallSite> site, UnaryOperator<String> file) {
    Calls copy = new Calls();
    signatureTable.values().forEach(copy.signatureTable::intern);
    int[] newSites =
        siteTable.values().stream().map(site).mapToInt(copy.siteTable::intern).toArray();
    int[] newFiles =
        fileTable.values().stream().map(file).mapToInt(copy.fileTable::intern).toArray();
    for (int call = 0; call < size; call++) {
      copy.add(rank(call), communicator(call), signatureNumber(call), lane(call));
      copy.complete(call, end(call));
      copy.flags.set(call, flags.get(call));
      copy.setSite(call, siteNumber(call) == NONE ? NONE : newSites[siteNumber(call)]);
      copy.setRecord(
          call, fileNumber(call) == NONE ? NONE : newFiles[fileNumber(call)], lines.get(call));
      copy.setPeer(call, peer(call));
      copy.setModes(call, modes(call));
      copy.setSequence(call, sequence(call));
      copy.setStart(call, start(call));
    }
    return copy;
  }

  public int size() {
    return size;
  }

  /// Appends a pending call and returns its number.
  ///
  /// @param communicator its number, or [Communicator#NONE]
  /// @param signature a number in [#signatures]
  public int add(int rank, int communicator, int signature, int lane) {
    ranks.set(size, rank);
    communicators.set(size, communicator);
    signatures.set(size, signature);
    flags.set(size, lane << LANE_SHIFT);
    return size++;
  }

  public int rank(int call) {
    return ranks.get(call);
  }

  public int communicator(int call) {
    return communicators.get(call);
  }

  public int signatureNumber(int call) {
    return signatures.get(call);
  }

  public Signature signature(int call) {
    return signatureTable.get(signatures.get(call));
  }

  public Operation operation(int call) {
    return signature(call).operation();
  }

  /// [#HOST], [#REQUEST], or [#STREAM] and above.
  public int lane(int call) {
    return flags.get(call) >>> LANE_SHIFT;
  }

  public CallState state(int call) {
    return STATES[flags.get(call) & STATE_BITS];
  }

  @SuppressWarnings("EnumOrdinal") // Only ever held in memory.
  public void setState(int call, CallState state) {
    flags.set(call, (flags.get(call) & ~STATE_BITS) | state.ordinal());
  }

  /// Whether it was launched together with the previous call of its lane, as in an NCCL group.
  public boolean isFused(int call) {
    return (flags.get(call) & FUSED) != 0;
  }

  public void setFused(int call) {
    flags.set(call, flags.get(call) | FUSED);
  }

  /// Whether the host thread has waited for this stream call or request. A blocked rank with no
  /// such call pending, and none on its host lane, is taken to wait for all its pending calls.
  public boolean isAwaited(int call) {
    return (flags.get(call) & AWAITED) != 0;
  }

  public void setAwaited(int call) {
    flags.set(call, flags.get(call) | AWAITED);
  }

  /// Whether a recorded receive would have taken another sender's or tag's message too.
  public boolean isWildcard(int call) {
    return (flags.get(call) & WILDCARD) != 0;
  }

  public void setWildcard(int call) {
    flags.set(call, flags.get(call) | WILDCARD);
  }

  public boolean is(int call, MessageMode mode) {
    return (modes.get(call) & mode.bit) != 0;
  }

  /// The bits of a recorded message's [MessageMode]s.
  public int modes(int call) {
    return modes.get(call);
  }

  public void setModes(int call, int bits) {
    modes.set(call, bits & MessageMode.ALL);
  }

  /// A number in [#sites], or [#NONE].
  public int siteNumber(int call) {
    return sites.get(call) - 1;
  }

  /// Where the user's program made the call.
  public @Nullable CallSite site(int call) {
    CallSite stack = stack(call);
    return stack == null ? null : stack.own();
  }

  /// The innermost frame on record, which may be a library's where [#site] is the user's own.
  public @Nullable CallSite stack(int call) {
    int site = siteNumber(call);
    return site == NONE ? null : sites().get(site);
  }

  public void setSite(int call, int site) {
    sites.set(call, site + 1);
  }

  /// The job-wide rank at the other end of a send or receive, [#ANY_SOURCE] or [#NONE].
  public int peer(int call) {
    return peers.get(call) - 1;
  }

  public void setPeer(int call, int peer) {
    peers.set(call, peer + 1);
  }

  /// Whether a receive or probe fits a send to its rank, by communicator, source and tag.
  public boolean accepts(int receive, int send) {
    int tag = signature(receive).tag();
    return communicator(receive) == communicator(send)
        && (peer(receive) == ANY_SOURCE || peer(receive) == rank(send))
        && (tag == Signature.ANY_TAG || tag == signature(send).tag());
  }

  /// A collective's recorded position on its communicator, or a message's between its two ranks,
  /// from 1. With 0, the call is the one after its rank's previous one.
  public int sequence(int call) {
    return sequences.get(call);
  }

  public void setSequence(int call, int sequence) {
    sequences.set(call, sequence);
  }

  /// The last of the [Decisions] that led to the call.
  public int path(int call) {
    return paths.get(call);
  }

  public void setPath(int call, int path) {
    paths.set(call, path);
  }

  /// A number in [#files], or [#NONE].
  public int fileNumber(int call) {
    return files.get(call) - 1;
  }

  /// The log line or dump that recorded the call.
  public @Nullable Location record(int call) {
    int file = fileNumber(call);
    return file == NONE ? null : Location.of(fileTable.get(file), lines.get(call));
  }

  public void setRecord(int call, int file, int line) {
    files.set(call, file + 1);
    lines.set(call, line);
  }

  /// When the call was made, in nanoseconds on the trace's clock, or 0 if that is not known.
  public long start(int call) {
    return starts.get(call);
  }

  public void setStart(int call, long nanos) {
    starts.set(call, nanos);
  }

  /// When it completed, or 0 if it has not or the time is not known.
  public long end(int call) {
    return ends.get(call);
  }

  public void complete(int call, long nanos) {
    setState(call, CallState.COMPLETED);
    ends.set(call, nanos);
  }
}
