package io.dogear.image.jdk.table;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A saved frame of a hash table's own method, such as {@code HashMap.forEach} or {@code
 * computeIfAbsent}. Its values may be a position in the table, or the hash of a key. Both would be
 * wrong in a JVM in which the keys have other hashes.
 *
 * @param method the class and the method, for messages
 * @param objects the frame's references
 * @param numbers the frame's primitives
 * @param key the key that the method was called with, if any
 */
public record TableCall(
    String method, List<Object> objects, List<Long> numbers, @Nullable Object key) {
  /** An object of the heap that holds saved frames. */
  public interface Source {
    /** The frames of hash tables' methods among them. */
    Stream<TableCall> tableCalls();
  }

  /** The methods that a {@code LinkedHashMap} adds follow its links, and never a hash. */
  private static final Pattern TABLE_CLASSES =
      Pattern.compile(
          "java\\.util\\.((concurrent\\.Concurrent|Identity|Weak)?Hash(Map|table)"
              + "|ImmutableCollections\\$(Set|Map)N).*");

  /** Whether the class of this name is one of the JDK's hash tables, or is nested in one. */
  public static boolean isTableClass(String name) {
    return name.startsWith("java.util.") && TABLE_CLASSES.matcher(name).matches();
  }

  /** Postpones the checkpoint if a restore may have to rehash what this frame works on. */
  public void checkSavable() {
    for (Object object : objects) {
      TableIterators.checkKeysOf(object, "a call of " + method + " on");
    }
    if (key != null && TableIterators.isJdkConstant(key)) {
      throw TableIterators.postponed("a call of " + method + " on");
    }
  }

  /** Whether the frame has a part of a rehashed table, or a hash that its key has no longer. */
  boolean isStale(Set<Object> rehashedParts, ChangedHashes changedHashes) {
    if (objects.stream().anyMatch(rehashedParts::contains)) {
      return true;
    } else if (key == null
        || !isAboutToInsert()
        || !changedHashes.mayAffect(key)
        || !changedHashes.isHeldBy(key)) {
      return false;
    }
    int hash = key.hashCode();
    int spread = hash ^ (hash >>> 16);
    return numbers.stream()
        .map(Long::intValue)
        .noneMatch(
            saved -> saved == hash || saved == spread || saved == (spread & Integer.MAX_VALUE));
  }

  /** These methods hash their key, call the program's function, and then insert the key. */
  private boolean isAboutToInsert() {
    return method.matches(".*\\.(compute|computeIfAbsent|merge)") && !numbers.isEmpty();
  }
}
