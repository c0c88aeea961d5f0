package io.dogear.files.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of byte offsets, kept as ranges that neither touch nor overlap. */
public final class ByteRanges {
  /** The offsets from {@code from} up to, but not including, {@code to}. */
  public record ByteRange(long from, long to) {
    public long length() {
      return to - from;
    }

    public ByteRange shifted(long by) {
      return new ByteRange(from + by, to + by);
    }
  }

  private final NavigableMap<Long, Long> ends = new TreeMap<>();

  /** Adds a range, which may be empty. */
  public void add(long from, long to) {
    if (from >= to) {
      return;
    }
    Map.Entry<Long, Long> before = ends.floorEntry(from);
    long start = before != null && before.getValue() >= from ? before.getKey() : from;
    Map<Long, Long> merged = ends.subMap(start, true, to, true);
    long end = to;
    for (long each : merged.values()) {
      end = Math.max(end, each);
    }
    merged.clear();
    ends.put(start, end);
  }

  /** Whether all of a range is in the set. */
  public boolean covers(long from, long to) {
    Map.Entry<Long, Long> before = ends.floorEntry(from);
    return from >= to || (before != null && before.getValue() >= to);
  }

  /** Whether any of a range is in the set. */
  public boolean overlaps(long from, long to) {
    Map.Entry<Long, Long> before = ends.lowerEntry(to);
    return from < to && before != null && before.getValue() > from;
  }

  /** The parts of a range that are not in the set, in order. */
  public List<ByteRange> gaps(long from, long to) {
    List<ByteRange> gaps = new ArrayList<>();
    Map.Entry<Long, Long> before = ends.floorEntry(from);
    long at = before == null ? from : Math.max(from, before.getValue());
    for (Map.Entry<Long, Long> range : ends.tailMap(from, false).entrySet()) {
      if (range.getKey() >= to) {
        break;
      }
      gaps.add(new ByteRange(at, range.getKey()));
      at = range.getValue();
    }
    if (at < to) {
      gaps.add(new ByteRange(at, to));
    }
    return gaps;
  }

  public long size() {
    return lengthOf(list());
  }

  /** The sum of the lengths of some ranges. */
  public static long lengthOf(List<ByteRange> ranges) {
    long sum = 0;
    for (ByteRange range : ranges) {
      sum += range.length();
    }
    return sum;
  }

  /** The lowest offset. The set must not be empty. */
  public long first() {
    return ends.firstKey();
  }

  public List<ByteRange> list() {
    List<ByteRange> list = new ArrayList<>();
    ends.forEach((from, to) -> list.add(new ByteRange(from, to)));
    return list;
  }

  public boolean isEmpty() {
    return ends.isEmpty();
  }
}
