package io.dogear.image;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.change.Migration;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.hotspot.RawFields;
import io.dogear.image.jdk.type.FieldLayout;
import io.dogear.image.loader.LoadedClass;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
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
  private record Field(String name, String role, int width, long offset) {}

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
      if (!Migration.isSavedStatic(field)) {
        continue;
      } else if (!unique) {
        throw new CheckpointDeclinedException(
            owner.getName()
                + " has several fields named "
                + field.name
                + ": use a build that is not obfuscated");
      }
      long offset = RawFields.staticOffset(owner, field.name);
      fields.add(new Field(field.name, prefix + field.name, width(field.desc), offset));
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
      if (field.width() == FieldLayout.REFERENCE) {
        out.writeReference(RawFields.reference(owner, field.offset()), field.role());
      } else {
        out.writeVariable(RawFields.bits(owner, field.offset(), field.width()), field.role());
      }
    }
  }

  /** Sets final fields too. None of the class's code has run, so no compiler has seen them. */
  void load(RecordReader in) {
    JvmClasses.initialise(owner);
    for (Field field : fields) {
      if (field.width() == FieldLayout.REFERENCE) {
        RawFields.setReference(owner, field.offset(), in.readReference());
      } else {
        RawFields.setBits(owner, field.offset(), field.width(), in.readLong());
      }
    }
  }

  /**
   * Reads the fields of a class's earlier version, and sets those that the class still has.
   *
   * @param target null if the class is gone
   */
  static void load(
      RecordReader in, List<Migration.SavedStatic> saved, @Nullable StaticFields target) {
    if (target != null) {
      JvmClasses.initialise(target.owner);
      // The class may have gained its first assertion.
      target.applyAssertionOptions();
    }
    for (Migration.SavedStatic old : saved) {
      Object reference = old.isReference() ? in.readReference() : null;
      long bits = old.isReference() ? 0 : in.readLong();
      Field field = target == null ? null : target.named(old.name());
      if (target != null && field != null && old.isReference()) {
        RawFields.setReference(target.owner, field.offset(), reference);
      } else if (target != null && field != null) {
        RawFields.setBits(target.owner, field.offset(), field.width(), bits);
      }
    }
  }

  /** Enables or disables the class's assertions, as its initialiser would in this JVM. */
  void applyAssertionOptions() {
    Field flag = named(Migration.ASSERTIONS_DISABLED);
    if (flag != null && flag.width() == Byte.BYTES) {
      boolean enabled = owner.getNestHost().desiredAssertionStatus();
      RawFields.setBits(owner, flag.offset(), flag.width(), enabled ? 0 : 1);
    }
  }

  private @Nullable Field named(String name) {
    return fields.stream().filter(field -> field.name().equals(name)).findAny().orElse(null);
  }

  private static int width(String descriptor) {
    return switch (descriptor.charAt(0)) {
      case 'L', '[' -> FieldLayout.REFERENCE;
      case 'Z', 'B' -> Byte.BYTES;
      case 'C', 'S' -> Short.BYTES;
      case 'I', 'F' -> Integer.BYTES;
      default -> Long.BYTES;
    };
  }
}
