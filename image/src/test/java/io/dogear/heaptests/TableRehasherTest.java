package io.dogear.heaptests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.jdk.table.ChangedHashes;
import io.dogear.image.jdk.table.TableCall;
import io.dogear.image.jdk.table.TableRehasher;
import java.util.*;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TableRehasherTest {
  /** Stands for a JDK constant that has another hash in the new JVM. */
  static final class Constant {
    int hash;

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Constant constant && constant.hash == hash;
    }
  }

  /** Stands for another library's table. */
  static final class TwoSlots extends AbstractSet<Object> {
    final Object[] slots = new Object[2];

    @Override
    public boolean contains(Object key) {
      return key.equals(slots[key.hashCode() & 1]);
    }

    @Override
    public Iterator<Object> iterator() {
      return Arrays.stream(slots).filter(Objects::nonNull).iterator();
    }

    @Override
    public int size() {
      return 1;
    }
  }

  private final Constant constant = new Constant();
  private final ChangedHashes changedHashes = new ChangedHashes();
  private final Map<Object, String> map = new HashMap<>(Map.of(Optional.of(constant), "found"));

  @BeforeEach
  void moveTheConstant() {
    constant.hash = 1;
    changedHashes.add(constant);
  }

  @Test
  void aKeyThatHoldsAMovedObjectIsFoundAgain() {
    assertThat(map.get(Optional.of(constant))).isNull();
    TableRehasher.rehash(new Object[] {map, constant}, changedHashes);
    assertThat(map.get(Optional.of(constant))).isEqualTo("found");
  }

  @Test
  void aLiveIteratorOverSuchATableIsRefused() {
    Object[] heap = {map, map.keySet().iterator()};
    assertThatThrownBy(() -> TableRehasher.rehash(heap, changedHashes))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("iterator");
  }

  @Test
  void aSpliteratorOfAConcurrentTableIsRefusedThoughItHasOnlyTheSlots() {
    constant.hash = 0;
    Map<Object, String> concurrent = new ConcurrentHashMap<>(Map.of(constant, "found"));
    constant.hash = 1;
    Object[] heap = {concurrent, concurrent.keySet().spliterator()};
    assertThatThrownBy(() -> TableRehasher.rehash(heap, changedHashes))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("KeySpliterator");
  }

  @Test
  void aFrameIsRefusedOnlyIfItsOwnTableIsRehashed() {
    Map<Object, String> other = new HashMap<>(Map.of("key", "value"));
    TableRehasher.rehash(new Object[] {map, other, frame(other, null, 0)}, changedHashes);
    constant.hash = 2;
    Object[] heap = {map, frame(map.entrySet().iterator().next(), null, 0)};
    assertThatThrownBy(() -> TableRehasher.rehash(heap, changedHashes))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("saved inside HashMap.compute");
  }

  @Test
  void aFrameThatIsAboutToInsertAKeyUnderItsOldHashIsRefused() {
    Map<Object, String> empty = new HashMap<>();
    TableRehasher.rehash(new Object[] {empty, frame(empty, constant, 1)}, changedHashes);
    Object[] heap = {empty, frame(empty, constant, 0)};
    assertThatThrownBy(() -> TableRehasher.rehash(heap, changedHashes))
        .isInstanceOf(RestartRefusedException.class);
  }

  private static TableCall.Source frame(Object held, Object key, long hash) {
    return () -> Stream.of(new TableCall("HashMap.compute", List.of(held), List.of(hash), key));
  }

  @Test
  void anotherLibrarysTableIsRefusedOnlyIfItHasLostAKey() {
    TwoSlots set = new TwoSlots();
    set.slots[1] = constant;
    TableRehasher.rehash(new Object[] {set, constant}, changedHashes);
    constant.hash = 2;
    assertThatThrownBy(() -> TableRehasher.rehash(new Object[] {set, constant}, changedHashes))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("TwoSlots");
  }
}
