package dev.gridlock.app.job;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/// Writes a job in which one rank broadcasts where the others reduce, with its source beside it.
public final class Dumps {
  public static final String SOURCE =
      """
      import torch.distributed as dist
      HF_TOKEN = "hf_abcdefghijklmnopQRSTUVWXYZ012345"
      def train():
          for batch in read("/home/maria/data", "10.1.2.3"):
              if batch.rare:
                  dist.broadcast(batch.scale, 0)  # <b>only here</b>
              dist.all_reduce(batch.loss)
      """;

  private Dumps() {}

  public static Path write(Path folder, int ranks, int culprit) throws IOException {
    Files.createDirectories(folder.resolve("src"));
    Files.writeString(folder.resolve("src/train.py"), SOURCE);
    String members = IntStream.range(0, ranks).boxed().toList().toString();
    for (int rank = 0; rank < ranks; rank++) {
      boolean odd = rank == culprit;
      String entries =
          IntStream.rangeClosed(1, 5)
              .mapToObj(call -> entry(call, odd && call == 5))
              .collect(joining(","));
      Files.writeString(
          folder.resolve("trace_rank_" + rank + ".json"),
          """
          {"version":"2.10","pg_config":{"0":{"name":"0","desc":"default_pg","ranks":"%s"}},"entries":[%s]}
          """
              .formatted(members, entries));
    }
    return folder;
  }

  private static String entry(int call, boolean broadcasts) {
    return """
        {"record_id":%d,"pg_id":0,"process_group":["0","default_pg"],"collective_seq_id":%d,"p2p_seq_id":0,
        "profiling_name":"nccl:%s","time_created_ns":%d000000,"input_sizes":[[8]],"input_dtypes":["Float"],
        "output_sizes":[[8]],"output_dtypes":["Float"],"state":"%s","retired":%b,"is_p2p":false,
        "frames":[{"name":"train","filename":"/home/maria/run/src/train.py","line":%d}]}
        """
        .formatted(
            call - 1,
            call,
            broadcasts ? "broadcast" : "all_reduce",
            call,
            call < 5 ? "completed" : "scheduled",
            call < 5,
            broadcasts ? 6 : 7);
  }
}
