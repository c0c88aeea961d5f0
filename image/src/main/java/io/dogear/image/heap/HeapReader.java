package io.dogear.image.heap;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.IdentityHashes;
import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordKinds;
import io.dogear.base.record.Stateful;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.adapter.StandardAdapters;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.hotspot.RawFields;
import io.dogear.image.jdk.table.ChangedHashes;
import io.dogear.image.jdk.table.TableRehasher;
import io.dogear.image.jdk.type.FieldLayout;
import io.dogear.store.part.PartSource;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.BitSet;
import java.util.List;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Restores what a {@link HeapWriter} wrote: it allocates every object, and then fills them.
 *
 * <p>Every size is checked against the bytes that are there before memory is allocated for it, and
 * every reference against the type of the place where it is put.
 */
public final class HeapReader {
  private final HeapInput index;
  private final HeapInput fields;
  private final HeapInput records;
  private final BlockReader blocks;
  private final ClassTable classes;
  private final ObjectFactory[] factories;
  private final RecordInput identity;
  private final Object[] objects;
  private final NarrowInts shapes;
  private final BitSet withRecords = new BitSet();
  private final ChangedHashes changedHashes = new ChangedHashes();
  private long unclaimedElements;
  private long lastNew;

  private HeapReader(
      HeapHeader header, HeapInput index, HeapInput fields, HeapInput records, BlockReader blocks) {
    this.index = index;
    this.fields = fields;
    this.records = records;
    this.blocks = blocks;
    classes = header.classes;
    factories = header.factories;
    if (header.objects > index.remaining() / 2) {
      throw HeapInput.damaged("it is too short for " + header.objects + " objects");
    }
    objects = new Object[header.objects];
    shapes = new NarrowInts(header.objects, factories.length);
    identity = new RecordInput(index, blocks, classes::get);
    unclaimedElements = fields.remaining();
    for (Class<?> type : classes.changedHashes()) {
      changedHashes.add(type);
    }
  }

  /**
   * Fills the roots in place, and makes everything that they reach. Making an object initialises
   * its class. This JVM then orders {@code Set.of} and {@code Map.of} as the saved one did.
   *
   * @param roots objects of the kinds that were written, in the same order
   * @param program the loader of the program's classes
   * @throws DamagedDataException if the parts are not a heap
   * @throws RestartRefusedException if a class, the JDK or the JVM differs in a way that matters
   */
  public static void read(
      List<? extends Stateful> roots,
      List<Adapter> adapters,
      ClassLoader program,
      PartSource parts) {
    if (!IdentityHashes.works()) {
      throw new RestartRefusedException(
          "this JVM's object headers are unknown; resume on a HotSpot JVM");
    }
    HeapReader reader = null;
    try (HeapInput headerPart = new HeapInput(parts.open(HeapFormat.HEADER));
        HeapInput index = new HeapInput(parts.open(HeapFormat.OBJECTS));
        HeapInput fields = new HeapInput(parts.open(HeapFormat.FIELDS));
        HeapInput records = new HeapInput(parts.open(HeapFormat.RECORDS));
        BlockReader blocks = new BlockReader(parts)) {
      HeapHeader header =
          new HeapHeader(
              headerPart, blocks, roots, StandardAdapters.after(adapters, program), program);
      reader = new HeapReader(header, index, fields, records, blocks);
      reader.allocate(roots.subList(0, header.roots));
      reader.fill();
      blocks.awaitReads();
      reader.finish();
    } catch (DamagedDataException | RestartRefusedException | UncheckedIOException e) {
      throw e;
    } catch (RuntimeException | LinkageError e) {
      throw new DamagedDataException("the heap can't be restored: " + e, e);
    } finally {
      // After a failure, other threads fill the objects' native memory until the blocks are closed.
      Reference.reachabilityFence(reader);
    }
  }

  private void allocate(List<? extends Stateful> roots) {
    int serial = 0;
    for (int number = 0; number < objects.length; number++) {
      int shape = index.atMost(factories.length - 1L);
      shapes.set(number, shape);
      serial += (int) index.signed();
      ObjectFactory factory = factories[shape];
      Object object = number < roots.size() ? factory.root(roots.get(number)) : make(factory);
      int hash = IdentityHashes.hashOf(serial);
      if ((hash != 0 && IdentityHashes.offer(object, hash) != hash)
          || (factory.form == HeapFormat.ADAPTED && factory.adapter().hasNewHashCode(object))) {
        changedHashes.add(object);
      }
      objects[number] = object;
      if (factory.form == HeapFormat.RECORD || factory.form == HeapFormat.ADAPTED) {
        withRecords.set(number);
      }
    }
    index.expectEnd();
  }

