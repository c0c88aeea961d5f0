package io.dogear.ckpt.declared.saved;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.encoding.Framing;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.declared.array.ArrayDeclaration;
import io.dogear.image.loader.ClassFile;
import io.dogear.image.loader.LoadedClass;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.messaging.engine.Traffic;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.reflect.AccessFlag;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The layouts of the classes that a rank has loaded. A message of objects does not describe its
 * classes as a variable does, so with other fields or enum constants it would be misread.
 */
public final class SavedClasses {
  private static final String PART = "classes";
  private static final Set<String> SERIAL_METHODS =
      Set.of("writeObject", "readObject", "writeExternal");

  private final ProgramLoader loader;
  private final Map<String, Integer> layouts = new ConcurrentHashMap<>();

  /** For the program of this class loader. */
  public SavedClasses(ProgramLoader loader) {
    this.loader = loader;
  }

  /** Notes the layouts of newly loaded classes. Any thread may call. */
  public void update() {
    for (LoadedClass loaded : loader.classes()) {
      layouts.computeIfAbsent(loaded.type().getName(), _ -> layoutOf(loaded.original()));
    }
  }

  /** Writes the layouts as a part. */
  public void write(PartSink parts) {
    update();
    Encoder out = new Encoder();
    out.putList(
        List.copyOf(new TreeMap<>(layouts).entrySet()),
        each -> out.putString(each.getKey()).putInt(each.getValue()));
    SmallParts.write(parts, PART, out.toBytes());
  }

  /**
   * Checks that the program can read the objects that were in flight. Loads none of its classes.
   *
   * @param scratch a local directory
   * @throws RestartRefusedException if objects were in flight and a class has another layout
   */
  public void requireFit(List<PartSource> saved, Path scratch) {
    Set<String> changed = new TreeSet<>();
    saved.stream().filter(parts -> parts.has(PART)).forEach(parts -> compare(parts, changed));
    for (int rank = 0; !changed.isEmpty() && rank < saved.size(); rank++) {
      for (Traffic.Head message : SavedRank.read(rank, saved.get(rank), scratch).messages()) {
        if (message.envelope().type().holdsObjects()) {
          throw new RestartRefusedException(
              ("the fields, constants or supertypes of %s have changed, so %s could be misread."
                      + " Undo that change, and make it again once the job has stopped at a checkpoint with no MPI.OBJECT message in flight")
                  .formatted(
                      ArrayDeclaration.few(List.copyOf(changed), ", "),
                      SavedRank.describe(message.envelope())));
        }
      }
    }
  }

  private void compare(PartSource parts, Set<String> changed) {
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the layouts of classes");
    for (var then : in.getList(() -> Map.entry(in.getString(), in.getInt()))) {
      String name = then.getKey();
      ClassFile file = layouts.containsKey(name) ? null : loader.classFile(name);
      if (file != null) {
        layouts.put(name, layoutOf(file));
      }
      // A class that is gone is no danger, since receiving one of its objects fails.
      if (!layouts.getOrDefault(name, then.getValue()).equals(then.getValue())) {
        changed.add(name);
      }
    }
    in.end();
  }

  private static int layoutOf(ClassFile file) {
    ClassModel type = java.lang.classfile.ClassFile.of().parse(file.bytes());
    StringJoiner text = new StringJoiner(" ");
    type.superclass().ifPresent(above -> text.add(above.asInternalName()));
    type.interfaces().forEach(above -> text.add(above.asInternalName()));
    for (FieldModel field : type.fields()) {
      var flags = field.flags();
      if (flags.has(AccessFlag.ENUM)
          || !(flags.has(AccessFlag.STATIC) || flags.has(AccessFlag.TRANSIENT))) {
        text.add(field.fieldName().stringValue()).add(field.fieldType().stringValue());
      }
    }
    type.methods().stream()
        .map(method -> method.methodName().stringValue())
        .filter(SERIAL_METHODS::contains)
        .forEach(text::add);
    return Framing.checksum(text.toString().getBytes(UTF_8));
  }
}
