package io.dogear.image.change;

import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.PUTSTATIC;

import java.util.*;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.*;

/** Knows the runtime libraries of Scala, Kotlin, Groovy and Clojure, and their dynamic calls. */
final class Languages {
  static final String GROOVY_CLOSURE = "groovy/lang/Closure";
  static final String CLOJURE_FUNCTION = "clojure/lang/AFunction";

  private static final Pattern RUNTIME =
      Pattern.compile("(scala|kotlinx?|groovy|org/(codehaus|apache)/groovy|clojure)/");
  private static final Pattern FUNCTION =
      Pattern.compile(
          "scala/runtime/Abstract(Partial)?Function.*|kotlin/jvm/internal/Lambda|groovy/lang/Closure|clojure/lang/(AFunction|RestFn)");

  /** How Clojure spells the characters of a function's name in the name of its class. */
  private static final Map<String, String> CLOJURE_SPELLINGS =
      Map.of(
          "-",
          "_",
          "?",
          "_QMARK_",
          "!",
          "_BANG_",
          "*",
          "_STAR_",
          "+",
          "_PLUS_",
          "<",
          "_LT_",
          ">",
          "_GT_",
          "=",
          "_EQ_",
          "'",
          "_SINGLEQUOTE_",
          "%",
          "_PERCENT_");

  private Languages() {}

  /** Whether a class belongs to a language's runtime library. */
  static boolean isRuntime(String className) {
    return RUNTIME.matcher(className).lookingAt();
  }

  /** Whether a class belongs to the JDK's core or to a language's runtime library. */
  static boolean isPlatform(String className) {
    return className.startsWith("java/") || isRuntime(className);
  }

  /** Whether a class is what a language makes of a function. */
  static boolean isFunction(ClassNode node) {
    return node.superName != null && FUNCTION.matcher(node.superName).matches();
  }

  /** Whether an instruction fetches the function that a Clojure variable names. */
  static boolean readsClojureVariable(@Nullable AbstractInsnNode instruction) {
    return instruction instanceof MethodInsnNode call && call.owner.equals("clojure/lang/Var");
  }

  /** The calls that an instruction makes by a name which is looked up at run time. */
  static List<CallTarget> dynamicCalls(ClassNode owner, AbstractInsnNode instruction) {
    if (instruction instanceof InvokeDynamicInsnNode site
        && site.bsm.getOwner().endsWith("/IndyInterface")
        && site.bsmArgs[0] instanceof String name
        && !name.isEmpty()) {
      String property = Character.toUpperCase(name.charAt(0)) + name.substring(1);
      List<String> names =
          switch (site.name) {
            case "invoke" ->
                name.equals("call") || BuildClasses.field(owner, name) != null
                    ? List.of(name, "doCall")
                    : List.of(name);
            case "getProperty" -> List.of("get" + property, "is" + property);
            default -> List.of();
          };
      return names.stream().map(CallTarget::named).toList();
    } else if (instruction instanceof FieldInsnNode field
        && field.getOpcode() == GETSTATIC
        && field.desc.equals("Lclojure/lang/Var;")) {
      return clojureFunctionIn(owner, field.name);
    } else if (instruction instanceof MethodInsnNode call
        && call.owner.equals("clojure/lang/Reflector")) {
      return textsBefore(call).stream().map(CallTarget::named).toList();
    }
    return List.of();
  }

  /** A class initialiser sets each such field to {@code RT.var(namespace, name)}. */
  private static List<CallTarget> clojureFunctionIn(ClassNode owner, String variable) {
    for (MethodNode method : owner.methods) {
      for (AbstractInsnNode each : method.instructions) {
        if (each instanceof FieldInsnNode store
            && store.getOpcode() == PUTSTATIC
            && store.name.equals(variable)) {
          List<String> texts = textsBefore(store);
          if (texts.size() == 2) {
            String name = texts.get(1).replace('.', '/') + "$" + texts.get(0);
            for (var spelling : CLOJURE_SPELLINGS.entrySet()) {
              name = name.replace(spelling.getKey(), spelling.getValue());
            }
            return List.of(CallTarget.anyMethodOf(name));
          }
        }
      }
    }
    return List.of();
  }

  /** The string constants since the last statement that surely ended, nearest first. */
  private static List<String> textsBefore(AbstractInsnNode instruction) {
    List<String> texts = new ArrayList<>();
    for (AbstractInsnNode each = instruction.getPrevious();
        each != null && each.getOpcode() != PUTSTATIC && each.getOpcode() != POP;
        each = each.getPrevious()) {
      if (each instanceof LdcInsnNode constant && constant.cst instanceof String text) {
        texts.add(text);
      }
    }
    texts.removeIf(String::isEmpty);
    return texts;
  }
}
