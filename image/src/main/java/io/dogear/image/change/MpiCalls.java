package io.dogear.image.change;

import io.dogear.image.change.CallGraph.Call;
import io.dogear.image.change.CallGraph.Place;
import io.dogear.image.change.method.MethodBody;
import java.util.*;
import java.util.regex.Pattern;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.*;

/**
 * Finds the calls of one build that <i>communicate</i>. Such a call needs a matching call of some
 * rank, as a send or a barrier does, or runs a method that makes such a call.
 */
final class MpiCalls {
  private static final Pattern POINT_TO_POINT =
      Pattern.compile("(?i)i?[bsrm]?(send|recv)(recv)?(_?replace|_?init)?");
  private static final Pattern COLLECTIVE =
      Pattern.compile(
          "(?i)i?(neighbor)?(barrier|bcast|(all)?gatherv?|scatterv?|alltoall[vw]?|(all)?reduce|reduce_?scatter(block)?|(ex)?scan)|fence");

  /** Names that mean a collective only together with their class. */
  private static final Pattern COLLECTIVE_OF_CLASS =
      Pattern.compile(
          "(?i)mpi/(\\w*comm\\.(i?dup.*|clone|split.*|create(?!keyval|dims).*|merge|sub|accept|connect|disconnect)"
              + "|win\\.(<init>|allocate.*|create(?!keyval).*|start|complete|post|free)"
              + "|file\\.(<init>|open|close|sync|preallocate|seek_?shared|set_?(view|size|atomicity)|.*(all|ordered).*))");

  /**
   * A call that communicates, as far as that matters for matching it.
   *
   * @param loops how many loops are around it
   */
  record Step(String name, int loops, boolean isConditional) {}

  final CallGraph graph;
  private final BuildClasses otherBuild;
  private final Remapper names;
  private final boolean hasSeveralRanks;

  /** The methods that communicate, with their classes. */
  private final Map<MethodNode, ClassNode> methods = new HashMap<>();

  /** The interfaces of the lambdas that communicate, each with a dot and its method. */
  private final Set<String> lambdaTypes = new HashSet<>();

  MpiCalls(CallGraph graph, BuildClasses otherBuild, Remapper names, boolean hasSeveralRanks) {
    this.graph = graph;
    this.otherBuild = otherBuild;
    this.names = names;
    this.hasSeveralRanks = hasSeveralRanks;
    Deque<Call> pending = new ArrayDeque<>();
    graph
        .classesMentioning("mpi/", "/IndyInterface", "clojure/lang/Reflector")
        .flatMap(graph::callsIn)
        .filter(call -> isMpi(call.target()))
        .forEach(pending::add);
    while (!pending.isEmpty()) {
      Call call = pending.pop();
      if (call.makesLambda() && call.instruction() instanceof InvokeDynamicInsnNode site) {
        addLambda(Type.getReturnType(site.desc).getInternalName(), site.name, pending);
      }
      add(call.place().owner(), call.place().method(), pending);
    }
  }

  private void addLambda(String type, String method, Deque<Call> pending) {
    for (String each : graph.build.withSupertypes(type)) {
      if (lambdaTypes.add(each + "." + method) && !Languages.isPlatform(each)) {
        graph
            .classesMentioning(each)
            .flatMap(graph::callsIn)
            .filter(call -> call.target().owner().equals(each))
            .filter(call -> call.target().name().equals(method))
            .forEach(pending::add);
      }
    }
  }

  /**
   * Every library calls the likes of {@code Runnable.run}, and seldom on the program's objects. So
   * such a method is put down to the code that makes its object.
   */
  private void add(ClassNode owner, MethodNode method, Deque<Call> pending) {
    if (methods.put(method, owner) != null) {
      return;
    }
    graph.callersOf(owner, method).stream()
        .filter(call -> !Languages.isPlatform(call.target().owner()))
        .forEach(pending::add);
    if (graph.mayBeCalledBack(owner, method) && CallGraph.isVirtual(method)) {
      owner.methods.stream()
          .filter(each -> each.name.equals("<init>"))
          .forEach(constructor -> add(owner, constructor, pending));
    }
  }

  private boolean isMpi(CallTarget target) {
    if (!target.owner().isEmpty()
        && !(target.owner().startsWith("mpi/") && graph.build.file(target.owner()) == null)) {
      return false;
    }
    return POINT_TO_POINT.matcher(target.name()).matches()
        || (target.owner().equals("mpi/Prequest") && target.name().matches("[sS]tart.*"))
        || (hasSeveralRanks
            && (COLLECTIVE.matcher(target.name()).matches()
                || COLLECTIVE_OF_CLASS.matcher(target.owner() + "." + target.name()).matches()));
  }

  boolean communicates(MethodNode method) {
    return methods.containsKey(method);
  }

  /** The calls of a method that communicate, in the order of its code. */
  List<Call> in(ClassNode owner, MethodNode method) {
    return graph.callsIn(owner, method).stream()
        .filter(
            call ->
                isMpi(call.target())
                    || lambdaTypes.contains(call.target().owner() + "." + call.target().name())
                    || !calleesOf(call).isEmpty())
        .toList();
  }

  private List<Place> calleesOf(Call call) {
    return methods.entrySet().stream()
        .filter(each -> graph.mayRun(call.target(), each.getValue(), each.getKey()))
        .map(each -> new Place(each.getValue(), each.getKey(), 0))
        .toList();
  }

  /**
   * What some calls do. A method that only this build has counts as its own calls, so that moving
   * calls into a new method changes nothing.
   */
  List<Step> stepsOf(List<Call> calls) {
    List<Step> steps = new ArrayList<>();
    calls.forEach(call -> addSteps(call, 0, false, new HashSet<>(), steps));
    return steps;
  }

  private void addSteps(
      Call call, int outerLoops, boolean isInCondition, Set<Place> entered, List<Step> steps) {
    MethodBody body = graph.bodyOf(call.place());
    int loops = outerLoops + body.loopsAround(call.place().index());
    boolean isConditional = isInCondition || body.isConditional(call.place().index());
    CallTarget target = call.target();
    List<Place> callees = isMpi(target) ? List.of() : calleesOf(call);
    if (callees.size() == 1 && isOnlyHere(callees.getFirst()) && entered.add(callees.getFirst())) {
      Place callee = callees.getFirst();
      in(callee.owner(), callee.method())
          .forEach(inner -> addSteps(inner, loops, isConditional, entered, steps));
      entered.remove(callee);
    } else {
      String name =
          isMpi(target) || target.owner().isEmpty()
              ? target.name()
              : names.mapType(target.owner())
                  + "."
                  + names.mapMethodName(target.owner(), target.name(), target.descriptor());
      steps.add(new Step(name, loops, isConditional));
    }
  }

  private boolean isOnlyHere(Place callee) {
    MethodNode method = callee.method();
    if (graph.build.isNumbered(callee.owner().name) || BuildClasses.isLambdaBody(method.name)) {
      return false;
    }
    ClassNode other = otherBuild.node(callee.owner().name);
    return other == null || BuildClasses.method(other, method.name, method.desc) == null;
  }
}
