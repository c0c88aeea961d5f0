package io.dogear.recovery.rank;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.transport.foreign.SideChannel;
import io.dogear.store.LocalStore;
import io.dogear.store.disk.RetryingFiles;
import io.dogear.store.local.FileServer;
import io.dogear.store.local.PeerCalls;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** Joins a process to the job's storage on the hosts' own disks. */
final class DiskLink {
  final LocalStore.Member member;
  final Runnable expectRequests;

  /**
   * Meets the other processes, which all do this together. A keeper starts to serve its disk.
   *
   * @param side the way to other hosts, or null if all processes are on this host
   */
  DiskLink(
      LocalStore store, int rank, int size, @Nullable SideChannel side, ServiceThreads threads) {
    member =
        side == null
            ? store.join(rank, Collections.nCopies(size, store.greeting()), PeerCalls.NONE, threads)
            : store.join(rank, side.exchange(store.greeting()), side::call, threads);
    boolean serves = member.survey().isKeeper() && member.survey().keepers().size() > 1;
    expectRequests =
        side != null && serves
            ? side.serve(
                new FileServer(RetryingFiles.INSTANCE)::answer,
                FileServer.REPLY_BYTES,
                threads.agentThread("disk-server"))
            : () -> {};
  }
}
