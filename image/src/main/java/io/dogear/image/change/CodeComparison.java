package io.dogear.image.change;

import static io.dogear.image.change.BuildClasses.*;
import static io.dogear.image.loader.BuildMapping.GONE;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;
import static org.objectweb.asm.Opcodes.*;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.image.change.method.NoCounterpartException;
import io.dogear.image.loader.*;
import io.dogear.image.stack.StackResumer;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.FrameTypes;
import java.util.*;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.*;

/**
 * Compares the classes that took a checkpoint with a program's. It lists what has changed, and
 * works out the {@link Migration}. None of the program's code runs.
 */
public final class CodeComparison {
  private final Program program;
  private final ProgramLoader scratchLoader;
  private final BuildPair builds;
  private final CodeInUse use;
  private final Map<String, Findings> findings = new TreeMap<>();
  private final List<ChangedMethod> changedMethods = new ArrayList<>();

  /** The classes that a restore initialises, since they or their subclasses have saved state. */
  private final Set<String> restored = new HashSet<>();

  private final BuildMapping names =
      new BuildMapping(new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashSet<>());
  private final Migration migration =
      new Migration(names, new HashMap<>(), new HashMap<>(), List.of(), Set.of());

  /**
   * Makes the comparison. All names are binary names.
   *
   * @param oldClasses every class of the old build
   * @param differing those of them whose files are missing or have other bytes now
   * @param oldFiles gives an old class file, or null if it can't be had any more
   */
  public CodeComparison(
      Program program,
      CodeInUse use,
      Collection<String> oldClasses,
      Set<String> differing,
      Function<String, byte @Nullable []> oldFiles) {
    this.program = program;
    this.scratchLoader = program.loader().scratchLoader();
    this.use = use;
    builds = new BuildPair(new BuildClasses(oldFiles), new BuildClasses(this::newFile));
    use.addSupertypes(builds.old);
    restored.addAll(use.held);
    use.initialised.forEach(name -> restored.addAll(builds.old.withSupertypes(name)));
    use.sites.forEach(
        site -> restored.addAll(builds.old.withSupertypes(internalName(site.className()))));

    Map<String, SortedSet<String>> families = new TreeMap<>();
    differing.forEach(name -> families.put(familyOf(internalName(name)), new TreeSet<>()));
    for (String name : oldClasses) {
      families.getOrDefault(familyOf(internalName(name)), new TreeSet<>()).add(internalName(name));
    }
    families.values().removeIf(members -> members.stream().noneMatch(this::matters));
    List<SortedSet<String>> edited =
        families.values().stream()
            .filter(members -> !members.stream().allMatch(this::isSame))
            .toList();
    for (Set<String> members : edited) {
      members.stream()
          .filter(name -> !builds.old.isNumbered(name))
          .forEach(builds.renumbering::matchWithin);
    }
    edited.forEach(members -> members.stream().filter(this::matters).forEach(this::compare));
    use.generated.check(
        builds,
        edited.stream().flatMap(Set::stream).filter(name -> !isSame(name)).collect(toSet()),
        (name, why) -> findingsOf(name).refuse("%s", why));
    families.values().forEach(members -> members.forEach(this::move));
    for (CallLocation site : use.sites) {
      if (migration.classes().containsKey(site.className())) {
        move(site);
      }
    }
    if (!changedMethods.isEmpty()) {
      checkEffectsOfChangedMethods();
    }
  }

  /** Refuses the changes that don't fit what the old code has left in the saved state. */
  private void checkEffectsOfChangedMethods() {
    Set<String> classes = new TreeSet<>(use.loaded);
    program.reachableCode().namedClasses().forEach(name -> classes.add(internalName(name)));
    Set<String> loadedNow = use.loaded.stream().map(builds.renumbering::className).collect(toSet());
    CallGraph old = new CallGraph(builds.old, classes, use.loaded::contains, use, site -> site);
    classes.addAll(loadedNow);
    CallGraph now = new CallGraph(builds.now, classes, loadedNow::contains, use, this::movedSite);
    BiConsumer<String, String> refusal = (name, why) -> findingsOf(name).refuse("%s", why);
    KeyMethods.check(old, use, changedMethods, refusal);
    MpiCallChanges.check(builds, old, now, use.ranks, changedMethods, refusal);
  }

  private CallLocation movedSite(CallLocation site) {
    FrameMove move = migration.frames().get(site);
    return move == null ? site : move.site();
  }

  /** What has changed, other than debug information and numbers that the compiler gave out. */
  public List<Change> changes() {
    return findings.values().stream().flatMap(each -> each.changes.stream()).toList();
  }

