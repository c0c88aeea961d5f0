package io.dogear.image.jdk.adapter;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.frames.JdkPatches;
import java.util.List;
import java.util.prefs.Preferences;

/** Saves a node of {@code java.util.prefs} as its path. Its values are in the user's files. */
final class PreferencesAdapter extends Adapter {
  PreferencesAdapter() {
    super("preferences/1", "java.util.prefs.FileSystemPreferences");
  }

  @Override
  public void save(Object object, RecordWriter out) {
    Preferences node = (Preferences) object;
    List<?> changes = JdkInternals.get(node, "changeLog", List.class);
    // The entry for a new node changes no value, and a restore makes the node again.
    if (changes.stream().anyMatch(each -> !each.getClass().getSimpleName().equals("NodeCreate"))) {
      throw declined(node, "which have unwritten changes; call flush() after changing them");
    } else if (hasAny(node, "prefListeners") || hasAny(node, "nodeListeners")) {
      throw declined(node, "which have listeners; remove and add those in an org.crac.Resource");
    } else if (JdkInternals.get(node, "removed", Boolean.class)) {
      throw declined(node, "which have been removed; set that variable to null");
    }
    out.writeBoolean(JdkInternals.get(node, "isUserNode", Boolean.class));
    out.writeString(node.absolutePath());
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    // The JDK starts a timer here, whose thread could not be saved if it ran unpatched code.
    JdkPatches.patchForRestore(System.nanoTime());
    Preferences root = in.readBoolean() ? Preferences.userRoot() : Preferences.systemRoot();
    return root.node(in.readString());
  }

  private static boolean hasAny(Preferences node, String listeners) {
    return JdkInternals.get(node, listeners, Object[].class).length > 0;
  }

  private static CheckpointDeclinedException declined(Preferences node, String rest) {
    return new CheckpointDeclinedException("the preferences " + node.absolutePath() + ", " + rest);
  }
}
