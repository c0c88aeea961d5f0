package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.local.FileServer;
import io.dogear.store.local.LocalLayout;
import io.dogear.store.local.PeerCalls;
import io.dogear.store.part.SmallParts;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Hosts in one process, each with a directory of its own under one path, and one rank. */
final class LocalHosts {
  static final ServiceThreads THREADS = new ServiceThreads(Thread.currentThread().getThreadGroup());
  static final String BULK = "bulk";
  static final String SMALL = "small";

  final JobStore store;
  final Epoch epoch;
  private final Path home;
  private final Path root;
  private final int setSize;

  /** By rank, the host that the rank runs on. */
  private List<String> placement = List.of();

  private List<LocalStore.Member> members = List.of();

  LocalHosts(Path home, int setSize) {
    this.home = home;
    this.setSize = setSize;
    store = JobStore.create(home.resolve("job"));
    epoch = store.claim(0);
    root = home.resolve("local/root");
  }

  Path diskOf(String host) {
    return home.resolve("disk-of-" + host);
  }

  /** The files as a host sees them. Nothing is fsynced, since no test here cuts the power. */
  private FileLayer filesOf(String host) {
    Path shared = home.resolve("local");
    return (FileLayer)
        Proxy.newProxyInstance(
            FileLayer.class.getClassLoader(),
            new Class<?>[] {FileLayer.class},
            (_, method, given) -> {
              Object[] mapped = given.clone();
              for (int i = 0; i < mapped.length; i++) {
                if (mapped[i] instanceof Path path && path.startsWith(shared)) {
                  mapped[i] = diskOf(host).resolve(shared.relativize(path));
                }
              }
              try {
                return method.getName().startsWith("fsync")
                    ? null
                    : method.invoke(LocalFiles.INSTANCE, mapped);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  /** Starts an attempt with one rank on each of these hosts. */
  List<LocalStore.Member> start(List<String> hosts, Checkpoint resumed) {
    placement = hosts;
    List<LocalStore> stores =
        hosts.stream()
            .map(host -> new LocalStore(filesOf(host), root, host, true, resumed))
            .toList();
    List<String> greetings = stores.stream().map(LocalStore::greeting).toList();
    PeerCalls peers =
        (peer, request, reply, _) ->
            new FileServer(filesOf(hosts.get(peer))).answer(request, reply);
    members =
        IntStream.range(0, hosts.size())
            .mapToObj(rank -> stores.get(rank).join(rank, greetings, peers, THREADS))
            .toList();
    return members;
  }

  private List<LocalStore.Member> keepers() {
    return members.stream().filter(member -> member.survey().isKeeper()).toList();
  }

  /** Takes a local checkpoint in which each rank holds these bytes. */
  Checkpoint take(List<byte[]> states) throws IOException {
    List<LocalLayout.Disk> disks =
        keepers().stream().map(each -> each.survey().describeOwn()).toList();
    long number = epoch.begin(new LocalLayout(root, "", setSize, disks));
    List<RankReceipt> receipts = new ArrayList<>();
    for (int rank = 0; rank < states.size(); rank++) {
      FileLayer files = filesOf(placement.get(rank));
      RankDraft draft =
          new RankStore(files, epoch.workDirectory(), rank, () -> 0, THREADS, 2).draft(number);
      SmallParts.write(draft, SMALL, StoredJobs.random(rank, 5000));
      SmallParts.write(draft, BULK, states.get(rank));
      receipts.add(draft.seal());
    }
    assertThat(epoch.propose(number, receipts)).isNull();
    for (LocalStore.Member keeper : keepers()) {
      keeper.protect(Epoch.draftIn(epoch.workDirectory(), number), BULK::equals);
    }
    return epoch.commit(number, null, receipts, Map.of());
  }

  Checkpoint copy(Checkpoint checkpoint) throws IOException {
    LocalCheckpoints.Copy copy = epoch.local().beginCopy(checkpoint);
    for (LocalStore.Member keeper : keepers()) {
      keeper.copy(checkpoint, copy.directory(), copy.base(), () -> true);
    }
    return epoch.local().commitCopy(copy);
  }
}
