package io.dogear.image.change;

import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.NEW;

import java.util.*;
import java.util.stream.Stream;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * Finds the changed methods that some calls of the old build may run, on the saved objects and on
 * those that the calls make.
 *
 * <p>A call through one of the program's own types may run on any saved object of that type. The
 * interfaces of the JDK and the languages are too common for that: every Scala collection hashes
 * itself through {@code Function1}. So a call through such an interface runs only on a saved object
 * that is <i>within reach</i>, which means that the search has seen a field or a cast of its type.
 */
final class SavedCodeSearch {
  private final BuildClasses old;
  private final CallGraph graph;
  private final CodeInUse use;
  private final List<ChangedMethod> changed;
  private final Set<ChangedMethod> found = new LinkedHashSet<>();
  private final Set<CallTarget> followed = new HashSet<>();
  private final Set<MethodNode> entered = new HashSet<>();
  private final Deque<CallTarget> pending = new ArrayDeque<>();
  private final Set<CallTarget> virtualCalls = new HashSet<>();
  private final Set<String> typesInReach = new HashSet<>();

  /** The classes within reach, and those that are only saved, by each of their supertypes. */
  private final Map<String, Set<String>> reached = new HashMap<>();

  private final Map<String, Set<String>> saved = new HashMap<>();
  private final Map<String, Set<String>> supertypes = new HashMap<>();

  SavedCodeSearch(CallGraph graph, CodeInUse use, List<ChangedMethod> changed) {
    this.old = graph.build;
    this.graph = graph;
    this.use = use;
    this.changed = changed;
    use.savedClasses().forEach(name -> index(name, saved));
  }

  private void index(String name, Map<String, Set<String>> bySupertype) {
    for (String type : withSupertypes(name)) {
      bySupertype.computeIfAbsent(type, _ -> new TreeSet<>()).add(name);
    }
  }

  /** The classes of the saved objects that are of a type. */
  Set<String> savedSubtypesOf(String type) {
    return saved.getOrDefault(type, Set.of());
  }

  /** Adds a call to start from. */
  void add(CallTarget call) {
    pending.add(call);
  }

  /** Adds a call of a method on the objects of exactly one class. */
  void add(String className, String method, String descriptor) {
    CallTarget call = new CallTarget(className, method, descriptor, true);
    if (methodsOf(className).anyMatch(call::fits)) {
      index(className, reached);
    }
    add(call);
  }

  /** Adds a call of a saved lambda, which brings what it has captured within reach. */
  void add(HeapDependencies.Lambda lambda) {
    Arrays.stream(Type.getArgumentTypes(lambda.descriptor())).forEach(this::reach);
    add(new CallTarget(lambda.owner(), lambda.name(), lambda.descriptor(), false));
  }

  /** The changed methods that the calls so far may run. */
  Set<ChangedMethod> run() {
    while (!pending.isEmpty()) {
      while (!pending.isEmpty()) {
        follow(pending.pop());
      }
      List.copyOf(virtualCalls).forEach(this::addImplementations);
      pending.removeIf(followed::contains);
    }
    return found;
  }

  /** Whether the calls that have been {@linkplain #run followed} may run a method. */
  boolean hasEntered(MethodNode method) {
    return entered.contains(method);
  }

  private void follow(CallTarget call) {
    if (!followed.add(call)) {
      return;
    } else if (call.owner().isEmpty()) {
      changed.stream().filter(each -> call.fits(each.method())).forEach(found::add);
      Stream.concat(graph.loadedClassesMentioning(call.name()), use.generated.all())
          .forEach(node -> enter(node, call));
      return;
    } else if (!call.isExact() && !call.name().equals("<init>")) {
      virtualCalls.add(call);
    }
    Set<String> declarers = withSupertypes(call.owner());
    boolean reachesSubclasses = !call.isExact() && !Languages.isPlatform(call.owner());
    for (ChangedMethod each : changed) {
      if (call.fits(each.method())
          && (declarers.contains(each.owner().name)
              || (reachesSubclasses && withSupertypes(each.owner().name).contains(call.owner())))) {
        found.add(each);
      }
    }
    for (String declarer : call.name().isEmpty() ? Set.of(call.owner()) : declarers) {
      classesNamed(declarer).forEach(node -> enter(node, call));
    }
  }

