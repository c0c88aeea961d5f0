package io.dogear.image.heap;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.IdentityHashes;
import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordKinds;
import io.dogear.base.record.Stateful;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.adapter.StandardAdapters;
import io.dogear.image.jdk.hotspot.InternedStrings;
import io.dogear.image.jdk.hotspot.JvmTraits;
import io.dogear.image.jdk.hotspot.RawFields;
import io.dogear.image.jdk.type.FieldLayout;
import io.dogear.store.part.PartSink;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes everything that some roots reach, in one pass and without recursion.
 *
 * <p>No code of the program's runs, and no other thread may change the objects meanwhile. Objects
 * that had no identity hash may get one; nothing else about them changes.
 */
public final class HeapWriter {
  private final ObjectTable table;
  private final ReferencePath paths;
  private final HeapObstacles obstacles;
  private final InternedStrings interned = new InternedStrings();
  private final NativeAddresses addresses = new NativeAddresses();
  private final ClassTableWriter classes;
  private final ObjectShapes shapes;
  private final HeapOutput objects;
  private final HeapOutput fields;
  private final HeapOutput records;
  private final BlockWriter blocks;
  private final RecordOutput identity;
  private final RecordOutput contents;
  private int current = ObjectTable.NO_PARENT;
  private int lastSerial;
  private int lastNew;

  private HeapWriter(
      List<Adapter> adapters,
      ClassLoader program,
      HeapOutput objects,
      HeapOutput fields,
      HeapOutput records,
      BlockWriter blocks,
      WalkMemory memory) {
    this.objects = objects;
    this.fields = fields;
    this.records = records;
    this.blocks = blocks;
    classes = new ClassTableWriter(program, reached -> referent(reached, "its class"));
    shapes = new ObjectShapes(StandardAdapters.after(adapters, program), classes);
    table = new ObjectTable(shapes::needsNoHash, memory);
    paths = new ReferencePath(table);
    obstacles = new HeapObstacles(paths);
    identity =
        new RecordOutput(blocks, addresses, (type, role) -> classes.mention((Class<?>) type));
    contents = new RecordOutput(blocks, addresses, this::referent);
  }

  /**
   * Writes a heap as the parts {@code heap} and {@code heap.*}.
   *
   * @param roots distinct objects, which the reader will supply again
   * @param program the loader of the program's classes
   * @return the classes that the heap names
   * @throws CheckpointDeclinedException if objects can't be restored exactly, naming them all. The
   *     parts are then of no use.
   */
  public static List<Class<?>> write(
      List<? extends Stateful> roots, List<Adapter> adapters, ClassLoader program, PartSink parts) {
    if (!IdentityHashes.works()) {
      throw new CheckpointDeclinedException(
          "this JVM's object headers are unknown; run on a HotSpot JVM");
    }
    HeapWriter writer = null;
    try (HeapOutput objects = new HeapOutput(parts.create(HeapFormat.OBJECTS));
        HeapOutput fields = new HeapOutput(parts.create(HeapFormat.FIELDS));
        HeapOutput records = new HeapOutput(parts.create(HeapFormat.RECORDS));
        BlockWriter blocks = new BlockWriter(parts);
        HeapOutput header = new HeapOutput(parts.create(HeapFormat.HEADER))) {
      WalkMemory memory = new WalkMemory(parts::freeMemoryBytes);
      writer = new HeapWriter(adapters, program, objects, fields, records, blocks, memory);
      try {
        VariableSize.writeAll(writer.traverse(roots), parts);
        writer.checkObstacles(program);
        writer.writeHeader(roots.size(), header);
      } finally {
        writer.table.finish();
      }
      return writer.classes.all();
    } finally {
      // Other threads copy the objects' native memory until the blocks are closed.
      Reference.reachabilityFence(writer);
    }
  }

  /** Writes the objects, and returns the variables that reach the most. */
  private List<VariableSize> traverse(List<? extends Stateful> roots) {
    for (Stateful root : roots) {
      table.number(root, ObjectTable.NO_PARENT, ObjectTable.NO_SLOT);
    }
    if (table.size() != roots.size()) {
      throw new IllegalArgumentException("a root is listed twice");
    }
    VariableSizeCounter sizes = new VariableSizeCounter(table, paths);
    int rangeEnd = sizes.nextRange(0);
    for (current = 0; current < table.size(); current++) {
      Object object = table.next();
      try {
        writeObject(object);
      } catch (WalkAbandonedException abandoned) {
        throw abandoned;
      } catch (CheckpointDeclinedException declined) {
        // The walk goes on, to find the other obstacles.
        if (current < roots.size()) {
          obstacles.addInFull(declined);
        } else {
          obstacles.add(declined, current);
        }
      }
      if (current + 1 == rangeEnd) {
        rangeEnd =
            sizes.nextRange(
                objects.position() + fields.position() + records.position() + blocks.position());
      }
    }
    return sizes.largest();
  }

