package io.dogear.store.local;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Which disks an attempt's ranks have, and which portions of the resumed checkpoint are on each.
 * Every rank works out the same survey, wherever the launcher has placed the ranks.
 */
public final class DiskSurvey {
  /**
   * What one rank has found on its host.
   *
   * @param identity is equal for ranks that share a disk
   * @param isMissing whether the user's directory is absent or closed to the user
   * @param held the portions of the resumed checkpoint that the rank sees
   */
  public record Greeting(String identity, String host, boolean isMissing, List<Integer> held) {
    /** A greeting must stay short. Further portions count as lost. */
    private static final int MAX_HELD = 12;

    public String toText() {
      String portions =
          held.stream().limit(MAX_HELD).map(String::valueOf).collect(Collectors.joining(","));
      return String.join("\n", identity, host, Boolean.toString(isMissing), portions);
    }

    static Greeting of(String text) {
      String[] lines = text.split("\n", -1);
      List<Integer> held =
          lines[3].isEmpty()
              ? List.of()
              : Arrays.stream(lines[3].split(",", -1)).map(Integer::valueOf).toList();
      return new Greeting(lines[0], lines[1], Boolean.parseBoolean(lines[2]), held);
    }
  }

  private record Site(List<Integer> ranks, Set<String> hosts, List<Integer> held) {}

  private final int rank;
  private final List<Site> sites;
  private final int own;
  private final boolean isMissingEverywhere;

  /** The survey as one rank sees it, from all ranks' greetings. */
  public DiskSurvey(int rank, List<String> greetings) {
    this.rank = rank;
    Map<String, Site> byDisk = new LinkedHashMap<>();
    boolean missing = true;
    for (int each = 0; each < greetings.size(); each++) {
      Greeting greeting = Greeting.of(greetings.get(each));
      Site site =
          byDisk.computeIfAbsent(
              greeting.identity + greeting.held,
              _ -> new Site(new ArrayList<>(), new LinkedHashSet<>(), greeting.held));
      site.ranks.add(each);
      site.hosts.add(greeting.host);
      missing &= greeting.isMissing;
    }
    isMissingEverywhere = missing;
    sites = List.copyOf(byDisk.values());
    own =
        IntStream.range(0, sites.size())
            .filter(site -> sites.get(site).ranks.contains(rank))
            .findFirst()
            .orElseThrow();
  }

  /** Whether no host has the user's directory, which is then most likely mistyped. */
  public boolean isMissingEverywhere() {
    return isMissingEverywhere;
  }

  /** The number of this rank's disk, in the checkpoints that this attempt takes. */
  public int ownDisk() {
    return own;
  }

  /** The hosts and ranks of this rank's disk. */
  public LocalLayout.Disk describeOwn() {
    return new LocalLayout.Disk(List.copyOf(sites.get(own).hosts), sites.get(own).ranks);
  }

  /** The first rank on each disk. */
  public List<Integer> keepers() {
    return sites.stream().map(site -> site.ranks.getFirst()).toList();
  }

  public boolean isKeeper() {
    return sites.get(own).ranks.getFirst() == rank;
  }

  /** Whom to ask for each portion of a checkpoint of this attempt, as {@link DiskAccess} has it. */
  public int[] writers() {
    int[] holders = keepers().stream().mapToInt(Integer::intValue).toArray();
    holders[own] = DiskAccess.HERE;
    return holders;
  }

  /** The same for the resumed checkpoint, of which this disk now has these portions. */
  public int[] holders(int portions, List<Integer> here) {
    int[] holders = sitesOf(portions);
    Arrays.setAll(
        holders, at -> holders[at] < 0 ? DiskAccess.LOST : sites.get(holders[at]).ranks.getFirst());
    here.forEach(portion -> holders[portion] = DiskAccess.HERE);
    return holders;
  }

  /** For each portion, the first site that has it, or -1. */
  private int[] sitesOf(int portions) {
    int[] found = new int[portions];
    Arrays.fill(found, -1);
    for (int site = sites.size() - 1; site >= 0; site--) {
      for (int portion : sites.get(site).held) {
        found[portion] = site;
      }
    }
    return found;
  }

  /**
   * For each portion, the site that has it, or else the site that is to rebuild it, or -1. That
   * heir has nothing else of the portion's set. The site where the portion's first rank now runs is
   * preferred.
   */
  private int[] heirs(LocalLayout layout) {
    int[] heirs = sitesOf(layout.disks().size());
    for (int portion = 0; portion < heirs.length; portion++) {
      if (heirs[portion] < 0) {
        List<Integer> set = layout.setOf(portion);
        int first = layout.disks().get(portion).ranks().getFirst();
        heirs[portion] =
            IntStream.range(0, sites.size())
                .boxed()
                .filter(site -> set.stream().noneMatch(member -> heirs[member] == site))
                .min(Comparator.comparing(site -> !sites.get(site).ranks.contains(first)))
                .orElse(-1);
      }
    }
    return heirs;
  }

  /** The resumed checkpoint's lost portions that this rank's disk is to take over. */
  public List<Integer> toRepair(LocalLayout layout) {
    int[] found = sitesOf(layout.disks().size());
    int[] heirs = heirs(layout);
    return IntStream.range(0, heirs.length)
        .filter(portion -> found[portion] < 0 && heirs[portion] == own)
        .boxed()
        .toList();
  }

  /** The resumed checkpoint's portions that this rank's disk is to copy to the job directory. */
  public List<Integer> toCopy(LocalLayout layout) {
    int[] heirs = heirs(layout);
    return IntStream.range(0, heirs.length)
        .filter(portion -> (heirs[portion] < 0 ? portion % sites.size() : heirs[portion]) == own)
        .boxed()
        .toList();
  }
}