  /** How to restore the checkpoint, if all the changes are acceptable. */
  public Migration migration() {
    return migration;
  }

  private byte @Nullable [] newFile(String className) {
    ClassFile file = program.loader().classFile(className);
    return file == null ? null : file.bytes();
  }

  private boolean matters(String name) {
    return use.loaded.contains(name) || program.reachableCode().mayLoad(binaryName(name));
  }

  private boolean isSame(String name) {
    return builds.old.node(name) != null
        && Arrays.equals(builds.old.canonical(name), builds.now.canonical(name));
  }

  private Findings findingsOf(String name) {
    return findings.computeIfAbsent(
        name,
        _ -> {
          boolean isLoaded = use.loaded.contains(name);
          String how = builds.now.file(name) == null ? " is missing" : " has changed";
          String contents =
              Change.digest(builds.old.canonical(name))
                  + Change.digest(builds.now.canonical(builds.renumbering.className(name)));
          return new Findings(
              isLoaded
                  ? Change.of(Change.Subject.LOADED_CLASS, binaryName(name) + how, contents)
                  : Change.of(Change.Subject.CLASS_PATH, name + ".class" + how, contents));
        });
  }

  private void compare(String name) {
    if (builds.old.isSwitchTable(name)) {
      return;
    }
    ClassNode was = builds.old.node(name);
    Findings found = findingsOf(name);
    String newName = builds.renumbering.className(name);
    ClassNode is = builds.now.node(newName);
    if (is == null && builds.now.file(newName) != null) {
      found.refuse("the new %s.class is not a valid class file", newName);
    } else if (is == null) {
      removed(name, found);
    } else if (was == null && use.loaded.contains(name)) {
      found.refuse(
          "%s has changed, and neither the checkpoint nor the job directory has its old version to compare with",
          binaryName(name));
    } else if (was == null) {
      found.accept("%s has changed, and the job has not loaded it yet", binaryName(name));
    } else {
      if (!newName.equals(name) && use.sent.contains(name)) {
        found.refuse("%s is renumbered, and messages in flight may name it", binaryName(name));
      } else if (!newName.equals(name) && mayBeSerialised(was)) {
        found.refuse(
            "%s is renumbered, and what the program has serialised may name it", binaryName(name));
      }
      ClassComparison comparison = new ClassComparison(builds, was, is, use, found);
      comparison.compare(
          use.initialised.contains(name) || (isStateless(was) && restored.contains(name)));
      if (!found.changes.isEmpty() && use.held.contains(name)) {
        requireLoadable(binaryName(newName), found);
      }
      comparison.changedMethods.forEach(
          method -> {
            changedMethods.add(new ChangedMethod(was, method));
            requireNoCoroutine(was, method, found);
          });
    }
  }

  /** A stream names the class of each object, except for the body of an enum's constant. */
  private boolean mayBeSerialised(ClassNode was) {
    return use.loaded.contains(was.name)
        && (was.access & ACC_ENUM) == 0
        && builds.old.withSupertypes(was.name).stream().anyMatch(CodeComparison::isSerialisable)
        && use.loaded.stream()
            .filter(name -> !Languages.isRuntime(name))
            .anyMatch(name -> builds.old.mentions(name, "java/io/ObjectOutputStream"));
  }

  private static boolean isSerialisable(String type) {
    return FrameMove.isJdkSubtype(type, "java/io/Serializable");
  }

  /** A restore links each class of the heap, and loads the types of its fields. */
  private void requireLoadable(String className, Findings found) {
    try {
      var _ = Class.forName(className, false, scratchLoader).getDeclaredFields();
    } catch (ClassNotFoundException | LinkageError e) {
      found.refuse(
          "the new %s can't be loaded (%s)",
          className, e.toString().lines().findFirst().orElse(""));
    }
  }

