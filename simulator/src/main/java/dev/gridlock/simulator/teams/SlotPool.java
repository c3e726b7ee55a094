package dev.gridlock.simulator.teams;

import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.TeamSlots;
import dev.gridlock.simulator.trace.TeamSlots.Use;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/// The team slots of all PEs. A new team gets the lowest slot that is free on all its members.
public final class SlotPool {
  /// One slot, on each of these PEs.
  private record Claim(int slot, RankList members, String name, Use use) {}

  /// A team that has its slot.
  public static final class Team {
    private final String name;
    private final RankList members;
    private final List<Claim> claims = new ArrayList<>(1);
    private boolean duplicated;

    private Team(String name, RankList members) {
      this.name = name;
      this.members = members;
    }
  }

  /// One PE's slots.
  private static final class PeSlots {
    final BitSet taken = new BitSet();
    final List<Claim> claims = new ArrayList<>();
    int highest;

    /// What it held when it was fullest, or null if that is now.
    @Nullable List<Claim> fullest;
  }

  private final TeamSettings settings;
  private final Layout layout;
  private final int capacity;
  private final PeSlots[] slotsOfPes;
  private final Team world;

  /// `capacity` may exceed that of the settings, to find out what a job needs.
  public SlotPool(TeamSettings settings, Layout layout, int capacity) {
    this.settings = settings;
    this.layout = layout;
    this.capacity = capacity;
    this.slotsOfPes = new PeSlots[layout.ranks()];
    Arrays.setAll(slotsOfPes, _ -> new PeSlots());
    this.world = new Team("WORLD", RankList.range(0, layout.ranks()));
    for (int team = 0; team < settings.builtIn(); team++) {
      claim(world.members, "built-in", Use.BUILT_IN);
    }
  }

  public Team world() {
    return world;
  }

  /// Duplicates the built-in teams, as init does. Returns the PEs on which that fails.
  public RankList start() {
    List<RankList> failed = new ArrayList<>();
    for (Team team : settings.eager() ? builtIn() : List.<Team>of()) {
      if (!duplicate(team)) {
        failed.add(team.members);
      }
    }
    return RankList.union(failed);
  }

  /// With one PE on each GPU, SAME_GPU has a single member and GPU_LEADERS has all.
  private List<Team> builtIn() {
    List<Team> teams = new ArrayList<>();
    if (settings.duplicated() != TeamSettings.UNSET) {
      for (int team = 1; team <= settings.duplicated(); team++) {
        teams.addAll(parts("built-in team " + team, world.members, layout::domain));
      }
      return teams;
    }
    teams.add(world);
    teams.addAll(parts("SHARED", world.members, layout::domain));
    teams.addAll(parts("NODE", world.members, layout::node));
    teams.addAll(parts("SAME_MYPE_NODE", world.members, layout::gpu));
    teams.add(new Team("GPU_LEADERS", world.members));
    return teams;
  }

  /// Null if no slot is left for it or for its internal teams.
  public @Nullable Team create(String name, RankList members) {
    Team team = new Team(name, members);
    if (take(team, Use.TEAM)) {
      return team;
    }
    members.stream().forEach(rank -> release(team, rank));
    return null;
  }

  /// Makes the duplicates that come with a new team. False if the slots run out.
  public boolean duplicate(Team team) {
    return !settings.eager() || duplicate(team, settings.perTeam());
  }

  /// Makes the duplicates that a collective wants, unless the team has some.
  public boolean duplicateFor(Signature collective, Team team) {
    return settings.eager() || duplicate(team, settings.ctas(collective, team.members.size()));
  }

  private boolean duplicate(Team team, int ctas) {
    if (team.duplicated
        || ctas == 1
        || !settings.nvls()
        || team.members.size() < 2
        || !isWithin(team.members, layout::domain)) {
      return true;
    }
    team.duplicated = true;
    for (int copy = 1; copy < ctas; copy++) {
      if (!take(new Team(team.name, team.members), Use.DUPLICATE)) {
        return false;
      }
    }
    return true;
  }

