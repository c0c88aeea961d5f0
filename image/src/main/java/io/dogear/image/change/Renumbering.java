package io.dogear.image.change;

import static io.dogear.image.loader.BuildMapping.GONE;
import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Opcodes.*;

import io.dogear.image.change.method.*;
import java.util.*;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.*;

/**
 * Finds each of the old build's lambdas, anonymous classes and local classes in the new build. The
 * numbers in their names are no guide, since one more lambda renumbers those that follow it.
 *
 * <p>A lambda or anonymous class is known by its code if that is unchanged, and otherwise by the
 * place that creates it. Where the two disagree, or neither is certain, it has no counterpart.
 */
final class Renumbering {
  /** The body of a lambda, or a class if the method is empty. */
  private record Numbered(String owner, String method) {}

  /** An instruction that creates a numbered thing. */
  private record Creation(int index, BytecodeOperation kind, Numbered created) {}

  private final Side old;
  private final Side now;
  private final Map<Numbered, Numbered> matches = new HashMap<>();
  private final Set<String> editedFamilies = new HashSet<>();
  private final Set<Numbered> disputed = new HashSet<>();
  private final Set<Numbered> otherCaptures = new HashSet<>();

  Renumbering(BuildClasses oldBuild, BuildClasses newBuild) {
    old = new Side(oldBuild);
    now = new Side(newBuild);
  }

  /**
   * Matches all that is declared in a class that is not itself numbered. The names in a {@linkplain
   * BuildClasses#familyOf family} that this is never called for stay as they are.
   */
  void matchWithin(String className) {
    editedFamilies.add(BuildClasses.familyOf(className));
    matchClass(className, className);
  }

  /** The new name of an old class. */
  String className(String name) {
    if (!editedFamilies.contains(BuildClasses.familyOf(name)) || !old.build.isNumbered(name)) {
      return name;
    }
    Numbered match = matchOf(new Numbered(name, ""));
    return match == null ? name + GONE : match.owner();
  }

  /** The new name of an old method. */
  String methodName(String owner, String name) {
    if (!editedFamilies.contains(BuildClasses.familyOf(owner))
        || !BuildClasses.isLambdaBody(name)) {
      return name;
    }
    Numbered match = matchOf(new Numbered(owner, name));
    return match == null ? name + GONE : match.method();
  }

  /** Whether a lambda's new body takes other values from around it, or in another order. */
  boolean capturesOthers(String owner, String lambda) {
    return otherCaptures.contains(new Numbered(owner, lambda));
  }

  private @Nullable Numbered matchOf(Numbered thing) {
    return disputed.contains(thing) ? null : matches.get(thing);
  }

  private void matchClass(String oldName, String newName) {
    ClassNode was = old.build.node(oldName);
    ClassNode is = now.build.node(newName);
    if (was == null || is == null) {
      return;
    }
    Map<Object, ClassNode> named = now.namedClassesIn(is);
    old.namedClassesIn(was)
        .forEach(
            (key, local) -> {
              ClassNode other = named.get(key);
              if (other != null) {
                pair(new Numbered(local.name, ""), new Numbered(other.name, ""));
              }
            });
    Map<Object, MethodNode> methods = now.namedMethodsOf(is);
    old.namedMethodsOf(was)
        .forEach(
            (key, method) -> {
              MethodNode other = methods.get(key);
              if (other != null) {
                matchCreations(was, method, is, other);
              }
            });
    matchMoved(was, is);
  }

  private void matchCreations(ClassNode was, MethodNode method, ClassNode is, MethodNode other) {
    MethodBody oldBody = old.build.body(was, method);
    MethodBody newBody = now.build.body(is, other);
    List<Creation> oldCreations = old.creationsIn(was, oldBody);
    List<Creation> newCreations = now.creationsIn(is, newBody);
    if (oldCreations.isEmpty() || newCreations.isEmpty()) {
      return;
    }
    MethodAlignment alignment;
    try {
      alignment = new MethodAlignment(oldBody, old.names, newBody, now.names);
    } catch (NoCounterpartException tooLarge) {
      return;
    }
    boolean sameParameters = !capturesOthers(was.name, method.name);
    for (Creation creation : oldCreations) {
      Creation found =
          counterpartOf(
              creation, ofKind(creation, oldCreations), ofKind(creation, newCreations), alignment);
      if (found != null) {
        int captures = capturesAt(oldBody.instructions().get(creation.index()));
        if (captures > 0
            && !(sameParameters
                && alignment.followSameSteps(creation.index(), found.index(), captures))) {
          otherCaptures.add(creation.created());
        }
        pair(creation.created(), found.created());
      }
    }
  }

  private static List<Creation> ofKind(Creation one, List<Creation> all) {
    return all.stream().filter(each -> each.kind().equals(one.kind())).toList();
  }

  private static int capturesAt(AbstractInsnNode creation) {
    return creation instanceof InvokeDynamicInsnNode call ? Type.getArgumentCount(call.desc) : 0;
  }

