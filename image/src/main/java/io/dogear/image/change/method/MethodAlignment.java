package io.dogear.image.change.method;

import static io.dogear.image.change.method.LocalVariables.NONE;
import static org.objectweb.asm.Opcodes.*;

import io.dogear.image.change.method.StatementAlignment.Statement;
import java.util.*;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.*;

/**
 * Leads from the instructions and locals of a method's old version to those of its new version. An
 * answer is beyond doubt, or else it is a {@link NoCounterpartException}.
 *
 * <p>The statements are aligned twice. The first alignment ignores which variables they use, and
 * shows which variables are the same. The second alignment knows that, and places instructions.
 */
public final class MethodAlignment {
  /** An operation on a variable, which is named alike in both versions. */
  private record Step(BytecodeOperation operation, Object variable) {}

  private final MethodBody old;
  private final MethodBody now;
  private final List<Step> oldSteps;
  private final List<Step> newSteps;

  /** Both are null if the versions have the same code. */
  private final @Nullable VariableMatching variables;

  private final @Nullable StatementAlignment statements;

  /** Aligns two versions, each with the names under which its classes and methods compare. */
  public MethodAlignment(MethodBody old, Remapper oldNames, MethodBody now, Remapper newNames) {
    this.old = old;
    this.now = now;
    List<BytecodeOperation> oldCode = old.operations(oldNames);
    List<BytecodeOperation> newCode = now.operations(newNames);
    List<Step> oldPlain = steps(old, oldCode, _ -> NONE);
    List<Step> newPlain = steps(now, newCode, _ -> NONE);
    if (old.exactly(oldNames).equals(now.exactly(newNames))) {
      oldSteps = oldPlain;
      newSteps = newPlain;
      variables = null;
      statements = null;
      return;
    }
    variables = new VariableMatching(old, now, align(oldPlain, newPlain));
    oldSteps = steps(old, oldCode, variables::identityOfOld);
    newSteps = steps(now, newCode, variables::identityOfNew);
    statements = align(oldSteps, newSteps);
  }

  private static List<Step> steps(
      MethodBody body, List<BytecodeOperation> code, IntFunction<Object> identity) {
    List<Step> steps = new ArrayList<>();
    for (int index = 0; index < code.size(); index++) {
      Object variable = NONE;
      if (body.slotAt(index) >= 0) {
        variable = identity.apply(body.variables().at(index));
      } else if (body.isPoll(index)) {
        variable = kindOfPoll(body, index);
      }
      steps.add(new Step(code.get(index), variable));
    }
    return steps;
  }

  private static String kindOfPoll(MethodBody body, int index) {
    if (index == 0) {
      return "at the entry";
    }
    return body.code.get(index - 1).getOpcode() == MONITORENTER ? "under a lock" : "in a loop";
  }

  private StatementAlignment align(List<Step> oldCode, List<Step> newCode) {
    return new StatementAlignment(statements(old, oldCode), statements(now, newCode));
  }

  private static List<Statement> statements(MethodBody body, List<Step> steps) {
    List<Statement> all = new ArrayList<>();
    for (int number = 0; number < body.statements(); number++) {
      List<Step> exact = steps.subList(body.startOf(number), body.startOf(number + 1));
      all.add(
          new Statement(
              exact,
              exact.stream()
                  .map(step -> new Step(step.operation().outline(), step.variable()))
                  .toList()));
    }
    return all;
  }

  /** The new instruction that stands where an old one stood. */
  public int counterpartOf(int index) {
    StatementAlignment aligned = statements;
    if (aligned == null) {
      return index;
    }
    Step wanted = oldSteps.get(index);
    int statement = old.statementOf(index);
    List<Integer> candidates =
        like(wanted, newSteps, other -> aligned.allows(statement, now.statementOf(other)));
    if (candidates.isEmpty()) {
      throw new NoCounterpartException("the new code lacks that place, or has moved it");
    }
    int target = now.statementOf(candidates.getFirst());
    List<Integer> rivals =
        like(wanted, oldSteps, other -> aligned.allows(old.statementOf(other), target));
    if (now.statementOf(candidates.getLast()) == target
        && old.statementOf(rivals.getFirst()) == old.statementOf(rivals.getLast())
        && rivals.size() == candidates.size()) {
      int found = candidates.get(rivals.indexOf(index));
      // Among its like in one statement, an instruction is known only by what leads up to it.
      if (rivals.size() == 1 || leadUp(old, oldSteps, index).equals(leadUp(now, newSteps, found))) {
        return found;
      }
    }
    throw new NoCounterpartException("that place can't be told from another like it");
  }

  private static List<Integer> like(Step wanted, List<Step> steps, IntPredicate fits) {
    return IntStream.range(0, steps.size())
        .filter(index -> steps.get(index).equals(wanted) && fits.test(index))
        .boxed()
        .toList();
  }

