package dev.gridlock.views.picture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.views.Samples;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Selection;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DevicePicturesTest {
  private static PictureContext context(Playback playback) {
    return new PictureContext(playback.end(), Selection.NONE, Theme.LIGHT, 1200, 300);
  }

  private static Recording timeline(Playback playback) {
    return Recording.of(TimelinePicture.of(context(playback), TimeScale.STEPS));
  }

  @Test
  void theTimelineMarksTheUnorderedPutAndRead() {
    Recording stale = timeline(Samples.of("signal-litmus"));
    assertThat(stale.words()).contains("not ordered", "unordered put and read");
    assertThat(stale.under("put on data").tip()).contains("not ordered before the read of rank 1");
    assertThat(stale.under("read on data").tip()).contains("may miss the put of rank 0");
    assertThat(stale.under("signal on flag").tip()).contains("relaxed at system scope");
    assertThat(timeline(Samples.of("signal-litmus", "signal=release")).words())
        .doesNotContain("not ordered");
  }

  @Test
  void aWaitEndsAfterItsSignalAndASignalWaitsForNobody() {
    Playback playback = Samples.of("mscclpp-all-gather");
    Calls calls = playback.trace().calls();
    int[] waits =
        IntStream.range(0, calls.size())
            .filter(call -> calls.operation(call) == Operation.WAIT_SIGNAL)
            .toArray();
    assertThat(waits).hasSize(96);
    for (int wait : waits) {
      int signal = playback.matching().calls(playback.matching().matchOf(wait))[0];
      long sent = playback.steps().end(playback.lanes().slot(signal));
      assertThat(sent).isEqualTo(playback.stepOf(signal) + 1L);
      assertThat(playback.steps().end(playback.lanes().slot(wait))).isGreaterThanOrEqualTo(sent);
    }
  }

  @Test
  void buffersAndSemaphoresAreNoCommunicators() {
    Playback playback = Samples.of("signal-litmus");
    assertThat(Recording.of(NodesPicture.of(context(playback))).words())
        .contains("world")
        .doesNotContain("data", "flag");
    assertThat(playback.at(1).select(0).communicator()).isEqualTo(Communicator.NONE);
    assertThat(playback.communicatorCount()).isEqualTo(1);
  }

  @Test
  void theTeamSlotsShowWhatIsNeededAndWhereTheyEnd() {
    Recording slots = Recording.of(TeamSlotsPicture.of(context(Samples.of("nvshmem-teams"))));
    assertThat(slots.words()).contains("322 slots needed, 64 available", "slots end here");
    assertThat(slots.under("tile ×15").tip()).contains("duplicate of tile", "beyond the last slot");
    assertThat(
            Recording.of(TeamSlotsPicture.of(context(Samples.of("nvshmem-teams", "max_ctas=1"))))
                .words())
        .contains("22 of 64 slots taken")
        .doesNotContain("slots end here");
    assertThat(Recording.of(TeamSlotsPicture.of(context(Samples.of("ring")))).words())
        .contains("No NVSHMEM teams");
  }
}
