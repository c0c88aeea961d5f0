package io.dogear.ckpt.runtime;

import io.dogear.base.file.WriteFence;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.ckpt.cut.CheckpointListener;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.image.environment.StandardInput;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.transport.Transport;
import io.dogear.store.Checkpoint;
import org.jspecify.annotations.Nullable;

/** What a {@link RankRuntime} needs from the supervisor's side. Any thread may call. */
public interface RankSupervision extends CheckpointListener {
  /** How far a rank has come. */
  enum Phase {
    LAUNCHED,
    RESTORING,
    RUNNING,
    FINALIZED
  }

  /** Starts to tell the supervisor that the rank lives, and to end the rank if it is orphaned. */
  void start(ServiceThreads threads);

  /** What keeps the rank from changing the program's files once its lease has run out. */
  WriteFence writeFence();

  /** Meets the other ranks. */
  Transport connect(ServiceThreads threads);

  /** The same checkpoint, with its files on the hosts' own disks in reach. Ask once connected. */
  Checkpoint reach(Checkpoint resumed);

  /**
   * Connects the program's standard streams, once any image has been loaded.
   *
   * @return the participant that marks how far each stream has come at a cut
   */
  CutParticipant connectStreams(
      StandardInput in, @Nullable RestartSource restart, ServiceThreads threads);

  /** The interceptor of a rank that is under test, or else null. */
  @Nullable CallInterceptor interceptor(Rank rank);

  /** Starts to pass the supervisor's orders on to the agent. */
  void serve(CheckpointAgent agent, ServiceThreads threads);

  /** Reports that the rank has reached this phase. */
  void enter(Phase phase);

  /** Ends the job at the program's wish. */
  void abort(int code, String reason);

  /** Ends the rank for a failure of starting or restoring, which the program must not catch. */
  void couldNotStart(Throwable failure, boolean restoring);

  /** Ends the job for an exception that left the program's {@code main}. */
  void programThrew(Throwable thrown, boolean resumedImage);
}
