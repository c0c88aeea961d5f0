package io.dogear.files.tracking;

import io.dogear.base.file.ProgramFileAccess;
import io.dogear.files.format.ByteRanges.ByteRange;
import io.dogear.files.jdk.FileDescriptors;
import io.dogear.files.jdk.IoObserver.CallResult;
import io.dogear.files.jdk.WriteObserver;
import io.dogear.files.journal.FileClaims;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.FileWrite;
import io.dogear.files.journal.ProgramOutput;
import io.dogear.files.tracking.ProgramDescriptors.OpenDescriptor;
import io.dogear.store.disk.LockedFiles;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Journals what the program does through its descriptors: writes, resizes, mappings and locks. */
final class WriteTracker implements WriteObserver {
  private final TrackingContext context;
  private final FileJournal journal;
  private final ProgramDescriptors descriptors;
  private final WritableMappings mappings;

  WriteTracker(TrackingContext context, ProgramDescriptors descriptors, WritableMappings mappings) {
    this.context = context;
    this.journal = context.journal();
    this.descriptors = descriptors;
    this.mappings = mappings;
  }

  @Override
  public CallResult writing(
      FileDescriptor file, long position, long bytes, Supplier<ByteBuffer @Nullable []> payload)
      throws IOException {
    OpenDescriptor open = descriptors.find(file);
    ProgramOutput output = open == null ? null : open.output;
    return open == null || output == null
        ? CallResult.IGNORED
        : new Write(file, output, open.position, position, bytes, payload.get());
  }

  /** A write to an output, from now until it ends. */
  private final class Write implements FileWrite.Offsets, CallResult {
    private final FileDescriptor file;
    private final ProgramOutput output;
    private final DescriptorPosition current;
    private final long position;
    private final FileWrite journalled;

    Write(
        FileDescriptor file,
        ProgramOutput output,
        DescriptorPosition current,
        long position,
        long bytes,
        ByteBuffer @Nullable [] payload)
        throws IOException {
      this.file = file;
      this.output = output;
      this.current = current;
      this.position = position;
      context.setUp().writing(output, this, payload);
      journalled = journal.contents().writing(output, this, bytes, payload);
      context.fence().enter();
    }

    @Override
    public long get() throws IOException {
      if (position == CURRENT) {
        return current.of(file);
      }
      // Linux appends even what is written at a position, and then does not say where.
      return output.appends() ? Files.size(ProgramDescriptors.via(file)) : position;
    }

    @Override
    public void accept(long written) {
      context.fence().leave();
      if (position == CURRENT) {
        current.wrote(written);
      }
      journalled.complete(written);
    }
  }

  @Override
  public void seeking(FileDescriptor file) throws IOException {
    OpenDescriptor open = descriptors.find(file);
    if (open != null) {
      open.position.stopCounting();
    }
  }

  /** Pieces will be written, as {@link ProgramFileAccess#write} takes them. */
  CallResult writingPieces(FileDescriptor file, ByteBuffer data, long[] pieces, int count)
      throws IOException {
    ProgramOutput output = descriptors.output(file);
    if (output == null) {
      return CallResult.IGNORED;
    }
    List<ByteRange> ranges = new ArrayList<>(count);
    for (int i = 0, index = data.position(); i < count; i++) {
      long at = pieces[2 * i];
      int length = Math.toIntExact(pieces[2 * i + 1]);
      if (length > 0) {
        ranges.add(new ByteRange(at, at + length));
        if (context.setUp().watchesWrites()) {
          context.setUp().writing(output, () -> at, new ByteBuffer[] {data.slice(index, length)});
        }
      }
      index += length;
    }
    return ranges.isEmpty()
        ? CallResult.IGNORED
        : context.completing(journal.contents().writingPieces(output, ranges));
  }

  @Override
  public CallResult resizing(FileDescriptor file, long length) throws IOException {
    ProgramOutput output = descriptors.output(file);
    if (output == null || length < 0) {
      return CallResult.IGNORED;
    }
    if (length < Files.size(ProgramDescriptors.via(file))) {
      context.setUp().truncating(output.name());
    }
    return context.completing(journal.contents().resizing(output, length));
  }

  @Override
  public void mapped(FileDescriptor file, long position, long bytes, long address)
      throws IOException {
    ProgramOutput output = descriptors.output(file);
    if (output != null) {
      journal
          .unobserved()
          .lendToMapping(output, position, position + bytes, mappings.mapped(address, bytes));
    }
  }

  @Override
  public void unmapping(long address) {
    mappings.unmapping(address);
  }

  @Override
  public CallResult locking(FileDescriptor file, boolean shared) throws IOException {
    LockedFiles.locking(file);
    FileClaims.Use lock =
        new FileClaims.Use(FileDescriptors.path(file), FileClaims.Kind.ofLock(shared));
    ProgramOutput output = descriptors.output(file);
    // Nothing passes between ranks through a file that they only append to, or that is empty. If
    // the lock guards another file, the writes to that file are claimed.
    if (output != null && !output.appends() && Files.size(ProgramDescriptors.via(file)) > 0) {
      journal.claims().locking(lock);
    }
    return result -> {
      if (result == 0) {
        journal.claims().locked(lock);
      }
    };
  }
}
