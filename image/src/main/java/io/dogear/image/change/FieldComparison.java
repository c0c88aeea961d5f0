package io.dogear.image.change;

import static io.dogear.image.change.BuildClasses.binaryName;
import static org.objectweb.asm.Opcodes.*;

import io.dogear.image.change.HeapDependencies.Trait;
import io.dogear.image.change.method.BytecodeOperation;
import io.dogear.image.change.method.MethodBody;
import java.util.*;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.*;

/** Compares the fields of two versions of a class, and judges what becomes of the saved values. */
final class FieldComparison {
  private final BuildPair builds;
  private final ClassNode was;
  private final ClassNode is;
  private final Findings findings;
  private final boolean hasObjects;
  private final boolean hasStatics;
  private final boolean isSent;

  /** Whether the offsets of the fields may be saved, which any new field could shift. */
  private final boolean hasOffsets;

  /**
   * @param hasStatics whether the class's initialiser counts as having run
   */
  FieldComparison(
      BuildPair builds,
      ClassNode was,
      ClassNode is,
      CodeInUse use,
      boolean hasStatics,
      Findings findings) {
    this.builds = builds;
    this.was = was;
    this.is = is;
    this.findings = findings;
    this.hasObjects = use.held.contains(was.name);
    this.isSent = use.sent.contains(was.name);
    this.hasStatics = hasStatics;
    // Any class may have asked for the offsets, and a subclass's fields move with these.
    this.hasOffsets = use.loaded.contains(was.name) && use.traits.contains(Trait.UNSAFE);
  }

  /** Scala's lazy values, for example, get their offsets from a helper. */
  private static boolean asksForOffsets(ClassNode node) {
    return node.methods.stream()
        .flatMap(method -> Arrays.stream(method.instructions.toArray()))
        .anyMatch(
            each ->
                each instanceof MethodInsnNode call
                    && (call.owner.endsWith("/Unsafe") || call.name.matches("(?i).*offset.*")));
  }

  void compare() {
    if (hasOffsets && !layoutOf(was).equals(layoutOf(is))) {
      findings.refuse(
          "%s has other fields, and code that uses Unsafe may have saved their offsets",
          binaryName(was.name));
    }
    if (hasStatics && !enumConstants(was).equals(enumConstants(is))) {
      findings.refuse(
          "the enum %s had the constants %s and now has %s, and its constants are saved",
          binaryName(was.name), enumConstants(was), enumConstants(is));
      return;
    }
    for (FieldNode field : was.fields) {
      FieldNode other = BuildClasses.field(is, field.name);
      if (other != null) {
        compare(field, other);
      } else if (!isCompilersOwn(field)) {
        judge(field, "is gone");
      }
    }
    for (FieldNode field : is.fields) {
      if (BuildClasses.field(was, field.name) == null && !isCompilersOwn(field)) {
        added(field);
      }
    }
  }

  private List<String> layoutOf(ClassNode node) {
    boolean withStatics = asksForOffsets(was);
    return node.fields.stream()
        .filter(field -> withStatics || !has(field, ACC_STATIC))
        .map(field -> field.name + field.desc.charAt(0))
        .toList();
  }

  private static List<String> enumConstants(ClassNode node) {
    return node.fields.stream()
        .filter(field -> has(field, ACC_ENUM))
        .map(field -> field.name)
        .toList();
  }

  private static boolean isCompilersOwn(FieldNode field) {
    return field.name.equals(Migration.ASSERTIONS_DISABLED);
  }

  private static boolean has(FieldNode field, int flag) {
    return (field.access & flag) != 0;
  }

  private boolean isSaved(FieldNode field) {
    return has(field, ACC_STATIC) ? hasStatics && Migration.isSavedStatic(field) : hasObjects;
  }

  private boolean isInMessages(FieldNode field) {
    return isSent && !has(field, ACC_STATIC | ACC_TRANSIENT);
  }

  private String nameOf(FieldNode field) {
    return "the field " + binaryName(was.name) + "." + field.name;
  }

