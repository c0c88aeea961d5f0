package io.dogear.image.jdk.agent;

import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;
import java.util.Set;

/**
 * Copies an event of the program's for Flight Recorder. Its times are ticks of the old JVM's clock,
 * so an event that was open at the checkpoint is recorded with no duration.
 */
public final class RecorderEventAdapter extends Adapter {
  public RecorderEventAdapter() {
    super("recorder-event/1", "jdk.jfr.Event");
  }

  @Override
  public boolean copies(Field field) {
    return !(field.isSynthetic() && Set.of("startTime", "duration").contains(field.getName()));
  }
}
