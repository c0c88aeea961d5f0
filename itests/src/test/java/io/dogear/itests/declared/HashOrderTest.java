package io.dogear.itests.declared;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.recovery.check.Job;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import mpi.MPI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(JobsExtension.class)
class HashOrderTest {
  /** Declares tables whose order depends on what differs from one JVM to the next. */
  public static final class Keyed {
    enum Element {
      H,
      HE,
      LI,
      BE,
      B,
      C,
      N,
      O,
      F,
      NE {
        @Override
        public String toString() {
          return "neon";
        }
      }
    }

    static final class Cell {
      final int number;

      Cell(int number) {
        this.number = number;
      }

      @Override
      public String toString() {
        return "cell " + number;
      }
    }

    record Site(Cell cell, Element element) {}

    public static void main(String[] args) {
      MPI.Init(args);
      DeclaredState state = DeclaredState.open();
      // Identity hashes come from a fixed sequence, which this shifts.
      for (int i = 0; state.isResumed() && i < 5; i++) {
        int _ = new Object().hashCode();
      }
      List<?> tables = state.perRank("tables", List.class, tables()).get();
      List<?> shown = state.perRank("shown", List.class, List.of(tables.toString())).get();
      state.point();
      Set<?> cells = (Set<?>) tables.get(1);
      System.out.println(
          state.isResumed()
              + " "
              + shown.getFirst().equals(tables.toString())
              + " "
              + cells.containsAll((Set<?>) tables.getFirst()));
      MPI.Finalize();
    }

    private static List<Object> tables() {
      List<Cell> cells = IntStream.range(0, 30).mapToObj(Cell::new).toList();
      Set<Cell> byIdentity = Collections.newSetFromMap(new IdentityHashMap<>());
      byIdentity.addAll(cells);
      Set<Site> sites = ConcurrentHashMap.newKeySet();
      cells.forEach(cell -> sites.add(new Site(cell, Element.values()[cell.number % 10])));
      return new ArrayList<>(
          List.of(
              new LinkedHashSet<>(cells),
              new HashSet<>(cells),
              byIdentity,
              sites,
              new HashSet<>(List.of(Element.values())),
              new HashSet<>(List.of(DayOfWeek.values())),
              new HashSet<>(
                  List.of(Cell.class, Site.class, Keyed.class, Element.class, HashMap.class)),
              Set.of("a", "b", "c", "d", "e", "f", "g", "h"),
              Set.copyOf(cells)));
    }
  }

  @Test
  void tablesKeepTheirOrderThoughTheirKeysHashByIdentity(Jobs jobs) {
    Job job = jobs.of(1, Keyed.class);
    job.run("--every", "never", "--at", "0:2:stop").expect(75);
    job.run("--every", "never").expect(0);
    assertThat(job.output(0)).isEqualTo("true true true\n");
  }
}