  private boolean take(Team team, Use use) {
    List<Team> parts = new ArrayList<>(List.of(team));
    if (!isWithin(team.members, layout::node) && !isWithin(team.members, layout::gpu)) {
      parts.addAll(parts(team.name, team.members, layout::node));
      parts.addAll(parts(team.name, team.members, layout::gpu));
    }
    for (Team part : parts) {
      Claim claim =
          claim(
              part.members, team.name, use == Use.TEAM && !part.equals(team) ? Use.INTERNAL : use);
      if (claim == null) {
        return false;
      }
      team.claims.add(claim);
    }
    return true;
  }

  private @Nullable Claim claim(RankList members, String name, Use use) {
    BitSet taken = new BitSet();
    members.stream().forEach(rank -> taken.or(slotsOfPes[rank].taken));
    Claim claim = new Claim(taken.nextClearBit(0), members, name, use);
    if (claim.slot >= capacity) {
      return null;
    }
    for (int member = 0; member < members.size(); member++) {
      PeSlots slotsOfPe = slotsOfPes[members.get(member)];
      slotsOfPe.taken.set(claim.slot);
      slotsOfPe.claims.add(claim);
      if (claim.slot >= slotsOfPe.highest) {
        slotsOfPe.highest = claim.slot + 1;
        slotsOfPe.fullest = null;
      }
    }
    return claim;
  }

  /// Frees the team's slot and those of its internal teams. NVSHMEM keeps its duplicates.
  public void release(Team team, int rank) {
    PeSlots slotsOfPe = slotsOfPes[rank];
    if (slotsOfPe.fullest == null) {
      slotsOfPe.fullest = List.copyOf(slotsOfPe.claims);
    }
    for (Claim claim : team.claims) {
      if (claim.members.contains(rank)) {
        slotsOfPe.taken.clear(claim.slot);
        slotsOfPe.claims.remove(slotsOfPe.claims.lastIndexOf(claim));
      }
    }
  }

  private static boolean isWithin(RankList members, IntUnaryOperator place) {
    int first = place.applyAsInt(members.get(0));
    return members.stream().allMatch(rank -> place.applyAsInt(rank) == first);
  }

  private static List<Team> parts(String name, RankList members, IntUnaryOperator place) {
    Map<Integer, IntArrayList> parts = new LinkedHashMap<>();
    members.stream()
        .forEach(
            rank ->
                parts.computeIfAbsent(place.applyAsInt(rank), _ -> new IntArrayList()).add(rank));
    return parts.values().stream().map(ranks -> new Team(name, RankList.sorted(ranks))).toList();
  }

  /// The slots as they were used here, against the capacity of the settings.
  ///
  /// @param fitted false if even this pool was too small
  public TeamSlots usage(boolean fitted, TeamSlots.@Nullable Shortage shortage) {
    Map<List<TeamSlots.Span>, List<Integer>> alike = new LinkedHashMap<>();
    int needed = 0;
    for (int rank = 0; rank < slotsOfPes.length; rank++) {
      PeSlots slotsOfPe = slotsOfPes[rank];
      needed = Math.max(needed, slotsOfPe.highest);
      alike
          .computeIfAbsent(
              spans(Objects.requireNonNullElse(slotsOfPe.fullest, slotsOfPe.claims)),
              _ -> new ArrayList<>())
          .add(rank);
    }
    return new TeamSlots(
        Math.max(0, settings.maxTeams()),
        settings.capacity(),
        settings.perTeam(),
        fitted ? needed : 0,
        alike.entrySet().stream()
            .map(row -> new TeamSlots.Row(row.getValue(), row.getKey()))
            .toList(),
        shortage);
  }

  private static List<TeamSlots.Span> spans(List<Claim> claims) {
    List<TeamSlots.Span> spans = new ArrayList<>();
    for (Claim claim : claims.stream().sorted(Comparator.comparingInt(Claim::slot)).toList()) {
      TeamSlots.Span last = spans.isEmpty() ? null : spans.getLast();
      if (last != null
          && last.end() == claim.slot
          && last.use() == claim.use
          && last.team().equals(claim.name)) {
        spans.set(
            spans.size() - 1,
            new TeamSlots.Span(last.first(), last.count() + 1, claim.name, claim.use));
      } else {
        spans.add(new TeamSlots.Span(claim.slot, 1, claim.name, claim.use));
      }
    }
    return spans;
  }
}
