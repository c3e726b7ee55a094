package dev.gridlock.simulator.interpreter;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.scenario.code.Builtin;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.scenario.syntax.Constant;
import dev.gridlock.simulator.step.Recording;
import dev.gridlock.simulator.teams.SlotPool;
import dev.gridlock.simulator.teams.TeamSettings;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.TeamSlots;
import dev.gridlock.simulator.trace.TeamSlots.Use;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// NVSHMEM's init and team splits in a scenario. A team is a communicator whose calls block.
final class NvshmemTeams {
  /// The arguments of `split_strided`.
  private record Stride(int start, int stride, int size) {
    RankList within(RankList parent) {
      return RankList.of(
          IntStream.range(0, size).map(i -> parent.get(start + i * stride)).toArray());
    }

    boolean holds(int member) {
      return member >= start && (member - start) % stride == 0 && (member - start) / stride < size;
    }
  }

  /// The capacity of a run that is only to find out what the job needs.
  private static final int ROOM = 1 << 13;

  private final Layout layout;
  private final Recording recording;
  private final CommunicatorFactory communicatorFactory;
  private final boolean ampleSlots;
  private final Map<Integer, SlotPool.Team> teams = new HashMap<>();
  private final IntColumn made = new IntColumn();
  private final BitSet refused = new BitSet();
  private final BitSet exiting = new BitSet();
  private @Nullable SlotPool pool;
  private TeamSlots.@Nullable Shortage shortage;

  NvshmemTeams(
      Layout layout,
      Recording recording,
      CommunicatorFactory communicatorFactory,
      boolean ampleSlots) {
    this.layout = layout;
    this.recording = recording;
    this.communicatorFactory = communicatorFactory;
    this.ampleSlots = ampleSlots;
  }

  /// Checks and returns what a rank brings to a call that makes teams.
  static Object offer(Operation operation, CommunicatorValue parent, Arguments arguments) {
    if (operation == Operation.NVSHMEM_INIT) {
      int builtIn = setting(arguments, "built_in", TeamSettings.BUILT_IN, 64);
      builtIn = builtIn == TeamSettings.UNSET ? TeamSettings.BUILT_IN : builtIn;
      return new TeamSettings(
          setting(arguments, "max_teams", 0, TeamSettings.MOST_TEAMS),
          setting(arguments, "max_ctas", 1, TeamSettings.MOST_CTAS),
          arguments.number("nvls", 1) != 0,
          arguments.number("eager", 1) != 0,
          builtIn,
          setting(arguments, "duplicated", 0, builtIn));
    }
    int members = parent.members().size();
    if (operation == Operation.SPLIT_2D) {
      return (long) Math.min(members, arguments.within("xrange", 1, Integer.MAX_VALUE));
    }
    Stride team =
        new Stride(
            arguments.within("start", 0, members - 1),
            arguments.within("stride", 1, Integer.MAX_VALUE),
            arguments.within("size", 1, members));
    long last = team.start + (long) team.stride * (team.size - 1);
    SignatureReader.member(parent, last, "last member");
    return team;
  }

  private static int setting(Arguments arguments, String name, int least, int most) {
    return arguments.has(name) ? arguments.within(name, least, most) : TeamSettings.UNSET;
  }

  /// What each member gets from a call that makes teams.
  IntFunction<Object> create(int[] calls, List<Object> offers, List<String> names) {
    int call = calls[0];
    Operation operation = recording.calls.operation(call);
    RankList parent = recording.communicators.get(recording.calls.communicator(call)).members();
    if (operation == Operation.SPLIT_STRIDED) {
      return strided(call, parent, offers, names.getFirst());
    }
    if (offers.stream().distinct().count() > 1) {
      throw new ValueException("every rank must give `" + operation + "` the same arguments");
    }
    if (offers.getFirst() instanceof TeamSettings settings) {
      CommunicatorValue world = start(call, settings, names.getFirst());
      return _ -> world;
    }
    int width = ((Long) offers.getFirst()).intValue();
    List<Object> rows = new ArrayList<>();
    List<Object> columns = new ArrayList<>();
    for (int start = 0; start < parent.size(); start += width) {
      Stride row = new Stride(start, 1, Math.min(width, parent.size() - start));
      rows.add(make(call, row.within(parent), names.getFirst()));
    }
    for (int start = 0; start < width; start++) {
      Stride column = new Stride(start, width, Math.ceilDiv(parent.size() - start, width));
      columns.add(make(call, column.within(parent), names.getLast()));
    }
    return member -> List.of(rows.get(member / width), columns.get(member % width));
  }

