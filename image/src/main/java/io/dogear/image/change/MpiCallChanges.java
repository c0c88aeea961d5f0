package io.dogear.image.change;

import static io.dogear.image.change.BuildPair.describe;

import io.dogear.image.change.CallGraph.Call;
import io.dogear.image.change.CallGraph.Place;
import io.dogear.image.change.CallGraph.Time;
import io.dogear.image.change.method.MethodAlignment;
import io.dogear.image.change.method.NoCounterpartException;
import java.util.*;
import java.util.function.BiConsumer;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Judges MPI calls that are added or removed. The ranks are saved at different places, so one rank
 * may have passed such a call that another has yet to reach, and their later calls would pair up
 * wrongly. That can't happen if all the changed calls lie ahead of all ranks, or all lie behind.
 */
final class MpiCallChanges {
  /** A place that only one build has, and what to tell the user about it. */
  private record Edit(CallGraph graph, Place place, String className, String description) {}

  private final BuildPair builds;
  private final MpiCalls old;
  private final MpiCalls now;
  private final List<Edit> edits = new ArrayList<>();

  private MpiCallChanges(BuildPair builds, CallGraph oldGraph, CallGraph newGraph, int ranks) {
    this.builds = builds;
    old = new MpiCalls(oldGraph, builds.now, builds.oldNames, ranks > 1);
    now = new MpiCalls(newGraph, builds.old, builds.newNames, ranks > 1);
  }

  /** Reports each class whose changed calls the ranks may not match, and why. */
  static void check(
      BuildPair builds,
      CallGraph oldGraph,
      CallGraph newGraph,
      int ranks,
      List<ChangedMethod> changed,
      BiConsumer<String, String> refusal) {
    MpiCallChanges changes = new MpiCallChanges(builds, oldGraph, newGraph, ranks);
    changed.forEach(each -> changes.compare(each.owner(), each.method()));
    if (changes.mayRun(Time.BEFORE) && changes.mayRun(Time.AFTER)) {
      for (Edit edit : changes.edits) {
        refusal.accept(
            edit.className(),
            edit.description()
                + "; one rank may be saved before a changed MPI call and another after it, so their calls may no longer match");
      }
    }
  }

  private boolean mayRun(Time time) {
    return edits.stream().anyMatch(edit -> edit.graph().mayRun(edit.place(), time));
  }

  private void compare(ClassNode was, MethodNode method) {
    ClassNode is = Objects.requireNonNull(builds.counterpartOf(was));
    if (!was.methods.contains(method)) {
      compareOverride(now, is, method, was, " is new");
      return;
    }
    MethodNode other = builds.counterpartOf(was, method, is);
    if (other == null) {
      compareOverride(old, was, method, was, " is gone");
      return;
    }
    List<Call> removed = new ArrayList<>(old.in(was, method));
    List<Call> added = new ArrayList<>(now.in(is, other));
    if (old.stepsOf(removed).equals(now.stepsOf(added))) {
      return;
    }
    try {
      MethodAlignment alignment = builds.align(was, method, is, other);
      removed.removeIf(call -> added.removeIf(each -> areSame(call, each, alignment)));
    } catch (NoCounterpartException tooLarge) {
      // All the calls count as changed.
    }
    String name = describe(was, method);
    for (Call call : removed) {
      edits.add(new Edit(old.graph, call.place(), was.name, name + " has lost " + nameOf(call)));
    }
    for (Call call : added) {
      edits.add(new Edit(now.graph, call.place(), was.name, name + " has gained " + nameOf(call)));
    }
  }

  private boolean areSame(Call was, Call is, MethodAlignment alignment) {
    try {
      return alignment.counterpartOf(was.place().index()) == is.place().index()
          && old.stepsOf(List.of(was)).equals(now.stepsOf(List.of(is)));
    } catch (NoCounterpartException e) {
      return false;
    }
  }

  private static String nameOf(Call call) {
    CallTarget target = call.target();
    if (BuildClasses.isLambdaBody(target.name())) {
      return "a lambda that communicates";
    }
    return target.name().isEmpty() || target.name().equals("<init>")
        ? "a call of " + BuildClasses.binaryName(target.owner())
        : "a call of " + target.name();
  }

  /** A method that overrides another takes calls over, though none of its callers has changed. */
  private void compareOverride(
      MpiCalls side, ClassNode owner, MethodNode method, ClassNode was, String change) {
    if (!CallGraph.isVirtual(method)) {
      return;
    }
    for (String type : side.graph.build.withSupertypes(owner.name)) {
      ClassNode above = type.equals(owner.name) ? null : side.graph.build.node(type);
      MethodNode inherited =
          above == null ? null : BuildClasses.method(above, method.name, method.desc);
      if (inherited != null && (side.communicates(inherited) || side.communicates(method))) {
        edits.add(
            new Edit(
                side.graph,
                new Place(owner, method, 0),
                was.name,
                describe(owner, method) + change + ", and decides which MPI calls are made"));
        return;
      }
    }
  }
}
