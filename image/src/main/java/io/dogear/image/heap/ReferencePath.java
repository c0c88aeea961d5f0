package io.dogear.image.heap;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.FieldLayout;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Tells the user how an object is reached. The traversal is breadth first, so no path is shorter.
 */
final class ReferencePath {
  private static final int STEPS_AT_EACH_END = 6;

  private final ObjectTable table;
  private final List<String> roles = new ArrayList<>();
  private int[] numbersWithRoles = new int[32];

  ReferencePath(ObjectTable table) {
    this.table = table;
  }

  /** Notes the role in which a record was the first to reach the newest object. */
  void reachedAs(int number, String role) {
    if (roles.size() == numbersWithRoles.length) {
      numbersWithRoles = Arrays.copyOf(numbersWithRoles, 2 * roles.size());
    }
    numbersWithRoles[roles.size()] = number;
    roles.add(role);
  }

  /** Turns the reason "an object; advice" into "can't save an object at its path; advice". */
  CheckpointDeclinedException locate(CheckpointDeclinedException declined, int number) {
    return locate(declined, number, 0);
  }

  /**
   * As {@link #locate(CheckpointDeclinedException, int)}, for the first of several such objects.
   */
  CheckpointDeclinedException locate(CheckpointDeclinedException declined, int number, int others) {
    String reason = String.valueOf(declined.getMessage());
    int split = reason.contains("; ") ? reason.indexOf("; ") : reason.length();
    String message =
        "can't save "
            + reason.substring(0, split)
            + " at "
            + path(number)
            + (others == 0 ? "" : ", and " + others + " more there")
            + reason.substring(split);
    return declined instanceof RetryAtNextCallException
        ? new RetryAtNextCallException(message)
        : new CheckpointDeclinedException(message);
  }

  /**
   * The variable or the field of the program's that holds an object, directly or in arrays and the
   * JDK's collections. Empty if that is far away, as for an object deep in a linked list.
   */
  String holderOf(int number) {
    int child = number;
    for (int steps = 0; steps < 2 * STEPS_AT_EACH_END; steps++) {
      int parent = table.parent(child);
      if (parent == ObjectTable.NO_PARENT) {
        break;
      }
      Class<?> type = table.get(parent).getClass();
      if (!type.isArray() && !ClassOrigin.isJdk(type)) {
        return step(parent, child);
      }
      child = parent;
    }
    return "";
  }

  String path(int target) {
    int length = 0;
    for (int n = target; table.parent(n) != ObjectTable.NO_PARENT; n = table.parent(n)) {
      length++;
    }
    List<String> steps = new ArrayList<>();
    for (int n = target, fromEnd = 0; fromEnd < length; n = table.parent(n), fromEnd++) {
      if (fromEnd < STEPS_AT_EACH_END || length - fromEnd <= 2 * STEPS_AT_EACH_END) {
        steps.add(step(table.parent(n), n));
      } else if (fromEnd == STEPS_AT_EACH_END) {
        steps.add("(" + (length - 3 * STEPS_AT_EACH_END) + " more)");
      }
    }
    StringBuilder path = new StringBuilder();
    for (String step : steps.reversed()) {
      path.append(path.isEmpty() || step.isEmpty() || step.startsWith("[") ? "" : " -> ");
      path.append(step);
    }
    return path.toString();
  }

  @SuppressWarnings("ReferenceEquality")
  String step(int from, int to) {
    int role = Arrays.binarySearch(numbersWithRoles, 0, roles.size(), to);
    if (role >= 0) {
      return roles.get(role);
    }
    Object parent = table.get(from);
    Object child = table.get(to);
    if (parent instanceof Object[] elements) {
      int index = 0;
      while (index < elements.length && elements[index] != child) {
        index++;
      }
      return "[" + index + "]";
    }
    FieldLayout layout = FieldLayout.of(parent.getClass());
    for (int i = 0; i < layout.size(); i++) {
      if (layout.referent(parent, i) == child) {
        Field field = layout.field(i);
        String owner = ClassOrigin.shortName(field.getDeclaringClass());
        return parent.getClass().isHidden() ? owner : owner + "." + field.getName();
      }
    }
    return ClassOrigin.shortName(parent.getClass());
  }
}
