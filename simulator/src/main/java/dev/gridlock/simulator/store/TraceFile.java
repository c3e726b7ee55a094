package dev.gridlock.simulator.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.AtomicFile;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Trace;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/// Saves and loads a trace: gzip-compressed JSON with a header, the job, and one row for each call.
public final class TraceFile {
  private static final int VERSION = 2;
  private static final String FORMAT = "gridlock-trace";
  private static final byte[] START = ("{\"format\":\"" + FORMAT + "\"").getBytes(UTF_8);
  private static final int BUFFER = 1 << 16;

  /// Made on first use, so that merely recognising a file stays cheap.
  private static final class Json {
    static final JsonMapper MAPPER =
        JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();
  }

  private TraceFile() {}

  /// Whether the file starts like a saved trace, whatever its name.
  public static boolean recognises(Path file) {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream raw = Files.newInputStream(file);
        InputStream in = new GZIPInputStream(raw)) {
      return Arrays.equals(in.readNBytes(START.length), START);
    } catch (IOException _) {
      return false;
    }
  }

  public static void save(Trace trace, Path file) {
    AtomicFile.write(
        file,
        out -> {
          OutputStream fast =
              new GZIPOutputStream(out, BUFFER) {
                {
                  def.setLevel(Deflater.BEST_SPEED);
                }
              };
          try (JsonGenerator json = Json.MAPPER.createGenerator(fast)) {
            json.writeStartObject()
                .writeStringProperty("format", FORMAT)
                .writeNumberProperty("version", VERSION);
            json.writePOJOProperty("job", StoredJob.of(trace));
            json.writeArrayPropertyStart("calls");
            for (int call = 0; call < trace.calls().size(); call++) {
              long[] row = CallRows.row(trace.calls(), call);
              json.writeArray(row, 0, row.length);
            }
            json.writeEndArray().writeEndObject();
          } catch (JacksonIOException e) {
            throw e.getCause();
          }
        });
  }

  public static Trace load(Path file) {
    try (InputStream raw = Files.newInputStream(file);
        JsonParser json = Json.MAPPER.createParser(new GZIPInputStream(raw, BUFFER))) {
      return read(json, file);
    } catch (JacksonException
        | ZipException
        | EOFException
        | IllegalArgumentException
        | IndexOutOfBoundsException
        | NullPointerException e) {
      // The last two are how a row or a field that points at nothing shows up.
      throw new InputException(file + " is a damaged or cut-off trace; save it again", e);
    } catch (IOException e) {
      throw InputException.cannot("read", file, e);
    }
  }

  private static Trace read(JsonParser json, Path file) {
    json.nextToken();
    enter(json, "format");
    enter(json, "version");
    if (json.getIntValue() > VERSION) {
      throw new InputException(
          file
              + " is a trace of version "
              + json.getIntValue()
              + ", and this Gridlock reads up to version "
              + VERSION
              + "; upgrade Gridlock");
    }
    if (json.getIntValue() < VERSION) {
      throw new InputException(
          file
              + " is a trace of version "
              + json.getIntValue()
              + ", which no release of Gridlock wrote; save it again from its scenario or the job's files");
    }
    enter(json, "job");
    StoredJob job = json.readValueAs(StoredJob.class);
    Calls calls = job.emptyCalls();
    enter(json, "calls");
    long[] row = new long[CallRows.WIDTH];
    while (json.nextToken() == JsonToken.START_ARRAY) {
      Arrays.fill(row, 0);
      for (int column = 0; json.nextToken() == JsonToken.VALUE_NUMBER_INT; column++) {
        row[column] = json.getLongValue();
      }
      CallRows.add(row, calls, job);
    }
    // Reading past the end makes gzip verify its checksum.
    if (json.nextToken() != JsonToken.END_OBJECT || json.nextToken() != null) {
      throw new IllegalArgumentException("text after the calls");
    }
    return job.toTrace(calls);
  }

  private static void enter(JsonParser json, String name) {
    if (!name.equals(json.nextName())) {
      throw new IllegalArgumentException("expected " + name);
    }
    json.nextToken();
  }
}
