package dev.gridlock.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.diagnostics.JobLog.Launcher;
import dev.gridlock.simulator.trace.RankList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/// Every kind of fault, planted under every launcher and in old and new versions, each time in
/// another rank of a job of another size.
class FaultsTest {
  /// Plants a fault in rank `bad`, and returns the folder and the expected answer.
  private interface Plant {
    Map.Entry<Folder, String> in(JobLog job, int bad);
  }

  private static Map.Entry<Folder, String> expect(JobLog job, String answer) {
    return Map.entry(job.folder(), answer);
  }

  private static void check(int oldestVersion, Plant plant) {
    Random random = new Random(oldestVersion);
    for (Launcher launcher : Launcher.values()) {
      for (int minor : new int[] {8, 16, 19, 21, 22, 23, 26, 27, 30}) {
        int perHost = 2 << random.nextInt(3);
        JobLog job = new JobLog(perHost * (3 + random.nextInt(3)), perHost, minor, launcher);
        if (minor >= oldestVersion) {
          Map.Entry<Folder, String> planted = plant.in(job, random.nextInt(job.ranks));
          assertThat(planted.getKey().answer())
              .as("%s, 2.%d:%n%s", launcher, minor, job)
              .isEqualTo(planted.getValue());
        }
      }
    }
  }

  private static String mates(JobLog job, int rank) {
    return RankList.of(job.node(rank)).toString();
  }

  @Test
  void healthyNeedsEvidence() {
    check(8, (job, _) -> expect(job.start().steps(3).each(job::destroy), "healthy"));
    check(8, (job, _) -> expect(job.start().steps(3), "inconclusive"));
    check(8, (job, _) -> expect(job.start().steps(3).timeLimit(), "inconclusive"));
    check(
        8, (job, bad) -> expect(job.start().steps(3).call(bad, "AllReduce", 4096), "inconclusive"));
  }

  @Test
  void collectiveMismatch() {
    check(
        8,
        (job, bad) ->
            expect(
                job.start()
                    .steps(3)
                    .each(rank -> job.call(rank, rank == bad ? "AllGather" : "AllReduce", 4096)),
                "hang collective-mismatch " + bad));
    check(
        8,
        (job, bad) ->
            expect(
                job.start()
                    .steps(3)
                    .each(rank -> job.call(rank, "AllReduce", rank == bad ? 99 : 4096)),
                "hang collective-mismatch " + bad));
    check(
        8,
        (job, bad) ->
            expect(
                job.start()
                    .each(rank -> job.timeout(rank, 7, "ALLREDUCE", rank == bad ? 99 : 4096)),
                "hang collective-mismatch " + bad));
    check(
        8,
        (job, bad) ->
            expect(
                job.each(rank -> job.timeout(rank, 7, rank == bad ? "BROADCAST" : "ALLREDUCE", 1)),
                "hang collective-mismatch " + bad));
    check(
        8,
        (job, bad) ->
            expect(
                job.each(
                    rank ->
                        job.raise(
                            rank,
                            "RuntimeError: Detected mismatch between collectives on ranks. Rank %d is running collective: CollectiveFingerPrint(SequenceNumber=4, OpType=ALLGATHER, TensorShape=[%d, 256], TensorDtypes=Float)"
                                .formatted(rank, rank == bad ? 41 : 40))),
                "failure collective-mismatch " + bad));
  }

  @Test
  void waitCycle() {
    check(
        8,
        (job, bad) -> {
          job.start().create(1, job.all());
          for (int step = 0; step < 8; step++) {
            int id = step % 2;
            boolean last = step >= 6;
            job.each(
                rank ->
                    job.call(
                        rank, last && rank == bad ? 1 - id : id, job.ranks, "AllReduce", 64, 0));
          }
          return expect(job, "hang wait-cycle " + bad);
        });
    check(
        8,
        (job, _) ->
            expect(
                job.start()
                    .each(
                        rank ->
                            job.call(rank, 0, job.ranks, "Send", 1 << 24, (rank + 1) % job.ranks))
                    .timeLimit(),
                "hang wait-cycle " + RankList.of(job.all())));
  }

  @Test
  void missingParticipant() {
    check(
        23,
        (job, bad) ->
            expect(
                job.boot().enter(0, job.all(), rank -> rank != bad).timeLimit(),
                "hang missing-participant " + bad));
    check(
        23,
        (job, bad) -> {
          job.start();
          IntStream.range(0, job.ranks / job.perHost)
              .mapToObj(host -> job.node(host * job.perHost))
              .forEach(
                  node -> {
                    job.enter(1 + node[0], node, rank -> rank != bad);
                    if (!RankList.of(node).contains(bad)) {
                      job.finishCreating(1 + node[0], node);
                    }
                  });
          return expect(job.timeLimit(), "hang missing-participant " + bad);
        });
    check(
        8,
        (job, _) -> {
          IntStream.range(1, job.ranks)
              .forEach(
                  rank ->
                      job.raise(
                          rank,
                          "torch.distributed.DistBackendError: ["
                              + rank
                              + "] is setting up NCCL communicator and retrieving ncclUniqueId from [0] via c10d key-value store by key '0', but store->get('0') got error: Socket Timeout"));
          return expect(job, "hang missing-participant 0");
        });
  }

