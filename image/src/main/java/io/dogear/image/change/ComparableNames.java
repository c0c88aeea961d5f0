package io.dogear.image.change;

import static org.objectweb.asm.Opcodes.ASM9;

import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/**
 * Replaces the names that a compiler has numbered, so that the code of two builds can be compared.
 * A switch table is named by its contents, because those decide which case a switch takes.
 */
final class ComparableNames extends Remapper {
  private final BuildClasses build;
  private final UnaryOperator<String> classes;
  private final BinaryOperator<String> lambdas;

  /** Takes the name of a numbered class from one function, and of a lambda's body from another. */
  ComparableNames(
      BuildClasses build, UnaryOperator<String> classes, BinaryOperator<String> lambdas) {
    super(ASM9);
    this.build = build;
    this.classes = classes;
    this.lambdas = lambdas;
  }

  /** Names that tell only what kind of thing is meant, for use before any have been matched. */
  static ComparableNames withoutNumbers(BuildClasses build) {
    return new ComparableNames(build, name -> kindOf(build, name), (_, _) -> "lambda");
  }

  private static String kindOf(BuildClasses build, String name) {
    ClassNode node = Objects.requireNonNull(build.node(name));
    String simpleName = BuildClasses.simpleNameOf(node);
    String kind =
        simpleName != null ? simpleName : node.superName + "&" + String.join("&", node.interfaces);
    return "numbered/" + kind.replaceAll("\\$\\d+", "");
  }

  @Override
  public String map(String name) {
    if (build.isSwitchTable(name)) {
      return "numbered/switch";
    }
    return build.isNumbered(name) ? classes.apply(name) : name;
  }

  @Override
  public String mapMethodName(String owner, String name, String descriptor) {
    return BuildClasses.isLambdaBody(name) ? lambdas.apply(owner, name) : name;
  }

  @Override
  public String mapFieldName(String owner, String name, String descriptor) {
    return build.isSwitchTable(owner) ? name + build.casesOf(owner, name) : name;
  }
}
