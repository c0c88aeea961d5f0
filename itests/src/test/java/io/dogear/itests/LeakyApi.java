package io.dogear.itests;

import com.grack.nanojson.JsonParserException;
import io.dogear.base.thread.Agent;
import io.dogear.store.JobStore;
import java.util.List;

/** Breaks the API boundary in each way that {@link ApiBoundary} must find. */
public abstract class LeakyApi implements Agent {
  interface NotPublic {}

  protected JobStore[] field;

  public abstract List<? extends JobStore> result();

  public abstract void parameter(NotPublic value);

  public abstract void thrown() throws JsonParserException;

  abstract JobStore hidden();
}
