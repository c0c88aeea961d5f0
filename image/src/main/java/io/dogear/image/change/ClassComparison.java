package io.dogear.image.change;

import static io.dogear.image.change.BuildClasses.binaryName;
import static io.dogear.image.change.BuildPair.describe;
import static org.objectweb.asm.Opcodes.*;

import io.dogear.image.change.HeapDependencies.Trait;
import java.lang.reflect.ClassFileFormatVersion;
import java.util.*;
import java.util.function.Consumer;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.*;

/** Compares the declaration and the methods of two versions of a class. */
final class ClassComparison {
  private static final int KIND = ACC_INTERFACE | ACC_ABSTRACT | ACC_ENUM | ACC_RECORD;
  private static final Set<String> SERIAL_METHODS =
      Set.of(
          "writeObject",
          "readObject",
          "writeExternal",
          "readExternal",
          "writeReplace",
          "readResolve");

  private final BuildPair builds;
  private final ClassNode was;
  private final ClassNode is;
  private final CodeInUse use;
  private final Findings findings;

  /** The old methods whose code has changed or is gone, and the new methods. */
  final List<MethodNode> changedMethods = new ArrayList<>();

  ClassComparison(BuildPair builds, ClassNode was, ClassNode is, CodeInUse use, Findings findings) {
    this.builds = builds;
    this.was = was;
    this.is = is;
    this.use = use;
    this.findings = findings;
  }

  /**
   * @param hasStatics whether the class's initialiser counts as having run
   */
  void compare(boolean hasStatics) {
    compareSupertypes(hasStatics);
    new FieldComparison(builds, was, is, use, hasStatics, findings).compare();
    Set<MethodNode> unmatched = new LinkedHashSet<>(is.methods);
    for (MethodNode method : was.methods) {
      MethodNode other = builds.counterpartOf(was, method, is);
      if (mayBeSerialised(method)
          && (other == null
              || !other.name.equals(method.name)
              || builds.renumbering.capturesOthers(was.name, method.name))) {
        findings.refuse(
            "%s is gone, is renumbered or captures other values, and messages in flight or serialised data may name it",
            describe(was, method));
      }
      if (other == null) {
        removed(method);
      } else {
        unmatched.remove(other);
        compare(method, other, hasStatics);
      }
    }
    unmatched.forEach(this::added);
    if (findings.changes.isEmpty()
        && !declarations(builds.old, was, builds.oldNames)
            .equals(declarations(builds.now, is, builds.newNames))) {
      findings.accept("%s has other modifiers, annotations or generic types", binaryName(was.name));
    }
  }

  /** A class deserialises a lambda by the name of its body. Javac puts a hash into such a name. */
  private boolean mayBeSerialised(MethodNode method) {
    return use.traits.contains(Trait.SERIALISED_LAMBDA)
        && use.loaded.contains(was.name)
        && BuildClasses.isLambdaBody(method.name)
        && !method.name.matches("lambda\\$[^$]+\\$\\d+")
        && was.methods.stream().anyMatch(each -> each.name.equals("$deserializeLambda$"));
  }

  private void compareSupertypes(boolean hasStatics) {
    String name = binaryName(was.name);
    boolean isInUse =
        hasStatics
            || use.held.contains(was.name)
            || use.sent.contains(was.name)
            || use.isRunning(was.name);
    List<String> oldInterfaces = was.interfaces.stream().map(builds.oldNames::mapType).toList();
    List<String> added =
        is.interfaces.stream().filter(each -> !oldInterfaces.contains(each)).toList();
    String obstacle = null;
    if ((is.version & 0xffff) > ClassFileFormatVersion.latest().major()) {
      findings.refuse("%s is compiled for a later JDK than this one", name);
    } else if (!Objects.equals(builds.oldNames.mapType(was.superName), is.superName)) {
      obstacle = "has another superclass";
    } else if ((was.access & KIND) != (is.access & KIND)) {
      obstacle = "is another kind of class";
    } else if (!is.interfaces.containsAll(oldInterfaces)) {
      obstacle = "has lost an interface";
    } else if (added.stream().anyMatch(this::changesObjects)) {
      obstacle = "has a new interface that has an initialiser or decides how it is sent";
    } else if (!added.isEmpty()) {
      findings.accept("%s has a new interface", name);
    }
    if (obstacle != null && isInUse) {
      findings.refuse("%s %s, and the checkpoint holds state of that class", name, obstacle);
    } else if (obstacle != null) {
      findings.accept("%s %s", name, obstacle);
    }
  }