  /** The steps of an instruction's statement that come before the instruction. */
  private static List<Step> leadUp(MethodBody body, List<Step> steps, int index) {
    return steps.subList(body.startOf(body.statementOf(index)), index);
  }

  /**
   * The new call at which a frame can go on that waits at an old call.
   *
   * @param operands how many slots the frame has on its operand stack during the call
   */
  public int resumptionOf(int call, int operands) {
    int found = counterpartOf(call);
    if (old.loopsAround(call) != now.loopsAround(found)) {
      throw new NoCounterpartException("other loops are around that place now");
    } else if (!sourceOfOperands(old, oldSteps, call, operands)
        .equals(sourceOfOperands(now, newSteps, found, operands))) {
      throw new NoCounterpartException("the half-evaluated expression there has changed");
    } else if (hasMovedAcross(call, found)) {
      throw new NoCounterpartException(
          "code has moved from one side of that place to the other, and would run twice or not at all");
    }
    return found;
  }

  private static List<Step> sourceOfOperands(
      MethodBody body, List<Step> steps, int call, int operands) {
    int end = call;
    while (body.heightAt(end) > operands && end > body.startOf(body.statementOf(call))) {
      end--;
    }
    return leadUp(body, steps, end);
  }

  /** Whether one side has lost a call or a store that the other side has gained. */
  private boolean hasMovedAcross(int oldIndex, int newIndex) {
    Map<Step, Integer> before = new HashMap<>();
    Map<Step, Integer> after = new HashMap<>();
    count(old, oldSteps, oldIndex, before, after, -1);
    count(now, newSteps, newIndex, before, after, 1);
    return before.entrySet().stream()
        .anyMatch(gain -> gain.getValue() * after.getOrDefault(gain.getKey(), 0) < 0);
  }

  private static void count(
      MethodBody body,
      List<Step> steps,
      int place,
      Map<Step, Integer> before,
      Map<Step, Integer> after,
      int sign) {
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      if (index != place && step.operation().hasEffect() && !body.isPoll(index)) {
        BytecodeOperation effect =
            body.slotAt(index) >= 0 ? new BytecodeOperation(ISTORE, List.of()) : step.operation();
        (index < place ? before : after)
            .merge(new Step(effect, step.variable()), sign, Integer::sum);
      }
    }
  }

  /** Which of these slots, at an old instruction, has the variable of a slot at a new one. */
  public int sourceOf(int slot, int newIndex, Collection<Integer> oldSlots, int oldIndex) {
    VariableMatching matching = variables;
    if (matching == null) {
      return slot;
    }
    int variable = now.variables().liveAt(slot, newIndex);
    List<Integer> sources = new ArrayList<>();
    for (int oldSlot : oldSlots) {
      int candidate = old.variables().liveAt(oldSlot, oldIndex);
      if (candidate != NONE && variable != NONE && matching.matches(candidate, variable)) {
        sources.add(oldSlot);
      }
    }
    if (sources.size() != 1) {
      boolean named = now.variables().declarationOf(variable) != null;
      throw new NoCounterpartException(
          "the new code needs %s, for which no saved value is certain%s"
              .formatted(describe(slot, newIndex), named ? "" : " (javac -g helps to tell)"));
    }
    return sources.getFirst();
  }

  /** What a user would call the variable in a slot at a new instruction. */
  public String describe(int slot, int newIndex) {
    int variable = now.variables().liveAt(slot, newIndex);
    LocalVariableNode declared = now.variables().declarationOf(variable);
    if (declared != null) {
      return "the variable '" + declared.name + "'";
    }
    int line =
        IntStream.range(0, newSteps.size())
            .filter(index -> now.variables().at(index) == variable && variable != NONE)
            .map(now::lineOf)
            .findFirst()
            .orElse(-1);
    return line < 0 ? "the variable in slot " + slot : "a variable of line " + line;
  }

  /** Whether an old and a new instruction both come right after the same so many steps. */
  public boolean followSameSteps(int oldIndex, int newIndex, int steps) {
    return Math.min(oldIndex, newIndex) >= steps
        && oldSteps
            .subList(oldIndex - steps, oldIndex)
            .equals(newSteps.subList(newIndex - steps, newIndex));
  }

  /** Whether the locks that two slots keep, at an old and a new instruction, are taken alike. */
  public boolean lockSameObject(int oldSlot, int oldIndex, int newSlot, int newIndex) {
    return lockedObject(old, oldSteps, oldSlot, oldIndex)
        .equals(lockedObject(now, newSteps, newSlot, newIndex));
  }

  private static List<Step> lockedObject(MethodBody body, List<Step> steps, int slot, int from) {
    for (int index = from - 1; index > 0; index--) {
      if (body.code.get(index).getOpcode() == MONITORENTER && body.slotAt(index - 1) == slot) {
        return leadUp(body, steps, index - 1);
      }
    }
    return List.of();
  }
}
