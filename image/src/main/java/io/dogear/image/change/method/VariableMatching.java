package io.dogear.image.change.method;

import static io.dogear.image.change.method.LocalVariables.NONE;

import java.util.*;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.LocalVariableNode;

/**
 * Tells which variables of two versions of a method are the same.
 *
 * <p>The code is the first witness. Each load or store in a pair of aligned statements is a vote
 * that its old and its new variable are one. Names are the second witness, where both versions have
 * them. Two variables match if one witness says so and the other does not object.
 */
final class VariableMatching {
  private record Link(int old, int now) {}

  private final LocalVariables old;
  private final LocalVariables now;
  private final Map<Link, Integer> votes = new HashMap<>();
  private final Set<Link> stores = new HashSet<>();
  private final Set<Link> distinctive = new HashSet<>();

  /** From a new variable to the old one that the code shows it to be. */
  private final Map<Integer, Integer> byCode = new HashMap<>();

  VariableMatching(MethodBody oldBody, MethodBody newBody, StatementAlignment alignment) {
    old = oldBody.variables();
    now = newBody.variables();
    for (int slot : old.parameterSlots()) {
      if (now.liveAt(slot, 0) != NONE) {
        vote(new Link(old.liveAt(slot, 0), now.liveAt(slot, 0)), true, true);
      }
    }
    for (StatementAlignment.Pair pair : alignment.certainPairs()) {
      int shift = newBody.startOf(pair.now()) - oldBody.startOf(pair.old());
      for (int i = oldBody.startOf(pair.old()); i < oldBody.startOf(pair.old() + 1); i++) {
        if (old.at(i) != NONE) {
          Link link = new Link(old.at(i), now.at(i + shift));
          vote(link, old.writes(i), alignment.areUnique(pair.old(), pair.now()));
        }
      }
    }
    Map<Integer, List<Link>> fromOld = new HashMap<>();
    Map<Integer, List<Link>> toNew = new HashMap<>();
    for (Link link : votes.keySet()) {
      fromOld.computeIfAbsent(link.old(), _ -> new ArrayList<>()).add(link);
      toNew.computeIfAbsent(link.now(), _ -> new ArrayList<>()).add(link);
    }
    for (Link link : votes.keySet()) {
      List<Link> leaving = fromOld.getOrDefault(link.old(), List.of());
      List<Link> arriving = toNew.getOrDefault(link.now(), List.of());
      if ((distinctive.contains(link) || votesFor(link) > 1)
          && prevails(link, leaving)
          && prevails(link, arriving)
          && !isSwap(link, leaving, arriving)) {
        byCode.put(link.now(), link.old());
      }
    }
  }

  private void vote(Link link, boolean isStore, boolean isDistinctive) {
    votes.merge(link, 1, Integer::sum);
    if (isStore) {
      stores.add(link);
    }
    if (isDistinctive) {
      distinctive.add(link);
    }
  }

  private int votesFor(Link link) {
    return votes.getOrDefault(link, 0);
  }

  /** A fix may read another variable here and there, but a store elsewhere leaves doubt. */
  private boolean prevails(Link link, List<Link> rivals) {
    List<Link> others = rivals.stream().filter(rival -> !rival.equals(link)).toList();
    return others.stream().noneMatch(stores::contains)
        && others.stream().mapToInt(this::votesFor).sum() < votesFor(link);
  }

  /** Two variables that have traded some uses may instead have traded their declarations. */
  private boolean isSwap(Link link, List<Link> leaving, List<Link> arriving) {
    for (Link out : leaving) {
      for (Link in : arriving) {
        if (!out.equals(link)
            && !in.equals(link)
            && votes.containsKey(new Link(in.old(), out.now()))) {
          return true;
        }
      }
    }
    return false;
  }

  /** Whether an old and a new variable are the same beyond doubt. */
  boolean matches(int oldVariable, int newVariable) {
    LocalVariableNode was = old.declarationOf(oldVariable);
    LocalVariableNode is = now.declarationOf(newVariable);
    Integer shown = byCode.get(newVariable);
    boolean codeAgrees = shown != null && shown == oldVariable;
    if (was == null || is == null) {
      return codeAgrees;
    } else if (!was.name.equals(is.name)) {
      return codeAgrees && !now.declares(was.name) && !old.declares(is.name);
    }
    return ((was.desc.length() > 1 && is.desc.length() > 1) || was.desc.equals(is.desc))
        && (codeAgrees || shown == null || was.name.equals(oldNameOf(shown)));
  }

  /** A value that is equal for an old variable and the new variables that match it. */
  Object identityOfOld(int variable) {
    String name = oldNameOf(variable);
    return name != null && now.declares(name) ? name : variable;
  }

  /** As {@link #identityOfOld}. A variable that matches none is unlike all old ones. */
  Object identityOfNew(int variable) {
    LocalVariableNode declared = now.declarationOf(variable);
    Integer shown = byCode.get(variable);
    if (shown != null && matches(shown, variable)) {
      return identityOfOld(shown);
    }
    boolean named = declared != null && old.declares(declared.name);
    return declared != null && named && (shown == null || declared.name.equals(oldNameOf(shown)))
        ? declared.name
        : -1 - variable;
  }

  private @Nullable String oldNameOf(int variable) {
    LocalVariableNode declared = old.declarationOf(variable);
    return declared == null ? null : declared.name;
  }
}