  private CommunicatorValue start(int call, TeamSettings settings, String name) {
    if (pool != null) {
      throw new ValueException("NVSHMEM has been initialised already");
    }
    int capacity = settings.capacity();
    pool = new SlotPool(settings, layout, ampleSlots ? Math.max(ROOM, 2 * capacity) : capacity);
    runShort(call, Use.DUPLICATE, pool.start());
    return comm(call, name, communicatorFactory.world().members(), pool.world());
  }

  /// Members may name different teams in one call, as long as each team's members name it alike.
  private IntFunction<Object> strided(int call, RankList parent, List<Object> offers, String name) {
    Map<Stride, Object> results = new HashMap<>();
    Object[] given = new Object[offers.size()];
    for (int member = 0; member < given.length; member++) {
      Stride team = (Stride) offers.get(member);
      if (team.holds(member) && !results.containsKey(team)) {
        for (int i = 0; i < team.size; i++) {
          if (!offers.get(team.start + i * team.stride).equals(team)) {
            throw new ValueException(
                "rank %d asks for a team with rank %d, which gives another start, stride or size"
                    .formatted(parent.get(member), parent.get(team.start + i * team.stride)));
          }
        }
        results.put(team, make(call, team.within(parent), name));
      }
      given[member] = team.holds(member) ? requireNonNull(results.get(team)) : Constant.NONE;
    }
    return member -> given[member];
  }

  private Object make(int call, RankList members, String name) {
    SlotPool slots = requireNonNull(pool);
    SlotPool.Team team = slots.create(name, members);
    if (team == null || !slots.duplicate(team)) {
      runShort(call, team == null ? Use.TEAM : Use.DUPLICATE, members);
      return Constant.NONE;
    }
    members.stream().forEach(rank -> made.add(rank, 1));
    return comm(call, name, members, team);
  }

  private CommunicatorValue comm(int call, String name, RankList members, SlotPool.Team team) {
    CommunicatorValue comm =
        communicatorFactory.create(
            name, Communicator.Kind.HOST, members, recording.calls.communicator(call));
    teams.put(comm.number, team);
    return comm;
  }

  /// A collective on a team may need duplicates of it.
  void collective(int call) {
    SlotPool.Team team = teams.get(recording.calls.communicator(call));
    if (team != null && !requireNonNull(pool).duplicateFor(recording.calls.signature(call), team)) {
      runShort(
          call,
          Use.DUPLICATE,
          recording.communicators.get(recording.calls.communicator(call)).members());
    }
  }

  private void runShort(int call, Use wanted, RankList ranks) {
    if (ranks.isEmpty()) {
      return;
    }
    // If unrelated teams run out of slots, the shortage of the lowest rank is reported.
    if (shortage == null || ranks.get(0) < refused.nextSetBit(0)) {
      shortage = new TeamSlots.Shortage(call, wanted, made.get(ranks.get(0)), List.of());
    }
    ranks.stream().forEach(refused::set);
    if (wanted == Use.DUPLICATE) {
      ranks.stream().forEach(exiting::set);
    }
  }

  /// Refuses calls that NVSHMEM lacks on a team, and NVSHMEM-only calls elsewhere.
  void check(Builtin builtin, CommunicatorValue comm) {
    SlotPool.Team team = teams.get(comm.number);
    if (team == null && (builtin == Builtin.SPLIT_STRIDED || builtin == Builtin.SPLIT_2D)) {
      throw new ValueException(
          "`" + builtin + "` needs an NVSHMEM team before the dot",
          "nvshmem_init() returns the team of all PEs");
    }
    if (team != null && builtin == Builtin.SPLIT) {
      throw new ValueException("a team has no `split`", "use split_strided or split_2d");
    }
    if (team != null && builtin == Builtin.DESTROY && team.equals(requireNonNull(pool).world())) {
      throw new ValueException("the team of all PEs is built in, and cannot be destroyed");
    }
  }

  void destroy(CommunicatorValue comm, int rank) {
    SlotPool.Team team = teams.get(comm.number);
    if (team != null) {
      requireNonNull(pool).release(team, rank);
    }
  }

  boolean wasRefused(int rank) {
    return refused.get(rank);
  }

  /// NVSHMEM ends the process when it cannot duplicate a team.
  boolean mustExit(int rank) {
    return exiting.get(rank);
  }

  /// Null if NVSHMEM never started. After a shortage, a run with ample slots shows what was needed.
  @Nullable TeamSlots usage(Supplier<NvshmemTeams> withAmpleSlots) {
    if (pool == null || shortage == null) {
      return pool == null ? null : pool.usage(true, null);
    }
    NvshmemTeams ample = withAmpleSlots.get();
    boolean fitted = ample.shortage == null;
    return requireNonNull(fitted ? ample.pool : pool)
        .usage(
            fitted,
            new TeamSlots.Shortage(
                shortage.call(),
                shortage.wanted(),
                shortage.teamsBefore(),
                refused.stream().boxed().toList()));
  }
}
