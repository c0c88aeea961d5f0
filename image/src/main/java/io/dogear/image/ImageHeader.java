package io.dogear.image;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.loader.ClassFile;
import io.dogear.image.loader.Program;
import io.dogear.image.stack.PendingCall;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What must be known of an image before any class loads. See docs/formats/image.md.
 *
 * @param release the JDK's feature release
 * @param mainClass the program's main class
 * @param fingerprints of every class that the job has loaded
 * @param initialised the classes whose statics are saved
 * @param calls where each frame waits, outermost first
 * @param slots the size of all frames together
 */
record ImageHeader(
    int release,
    String mainClass,
    Map<String, Long> fingerprints,
    List<String> initialised,
    List<PendingCall> calls,
    long slots) {
  private static final String PART = "image";
  private static final int VERSION = 1;

  private static final String ADVICE = ", or start again with --fresh";

  void write(PartSink parts) {
    Encoder out = new Encoder().putInt(VERSION).putInt(release).putString(mainClass);
    out.putInt(fingerprints.size());
    fingerprints.forEach((name, fingerprint) -> out.putString(name).putLong(fingerprint));
    out.putList(initialised, out::putString);
    Map<PendingCall, Integer> distinct = new LinkedHashMap<>();
    for (PendingCall call : calls) {
      distinct.putIfAbsent(call, distinct.size());
    }
    out.putInt(distinct.size());
    for (PendingCall call : distinct.keySet()) {
      CallLocation site = call.site();
      out.putString(site.className()).putString(site.method()).putString(site.descriptor());
      out.putInt(site.call()).putInt(call.reflections());
    }
    out.putList(calls, call -> out.putInt(distinct.getOrDefault(call, -1)));
    SmallParts.write(parts, PART, out.putLong(slots).toBytes());
  }

  static ImageHeader read(PartSource parts) {
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the header of an image");
    int version = in.getInt();
    if (version > VERSION) {
      throw new RestartRefusedException(
          "the checkpoint was written by a later Dogear: use that" + ADVICE);
    }
    in.require(version == VERSION, "it has no known version");
    int release = in.getInt();
    String mainClass = in.getString();
    Map<String, Long> fingerprints = new LinkedHashMap<>();
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      fingerprints.put(in.getString(), in.getLong());
    }
    List<String> initialised = in.getList(in::getString);
    List<PendingCall> calls = readCalls(in);
    ImageHeader header =
        new ImageHeader(release, mainClass, fingerprints, initialised, calls, in.getSize());
    in.end();
    return header;
  }

  private static List<PendingCall> readCalls(Decoder in) {
    List<PendingCall> distinct = new ArrayList<>();
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      CallLocation site =
          new CallLocation(in.getString(), in.getString(), in.getString(), in.getInt());
      distinct.add(new PendingCall(site, in.getInt()));
    }
    List<PendingCall> calls = new ArrayList<>();
    for (int left = in.getCount(Integer.BYTES); left > 0; left--) {
      int index = in.getInt();
      in.require(index >= 0 && index < distinct.size(), "a frame has no call");
      calls.add(distinct.get(index));
    }
    in.require(!calls.isEmpty(), "it has no frames");
    return calls;
  }

  /** Refuses a program or a JDK that is not the one that was saved. Loads no class. */
  void requireSame(Program program) {
    int running = Runtime.version().feature();
    if (release != running) {
      throw new RestartRefusedException(
          "the checkpoint was taken on JDK %d, and this is JDK %d: use JDK %d%s"
              .formatted(release, running, release, ADVICE));
    } else if (!mainClass.equals(program.mainClassName())) {
      throw new RestartRefusedException(
          "the checkpoint is of %s, not of %s: run that%s"
              .formatted(mainClass, program.mainClassName(), ADVICE));
    }
    List<String> differences = new ArrayList<>();
    for (Map.Entry<String, Long> saved : fingerprints.entrySet()) {
      ClassFile file = program.loader().classFile(saved.getKey());
      if (file == null || file.fingerprint() != saved.getValue()) {
        differences.add(saved.getKey() + (file == null ? " is missing" : " has changed"));
      }
    }
    if (!differences.isEmpty()) {

      throw new RestartRefusedException(
          "the classes are not those of the checkpoint: "
              + SavedBuild.summary(differences)
              + ". Put the old ones back"
              + ADVICE);
    }
  }
}