  private boolean changesObjects(String newInterface) {
    for (String type : builds.now.withSupertypes(newInterface)) {
      ClassNode node = builds.now.node(type);
      if (node == null
          ? type.matches("java/io/\\w+alizable") && use.sent.contains(was.name)
          : BuildClasses.method(node, "<clinit>", "()V") != null
              && !use.initialised.contains(type)) {
        return true;
      }
    }
    return false;
  }

  private void removed(MethodNode method) {
    changedMethods.add(method);
    String name = describe(was, method);
    boolean isLambda = BuildClasses.isLambdaBody(method.name);
    if (use.isSavedLambda(was.name, method.name, method.desc)) {
      findings.refuse(
          isLambda
              ? "%s is saved, and no lambda of the new code is certainly the same one and captures the same values"
              : "%s is gone, and a reference to it is saved",
          name);
    } else if (!isLambda && mayBeReferredTo(method)) {
      findings.refuse("%s is gone, and a saved object may refer to it", name);
    } else {
      reportBody(method, name + " is gone");
    }
  }

  private boolean mayBeReferredTo(MethodNode method) {
    boolean isImplementedByLambda =
        (method.access & ACC_ABSTRACT) != 0 && (was.access & ACC_INTERFACE) != 0;
    return use.held.contains(was.name)
        && !method.name.equals("<clinit>")
        && (use.traits.contains(Trait.METHODS) || isImplementedByLambda);
  }

  private void added(MethodNode method) {
    changedMethods.add(method);
    boolean isLambda = BuildClasses.isLambdaBody(method.name);
    reportBody(method, describe(is, method) + (isLambda ? " of the new code is new" : " is new"));
  }

  private void compare(MethodNode method, MethodNode other, boolean hasStatics) {
    String name = describe(was, method);
    if (use.isSavedLambda(was.name, method.name, method.desc)
        && (builds.renumbering.capturesOthers(was.name, method.name)
            || (method.access & ACC_STATIC) != (other.access & ACC_STATIC))) {
      findings.refuse("%s is saved, and now captures other values, or in another order", name);
    }
    if (builds.haveSameCode(was, method, is, other)) {
      return;
    }
    changedMethods.add(method);
    if (method.name.equals("<clinit>") && hasStatics) {
      findings.accept("%s has changed; it has run, and does not run again", name);
    } else {
      reportBody(method, name + " has changed");
    }
  }

  private void reportBody(MethodNode method, String change) {
    if (use.sent.contains(was.name) && SERIAL_METHODS.contains(method.name)) {
      findings.refuse("%s, and messages that the old code wrote may be in flight", change);
    } else {
      findings.accept("%s", change);
    }
  }

  /** All that reflection shows of a class, with its members in no particular order. */
  private static Set<String> declarations(BuildClasses build, ClassNode owner, Remapper names) {
    ClassNode node = build.declarations(owner.name);
    Set<String> all = new HashSet<>();
    node.fields.forEach(field -> all.add(written(names, field::accept)));
    node.methods.removeIf(method -> BuildClasses.isLambdaBody(method.name));
    node.methods.forEach(method -> all.add(written(names, method::accept)));
    ClassNode header = new ClassNode();
    header.visit(V1_8, node.access, node.name, node.signature, node.superName, null);
    header.interfaces = node.interfaces;
    header.visibleAnnotations = node.visibleAnnotations;
    header.visibleTypeAnnotations = node.visibleTypeAnnotations;
    header.recordComponents = node.recordComponents;
    header.permittedSubclasses = node.permittedSubclasses;
    all.add(written(names, header::accept));
    return all;
  }

  private static String written(Remapper names, Consumer<ClassVisitor> declaration) {
    ClassWriter writer = new ClassWriter(0);
    ClassVisitor renaming = new ClassRemapper(writer, names);
    renaming.visit(V1_8, 0, "Declaration", null, null, null);
    declaration.accept(renaming);
    return Change.digest(writer.toByteArray());
  }
}