  private Object make(ObjectFactory factory) {
    return switch (factory.form) {
      case HeapFormat.PLAIN -> JvmClasses.allocate(factory.type);
      case HeapFormat.REFERENCE_ARRAY -> {
        int length = index.atMost(unclaimedElements);
        unclaimedElements -= length;
        yield Array.newInstance(factory.type.getComponentType(), length);
      }
      case HeapFormat.PRIMITIVE_ARRAY -> primitiveArray(factory.type);
      case HeapFormat.STRING -> StringCodec.read(index, blocks);
      case HeapFormat.CLASS -> classes.get(index.unsigned());
      case HeapFormat.CONSTANT -> factory.constant();
      case HeapFormat.ENUM -> factory.enumConstant(StringCodec.read(index, blocks));
      case HeapFormat.RECORD -> factory.blankRecord();
      default -> {
        Object object = factory.adapter().create(factory.type, identity.begin(factory.name));
        identity.end();
        yield factory.accept(object);
      }
    };
  }

  private Object primitiveArray(Class<?> type) {
    int length = index.atMost(Integer.MAX_VALUE);
    long bytes = (long) length * Memory.elementBytes(type);
    blocks.claim(bytes);
    Object array = Memory.uninitialisedArray(type.getComponentType(), length);
    blocks.readLater(index, array, Memory.arrayStart(type), bytes);
    return array;
  }

  private void fill() {
    for (int number = 0; number < objects.length; number++) {
      ObjectFactory factory = factories[shapes.get(number)];
      if (factory.form == HeapFormat.REFERENCE_ARRAY) {
        fillElements((Object[]) objects[number]);
      } else {
        fillFields(objects[number], factory.layout());
      }
    }
    fields.expectEnd();
  }

  private void fillElements(@Nullable Object[] elements) {
    for (int i = 0; i < elements.length; i++) {
      elements[i] = readReference();
    }
  }

  private void fillFields(Object object, FieldLayout layout) {
    for (int i = 0; i < layout.size(); i++) {
      if (layout.width(i) != FieldLayout.REFERENCE) {
        fields.field(object, layout.offset(i), layout.width(i));
        continue;
      }
      Object referent = readReference();
      if (referent != null && !layout.type(i).isInstance(referent)) {
        throw HeapInput.damaged(layout.field(i) + " holds a " + referent.getClass().getName());
      }
      RawFields.setReference(object, layout.offset(i), referent);
    }
  }

  private @Nullable Object readReference() {
    long code = fields.unsigned();
    if (code == 0) {
      return null;
    }
    if ((code & 1) == 0) {
      return object((code >>> 1) - 1);
    }
    lastNew += code >>> 1;
    return object(lastNew);
  }

  private Object object(long number) {
    if (number < 0 || number >= objects.length) {
      throw HeapInput.damaged("there is no object number " + number);
    }
    return objects[(int) number];
  }

  private void finish() {
    int[] numbers = new int[withRecords.cardinality()];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = withRecords.nextSetBit(i == 0 ? 0 : numbers[i - 1] + 1);
    }
    // Adapters come first: a record may need the address of a buffer.
    loadRecords(numbers, HeapFormat.ADAPTED);
    records.rewind();
    loadRecords(numbers, HeapFormat.RECORD);
    for (ObjectFactory factory : factories) {
      if (WeakHashMap.class.isAssignableFrom(factory.type)) {
        TableRehasher.expungeClearedKeys(objects);
        break;
      }
    }
    if (!changedHashes.isEmpty()) {
      TableRehasher.rehash(objects, changedHashes);
    }
    for (int number : numbers) {
      if (factories[shapes.get(number)].form == HeapFormat.ADAPTED) {
        factories[shapes.get(number)].adapter().restored(objects[number]);
      }
    }
    for (int number : numbers) {
      if (factories[shapes.get(number)].form == HeapFormat.RECORD) {
        RecordKinds.recordOf(objects[number]).recordLoaded();
      }
    }
  }

  private void loadRecords(int[] numbers, int form) {
    RecordInput in = new RecordInput(records, blocks, this::object);
    for (int number : numbers) {
      ObjectFactory factory = factories[shapes.get(number)];
      if (factory.form != form) {
        in.skip();
        continue;
      }
      in.begin(factory.name);
      if (form == HeapFormat.RECORD) {
        RecordKinds.recordOf(objects[number]).loadRecord(in);
      } else {
        factory.adapter().loadContents(objects[number], in);
      }
      in.end();
    }
    records.expectEnd();
  }
}
