package io.dogear.ckpt.heap;

import static io.dogear.datatype.Memory.UNSAFE;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.heap.adapter.Adapter;
import io.dogear.ckpt.heap.adapter.StandardAdapters;
import io.dogear.ckpt.heap.jvm.IdentityHashes;
import io.dogear.ckpt.heap.jvm.InternedStrings;
import io.dogear.ckpt.heap.type.ClassTableWriter;
import io.dogear.ckpt.heap.type.FieldLayout;
import io.dogear.ckpt.part.PartSink;
import io.dogear.messaging.state.Stateful;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes everything that some roots reach, in one pass and without recursion.
 *
 * <p>No code of the program's runs, and no other thread may change the objects meanwhile. Objects
 * that had no identity hash get one; nothing else about them changes.
 */
public final class HeapWriter {
  private final ObjectTable table = new ObjectTable();
  private final Trail trail = new Trail(table);
  private final InternedStrings interned = new InternedStrings();
  private final NativeAddresses addresses = new NativeAddresses();
  private final ClassTableWriter classes;
  private final Shapes shapes;
  private final Output objects;
  private final Output fields;
  private final Output records;
  private final BlockWriter blocks;
  private final RecordOutput identity;
  private final RecordOutput contents;
  private int current = ObjectTable.NO_PARENT;
  private int lastSerial;
  private int lastNew;

  private HeapWriter(
      List<Adapter> adapters,
      ClassLoader program,
      Output objects,
      Output fields,
      Output records,
      BlockWriter blocks) {
    this.objects = objects;
    this.fields = fields;
    this.records = records;
    this.blocks = blocks;
    classes = new ClassTableWriter(program);
    shapes = new Shapes(StandardAdapters.after(adapters, program), classes);
    identity = new RecordOutput(blocks, addresses, (type, role) -> classes.number((Class<?>) type));
    contents = new RecordOutput(blocks, addresses, this::referent);
  }

  /** Writes a heap whose program was loaded by this thread's context class loader. */
  public static void write(List<? extends Stateful> roots, List<Adapter> adapters, PartSink parts) {
    write(roots, adapters, Thread.currentThread().getContextClassLoader(), parts);
  }

  /**
   * Writes a heap as the parts {@code heap} and {@code heap.*}.
   *
   * @param roots distinct objects, which the reader will supply again
   * @param program the loader of the program's classes
   * @return the classes that the heap names
   * @throws Declined if an object can't be restored exactly. The parts are then of no use.
   */
  public static List<Class<?>> write(
      List<? extends Stateful> roots, List<Adapter> adapters, ClassLoader program, PartSink parts) {
    if (!IdentityHashes.works()) {
      throw new Declined("this JVM's object headers are unknown; run on a HotSpot JVM");
    }
    try (Output objects = new Output(parts.create(Format.OBJECTS));
        Output fields = new Output(parts.create(Format.FIELDS));
        Output records = new Output(parts.create(Format.RECORDS));
        BlockWriter blocks = new BlockWriter(parts);
        Output head = new Output(parts.create(Format.HEAD))) {
      HeapWriter writer = new HeapWriter(adapters, program, objects, fields, records, blocks);
      try {
        writer.traverse(roots);
      } finally {
        writer.table.finish();
      }
      writer.addresses.check(writer.table, writer.trail, program);
      writer.writeHead(roots.size(), head);
      return writer.classes.all();
    }
  }

  private void traverse(List<? extends Stateful> roots) {
    for (Stateful root : roots) {
      table.number(root, ObjectTable.NO_PARENT);
    }
    if (table.size() != roots.size()) {
      throw new IllegalArgumentException("a root is listed twice");
    }
    for (current = 0; current < table.size(); current++) {
      Object object = table.get(current);
      try {
        writeObject(object);
      } catch (Declined declined) {
        // Dogear's own records give their reasons in full.
        throw object instanceof Stateful && current < roots.size()
            ? declined
            : trail.locate(declined, current);
      }
    }
  }

  private void writeHead(int roots, Output head) {
    head.unsigned(Format.VERSION);
    Platform.current(shapes.holdsUnsafe()).write(identity);
    identity.writeInt(roots);
    identity.writeInt(table.size());
    classes.write(identity);
    shapes.write(identity);
    identity.endIn(head);
  }

  private void writeObject(Object object) {
    Shape shape = shapes.of(object);
    int serial = table.serial(current);
    objects.unsigned(shape.number());
    objects.signed((long) serial - lastSerial);
    lastSerial = serial;
    if (shape.form() != Format.PLAIN) {
      writeSpecial(object, shape, IdentityHashes.hashOf(serial));
    }
    FieldLayout layout = shape.layout();
    for (int i = 0; i < layout.size(); i++) {
      if (layout.width(i) == FieldLayout.REFERENCE) {
        writeReference(UNSAFE.getReference(object, layout.offset(i)));
      } else {
        fields.field(object, layout.offset(i), layout.width(i));
      }
    }
  }

  private void writeSpecial(Object object, Shape shape, int hash) {
    switch (shape.form()) {
      case Format.REFERENCE_ARRAY -> {
        Object[] elements = (Object[]) object;
        objects.unsigned(elements.length);
        for (Object element : elements) {
          writeReference(element);
        }
      }
      case Format.PRIMITIVE_ARRAY -> {
        Class<?> type = object.getClass();
        long length = Array.getLength(object);
        objects.unsigned(length);
        long bytes = length * UNSAFE.arrayIndexScale(type);
        blocks.write(objects, object, UNSAFE.arrayBaseOffset(type), bytes, hash);
      }
      case Format.STRING ->
          Strings.write((String) object, interned.contains((String) object), hash, objects, blocks);
      case Format.CLASS -> objects.unsigned(classes.number((Class<?>) object));
      case Format.ENUM -> Strings.write(((Enum<?>) object).name(), false, hash, objects, blocks);
      case Format.RECORD -> {
        ((Stateful) object).saveRecord(contents);
        contents.endIn(records);
      }
      case Format.ADAPTED -> {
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
  private void writeReference(@Nullable Object referent) {
    if (referent == null) {
      fields.unsigned(0);
      return;
    }
    int known = table.size();
    int number = table.number(referent, current);
    if (number == known) {
      fields.unsigned((long) (number - lastNew) << 1 | 1);
      lastNew = number;
    } else {
      fields.unsigned((number + 1L) << 1);
    }
  }

  private int referent(Object referent, String role) {
    int known = table.size();
    int number = table.number(referent, current);
    if (number == known) {
      trail.reachedAs(number, role);
    }
    return number;
  }
}
