package io.dogear.messaging.transport.foreign;

import io.dogear.base.host.CpuLimits;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/**
 * Judges from the cores that each rank of a host may use whether a rank must take turns with
 * others. A JVM's own count of processors can't tell: a rank that is bound to one of 64 cores
 * counts one, though no other rank uses that core.
 */
final class CoreSets {
  /** What {@link MpiLibrary#exchange} carries, which is enough for a host of 1,200 cores. */
  private static final int MAX_TEXT = 240;

  private static final String UNKNOWN = "0";

  private CoreSets() {}

  /** The cores that this rank may use, as text for the other ranks. */
  static String own() {
    String text = toText(CpuLimits.allowedCores());
    return text.length() <= MAX_TEXT ? text : UNKNOWN;
  }

  static String toText(BigInteger cores) {
    return cores.toString(Character.MAX_RADIX);
  }

  /**
   * Deals a set of cores out among the ranks that have the same set, and gives the cores that fall
   * to the other ranks. Ranks that share no memory keep out of each other's way by this.
   *
   * @param all the cores of each rank on the host
   * @param index this rank's place in that list
   */
  static BitSet dealtToOthers(List<String> all, int index) {
    String own = all.get(index);
    BigInteger cores = new BigInteger(own, Character.MAX_RADIX);
    int users = Collections.frequency(all, own);
    int turn = Collections.frequency(all.subList(0, index), own);
    BitSet others = new BitSet();
    for (int core = 0, dealt = 0; users <= cores.bitCount() && core < cores.bitLength(); core++) {
      if (cores.testBit(core)) {
        others.set(core, dealt++ % users != turn);
      }
    }
    return others;
  }

  /**
   * Whether more ranks may run on this rank's cores than there are such cores.
   *
   * @param all the cores of each rank on the host, this rank's among them
   */
  static boolean areShared(String own, List<String> all) {
    return share(own, all) == 0;
  }

  /** This rank's cores divided by the ranks that may run on them, rounded down. */
  static int share(String own, List<String> all) {
    BigInteger cores = new BigInteger(own, Character.MAX_RADIX);
    int users = 0;
    for (String other : all) {
      if (other.equals(UNKNOWN)
          || new BigInteger(other, Character.MAX_RADIX).and(cores).signum() != 0) {
        users++;
      }
    }
    return cores.bitCount() / Math.max(1, users);
  }
}
