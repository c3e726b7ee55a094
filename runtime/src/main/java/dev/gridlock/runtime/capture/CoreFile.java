package dev.gridlock.runtime.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gridlock.runtime.capture.ProcessImage.Mapping;
import dev.gridlock.runtime.capture.ProcessImage.Memory;
import dev.gridlock.runtime.capture.ProcessImage.ThreadImage;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// A process's image as an ELF core file of x86-64, so that a debugger can unwind the copy.
@SuppressWarnings("ByteBufferBackingArray") // Every buffer is allocated here.
final class CoreFile {
  private static final int HEADER_BYTES = 64;
  private static final int SEGMENT_BYTES = 56;
  private static final int PT_LOAD = 1;
  private static final int PT_NOTE = 4;
  private static final int NT_PRSTATUS = 1;
  private static final int NT_PRPSINFO = 3;
  private static final int NT_FILE = 0x46494c45;
  private static final short ET_CORE = 4;
  private static final short EM_X86_64 = 62;

  private CoreFile() {}

  static byte[] of(ProcessImage image) {
    byte[] notes = notes(image);
    List<Memory> loads =
        Stream.concat(image.headers().stream(), image.threads().stream().map(ThreadImage::stack))
            .filter(memory -> memory.bytes().hasRemaining())
            .sorted(Comparator.comparingLong(Memory::address))
            .toList();
    int notesAt = HEADER_BYTES + SEGMENT_BYTES * (1 + loads.size());
    int at = (notesAt + notes.length + ProcessImage.PAGE - 1) & -ProcessImage.PAGE;
    ByteBuffer core = buffer(at + loads.stream().mapToInt(load -> load.bytes().limit()).sum());
    core.put("\177ELF\2\1\1".getBytes(ISO_8859_1)).position(16);
    core.putShort(ET_CORE)
        .putShort(EM_X86_64)
        .putInt(1)
        .putLong(0)
        .putLong(HEADER_BYTES)
        .position(52);
    core.putShort((short) HEADER_BYTES)
        .putShort((short) SEGMENT_BYTES)
        .putShort((short) (1 + loads.size()));
    segment(core.position(HEADER_BYTES), PT_NOTE, notesAt, 0, notes.length);
    for (Memory load : loads) {
      int length = load.bytes().limit();
      segment(core, PT_LOAD, at, load.address(), length);
      core.put(at, load.bytes(), 0, length);
      at += length;
    }
    return core.put(notesAt, notes).array();
  }

  private static void segment(ByteBuffer core, int type, long at, long address, long length) {
    int readable = 4;
    core.putInt(type).putInt(readable).putLong(at).putLong(address).putLong(0).putLong(length);
    core.putLong(length).putLong(type == PT_LOAD ? ProcessImage.PAGE : 4);
  }

  private static byte[] notes(ProcessImage image) {
    ByteArrayOutputStream notes = new ByteArrayOutputStream();
    for (ThreadImage thread : image.threads()) {
      // The kernel's elf_prstatus, with the thread's id and its registers.
      ByteBuffer status = buffer(336).putInt(32, thread.id());
      status.position(112).asLongBuffer().put(thread.registers());
      notes.writeBytes(note(NT_PRSTATUS, status.array()));
    }
    notes.writeBytes(note(NT_PRPSINFO, buffer(136).putInt(24, (int) image.pid()).array()));
    notes.writeBytes(note(NT_FILE, files(image)));
    return notes.toByteArray();
  }

  private static byte[] files(ProcessImage image) {
    Set<String> needed = image.libraries().stream().map(Mapping::path).collect(Collectors.toSet());
    List<Mapping> files =
        image.mappings().stream().filter(each -> needed.contains(each.path())).toList();
    byte[] names =
        files.stream()
            .map(file -> image.visible(file.path()) + "\0")
            .collect(Collectors.joining())
            .getBytes(ISO_8859_1);
    ByteBuffer table = buffer(16 + 24 * files.size() + names.length);
    table.putLong(files.size()).putLong(ProcessImage.PAGE);
    files.forEach(
        file ->
            table
                .putLong(file.start())
                .putLong(file.end())
                .putLong(file.offset() / ProcessImage.PAGE));
    return table.put(names).array();
  }

  private static byte[] note(int type, byte[] body) {
    return buffer(20 + (body.length + 3) / 4 * 4)
        .putInt("CORE\0".length())
        .putInt(body.length)
        .putInt(type)
        .put("CORE\0\0\0\0".getBytes(ISO_8859_1))
        .put(body)
        .array();
  }

  private static ByteBuffer buffer(int length) {
    return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
  }
}
