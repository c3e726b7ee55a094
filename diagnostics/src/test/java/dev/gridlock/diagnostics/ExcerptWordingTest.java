package dev.gridlock.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Report;
import org.junit.jupiter.api.Test;

/// What a few pasted lines are enough to say, without naming a rank.
class ExcerptWordingTest {
  private static final String CRASH =
      "[n1:71 :0:71] Caught signal 11 (Segmentation fault: address not mapped to object at address 0x8)\n";

  private static Report report(String text) {
    Report report = new Folder().with("log", text).report();
    assertThat(report.culprits().isEmpty()).isTrue();
    return report;
  }

  private static String explanation(String text) {
    return String.join(" ", report(text).findings().getFirst().explanation());
  }

  @Test
  void anUncaughtExceptionIsQuotedByItsMessage() {
    String log = "terminate called after throwing an instance of 'Frob'\n  what():  bent widget\n";
    assertThat(report(log).findings().getFirst().summary()).contains("bent widget");
  }

  @Test
  void anAssertionOfAnyLibraryIsAnError() {
    String log =
        "Assertion failure at frob.c:3: widgets > 0\nn1:7:7 [0] NCCL INFO cudaDriverVersion 12040\n";
    assertThat(report(log).findings().getFirst().summary()).contains("widgets > 0");
  }

  @Test
  void aCrashQuotesTheErrorBeforeItUnlessTheJobWentOn() {
    String error = "ERROR the widget is bent\n";
    assertThat(explanation(error + CRASH)).contains("the widget is bent");
    assertThat(explanation(error + "INFO step 1\n".repeat(3) + CRASH)).doesNotContain("widget");
    assertThat(report(CRASH).findings().getFirst().fix()).doesNotContain("timeouts");
  }

  @Test
  void aTimeoutGivesItsMessageItsMeaningAndItsPlace() {
    String log =
        """
        Traceback (most recent call last):
          File "/job/train.py", line 9, in <module>
            meet()
          File "/job/train.py", line 4, in meet
            store.get("go")
        torch.distributed.DistStoreError: Socket Timeout
        """;
    assertThat(report(log).findings().getFirst().summary()).contains("Socket Timeout");
    assertThat(explanation(log)).contains("never wrote", "`meet`");
  }

  @Test
  void oneRanksWatchdogIsQuoted() {
    assertThat(
            explanation(
                "[rank2]:[PG ID 0 PG GUID 0(default_pg) Rank 2] Timeout at NCCL work: 8, last enqueued NCCL work: 8, last completed NCCL work: 7.\n"))
        .contains("NCCL work: 8", "other ranks");
  }

  @Test
  void aLoneStackSaysWhatItsProcessDoes() {
    String stack =
        """
        Thread 71 (idle): "MainThread"
            wait (threading.py:320)
            get (queue.py:171)
            __next__ (batches.py:20)
            <module> (train.py:9)
        """;
    assertThat(report(stack).notes()).anyMatch(note -> note.text().contains("next item of input"));
  }

  @Test
  void nvshmemsGarbledStartIsNotLaidToNccl() {
    String log =
        "bootstrap_uid.cpp:bootstrap_net_recv:7: Message truncated : received 9 bytes instead of 4\n";
    assertThat(report(log).findings())
        .singleElement()
        .matches(found -> found.cause() == Cause.RENDEZVOUS_FAILED);
  }
}