  @Test
  void aRankThatWaitsAloneAfterTheOthersFinishedIsTheCulprit() {
    check(
        8,
        (job, bad) -> {
          job.start();
          IntStream.of(job.all()).filter(rank -> rank != bad).forEach(job::destroy);
          return expect(job.timeout(bad, 9, "ALLREDUCE", 1), "hang missing-participant " + bad);
        });
  }

  @Test
  void stalledRank() {
    check(
        8,
        (job, bad) -> {
          job.start().steps(3);
          IntStream.of(job.all())
              .filter(rank -> rank != bad)
              .forEach(rank -> job.call(rank, "AllReduce", 4096));
          return expect(job.timeLimit(), "hang stalled-rank " + bad);
        });
    check(
        8,
        (job, bad) -> {
          Folder folder = job.start().timeoutsBut(bad).folder();
          job.each(
              rank ->
                  folder.with(
                      "spy-" + job.pid(rank) + ".txt",
                      """
          Process %1$d: python train.py

          Thread %1$d (idle): "MainThread"
              %2$s
              <module> (train.py:40)
          """
                          .formatted(
                              job.pid(rank),
                              rank == bad
                                  ? "save (train.py:9)"
                                  : "barrier (torch/distributed/distributed_c10d.py:4888)")));
          return Map.entry(folder, "hang stalled-rank " + bad);
        });
  }

  @Test
  void rasTellsAHangFromProgressOnlyByTwoReports() {
    for (int advance : new int[] {0, 500}) {
      check(
          24,
          (job, bad) -> {
            Folder folder = job.start().folder().with("ras1.txt", ras(job, bad, 640));
            assertThat(folder.answer()).isEqualTo("inconclusive");
            return Map.entry(
                folder.with("ras2.txt", ras(job, bad, 640 + advance)),
                advance == 0 ? "hang stalled-rank " + bad : "healthy");
          });
    }
  }

  private static String ras(JobLog job, int late, int count) {
    return """
        Job summary
        ===========
        #0-0 (2dd1b62c00a87657) MISMATCH
          Communicator ranks have different AllReduce operation counts
          %d ranks have launched up to operation %d
          Rank %d has launched up to operation %d -- GPU 1 managed by process %d on node %s
        """
        .formatted(job.ranks - 1, count, late, count - 1, job.pid(late), job.address(late));
  }

  @Test
  void deadRank() {
    check(
        8,
        (job, bad) ->
            expect(
                job.start()
                    .raise(bad, "torch.OutOfMemoryError: CUDA out of memory.")
                    .timeoutsBut(bad),
                "hang dead-rank " + bad));
    check(
        8,
        (job, bad) -> {
          int victim = (bad + job.perHost) % job.ranks;
          job.start()
              .raise(bad, "KeyError: 'label'")
              .warn(
                  victim,
                  "misc/socket.cc:50",
                  "socketProgress: Connection closed by remote peer " + job.host(bad) + "<4100>");
          job.raise(
              victim,
              "torch.distributed.DistBackendError: NCCL error in: NCCLUtils.cpp:93, remote process exited or there was a network error");
          return expect(
              job.launcher(
                  "failed (exitcode: 1) local_rank: 0 (pid: "
                      + job.pid(victim)
                      + ") of binary: python"),
              "failure dead-rank " + bad);
        });
    check(
        8,
        (job, bad) ->
            expect(
                job.start()
                    .launcher(
                        "failed (exitcode: -9) local_rank: 0 (pid: "
                            + job.pid(bad)
                            + ") of binary: python"),
                "failure dead-rank " + bad));
    check(
        8,
        (job, bad) ->
            Map.entry(
                job.start()
                    .timeoutsBut(bad)
                    .folder()
                    .with(
                        "dmesg.txt",
                        "[91.2] Out of memory: Killed process "
                            + job.pid(bad)
                            + " (python) total-vm:9kB\n"),
                "hang dead-rank " + bad));
    check(
        24,
        (job, bad) ->
            Map.entry(
                job.start()
                    .timeoutsBut(bad)
                    .folder()
                    .with(
                        "monitor.txt",
                        "[2026-03-12 09:14:08] PEER_DEAD: Process "
                            + job.pid(bad)
                            + " on node "
                            + job.address(bad)
                            + " managing GPU 1\n"),
                "hang dead-rank " + bad));
  }

