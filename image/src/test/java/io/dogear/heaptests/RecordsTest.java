package io.dogear.heaptests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.heap.HeapReader;
import io.dogear.image.heap.HeapWriter;
import io.dogear.image.heap.Heaps;
import io.dogear.messaging.engine.Send;
import io.dogear.store.part.MemoryParts;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import subclasses.Tagged;

class RecordsTest {
  static final class Door {
    String name;
    Object owner;
    int opened;
  }

  static class DoorAdapter extends Adapter {
    final List<String> steps = new ArrayList<>();

    DoorAdapter() {
      super("door/1", Door.class);
    }

    @Override
    public void save(Object object, RecordWriter out) {
      steps.add("save");
      out.writeString(((Door) object).name);
    }

    @Override
    public Object create(Class<?> type, RecordReader in) {
      Door door = new Door();
      door.name = in.readString();
      return door;
    }

    @Override
    public boolean copies(Field field) {
      return field.getName().equals("opened");
    }

    @Override
    public void saveContents(Object object, RecordWriter out) {
      out.writeReference(((Door) object).owner, "its owner");
    }

    @Override
    public void loadContents(Object object, RecordReader in) {
      ((Door) object).owner = in.readReference();
      steps.add("owner of " + ((List<?>) ((Door) object).owner).size());
    }

    @Override
    public void restored(Object object) {
      steps.add("restored");
    }
  }

  @Test
  void anAdaptedObjectKeepsItsIdentityInACycle() {
    Door door = door();
    DoorAdapter adapter = new DoorAdapter();
    Door copy = Heaps.copy(door, adapter);
    assertThat(copy).isNotSameAs(door).hasSameHashCodeAs(door);
    assertThat(copy.owner).isEqualTo(List.of(copy, copy));
    assertThat(copy.name + copy.opened).isEqualTo("front3");
    assertThat(adapter.steps).containsExactly("save", "owner of 2", "restored");
  }

  @Test
  void anAdaptersReasonGetsThePath() {
    Adapter refusing =
        new DoorAdapter() {
          @Override
          public void save(Object object, RecordWriter out) {
            throw new CheckpointDeclinedException("an open door; shut it");
          }
        };
    assertThatThrownBy(() -> Heaps.save(new Door[] {door()}, refusing))
        .hasMessage("can't save an open door at Solver.run: local 'db'[0]; shut it");
  }

  @Test
  void aRecordThatIsNotReadToItsEndIsDamaged() {
    Adapter lazy =
        new DoorAdapter() {
          @Override
          public void loadContents(Object object, RecordReader in) {}
        };
    assertThatThrownBy(() -> Heaps.copy(door(), lazy))
        .isInstanceOf(DamagedDataException.class)
        .hasMessageContaining("door/1");
  }

  @Test
  void anUnknownKindIsRefused() {
    MemoryParts parts = Heaps.save(door(), new DoorAdapter());
    assertThatThrownBy(() -> Heaps.restore(parts))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("door/1");
  }

  @Test
  void aReferenceToARootGivesThatRoot() {
    Heaps.Frame saved = new Heaps.Frame();
    saved.local = new Object[] {saved};
    MemoryParts parts = new MemoryParts();
    HeapWriter.write(List.of(saved), List.of(), RecordsTest.class.getClassLoader(), parts);
    Heaps.Frame restored = new Heaps.Frame();
    HeapReader.read(List.of(restored), List.of(), getClass().getClassLoader(), parts);
    assertThat((Object[]) restored.local).containsExactly(restored);
  }

  @Test
  void dogearsObjectsAreStoredWithoutTheirClassNames() {
    TypeMap vector = TypeMap.vector(2, 1, 3, TypeMap.of(Primitive.INT));
    int[] buffer = {1, 2, 3, 4};
    Send send = new Send();
    send.region().bindSource(buffer, 0, 1, vector);
    MemoryParts parts = Heaps.save(new Object[] {send, buffer, TypeMap.of(Primitive.INT)});
    Object[] copy = (Object[]) Heaps.restore(parts);
    assertThat(((Send) copy[0]).region().buffer()).isSameAs(copy[1]).isEqualTo(buffer);
    assertThat(((Send) copy[0]).region().type()).isEqualTo(vector);
    assertThat(copy[2]).isSameAs(TypeMap.of(Primitive.INT));
    assertThat(latin1(parts.contents().get("heap")))
        .contains(stored("java.lang.Object"))
        .doesNotContain(stored("dogear"));
  }

  @Test
  void aProgramsSubclassOfARecordKeepsItsFieldsAndIsNotConstructed() {
    Tagged tagged = new Tagged("mine");
    tagged.number = 7;
    int constructed = Tagged.constructed;
    Tagged copy = Heaps.copy(tagged);
    assertThat(copy.tag + copy.number).isEqualTo("mine7");
    assertThat(Tagged.constructed).isEqualTo(constructed);
  }

  @Test
  void aChangedJdkIsRefusedWithTheDifference() {
    assertThatThrownBy(() -> Heaps.restore(edited(new ArrayList<>(), "modCount", "modTally")))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContainingAll("java.util.ArrayList", "int modTally", "int modCount");
    assertThatThrownBy(() -> Heaps.restore(edited(new ArrayList<>(), "ArrayList", "ArrayLost")))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("java.util.ArrayLost");
    assertThatThrownBy(() -> Heaps.restore(edited(new ArrayList<>(), "DEFAULTCAP", "DEFAULTHAT")))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("DEFAULTHAT");
  }

  @Test
  void aNewerFormatIsRefused() {
    MemoryParts parts = Heaps.save(null);
    parts.contents().get("heap")[0] = 2;
    assertThatThrownBy(() -> Heaps.restore(parts))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("format 2");
  }

  private static MemoryParts edited(Object value, String from, String to) {
    MemoryParts parts = Heaps.save(value);
    String head = latin1(parts.contents().get("heap")).replace(stored(from), stored(to));
    parts.contents().put("heap", head.getBytes(StandardCharsets.ISO_8859_1));
    return parts;
  }

  /** Text as a record holds it, for characters of ASCII. */
  private static String stored(String text) {
    StringBuilder bytes = new StringBuilder();
    text.chars().forEach(c -> bytes.append(c < 64 ? "" + (char) (2 * c) : (char) (2 * c) + "\1"));
    return bytes.toString();
  }

  private static String latin1(byte[] bytes) {
    return new String(bytes, StandardCharsets.ISO_8859_1);
  }

  private static Door door() {
    Door door = new Door();
    door.name = "front";
    door.opened = 3;
    door.owner = new ArrayList<>(List.of(door, door));
    return door;
  }
}
