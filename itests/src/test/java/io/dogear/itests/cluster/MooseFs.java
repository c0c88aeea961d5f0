package io.dogear.itests.cluster;

import static io.dogear.itests.cluster.Hosts.LOGIN;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A real network file system. Its servers run on the login host and end with the hosts. Each host
 * has its own mount, and so its own caches of attributes, of names and of names that do not exist.
 */
final class MooseFs {
  /** The longest time for which NFS trusts its caches by default. */
  private static final int CACHE_SECONDS = 60;

  private MooseFs() {}

  /**
   * Mounts a new file system on each of these hosts, and gives the mount point.
   *
   * @param cachesAbsence whether a host remembers that a name did not exist. Unlike NFS, MooseFS
   *     then does not ask its server again, even if it sees the directory change.
   */
  static Path mount(Hosts hosts, Path parent, boolean cachesAbsence, String... clients)
      throws IOException {
    Path servers = Files.createDirectory(parent.resolve("moosefs"));
    Path mountPoint = Files.createDirectory(parent.resolve("net"));
    Files.writeString(servers.resolve("exports"), "* / rw,alldirs,maproot=0\n");
    Files.writeString(servers.resolve("disks"), servers + "/disk\n");
    Files.writeString(
        servers.resolve("settings"),
        """
        WORKING_USER = root
        WORKING_GROUP = root
        NICE_LEVEL = 0
        DISABLE_OOM_KILLER = 0
        DATA_PATH = %1$s
        EXPORTS_FILENAME = %1$s/exports
        HDD_CONF_FILENAME = %1$s/disks
        MASTER_HOST = login
        MATOCS_TIMEOUT = 120
        """
            .formatted(servers));
    hosts.shell(
        LOGIN,
        """
        cd moosefs
        mkdir disk
        cp /var/lib/mfs/metadata.mfs.empty metadata.mfs
        /usr/sbin/mfsmaster -c settings start
        /usr/sbin/mfschunkserver -c settings start
        """);
    String caches =
        "mfsattrcacheto=%1$d,mfsentrycacheto=%1$d,mfsdirentrycacheto=%1$d,mfsnegentrycacheto=%2$d"
            .formatted(CACHE_SECONDS, cachesAbsence ? CACHE_SECONDS : 0);
    for (String host : clients) {
      // A client that died with its host would leave files locked for two minutes.
      hosts
          .runWithMountsOf(
              host,
              List.of("mfsmount", "" + mountPoint, "-H", "login", "-o", "mfsnice=0," + caches))
          .expect(0);
    }
    Await.until(
        "the chunk server to offer its disk",
        () -> !hosts.shell(LOGIN, "stat --file-system --format=%a net").equals("0"));
    // Each mount hides this link, through which the test sees the job as the login host does.
    Path job = mountPoint.resolve("job");
    Files.createSymbolicLink(job, hosts.seenFrom(LOGIN, job));
    return mountPoint;
  }
}