  private void enter(ClassNode owner, CallTarget call) {
    for (MethodNode method : owner.methods) {
      if (call.fits(method) && !method.name.equals("<clinit>") && entered.add(method)) {
        // Of a runtime's objects, only its comparators and hashers wrap a function that is a key's.
        boolean reaches = !Languages.isRuntime(owner.name) || method.name.matches("compare|hash");
        for (AbstractInsnNode instruction : method.instructions) {
          pending.addAll(CallTarget.of(owner, instruction));
          if (instruction instanceof TypeInsnNode type && type.getOpcode() == NEW) {
            make(type.desc);
          } else if (reaches) {
            reachValueOf(instruction);
          }
        }
      }
    }
  }

  private void reachValueOf(AbstractInsnNode instruction) {
    if (instruction instanceof FieldInsnNode field
        && (field.getOpcode() == GETFIELD || field.getOpcode() == GETSTATIC)) {
      reach(Type.getType(field.desc));
    } else if (instruction instanceof TypeInsnNode cast
        && cast.getOpcode() == CHECKCAST
        && !Languages.readsClojureVariable(cast.getPrevious())) {
      reach(Type.getObjectType(cast.desc));
    }
  }

  private void reach(Type type) {
    Type element = type.getSort() == Type.ARRAY ? type.getElementType() : type;
    if (element.getSort() == Type.OBJECT
        && !element.getInternalName().equals("java/lang/Object")
        && typesInReach.add(element.getInternalName())) {
      savedSubtypesOf(element.getInternalName()).forEach(name -> index(name, reached));
    }
  }

  /** An anonymous class is made to be called, as a lambda is, and perhaps by the JDK. */
  private void make(String className) {
    index(className, reached);
    if (!Languages.isRuntime(className)
        && (old.isNumbered(className)
            || classesNamed(className).stream().anyMatch(Languages::isFunction))) {
      pending.add(CallTarget.anyMethodOf(className));
    }
  }

  /** Adds the methods of the objects and the saved lambdas that may take a call over. */
  private void addImplementations(CallTarget call) {
    String type = call.owner();
    boolean reachesAll = !Languages.isPlatform(type) || type.startsWith("java/util/function/");
    if (type.equals("java/lang/Object")) {
      return;
    }
    Stream.concat(
            reached.getOrDefault(type, Set.of()).stream(),
            reachesAll ? savedSubtypesOf(type).stream() : Stream.empty())
        .forEach(name -> add(new CallTarget(name, call.name(), call.descriptor(), true)));
    for (HeapDependencies.Lambda lambda : use.lambdas) {
      Set<String> types = withSupertypes(lambda.type());
      if (types.contains(type) && (reachesAll || !Collections.disjoint(types, typesInReach))) {
        add(lambda);
      }
    }
  }

  /** The methods of a class, with those that it inherits from classes outside the JDK. */
  Stream<MethodNode> methodsOf(String className) {
    return withSupertypes(className).stream()
        .flatMap(type -> classesNamed(type).stream())
        .flatMap(node -> node.methods.stream());
  }

  /** The old build's class and the generated classes of one name. */
  private List<ClassNode> classesNamed(String name) {
    return Stream.concat(Stream.ofNullable(old.node(name)), use.generated.named(name).stream())
        .toList();
  }

  Set<String> withSupertypes(String name) {
    return supertypes.computeIfAbsent(
        name,
        _ -> {
          Set<String> all = new LinkedHashSet<>();
          for (Deque<String> types = new ArrayDeque<>(List.of(name)); !types.isEmpty(); ) {
            String next = types.pop();
            if (all.add(next)) {
              for (ClassNode node : classesNamed(next)) {
                Stream.ofNullable(node.superName).forEach(types::add);
                types.addAll(node.interfaces);
              }
            }
          }
          return all;
        });
  }
}
