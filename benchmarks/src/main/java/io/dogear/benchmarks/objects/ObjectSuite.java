package io.dogear.benchmarks.objects;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import io.dogear.benchmarks.objects.RoundTrips.Way;
import java.util.List;
import java.util.stream.Stream;

/** Round trips by {@code MPI.OBJECT}, against the same objects sent as bytes over Dogear. */
public final class ObjectSuite {
  private static final double TARGET_OF_JDK = 0.2;

  private ObjectSuite() {}

  /** Against the JDK's serialisation, for the payloads whose names match. */
  public static Ratios againstJdk(Sides sides, int rounds, String pattern, int millis) {
    return run(new Ratios("JDK serialisation", "µs"), Way.JDK, sides, rounds, pattern, millis);
  }

  /** Against Apache Fory with reference tracking. The target is a geometric mean of 1. */
  public static Ratios againstFory(Sides sides, int rounds, String pattern, int millis) {
    return run(new Ratios("Apache Fory", "µs"), Way.FORY, sides, rounds, pattern, millis);
  }

  private static Ratios run(
      Ratios ratios, Way peer, Sides sides, int rounds, String pattern, int millis) {
    List<Payload> chosen =
        Stream.of(Payload.values()).filter(each -> Ratios.chosen(each.label(), pattern)).toList();
    for (int round = 0; round < rounds && !chosen.isEmpty(); round++) {
      double[] theirs = microseconds(sides, peer, millis, chosen);
      double[] ours = microseconds(sides, Way.OBJECT, millis, chosen);
      for (int i = 0; i < chosen.size(); i++) {
        Payload payload = chosen.get(i);
        double target = peer == Way.JDK && payload != Payload.ROWS ? TARGET_OF_JDK : Double.NaN;
        ratios.add(payload.label(), target, theirs[i], ours[i]);
      }
    }
    return ratios;
  }

  private static double[] microseconds(Sides sides, Way way, int millis, List<Payload> payloads) {
    String[] arguments =
        Stream.concat(Stream.of(way.name(), "" + millis), payloads.stream().map(Payload::name))
            .toArray(String[]::new);
    List<String> options = List.of("--fresh", "--every", "never");
    return sides
        .run(sides.dogear(2, options, RoundTrips.class, arguments), 0)
        .lines()
        .mapToDouble(Double::parseDouble)
        .toArray();
  }
}