  private @Nullable Creation counterpartOf(
      Creation creation, List<Creation> olds, List<Creation> news, MethodAlignment alignment) {
    Creation placed = placeOf(creation, news, alignment);
    List<Creation> twins = twinsOf(creation, news);
    if (placed != null && twins.contains(placed)) {
      return placed;
    } else if (!twins.isEmpty()) {
      boolean noneEdited = olds.stream().allMatch(each -> !twinsOf(each, news).isEmpty());
      boolean unique =
          twins.size() == 1
              && olds.stream().filter(each -> twinsOf(each, news).equals(twins)).count() == 1;
      if (unique) {
        return placed == null || noneEdited ? twins.getFirst() : null;
      }
    }
    if (placed == null) {
      return null;
    }
    // An edited body must not be nearer to another of the edited ones than to the one in its place.
    double likeness = likeness(creation, placed);
    for (Creation rival : olds) {
      boolean isTaken = twinsOf(rival, news).stream().anyMatch(twin -> !twin.equals(placed));
      if (!rival.equals(creation) && !isTaken && likeness(rival, placed) > likeness) {
        return null;
      }
    }
    for (Creation rival : news) {
      boolean isTaken =
          olds.stream()
              .anyMatch(each -> !each.equals(creation) && twinsOf(each, news).contains(rival));
      if (!isTaken && likeness(creation, rival) > likeness) {
        return null;
      }
    }
    return olds.stream().anyMatch(each -> twinsOf(each, news).contains(placed)) ? null : placed;
  }

  private static @Nullable Creation placeOf(
      Creation creation, List<Creation> news, MethodAlignment alignment) {
    try {
      int index = alignment.counterpartOf(creation.index());
      return news.stream().filter(each -> each.index() == index).findAny().orElse(null);
    } catch (NoCounterpartException e) {
      return null;
    }
  }

  private List<Creation> twinsOf(Creation creation, List<Creation> news) {
    List<Object> contents = old.contentsOf(creation.created());
    return news.stream().filter(each -> now.contentsOf(each.created()).equals(contents)).toList();
  }

  /** The share of their operations that two bodies have in common. */
  private double likeness(Creation was, Creation is) {
    Set<Object> common = new HashSet<>(old.contentsOf(was.created()));
    common.removeIf(item -> !(item instanceof BytecodeOperation));
    Set<Object> others = new HashSet<>(now.contentsOf(is.created()));
    others.removeIf(item -> !(item instanceof BytecodeOperation));
    int all = common.size() + others.size();
    common.retainAll(others);
    return all == 0 ? 1 : 2.0 * common.size() / all;
  }

  /** Finds what has moved to another method unchanged, unless it is a lambda that captures. */
  private void matchMoved(ClassNode was, ClassNode is) {
    List<Creation> olds = old.movableIn(was);
    List<Creation> news = now.movableIn(is);
    olds.removeIf(each -> matches.containsKey(each.created()));
    news.removeIf(each -> matches.containsValue(each.created()));
    for (Creation creation : olds) {
      List<Creation> twins = twinsOf(creation, ofKind(creation, news));
      if (twins.size() == 1
          && !Objects.equals(old.homeOf(creation.created()), now.homeOf(twins.getFirst().created()))
          && olds.stream().filter(each -> !twinsOf(each, twins).isEmpty()).count() == 1) {
        pair(creation.created(), twins.getFirst().created());
      }
    }
  }

  private void pair(Numbered was, Numbered is) {
    Numbered known = matches.get(was);
    if (known != null) {
      if (!known.equals(is)) {
        disputed.add(was);
      }
      return;
    }
    matches.forEach(
        (other, taken) -> {
          if (taken.equals(is)) {
            disputed.addAll(List.of(was, other));
          }
        });
    matches.put(was, is);
    if (was.method().isEmpty()) {
      matchClass(was.owner(), is.owner());
    } else {
      ClassNode oldOwner = requireNonNull(old.build.node(was.owner()));
      ClassNode newOwner = requireNonNull(now.build.node(is.owner()));
      matchCreations(
          oldOwner, requireNonNull(old.bodyOf(was)), newOwner, requireNonNull(now.bodyOf(is)));
    }
  }

  /** One build, seen without its numbers. */
  private static final class Side {
    final BuildClasses build;
    final Remapper names;
    private final Map<Numbered, List<Object>> contents = new HashMap<>();
    private final Map<Numbered, String> homes = new HashMap<>();

    Side(BuildClasses build) {
      this.build = build;
      this.names = ComparableNames.withoutNumbers(build);
    }

