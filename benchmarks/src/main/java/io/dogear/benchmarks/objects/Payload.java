package io.dogear.benchmarks.objects;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** The objects that the ranks send. */
public enum Payload {
  ONE_OBJECT,
  OBJECT_ARRAY,
  BOXED_MAP,
  STRING_LIST,
  ROWS;

  private static final int COUNT = 10_000;

  /** A plain class of six fields. */
  public static final class Particle implements Serializable {
    private static final long serialVersionUID = 1;

    int id;
    long cell;
    double x;
    double y;
    double z;
    float charge;

    Particle(int id) {
      this.id = id;
      cell = 31L * id;
      x = id / 3.0;
      y = id / 5.0;
      z = id / 7.0;
      charge = id % 3 - 1;
    }
  }

  /** A new object of this kind. */
  public Object make() {
    return switch (this) {
      case ONE_OBJECT -> new Particle(1);
      case OBJECT_ARRAY ->
          IntStream.range(0, COUNT).mapToObj(Particle::new).toArray(Particle[]::new);
      case BOXED_MAP -> {
        Map<Integer, Double> map = new HashMap<>();
        IntStream.range(0, COUNT).forEach(i -> map.put(i, i / 3.0));
        yield map;
      }
      case STRING_LIST -> {
        List<String> list = new ArrayList<>();
        IntStream.range(0, COUNT).forEach(i -> list.add("sample-" + i));
        yield list;
      }
      case ROWS -> new double[256][512];
    };
  }

  /** The name in tables and for {@code --only}. */
  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
