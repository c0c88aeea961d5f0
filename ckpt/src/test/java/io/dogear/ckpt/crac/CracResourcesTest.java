package io.dogear.ckpt.crac;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import java.util.ArrayList;
import java.util.List;
import org.crac.Context;
import org.crac.Resource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CracResourcesTest {
  private static final List<String> ALL = List.of("-c", "-b", "-a", "+a", "+b", "+c");

  private final CracResources lifecycle = new CracResources();
  private final List<String> events = new ArrayList<>();

  /** The registry holds them only weakly. */
  private final List<Resource> held = new ArrayList<>();

  /** Registers a, b and c. Events of a throw an error, and those of the others an exception. */
  private void register(String failingEvents) {
    for (String name : List.of("a", "b", "c")) {
      held.add(
          new Resource() {
            @Override
            public void beforeCheckpoint(Context<? extends Resource> context) throws Exception {
              on("-" + name);
            }

            @Override
            public void afterRestore(Context<? extends Resource> context) throws Exception {
              on("+" + name);
            }

            private void on(String event) throws Exception {
              events.add(event);
              if (failingEvents.contains(event) && name.equals("a")) {
                throw new AssertionError("at " + event);
              } else if (failingEvents.contains(event)) {
                throw new Exception("at " + event);
              }
            }
          });
      lifecycle.register(held.getLast());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-c", "-b", "-a", "-c -a", "-b +a", "-b +b"})
  void everyResourceIsToldOfTheCheckpointAndOfItsEndWhicheverThrows(String failing) {
    register(failing);
    assertThatThrownBy(lifecycle::beforeCheckpoint)
        .isInstanceOf(CheckpointDeclinedException.class)
        .hasMessageContainingAll(failing.split(" ", -1));
    lifecycle.afterCheckpoint();
    assertThat(events).isEqualTo(ALL);
  }

  @Test
  void everyResourceIsToldOfARestoreWhicheverThrows() {
    register("+a +b");
    lifecycle.beforeCheckpoint();
    assertThatThrownBy(lifecycle::afterRestore)
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContainingAll("at +a", "at +b");
    assertThat(events).isEqualTo(ALL);
  }
}
