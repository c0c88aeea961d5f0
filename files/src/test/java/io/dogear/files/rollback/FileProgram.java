package io.dogear.files.rollback;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dogear.files.format.ByteRanges.ByteRange;
import io.dogear.files.format.FileName;
import io.dogear.files.journal.FileClaims;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.FileWrite;
import io.dogear.files.journal.OpenMode;
import io.dogear.files.journal.ProgramOutput;
import io.dogear.store.disk.SimulatedFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Path;
import java.util.List;

/** Changes files as a rank's program does, and tells a journal as the patched JDK would. */
final class FileProgram {
  /** An open file. */
  record Handle(ProgramOutput output, Path via, boolean appends) {}

  private final SimulatedFiles disk;
  private final Path home;

  /** Null for a model, or for someone outside the job. */
  private final FileJournal journal;

  FileProgram(SimulatedFiles disk, Path home, FileJournal journal) {
    this.disk = disk;
    this.home = home;
    this.journal = journal;
  }

  private FileName name(String relative) {
    return FileName.of(home, Path.of(relative), home.resolve(relative));
  }

  private interface SystemCall {
    void run() throws IOException;
  }

  /** The program's own calls can be killed, but do not fail. */
  private void call(SystemCall call) throws IOException {
    SimulatedFiles.FaultPlan faults = disk.faults;
    disk.faults =
        () -> {
          try {
            faults.beforeOperation();
          } catch (IOException e) {
            // The fault is used up.
          }
        };
    try {
      call.run();
    } finally {
      disk.faults = faults;
    }
  }

  Handle open(String name, OpenMode mode) throws IOException {
    ProgramOutput output = journal == null ? null : journal.contents().opening(name(name), mode);
    Path[] via = new Path[1];
    call(
        () -> {
          via[0] = disk.descriptor(home.resolve(name));
          if (mode == OpenMode.REPLACE) {
            disk.openToWrite(via[0]).setLength(0);
          }
        });
    if (journal != null) {
      journal.contents().opened(output, via[0]);
    }
    return new Handle(output, via[0], mode == OpenMode.APPEND);
  }

  /** Opens a file that was open at the checkpoint. */
  Handle reopen(String name, boolean appends) throws IOException {
    Path via = disk.descriptor(home.resolve(name));
    return new Handle(journal.contents().reopened(name(name), appends, via), via, appends);
  }

  /** Writes at a position, or at the end if that is negative or the file is open for appending. */
  void write(Handle handle, long position, String text) throws IOException {
    byte[] bytes = text.getBytes(ISO_8859_1);
    long[] at = {position};
    call(
        () ->
            at[0] =
                handle.appends || position < 0 ? disk.targetStatus(handle.via).size() : position);
    FileWrite write =
        journal == null
            ? null
            : journal
                .contents()
                .writing(
                    handle.output,
                    () -> at[0] + (handle.appends ? bytes.length : 0),
                    bytes.length,
                    new ByteBuffer[] {ByteBuffer.wrap(bytes)});
    call(() -> disk.openToWrite(handle.via).write(at[0], bytes, bytes.length));
    if (write != null) {
      write.complete(bytes.length);
    }
  }

  void write(String name, OpenMode mode, long position, String text) throws IOException {
    Handle handle = open(name, mode);
    write(handle, position, text);
    close(handle);
  }

  /** Writes the same text at each of some offsets, as one step of the journal. */
  void writePieces(String name, List<Long> offsets, String text) throws IOException {
    byte[] bytes = text.getBytes(ISO_8859_1);
    Handle handle = open(name, OpenMode.UPDATE);
    List<ByteRange> pieces =
        offsets.stream().map(at -> new ByteRange(at, at + bytes.length)).toList();
    around(
        journal == null ? null : journal.contents().writingPieces(handle.output, pieces),
        () -> {
          for (long at : offsets) {
            disk.openToWrite(handle.via).write(at, bytes, bytes.length);
          }
        });
    close(handle);
  }

  void close(Handle handle) {
    disk.close(handle.via);
  }

  void append(String name, String text) throws IOException {
    write(name, OpenMode.APPEND, -1, text);
  }

  void resize(String name, long length) throws IOException {
    Handle handle = open(name, OpenMode.UPDATE);
    around(
        journal == null ? null : journal.contents().resizing(handle.output, length),
        () -> disk.openToWrite(handle.via).setLength(length));
    close(handle);
  }

  void lock(String lock) throws IOException {
    if (journal != null) {
      try {
        journal
            .claims()
            .locked(new FileClaims.Use(home.resolve(lock), FileClaims.Kind.EXCLUSIVE_LOCK));
      } catch (IOException e) {
        journal.addGap(lock, e);
      }
    }
  }

  /** Lengthens a file by the last digit of its length, under the lock of another file. */
  void countUnderLock(String lock, String name) throws IOException {
    lock(lock);
    Handle handle = open(name, OpenMode.UPDATE);
    long[] size = new long[1];
    call(() -> size[0] = disk.targetStatus(handle.via).size());
    write(handle, size[0], "" + size[0] % 10);
    close(handle);
  }

  void read(String name) {
    if (journal != null) {
      journal.reading(name(name));
    }
  }

  void delete(String name) throws IOException {
    around(
        journal == null ? null : journal.names().removing(name(name)),
        () -> disk.delete(home.resolve(name)));
  }

  void rename(String from, String to) throws IOException {
    around(
        journal == null ? null : journal.names().renaming(name(from), name(to)),
        () -> disk.rename(home.resolve(from), home.resolve(to)));
  }

  private void around(FileJournal.Completion completion, SystemCall change) throws IOException {
    boolean succeeded = true;
    try {
      call(change);
    } catch (DirectoryNotEmptyException e) {
      succeeded = false;
    }
    if (completion != null) {
      completion.complete(succeeded);
    }
  }

  void makeDirectory(String name) throws IOException {
    if (journal != null) {
      journal.names().makingDirectory(name(name));
    }
    call(() -> disk.makeDirectory(home.resolve(name), 0755));
  }

  void makeSymbolicLink(String name, String target) throws IOException {
    if (journal != null) {
      journal.names().makingSymbolicLink(name(name), target);
    }
    call(() -> disk.makeSymbolicLink(home.resolve(name), target));
  }

  void makeHardLink(String name, String existing) throws IOException {
    if (journal != null) {
      journal.names().linking(name(name), name(existing));
    }
    call(() -> disk.makeHardLink(home.resolve(name), home.resolve(existing)));
  }

  void setMode(String name, int mode) throws IOException {
    if (journal != null) {
      journal.names().settingAttributes(name(name), false);
    }
    call(
        () ->
            disk.setAttributes(
                home.resolve(name), mode, disk.status(home.resolve(name)).modified()));
  }
}