  /** A suspended Kotlin coroutine keeps its place and its variables in numbered fields. */
  private void requireNoCoroutine(ClassNode was, MethodNode method, Findings found) {
    Set<String> states = new HashSet<>();
    if (method.name.equals("invokeSuspend")) {
      states.add(was.name);
    }
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof FieldInsnNode field && field.name.equals("label")) {
        states.add(field.owner);
      }
    }
    if (states.stream()
        .filter(use.held::contains)
        .flatMap(name -> builds.old.withSupertypes(name).stream())
        .anyMatch(name -> name.startsWith("kotlin/coroutines/"))) {
      found.refuse(
          "%s has changed, and a coroutine is saved in it", BuildPair.describe(was, method));
    }
  }

  private void removed(String name, Findings found) {
    ClassNode was = builds.old.node(name);
    boolean hasState =
        use.held.contains(name)
            || use.sent.contains(name)
            || use.isRunning(name)
            || (use.initialised.contains(name) && (was == null || hasOwnStatics(was)));
    if (builds.old.isNumbered(name) && hasState) {
      found.refuse(
          "the checkpoint holds state of %s, and no local or anonymous class of the new code is certainly the same one",
          binaryName(name));
    } else if (hasState) {
      found.refuse("%s is missing, and the checkpoint holds state of that class", binaryName(name));
    } else if (!builds.old.isNumbered(name)
        && program.reachableCode().namesClass(binaryName(name))) {
      found.refuse("%s is missing, and the code still uses it", binaryName(name));
    } else {
      found.accept("the class %s is gone", binaryName(name));
    }
  }

  private static boolean hasOwnStatics(ClassNode node) {
    return node.fields.stream()
        .anyMatch(field -> Migration.isSavedStatic(field) && (field.access & ACC_SYNTHETIC) == 0);
  }

  private static boolean isStateless(ClassNode node) {
    return node.fields.stream().noneMatch(Migration::isSavedStatic)
        && method(node, "<clinit>", "()V") == null;
  }

  /** Adds a class to the migration. */
  private void move(String name) {
    ClassNode was = use.loaded.contains(name) ? builds.old.node(name) : null;
    ClassNode is = was == null ? null : builds.counterpartOf(was);
    if (!use.loaded.contains(name)) {
      return;
    }
    List<Migration.SavedStatic> statics =
        (was == null ? List.<FieldNode>of() : was.fields)
            .stream()
                .filter(Migration::isSavedStatic)
                .map(field -> new Migration.SavedStatic(field.name, field.desc.length() > 1))
                .toList();
    if (was == null || is == null) {
      names.classes().put(binaryName(name), binaryName(name) + GONE);
      migration.classes().put(binaryName(name), new Migration.ClassMove(0, statics, false));
      return;
    }
    String newName = binaryName(is.name);
    if (!is.name.equals(name)) {
      names.classes().put(binaryName(name), newName);
    }
    long fingerprint = requireNonNull(program.loader().classFile(newName)).fingerprint();
    boolean gainsState = isStateless(was) && !isStateless(is);
    migration
        .classes()
        .put(binaryName(name), new Migration.ClassMove(fingerprint, statics, gainsState));
    for (MethodNode method : was.methods) {
      String newMethod = builds.renumbering.methodName(name, method.name);
      if (!newMethod.equals(method.name)) {
        names.methods().put(BuildMapping.member(newName, method.name), newMethod);
      }
    }
    for (FieldNode field : is.fields) {
      if ((field.access & ACC_STATIC) == 0 && field(was, field.name) == null) {
        names.newFields().add(BuildMapping.member(newName, field.name));
      }
    }
    names.lambdaSites().putAll(LambdaSiteMoves.of(builds, was, is));
  }

  /** Adds a saved frame to the migration. */
  private void move(CallLocation site) {
    ClassNode was = builds.old.node(internalName(site.className()));
    ClassNode is = was == null ? null : builds.counterpartOf(was);
    MethodNode method = was == null ? null : method(was, site.method(), site.descriptor());
    if (was == null || is == null || method == null) {
      // The class has been refused.
      return;
    }
    String name = BuildPair.describe(was, method);
    try {
      FrameMove move = FrameMove.of(site, was, is, builds, program.loader());
      migration.frames().put(site, move);
      if (changedMethods.contains(new ChangedMethod(was, method))) {
        StackResumer.verify(program.loader(), List.of(move.site()));
        findingsOf(was.name)
            .accept("%s is running, and its saved place and variables fit its new code", name);
      }
    } catch (NoCounterpartException | CheckpointDeclinedException e) {
      findingsOf(was.name)
          .refuse(
              "%s is saved while it runs%s, and %s",
              name, lineOf(site, was, method), String.valueOf(e.getMessage()));
    }
  }

  private String lineOf(CallLocation site, ClassNode was, MethodNode method) {
    var body = builds.old.body(was, method);
    return FrameTypes.callNumbers(body.instructions()).entrySet().stream()
        .filter(number -> number.getValue() == site.call() && body.lineOf(number.getKey()) > 0)
        .map(number -> " (at its old line " + body.lineOf(number.getKey()) + ")")
        .findAny()
        .orElse("");
  }
}