  @Test
  void reportersAndSilentRanksAreNotBlamed() {
    check(
        8,
        (job, bad) ->
            expect(
                job.start()
                    .timeoutsBut(-1)
                    .launcher(
                        "failed (exitcode: -6) local_rank: 0 (pid: "
                            + job.pid(bad)
                            + ") of binary: python"),
                "hang unexplained"));
    check(
        8, (job, bad) -> expect(job.start().timeout(bad, 5, "BROADCAST", 800), "hang unexplained"));
    check(
        8,
        (job, bad) ->
            expect(
                job.start()
                    .raise(
                        bad,
                        "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate more than 1EB memory."),
                "failure collective-mismatch"));
  }

  @Test
  void settingsThatDiffer() {
    check(
        8,
        (job, bad) -> {
          job.boot();
          IntStream.of(job.node(bad))
              .forEach(rank -> job.info(rank, "NCCL_BUFFSIZE set by environment to 1048576."));
          job.each(
              rank ->
                  job.info(
                      rank, "NCCL_SOCKET_IFNAME set by environment to eth" + rank / job.perHost));
          return expect(
              job.create(0, job.all()).timeoutsBut(-1), "hang env-mismatch " + mates(job, bad));
        });
    check(
        8,
        (job, bad) ->
            expect(
                job.boot()
                    .info(bad, "NCCL_IB_DISABLE set by environment to 0.")
                    .create(0, job.all())
                    .timeoutsBut(-1),
                "hang unexplained"));
    check(
        8,
        (job, bad) ->
            expect(
                job.boot()
                    .info(bad, "NCCL_ALGO set by environment to Ring")
                    .create(0, job.all())
                    .each(job::destroy),
                "healthy"));
    check(
        8,
        (job, bad) ->
            expect(
                job.each(
                        rank ->
                            job.boot(
                                rank,
                                "eth0:" + job.address(rank),
                                job.host(rank).equals(job.host(bad)) ? "Socket" : "AWS Libfabric",
                                3))
                    .enter(0, job.all(), _ -> true),
                "hang transport-mismatch " + mates(job, bad)));
    check(
        23,
        (job, bad) ->
            expect(
                job.each(
                        rank ->
                            job.boot(
                                rank,
                                "eth0:" + job.address(rank),
                                "IB",
                                job.host(rank).equals(job.host(bad)) ? 1 : 3))
                    .enter(0, job.all(), _ -> true)
                    .warn(
                        0,
                        "init.cc:720",
                        "Mismatched NCCL version detected : rank 0 version 22303 rank 4 version 22301"),
                "failure version-mismatch " + mates(job, bad)));
    check(
        8,
        (job, bad) ->
            expect(
                job.boot()
                    .warn(
                        bad,
                        "bootstrap.cc:55",
                        "Message truncated : received 1024 bytes instead of 4"),
                "hang version-mismatch"));
  }

  @Test
  void brokenPaths() {
    check(
        8,
        (job, bad) ->
            expect(
                job.each(
                        rank ->
                            job.boot(
                                rank,
                                job.host(rank).equals(job.host(bad))
                                    ? "docker0:172.17.0.1"
                                    : "eth0:" + job.address(rank),
                                "Socket",
                                3))
                    .warn(
                        (bad + job.perHost) % job.ranks,
                        "misc/socket.cc:467",
                        "socketStartConnect: Connect to 172.17.0.1<4100> failed : Software caused connection abort"),
                "hang wrong-interface " + mates(job, bad)));
    for (String status :
        List.of(
            "error 12, opcode 0",
            "status=12 opcode=0",
            "status=IBV_WC_RETRY_EXC_ERR(12) opcode=IBV_WC_SEND(0)")) {
      check(
          8,
          (job, bad) ->
              expect(
                  job.start()
                      .warn(
                          bad,
                          "transport/net_ib.cc:1696",
                          "NET/IB : Got completion from peer 10.1.0.9<4100> with " + status),
                  "hang rdma-unreachable"));
    }
    check(
        8,
        (job, _) ->
            Map.entry(
                job.start()
                    .each(
                        rank ->
                            job.info(rank, "Channel 00/0 : 0[0] -> 1[1] via P2P/IPC")
                                .timeout(rank, 1, "ALLREDUCE", 1))
                    .folder()
                    .with("lspci.txt", "\t\tACSCtl:\tSrcValid+ TransBlk-\n"),
                "hang p2p-blocked"));
    check(
        8,
        (job, bad) -> {
          job.start();
          IntStream.of(job.node(bad))
              .forEach(
                  rank ->
                      job.print(
                              rank,
                              "ibrc.cpp:1851: neither nv_peer_mem, or nvidia_peermem detected. Skipping transport.")
                          .print(
                              rank,
                              "init.cu:998: non-zero status: 3 building transport map failed"));
          // Behind some launchers nothing says who printed such a line.
          boolean labelled =
              !job.toString().contains("\nibrc") && !job.toString().contains("[default");
          return expect(
              job, ("failure peermem-missing " + (labelled ? mates(job, bad) : "")).strip());
        });
  }

