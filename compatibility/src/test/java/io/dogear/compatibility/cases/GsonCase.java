package io.dogear.compatibility.cases;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.JsonWriter;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

@Library(
    name = "Gson",
    use = "Cached type adapters, and a writer in mid-document",
    jars = "gson",
    files = "samples.json")
public final class GsonCase implements SteppedUse {

  record Sample(int step, Map<String, Double> values, TimeUnit unit) {}

  private final Gson gson = new GsonBuilder().serializeNulls().create();
  private final JsonWriter writer;

  public GsonCase() throws Exception {
    writer = gson.newJsonWriter(Files.newBufferedWriter(Path.of("samples.json"))).beginArray();
  }

  @Override
  public Object step(int step) {
    Sample sample = new Sample(step, Map.of("root", Math.sqrt(step)), TimeUnit.DAYS);
    gson.toJson(sample, Sample.class, writer);
    return gson.fromJson(gson.toJson(List.of(sample)), new TypeToken<List<Sample>>() {});
  }

  @Override
  public Object finish() throws Exception {
    writer.endArray().close();
    return Files.size(Path.of("samples.json"));
  }
}
