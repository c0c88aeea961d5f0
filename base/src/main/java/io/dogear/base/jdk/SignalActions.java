package io.dogear.base.jdk;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import jdk.internal.misc.Signal;

/**
 * The signals that the program has set to {@code SIG_IGN} or {@code SIG_DFL}. The JDK keeps no
 * record of those two actions, since only the kernel needs them.
 */
public final class SignalActions {
  private static final String IGNORE = "SIG_IGN";
  private static final String DEFAULT = "SIG_DFL";

  /** By a signal's name, what the signal had before the program first changed it. */
  private static final Map<String, Signal.Handler> ORIGINAL = new HashMap<>();

  private static final Map<String, String> CHANGED = new TreeMap<>();

  private SignalActions() {}

  /** Notes that the program has given a signal another handler. */
  public static synchronized void replaced(Signal signal, Signal.Handler old, Signal.Handler now) {
    String name = signal.getName();
    ORIGINAL.putIfAbsent(name, old);
    boolean ignores = now.equals(Signal.Handler.SIG_IGN);
    if ((ignores || now.equals(Signal.Handler.SIG_DFL)) && !now.equals(ORIGINAL.get(name))) {
      CHANGED.put(name, ignores ? IGNORE : DEFAULT);
    } else {
      CHANGED.remove(name);
    }
  }

  /** Each change, as the signal's name and the action's. */
  public static synchronized List<String[]> changes() {
    List<String[]> changes = new ArrayList<>();
    CHANGED.forEach((name, action) -> changes.add(new String[] {name, action}));
    return changes;
  }

  /** Makes one of the {@link #changes} again. */
  public static void apply(String[] change) {
    Signal signal = new Signal(change[0]);
    Signal.Handler action =
        change[1].equals(IGNORE) ? Signal.Handler.SIG_IGN : Signal.Handler.SIG_DFL;
    replaced(signal, Signal.handle(signal, action), action);
  }
}