  private void checkObstacles(ClassLoader program) {
    try {
      addresses.check(table, paths, program);
    } catch (CheckpointDeclinedException declined) {
      obstacles.addInFull(declined);
    }
    obstacles.throwIfAny();
  }

  private void writeHeader(int roots, HeapOutput header) {
    header.unsigned(HeapFormat.VERSION);
    JvmTraits.current(shapes.holdsUnsafe()).write(identity);
    identity.writeInt(roots);
    identity.writeInt(table.size());
    classes.write(identity);
    shapes.write(identity);
    identity.endIn(header);
  }

  private void writeObject(Object object) {
    ObjectShape shape = shapes.of(object);
    int serial =
        table.hasTemporaryHash() ? 0 : IdentityHashes.serialOf(System.identityHashCode(object));
    objects.unsigned(shape.number());
    objects.signed((long) serial - lastSerial);
    lastSerial = serial;
    if (shape.form() != HeapFormat.PLAIN) {
      writeSpecial(object, shape, IdentityHashes.hashOf(serial));
    }
    FieldLayout layout = shape.layout();
    // A garbage collection may clear a reference, and other forms have layouts of their own.
    boolean hasSlots = shape.form() == HeapFormat.PLAIN && !(object instanceof Reference);
    for (int i = 0; i < layout.size(); i++) {
      if (layout.width(i) == FieldLayout.REFERENCE) {
        writeReference(
            RawFields.reference(object, layout.offset(i)), hasSlots ? i : ObjectTable.NO_SLOT);
      } else {
        fields.field(object, layout.offset(i), layout.width(i));
      }
    }
  }

  private void writeSpecial(Object object, ObjectShape shape, int hash) {
    switch (shape.form()) {
      case HeapFormat.REFERENCE_ARRAY -> {
        Object[] elements = (Object[]) object;
        objects.unsigned(elements.length);
        for (int i = 0; i < elements.length; i++) {
          if (i % Prefetcher.BATCH == 0) {
            Prefetcher.fetch(elements, i);
          }
          writeReference(elements[i], i);
        }
      }
      case HeapFormat.PRIMITIVE_ARRAY -> {
        Class<?> type = object.getClass();
        long length = Array.getLength(object);
        objects.unsigned(length);
        long bytes = length * Memory.elementBytes(type);
        if (obstacles.isEmpty()) {
          blocks.writeLater(objects, object, Memory.arrayStart(type), bytes, hash);
        }
      }
      case HeapFormat.STRING ->
          StringCodec.write(
              (String) object, interned.contains((String) object), hash, objects, blocks);
      case HeapFormat.CLASS -> objects.unsigned(classes.mention((Class<?>) object));
      case HeapFormat.ENUM ->
          StringCodec.write(((Enum<?>) object).name(), false, hash, objects, blocks);
      case HeapFormat.RECORD -> {
        RecordKinds.recordOf(object).saveRecord(contents);
        contents.endIn(records);
      }
      case HeapFormat.ADAPTED -> {
        Adapter adapter = Objects.requireNonNull(shape.adapter());
        adapter.save(object, identity);
        identity.endIn(objects);
        adapter.saveContents(object, contents);
        contents.endIn(records);
      }
      default -> {}
    }
  }

  /** Writes 0 for null, an odd step from the last new object, or an even number for a known one. */
  private void writeReference(@Nullable Object referent, int slot) {
    if (referent == null) {
      fields.unsigned(0);
      return;
    }
    int known = table.size();
    int number = table.number(referent, current, slot);
    if (number == known) {
      fields.unsigned((long) (number - lastNew) << 1 | 1);
      lastNew = number;
    } else {
      fields.unsigned((number + 1L) << 1);
    }
  }

  private int referent(Object referent, String role) {
    int known = table.size();
    int number = table.number(referent, current, ObjectTable.NO_SLOT);
    if (number == known) {
      paths.reachedAs(number, role);
    }
    return number;
  }
}
