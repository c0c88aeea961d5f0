package io.dogear.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Tells the groups that hold no other user from those that may. The list of a group's members can't
 * do that, because it leaves out the users whose primary group it is.
 *
 * @param own the ids of this process's groups
 * @param user this process's user name
 * @param inPod whether this process runs under Kubernetes
 */
record TrustedGroups(Set<Integer> own, String user, boolean inPod) {
  static TrustedGroups ofThisProcess() throws IOException {
    Path self = Path.of("/proc/self/status");
    Set<Integer> own =
        Files.readAllLines(self, ISO_8859_1).stream()
            .filter(line -> line.startsWith("Gid:") || line.startsWith("Groups:"))
            .flatMap(line -> Arrays.stream(line.split("\\s+", 0)).skip(1))
            .map(Integer::parseUnsignedInt)
            .collect(Collectors.toSet());
    return new TrustedGroups(
        own, Files.getOwner(self).getName(), System.getenv("KUBERNETES_SERVICE_HOST") != null);
  }

  /**
   * Whether this is a volume's group, such as Kubernetes' {@code fsGroup}. No account has such a
   * group: it is given to the processes of whoever may mount the volume, whatever their user ids.
   *
   * @param name the group's name, which is its number if the system knows no such group
   */
  boolean isVolumes(int id, String name) {
    return own.contains(id) && (inPod || name.equals(Integer.toUnsignedString(id)));
  }

  /**
   * Whether this is the user's private group, which has the user's name and no further member.
   *
   * @param groupFile the lines of {@code /etc/group}
   */
  boolean isPrivate(int id, String name, List<String> groupFile) {
    return own.contains(id)
        && name.equals(user)
        && groupFile.stream()
            .filter(line -> line.startsWith(name + ":"))
            .allMatch(line -> line.endsWith(":") || line.endsWith(":" + user));
  }
}
