package io.dogear.image.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.loader.Program;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The environment variables that a rank has read. They may be secrets, so no value is stored or
 * shown: a salted digest tells whether a value is the same.
 *
 * @param read the names that the program asked for, whether or not they were set
 * @param listed whether the program has gone through all variables
 * @param digests of the variables that were set, among those read or listed
 * @param ownToRank the names, among those read or listed, in which the rank differed from its
 *     supervisor
 */
record SavedEnvironment(
    long salt,
    NavigableSet<String> read,
    boolean listed,
    NavigableMap<String, Long> digests,
    NavigableSet<String> ownToRank) {
  static long digest(long salt, String value) {
    try {
      byte[] salted = (salt + "=" + value).getBytes(UTF_8);
      return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(salted)).getLong();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  /**
   * A clause for each variable that the program would now find otherwise, by its name. A library
   * that copies the environment has not used all of it, so a listed variable counts only if the
   * code names it.
   */
  NavigableMap<String, String> differences(Map<String, String> now, Program program) {
    NavigableMap<String, String> differences = new TreeMap<>();
    for (String name : changedIn(now)) {
      if (!ownToRank.contains(name) && (read.contains(name) || uses(program, name))) {
        String how = digests.containsKey(name) ? " has changed" : " was not set";
        differences.put(name, name + (now.containsKey(name) ? how : " is no longer set"));
      }
    }
    return differences;
  }

  /** The names, among those read or listed, that have another value in this environment. */
  NavigableSet<String> changedIn(Map<String, String> now) {
    NavigableSet<String> names = new TreeSet<>(read);
    if (listed) {
      names.addAll(digests.keySet());
      names.addAll(now.keySet());
    }
    names.removeIf(name -> HostSettings.isVariable(name) || isSame(name, now.get(name)));
    return names;
  }

  private boolean isSame(String name, @Nullable String value) {
    Long then = digests.get(name);
    return value == null ? then == null : then != null && then == digest(salt, value);
  }

  /**
   * The same, for a comparison with the rank's own environment, from which only these names are
   * exempt.
   */
  SavedEnvironment forRank(Set<String> accepted) {
    return new SavedEnvironment(salt, read, listed, digests, new TreeSet<>(accepted));
  }

  private static boolean uses(Program program, String name) {
    return !HostSettings.isCommonplaceVariable(name) && program.reachableCode().namesVariable(name);
  }

  void requireSame(Map<String, String> now, Program program) {
    Collection<String> differences = differences(now, program).values();
    if (!differences.isEmpty()) {
      throw new RestartRefusedException(
          "the program has read environment variables that are not as they were at the checkpoint: "
              + String.join(", ", differences)
              + ". Set or unset them as they were, or start again with --fresh");
    }
  }

  void write(Encoder out) {
    out.putLong(salt).putList(List.copyOf(read), out::putString).putInt(listed ? 1 : 0);
    out.putInt(digests.size());
    digests.forEach((name, digest) -> out.putString(name).putLong(digest));
    out.putList(List.copyOf(ownToRank), out::putString);
  }

  static SavedEnvironment read(Decoder in) {
    long salt = in.getLong();
    NavigableSet<String> read = new TreeSet<>(in.getList(in::getString));
    boolean listed = in.getInt() != 0;
    NavigableMap<String, Long> digests = new TreeMap<>();
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      digests.put(in.getString(), in.getLong());
    }
    return new SavedEnvironment(
        salt, read, listed, digests, new TreeSet<>(in.getList(in::getString)));
  }
}
