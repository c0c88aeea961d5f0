package io.dogear.ckpt.crac;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.image.environment.CheckpointHooks;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.crac.CheckpointException;
import org.crac.Context;
import org.crac.Core;
import org.crac.Resource;
import org.crac.RestoreException;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's registered resources. They are held weakly, told of a checkpoint last to first, and
 * told of its end first to last. In a job that runs on, the end comes after the cut. In a restarted
 * job, the end comes after the restore.
 */
public final class CracResources implements CheckpointHooks {
  private final List<Reference<Object>> registered = new CopyOnWriteArrayList<>();

  /** The resources that have been told of a checkpoint but not yet of its end, first to last. */
  private final Deque<Object> suspended = new ArrayDeque<>();

  private final List<Throwable> failures = new ArrayList<>();

  /** Whether the main thread is inside {@code checkpointRestore}, which reports the failures. */
  private boolean asked;

  public void register(Resource resource) {
    registered.add(new WeakReference<>(resource));
  }

  @Override
  public boolean hasResources() {
    return !live().isEmpty();
  }

  private List<Object> live() {
    registered.removeIf(reference -> reference.refersTo(null));
    return registered.stream().map(Reference::get).filter(Objects::nonNull).toList();
  }

  /**
   * Tells every resource of a checkpoint, and then declines it if any has thrown. As {@code
   * org.crac} promises, a resource that throws keeps no other from being told, and is itself told
   * of the end.
   */
  @Override
  public void beforeCheckpoint() {
    String failure = null;
    for (Object resource : live().reversed()) {
      suspended.addFirst(resource);
      try {
        ((Resource) resource).beforeCheckpoint(Core.getGlobalContext());
      } catch (Exception | Error e) {
        failure = note(failure, resource, "before", e);
      }
    }
    if (failure != null) {
      // The end follows at once, and its failures must not hide the first.
      throw new CheckpointDeclinedException(Objects.requireNonNull(resume(failure)));
    }
  }

  /** Tells the resources that the job runs on, and declines the checkpoint if a resource throws. */
  @Override
  public void afterCheckpoint() {
    String failure = resume(null);
    if (failure != null) {
      throw new CheckpointDeclinedException(failure);
    }
  }

  /** Tells the resources that the job has been restored. */
  @Override
  public void afterRestore() {
    String failure = resume(null);
    if (failure != null) {
      throw new RestartRefusedException(failure + "; put that right and run the job again");
    }
  }

  /** Tells every suspended resource of the end, and returns all failures so far in words. */
  private @Nullable String resume(@Nullable String earlier) {
    String failure = earlier;
    for (Object resource; (resource = suspended.pollFirst()) != null; ) {
      try {
        ((Resource) resource).afterRestore(Core.getGlobalContext());
      } catch (Exception | Error e) {
        failure = note(failure, resource, "after", e);
      }
    }
    return failure;
  }

  private String note(@Nullable String earlier, Object resource, String when, Throwable thrown) {
    if (asked) {
      // A nested context reports its own resources' failures as suppressed exceptions.
      boolean nested =
          resource instanceof Context<?>
              && (thrown instanceof CheckpointException || thrown instanceof RestoreException)
              && thrown.getSuppressed().length > 0;
      failures.addAll(nested ? List.of(thrown.getSuppressed()) : List.of(thrown));
    }
    String failure =
        "resource %s failed %s the checkpoint: %s"
            .formatted(resource.getClass().getName(), when, thrown);
    return earlier == null ? failure : earlier + "; " + failure;
  }

  /**
   * Checkpoints the job. In a job that is resumed from that checkpoint, the program's call returns
   * without coming back here.
   *
   * @return why there is no checkpoint, or nothing if it was committed
   */
  public List<Throwable> checkpoint(CheckpointAgent agent) {
    asked = true;
    try {
      agent.checkpointHere(null);
      return List.of();
    } catch (CheckpointDeclinedException e) {
      failures.add(e);
      return List.copyOf(failures);
    } finally {
      asked = false;
      failures.clear();
    }
  }

  @Override
  public String recordKind() {
    return "crac-resources/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    Records.writeAll(out, live(), "org.crac resource");
    Records.writeAll(out, suspended, "org.crac resource");
  }

  @Override
  public void loadRecord(RecordReader in) {
    Records.readAll(in, Object.class)
        .forEach(resource -> registered.add(new WeakReference<>(resource)));
    suspended.addAll(Records.readAll(in, Object.class));
  }
}
