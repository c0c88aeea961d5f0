package io.dogear.image.change;

import static io.dogear.image.change.BuildClasses.binaryName;

import io.dogear.image.change.method.MethodAlignment;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.*;

/** The old and the new build, with the names under which the same things are equal in both. */
final class BuildPair {
  final BuildClasses old;
  final BuildClasses now;
  final Renumbering renumbering;
  final Remapper oldNames;
  final Remapper newNames;

  BuildPair(BuildClasses old, BuildClasses now) {
    this.old = old;
    this.now = now;
    renumbering = new Renumbering(old, now);
    oldNames = new ComparableNames(old, renumbering::className, renumbering::methodName);
    newNames = new ComparableNames(now, name -> name, (_, name) -> name);
  }

  @Nullable ClassNode counterpartOf(ClassNode was) {
    return now.node(renumbering.className(was.name));
  }

  @Nullable MethodNode counterpartOf(ClassNode was, MethodNode method, ClassNode is) {
    String name = renumbering.methodName(was.name, method.name);
    String descriptor = oldNames.mapMethodDesc(method.desc);
    return is.methods.stream()
        .filter(other -> other.name.equals(name))
        .filter(other -> newNames.mapMethodDesc(other.desc).equals(descriptor))
        .findAny()
        .orElse(null);
  }

  boolean haveSameCode(ClassNode was, MethodNode method, ClassNode is, MethodNode other) {
    return old.body(was, method).exactly(oldNames).equals(now.body(is, other).exactly(newNames));
  }

  MethodAlignment align(ClassNode was, MethodNode method, ClassNode is, MethodNode other) {
    return new MethodAlignment(old.body(was, method), oldNames, now.body(is, other), newNames);
  }

  /** What a user would call a method. */
  static String describe(ClassNode owner, MethodNode method) {
    String className = binaryName(owner.name);
    if (method.name.equals("<clinit>")) {
      return "the static initialiser of " + className;
    } else if (BuildClasses.isLambdaBody(method.name)) {
      return "the lambda " + className + "." + method.name;
    }
    String parameters =
        Arrays.stream(Type.getArgumentTypes(method.desc))
            .map(type -> type.getClassName().replaceAll(".*\\.", ""))
            .collect(Collectors.joining(", ", "(", ")"));
    return method.name.equals("<init>")
        ? "the constructor " + className + parameters
        : "the method " + className + "." + method.name + parameters;
  }
}