    /** The numbered classes in a class that have a name in the source, where that is unique. */
    Map<Object, ClassNode> namedClassesIn(ClassNode outer) {
      Map<Object, List<ClassNode>> byKey = new HashMap<>();
      for (InnerClassNode entry : outer.innerClasses) {
        ClassNode inner = build.isNumbered(entry.name) ? build.node(entry.name) : null;
        String simpleName = inner == null ? null : BuildClasses.simpleNameOf(inner);
        if (inner != null && simpleName != null && outer.name.equals(BuildClasses.outerOf(inner))) {
          String method =
              inner.outerMethod == null || BuildClasses.isLambdaBody(inner.outerMethod)
                  ? ""
                  : inner.outerMethod + names.mapMethodDesc(inner.outerMethodDesc);
          byKey.computeIfAbsent(List.of(simpleName, method), _ -> new ArrayList<>()).add(inner);
        }
      }
      Map<Object, ClassNode> named = new HashMap<>();
      byKey.forEach(
          (key, namesakes) -> {
            // Namesakes in one method's blocks are told apart only if they are all still there.
            namesakes.sort(Comparator.comparing(node -> node.name));
            for (ClassNode each : namesakes) {
              Object code = namesakes.size() == 1 ? "" : contentsOf(new Numbered(each.name, ""));
              int place = namesakes.size() == 1 ? 0 : namesakes.indexOf(each);
              named.put(List.of(key, code, place), each);
            }
          });
      return named;
    }

    Map<Object, MethodNode> namedMethodsOf(ClassNode owner) {
      Map<Object, MethodNode> methods = new LinkedHashMap<>();
      for (MethodNode method : owner.methods) {
        if (!BuildClasses.isLambdaBody(method.name)) {
          methods.put(method.name + names.mapMethodDesc(method.desc), method);
        }
      }
      return methods;
    }

    List<Creation> creationsIn(ClassNode owner, MethodBody body) {
      List<Creation> creations = new ArrayList<>();
      List<BytecodeOperation> operations = body.operations(names);
      for (int index = 0; index < operations.size(); index++) {
        Numbered created = createdBy(body.instructions().get(index), owner);
        if (created != null) {
          creations.add(new Creation(index, operations.get(index), created));
        }
      }
      return creations;
    }

    private @Nullable Numbered createdBy(AbstractInsnNode instruction, ClassNode owner) {
      Numbered named =
          switch (instruction) {
            case TypeInsnNode type when type.getOpcode() == NEW -> new Numbered(type.desc, "");
            // Kotlin keeps the one object of a class that captures nothing in a static field.
            case FieldInsnNode field when field.name.equals("INSTANCE") ->
                new Numbered(field.owner, "");
            case MethodInsnNode call -> new Numbered(call.owner, call.name);
            case InvokeDynamicInsnNode call
                when call.bsmArgs.length > 1 && call.bsmArgs[1] instanceof Handle target ->
                new Numbered(target.getOwner(), target.getName());
            default -> null;
          };
      if (named == null || named.owner().equals(owner.name) == named.method().isEmpty()) {
        return null;
      } else if (!named.method().isEmpty()) {
        return BuildClasses.isLambdaBody(named.method()) && bodyOf(named) != null ? named : null;
      }
      ClassNode node = build.isNumbered(named.owner()) ? build.node(named.owner()) : null;
      return node != null && BuildClasses.simpleNameOf(node) == null ? named : null;
    }

    List<Creation> movableIn(ClassNode owner) {
      List<Creation> all = new ArrayList<>();
      for (MethodNode method : owner.methods) {
        MethodBody body = build.body(owner, method);
        for (Creation creation : creationsIn(owner, body)) {
          if (capturesAt(body.instructions().get(creation.index())) == 0) {
            all.add(creation);
            homes.put(
                creation.created(), names.mapMethodName(owner.name, method.name, "") + method.desc);
          }
        }
      }
      return all;
    }

    /** The method that creates something that {@link #movableIn} has listed. */
    @Nullable String homeOf(Numbered thing) {
      return homes.get(thing);
    }

    @Nullable MethodNode bodyOf(Numbered lambda) {
      return requireNonNull(build.node(lambda.owner())).methods.stream()
          .filter(method -> method.name.equals(lambda.method()))
          .findAny()
          .orElse(null);
    }

    /** All the code of a numbered thing, with that of the things that it creates. */
    List<Object> contentsOf(Numbered thing) {
      List<Object> known = contents.get(thing);
      if (known != null) {
        return known;
      }
      // Code that creates itself ends the recursion here.
      contents.put(thing, List.of());
      ClassNode owner = requireNonNull(build.node(thing.owner()));
      List<Object> all = new ArrayList<>();
      if (thing.method().isEmpty()) {
        owner.fields.forEach(field -> all.add(field.name + names.mapDesc(field.desc)));
      }
      for (MethodNode method : owner.methods) {
        boolean isLambda = BuildClasses.isLambdaBody(method.name);
        if (thing.method().isEmpty() ? !isLambda : method.name.equals(thing.method())) {
          MethodBody body = build.body(owner, method);
          all.add((isLambda ? "" : method.name) + names.mapMethodDesc(method.desc));
          all.addAll(body.exactly(names));
          creationsIn(owner, body).forEach(inner -> all.addAll(contentsOf(inner.created())));
        }
      }
      contents.put(thing, all);
      return all;
    }
  }
}
