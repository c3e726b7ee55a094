package dev.gridlock.simulator.store;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.layout.Allocation;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.layout.Placement;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.DryRun;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.TeamSlots;
import dev.gridlock.simulator.trace.Trace;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Everything in a saved trace but the calls. Its components, and those of the records that it
/// holds, are the file format: renaming one needs a new version and a migration.
@SuppressWarnings("ArrayRecordComponent") // Never compared; a million boxed ranks would be slow.
record StoredJob(
    @Nullable Scripted scenario,
    List<String> paths,
    Ending ending,
    @Nullable String grid,
    Order order,
    List<String> hosts,
    int[] hostOfRank,
    List<RankState> states,
    List<Members> communicators,
    List<Signature> signatures,
    List<CallSite> sites,
    List<String> files,
    List<Decisions.Branch> branches,
    List<int[]> decisions,
    int[] pathOfRank,
    List<Observation> observations,
    List<String> gaps,
    @Nullable TeamSlots teamSlots,
    @Nullable Command dryRun) {

  record Command(
      List<String> command,
      String directory,
      int gpusPerNode,
      Placement placement,
      int clique,
      @Nullable List<Allocation.Host> hosts,
      Map<String, String> parameters) {
    static Command of(DryRun run) {
      Layout layout = run.layout();
      return new Command(
          run.command(),
          run.directory(),
          layout.gpusPerNode(),
          layout.placement(),
          layout.clique(),
          layout.hosts() == null ? null : layout.hosts().hosts(),
          run.parameters());
    }

    DryRun on(Mesh mesh) {
      return new DryRun(
          command,
          directory,
          new Layout(
              mesh, gpusPerNode, placement, clique, hosts == null ? null : new Allocation(hosts)),
          parameters);
    }
  }

  record Scripted(
      String file,
      String text,
      int gpusPerNode,
      Placement placement,
      int clique,
      @Nullable List<Allocation.Host> hosts,
      Map<String, String> parameters,
      List<String> faults,
      @Nullable String schedule,
      String engine) {}

  record Members(
      String name,
      Communicator.Kind kind,
      int[] members,
      int parent,
      Communicator.Membership membership) {}

  static StoredJob of(Trace trace) {
    Roster roster = trace.roster();
    Mesh mesh = roster.mesh();
    Decisions decisions = trace.decisions();
    DryRun dryRun = trace.origin().dryRun();
    Scripted scenario =
        trace.origin() instanceof Origin.Scripted from
            ? new Scripted(
                from.file(),
                from.text(),
                from.layout().gpusPerNode(),
                from.layout().placement(),
                from.layout().clique(),
                from.layout().hosts() == null ? null : from.layout().hosts().hosts(),
                from.parameters(),
                from.faults(),
                from.schedule(),
                from.engine())
            : null;
    return new StoredJob(
        scenario,
        trace.origin() instanceof Origin.Captured from ? from.paths() : List.of(),
        trace.ending(),
        mesh == null ? null : mesh.grid().toString(),
        mesh == null ? Order.ROW : mesh.order(),
        roster.hosts(),
        IntStream.range(0, roster.size()).map(roster::host).toArray(),
        IntStream.range(0, roster.size()).mapToObj(roster::state).toList(),
        trace.communicators().stream()
            .map(
                each ->
                    new Members(
                        each.name(),
                        each.kind(),
                        each.members().toArray(),
                        each.parent(),
                        each.membership()))
            .toList(),
        trace.calls().signatures().values(),
        trace.calls().sites().values(),
        trace.calls().files().values(),
        decisions.branches(),
        IntStream.range(1, decisions.size())
            .mapToObj(
                path ->
                    new int[] {
                      decisions.parent(path), decisions.branch(path), decisions.outcome(path)
                    })
            .toList(),
        IntStream.range(0, roster.size()).map(decisions::pathOf).toArray(),
        trace.observations(),
        trace.gaps(),
        trace.teamSlots(),
        dryRun == null ? null : Command.of(dryRun));
  }

  /// The tables that the rows of calls refer to.
  Calls emptyCalls() {
    Calls calls = new Calls();
    signatures.forEach(calls.signatures()::intern);
    sites.forEach(calls.sites()::intern);
    files.forEach(calls.files()::intern);
    return calls;
  }

  Trace toTrace(Calls calls) {
    Mesh mesh = grid == null ? null : new Mesh(Grid.parse(grid), order);
    Roster roster = new Roster(hostOfRank, hosts, mesh);
    Decisions tree = new Decisions(branches);
    for (int[] decision : decisions) {
      tree.after(
          CallRows.within(decision[0], 0, tree.size()),
          CallRows.within(decision[1], 0, branches.size()),
          decision[2]);
    }
    for (int rank = 0; rank < roster.size(); rank++) {
      CallRows.within(hostOfRank[rank], Roster.UNKNOWN_HOST, hosts.size());
      roster.setState(rank, states.get(rank));
      tree.setPath(rank, CallRows.within(pathOfRank[rank], 0, tree.size()));
    }
    if (teamSlots != null && teamSlots.shortage() != null) {
      CallRows.within(teamSlots.shortage().call(), 0, calls.size());
      teamSlots.shortage().ranks().forEach(rank -> CallRows.within(rank, 0, roster.size()));
    }
    Origin origin =
        scenario == null
            ? new Origin.Captured(paths, dryRun == null ? null : dryRun.on(requireNonNull(mesh)))
            : new Origin.Scripted(
                scenario.file(),
                scenario.text(),
                new Layout(
                    requireNonNull(mesh),
                    scenario.gpusPerNode(),
                    scenario.placement(),
                    scenario.clique(),
                    scenario.hosts() == null ? null : new Allocation(scenario.hosts())),
                scenario.parameters(),
                scenario.faults(),
                Objects.requireNonNullElse(scenario.schedule(), ""),
                scenario.engine());
    return new Trace(
        origin,
        ending,
        roster,
        communicators.stream().map(this::communicator).toList(),
        calls,
        tree,
        observations,
        gaps,
        teamSlots);
  }

  private Communicator communicator(Members stored) {
    for (int member : stored.members()) {
      CallRows.within(member, 0, hostOfRank.length);
    }
    return new Communicator(
        stored.name(),
        stored.kind(),
        RankList.of(stored.members()),
        CallRows.within(stored.parent(), Communicator.NONE, communicators.size()),
        stored.membership());
  }
}