  /** Reports a change that would lose the field's saved values, if it has any. */
  private void judge(FieldNode field, String change) {
    if (isSaved(field)) {
      findings.refuse("%s %s, and its value is saved", nameOf(field), change);
    } else if (isInMessages(field)) {
      findings.refuse("%s %s, and messages in flight may hold it", nameOf(field), change);
    } else {
      findings.accept("%s %s", nameOf(field), change);
    }
  }

  private void compare(FieldNode field, FieldNode other) {
    if (!builds.oldNames.mapDesc(field.desc).equals(builds.newNames.mapDesc(other.desc))) {
      judge(
          field,
          "had the type %s and now has %s"
              .formatted(
                  Type.getType(field.desc).getClassName(),
                  Type.getType(other.desc).getClassName()));
    } else if (has(field, ACC_STATIC) != has(other, ACC_STATIC)) {
      judge(
          isSaved(other) ? other : field,
          has(other, ACC_STATIC) ? "is now static" : "is no longer static");
    } else if (isSaved(field) != isSaved(other)) {
      findings.refuse(
          "%s is %s a constant, and its class is initialised",
          nameOf(field), isSaved(field) ? "now" : "no longer");
    } else if (isInMessages(field) != isInMessages(other)) {
      findings.refuse("%s is sent in another way, and messages may be in flight", nameOf(field));
    } else if (!Objects.equals(field.value, other.value)) {
      findings.accept(
          "%s was the constant %s and is now %s; what was computed from it stays as it was",
          nameOf(field), field.value, other.value);
    } else if (isSaved(field)
        && has(field, ACC_STATIC)
        && !initialValues(builds.old, was, field, builds.oldNames)
            .equals(initialValues(builds.now, is, other, builds.newNames))) {
      if (has(other, ACC_FINAL)) {
        findings.refuse(
            "%s is static and final and has another initial value, which it would never get",
            nameOf(field));
      } else {
        findings.accept("%s has another initial value, and keeps its saved value", nameOf(field));
      }
    }
  }

  private void added(FieldNode field) {
    String name = nameOf(field);
    boolean isStatic = has(field, ACC_STATIC);
    if (isInMessages(field)) {
      findings.refuse("%s is new, and messages in flight may lack it: make it transient", name);
    } else if (!isSaved(field)) {
      findings.accept("%s is new", name);
    } else if (has(field, ACC_SYNTHETIC) && has(field, ACC_FINAL) && !isStatic) {
      findings.refuse("%s is new: the class captures a value that its saved objects lack", name);
    } else if (isStatic && has(field, ACC_FINAL)) {
      findings.refuse(
          "%s is new, static and final, and the initialiser that sets it does not run again: put the field in a new class",
          name);
    } else if (!isStatic && (is.access & ACC_RECORD) != 0) {
      findings.refuse("%s is a new component of a record whose objects are saved", name);
    } else {
      String where = isStatic ? "" : " in the saved objects";
      findings.accept(
          "%s is new, and starts as %s%s%s",
          name, defaultOf(field), where, isInitialised(field) ? ", not at its initial value" : "");
    }
  }

  private static String defaultOf(FieldNode field) {
    return field.desc.length() > 1 ? "null" : field.desc.equals("Z") ? "false" : "0";
  }

  private boolean isInitialised(FieldNode field) {
    return !initialValues(builds.now, is, field, builds.newNames).isEmpty();
  }

  /** The expressions that the static initialiser or the constructors assign to a field. */
  private static List<List<BytecodeOperation>> initialValues(
      BuildClasses build, ClassNode owner, FieldNode field, Remapper names) {
    List<List<BytecodeOperation>> values = new ArrayList<>();
    for (MethodNode method : owner.methods) {
      if (!method.name.equals(has(field, ACC_STATIC) ? "<clinit>" : "<init>")) {
        continue;
      }
      MethodBody body = build.body(owner, method);
      for (int index = 0; index < body.instructions().size(); index++) {
        if (body.instructions().get(index) instanceof FieldInsnNode store
            && (store.getOpcode() == PUTSTATIC || store.getOpcode() == PUTFIELD)
            && store.owner.equals(owner.name)
            && store.name.equals(field.name)) {
          values.add(body.expressionOf(index, names));
        }
      }
    }
    return values;
  }
}