  @Test
  void faultsThatARankReports() {
    Map.of(
            "Error: failed to extend /dev/shm/nccl-fkXZ49 to 9637892 bytes", "shm-too-small",
            "Call to posix_fallocate failed : No space left on device", "shm-too-small",
            "Call to ibv_reg_mr failed with error Cannot allocate memory", "memlock-limit",
            "Cuda failure 'invalid argument'", "nvls-setup",
            "MNNVL (cliqueSize 8) is available but not working on this system.", "nvls-setup")
        .forEach(
            (warning, cause) ->
                check(
                    8,
                    (job, bad) ->
                        expect(
                            job.start().warn(bad, "transport/nvls.cc:157", warning),
                            "failure " + cause + " " + bad)));
    check(
        8,
        (job, bad) ->
            expect(
                job.start()
                    .print(
                        bad,
                        "team_internal.cpp:1565: non-zero status: 2 No more teams available (max = 32), try setting"),
                "failure team-exhaustion"));
  }

  @Test
  void anExitAfterANetworkErrorIsNoDeath() {
    check(
        8,
        (job, bad) ->
            expect(
                job.start()
                    .warn(
                        bad,
                        "transport/net_ib.cc:789",
                        "NET/IB : Got completion with error 12, opcode 1")
                    .launcher(
                        job.host(bad)
                            + ": Test NCCL failure common.cu:303 'unhandled system error'")
                    .launcher("  Process name: [[4711,1]," + (bad + 1) % job.ranks + "]"),
                "failure rdma-unreachable"));
  }

  @Test
  void duplicateGpu() {
    check(
        18,
        (job, bad) -> {
          int[] node = job.node(bad);
          job.boot().enter(0, job.all(), _ -> true);
          job.warn(
              node[0],
              "init.cc:824",
              "Duplicate GPU detected : rank %d and rank %d both on CUDA device 18000"
                  .formatted(node[0], node[1]));
          return expect(job, "failure duplicate-gpu " + node[0] + "-" + node[1]);
        });
  }

  @Test
  void isolatedRanks() {
    check(
        8,
        (job, _) ->
            expect(
                job.boot()
                    .each(rank -> job.create(rank, rank))
                    .launcher("# Out of bounds values : 0 OK"),
                "failure isolated-ranks"));
  }

  @Test
  void gpuFault() {
    check(
        8,
        (job, bad) ->
            Map.entry(
                job.start()
                    .timeoutsBut(-1)
                    .folder()
                    .with(
                        "dmesg-" + job.host(bad) + ".txt",
                        "[88.1] NVRM: Xid (PCI:0000:%x:00): 79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus.\n"
                            .formatted(0x18 + bad % job.perHost)),
                "hang gpu-fault " + bad));
    check(
        8,
        (job, bad) ->
            Map.entry(
                job.start()
                    .timeoutsBut(-1)
                    .folder()
                    .with(
                        "dmesg.txt",
                        "[88.1] NVRM: Xid (PCI:0000:18:00): 45, pid="
                            + job.pid(bad)
                            + ", name=python, Ch 00000008\n"),
                "hang unexplained"));
  }

  @Test
  void theAttemptThatWentWrongFirstIsDiagnosed() {
    check(
        8,
        (job, bad) -> {
          job.start().steps(2).each(job::destroy);
          job.firstPid = 8000;
          job.start()
              .steps(2)
              .each(rank -> job.call(rank, "AllReduce", rank == bad ? 99 : 4096))
              .timeoutsBut(-1);
          job.firstPid = 9000;
          int other = (bad + 1) % job.ranks;
          return expect(
              job.start().raise(other, "ValueError: no checkpoint"),
              "hang collective-mismatch " + bad);
        });
    check(
        20,
        (job, bad) -> {
          job.each(rank -> job.timeout(rank, 7, "ALLREDUCE", rank == bad ? 99 : 4096));
          return expect(
              job.each(
                  rank ->
                      job.timeout(rank, 3, "ALLREDUCE", rank == (bad + 1) % job.ranks ? 99 : 4096)),
              "hang collective-mismatch " + bad);
        });
  }
}
