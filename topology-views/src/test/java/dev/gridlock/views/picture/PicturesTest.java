package dev.gridlock.views.picture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.views.Samples;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.RankPosition;
import dev.gridlock.views.replay.Selection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PicturesTest {
  private static final Map<String, Function<PictureContext, Picture>> PICTURES =
      Map.of(
          "grid",
          context -> GridPicture.of(context, null),
          "nodes",
          NodesPicture::of,
          "teams",
          TeamSlotsPicture::of,
          "waits",
          WaitGraphPicture::of,
          "steps",
          context -> TimelinePicture.of(context, TimeScale.STEPS),
          "time",
          context -> TimelinePicture.of(context, TimeScale.TIME));

  private static PictureContext context(Playback playback) {
    return new PictureContext(playback.end(), Selection.NONE, Theme.DARK, 800, 400);
  }

  static Stream<Playback> playbacks() {
    return Stream.concat(
        Samples.NAMES.stream().map(Samples::of),
        Stream.of(
            Samples.on("cudecomp", "3x4"),
            Samples.on("cudecomp", "1x1"),
            Samples.on("cudecomp", "170x3"),
            Samples.on("cudecomp", "2x256"),
            Samples.on("cudecomp", "5461x3", "steps=0"),
            Samples.on("ring", "512x1"),
            Samples.of("signal-litmus"),
            Samples.of("mscclpp-all-gather", "rounds=1", "blocks=1"),
            Samples.of("nvshmem-teams"),
            Samples.on("nvshmem-teams", "20x1", "max_teams=128"),
            Samples.of("ring", "grouped=true"),
            Samples.on("training", "dp=32,pp=4,tp=4")));
  }

  @ParameterizedTest
  @MethodSource("playbacks")
  void noTextCoversAnotherAndTheShapesAreBounded(Playback playback) {
    for (Moment moment : List.of(playback.end(), playback.at(playback.lastStep() / 2))) {
      for (int[] size : new int[][] {{380, 300}, {766, 230}, {1150, 420}, {1900, 900}}) {
        PictureContext context =
            new PictureContext(moment, moment.select(0), Theme.DARK, size[0], size[1]);
        PICTURES.forEach(
            (name, source) -> {
              Picture picture = source.apply(context);
              Viewport whole = Viewport.of(picture.sheet());
              for (Viewport viewport : List.of(whole, whole.zoomed(6, 6, 200, 100))) {
                Recording recording = Recording.of(picture, viewport);
                String where =
                    name
                        + " at "
                        + Arrays.toString(size)
                        + ", zoom "
                        + viewport.zoomX()
                        + ", step "
                        + moment.step();
                assertThat(overlaps(recording.texts)).as(where).isEmpty();
                assertThat(recording.shapes).as(where).isLessThan(6000);
              }
              assertThat(Recording.of(picture).texts).as(name).isNotEmpty();
            });
      }
    }
  }

  private static List<String> overlaps(List<Recording.Words> texts) {
    List<String> overlaps = new ArrayList<>();
    for (int one = 0; one < texts.size(); one++) {
      for (int other = 0; other < one; other++) {
        Box a = texts.get(one).box();
        Box b = texts.get(other).box();
        if (texts.get(one).clipped() == texts.get(other).clipped()
            && Math.min(a.right(), b.right()) - Math.max(a.x(), b.x()) > 1
            && Math.min(a.bottom(), b.bottom()) - Math.max(a.y(), b.y()) > 1) {
          overlaps.add(texts.get(one).text() + " / " + texts.get(other).text());
        }
      }
    }
    return overlaps;
  }

  @Test
  void aCellSelectsItsRankAndSaysWhomItWaitsFor() {
    Spot spot = Recording.of(GridPicture.of(context(Samples.of("cudecomp")), null)).under("10");
    assertThat(((Selection) spot.target()).rank()).isEqualTo(10);
    assertThat(spot.tip()).contains("Rank 10 on node2", "waits for rank 8");
  }

  @Test
  void anyTwoAxesOfAMeshCanBeShown() {
    PictureContext context = context(Samples.of("training"));
    assertThat(Recording.of(GridPicture.of(context, new Axes(1, 2))).words())
        .contains("dp 3")
        .doesNotContain("tp 1");
    assertThat(Recording.of(GridPicture.of(context, new Axes(0, 1))).words())
        .contains("tp 1")
        .doesNotContain("dp 3");
  }

  @Test
  void theWaitsFoldIntoACycleWithOneBystander() {
    FoldedWaits graph = FoldedWaits.at(Samples.on("cudecomp", "1364x3").end());
    assertThat(graph.vertices())
        .extracting(RankPosition::mark)
        .containsExactlyInAnyOrder(Mark.CULPRIT, Mark.VICTIM, Mark.BLOCKED);
    assertThat(graph.cycle())
        .extracting(vertex -> graph.vertices().get(vertex).mark())
        .containsExactlyInAnyOrder(Mark.CULPRIT, Mark.VICTIM);
    assertThat(graph.edges())
        .extracting(FoldedWaits.Edge::call)
        .containsExactlyInAnyOrder("nccl_init", "split", "split");
  }

  @Test
  void aRingInsideOnePlaceIsUnfolded() {
    FoldedWaits graph = FoldedWaits.at(Samples.on("ring", "512x1").end());
    assertThat(graph.cycle())
        .extracting(vertex -> graph.vertices().get(vertex).ranks().size())
        .containsExactlyInAnyOrder(1, 1, 1, 509);
  }

  @Test
  void aMismatchShowsBothSides() {
    FoldedWaits graph = FoldedWaits.at(Samples.of("size-mismatch").end());
    assertThat(graph.isDispute()).isTrue();
    assertThat(graph.edges())
        .extracting(FoldedWaits.Edge::detail)
        .doesNotHaveDuplicates()
        .allMatch(detail -> detail.endsWith("elements"));
  }

  @Test
  void aBlockedCallOnTheTimelineSelectsThatCall() {
    Playback playback = Samples.of("node-communicator");
    Spot spot =
        Recording.of(TimelinePicture.of(context(playback), TimeScale.STEPS))
            .under("nccl_init on node · waits for rank 3");
    assertThat(((Selection) spot.target()).call()).isEqualTo(playback.stuckCall(0));
  }
}
