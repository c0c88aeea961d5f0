package io.dogear.image;

import static io.dogear.base.jdk.Memory.UNSAFE;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_STATIC;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.loader.LoadedClass;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The static fields of one class, other than constants, in the order of its class file. Reflection
 * is no use here: it would load the type of every field, even of an optional library that is
 * absent.
 */
final class StaticFields {
  private record Field(String role, char type, long offset) {}

  private final Class<?> owner;
  private final List<Field> fields = new ArrayList<>();
  private boolean hasInitialiser;

  StaticFields(LoadedClass loaded) {
    owner = loaded.type();
    ClassNode node = new ClassNode();
    new ClassReader(loaded.original().bytes()).accept(node, ClassReader.SKIP_CODE);
    String prefix = owner.getName().substring(owner.getName().lastIndexOf('.') + 1) + ".";
    Set<String> names = new HashSet<>();
    for (FieldNode field : node.fields) {
      boolean unique = names.add(field.name);
      boolean constant = field.value != null && (field.access & ACC_FINAL) != 0;
      if ((field.access & ACC_STATIC) == 0 || constant) {
        continue;
      } else if (!unique) {
        throw new CheckpointDeclinedException(
            owner.getName()
                + " has several fields named "
                + field.name
                + ": use a build that is not obfuscated");
      }
      long offset = UNSAFE.objectFieldOffset(owner, field.name);
      fields.add(new Field(prefix + field.name, field.desc.charAt(0), offset));
    }
    for (MethodNode method : node.methods) {
      hasInitialiser |= method.name.equals("<clinit>");
    }
  }

  /** Whether it makes no difference if the class has been initialised. */
  boolean isStateless() {
    return fields.isEmpty() && !hasInitialiser;
  }

  void save(RecordWriter out) {
    for (Field field : fields) {
      switch (field.type()) {
        case 'L', '[' ->
            out.writeReference(UNSAFE.getReference(owner, field.offset()), field.role());
        case 'Z', 'B' -> out.writeLong(UNSAFE.getByte(owner, field.offset()));
        case 'C', 'S' -> out.writeLong(UNSAFE.getShort(owner, field.offset()));
        case 'I', 'F' -> out.writeLong(UNSAFE.getInt(owner, field.offset()));
        default -> out.writeLong(UNSAFE.getLong(owner, field.offset()));
      }
    }
  }

  /** Sets final fields too. None of the class's code has run, so no compiler has seen them. */
  void load(RecordReader in) {
    UNSAFE.ensureClassInitialized(owner);
    for (Field field : fields) {
      switch (field.type()) {
        case 'L', '[' -> UNSAFE.putReference(owner, field.offset(), in.readReference());
        case 'Z', 'B' -> UNSAFE.putByte(owner, field.offset(), (byte) in.readLong());
        case 'C', 'S' -> UNSAFE.putShort(owner, field.offset(), (short) in.readLong());
        case 'I', 'F' -> UNSAFE.putInt(owner, field.offset(), (int) in.readLong());
        default -> UNSAFE.putLong(owner, field.offset(), in.readLong());
      }
    }
  }
}
