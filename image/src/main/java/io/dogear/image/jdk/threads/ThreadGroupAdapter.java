package io.dogear.image.jdk.threads;

import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;

/** Saves the thread groups that the program has made below its main one. */
final class ThreadGroupAdapter extends Adapter {

  ThreadGroupAdapter() {
    super("thread-group/1", ThreadGroup.class);
  }

  @Override
  public boolean takes(Object group) {
    return JdkThreads.mainGroup().parentOf((ThreadGroup) group);
  }

  @Override
  public boolean copies(Field field) {
    return !field.getName().matches("n?(groups|weaks)");
  }
}
