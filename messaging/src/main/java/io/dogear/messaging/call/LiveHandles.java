package io.dogear.messaging.call;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.file.OpenFiles;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The communicators, files and requests that the program holds, of which the engine does not know.
 */
public final class LiveHandles {
  private final Set<Communicator> communicators = new LinkedHashSet<>();
  private int uncollected;
  private @Nullable OpenFiles files;

  LiveHandles() {}

  /** Notes that a handle stands for another communicator, or for none. */
  public synchronized void replace(@Nullable Communicator old, @Nullable Communicator now) {
    communicators.remove(old);
    if (now != null) {
      communicators.add(now);
    }
  }

  /** The communicators that have been made and not freed. */
  public synchronized List<Communicator> communicators() {
    return List.copyOf(communicators);
  }

  /** The open MPI files. The caller holds the engine. */
  public OpenFiles files() {
    if (files == null) {
      files = new OpenFiles();
    }
    return files;
  }

  /** Changes the count of {@link #uncollected} results. The caller holds the engine. */
  public void addUncollected(int change) {
    uncollected += change;
  }

  /**
   * How many receives, collectives and matched probes the program has yet to wait for or receive.
   * The engine may have finished them long ago.
   */
  public int uncollected() {
    return uncollected;
  }

  void save(RecordWriter out) {
    Records.writeAll(out, communicators(), "communicator");
    out.writeInt(uncollected);
  }

  synchronized void load(RecordReader in) {
    communicators.addAll(Records.readAll(in, Communicator.class));
    uncollected = in.readInt();
  }
}
