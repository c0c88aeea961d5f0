package io.dogear.image;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.change.ChangeReport;
import io.dogear.image.change.HeapDependencies;
import io.dogear.image.jdk.frames.JdkFrames;
import io.dogear.image.loader.ClassFile;
import io.dogear.image.loader.Program;
import io.dogear.image.stack.PendingCall;
import io.dogear.image.stack.Relay;
import io.dogear.image.stack.SavedStack;
import io.dogear.image.stack.StackSize;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.threads.SavedThreads;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What must be known of an image before any class loads. See docs/formats/image.md.
 *
 * @param version the image's format
 * @param release the JDK's feature release
 * @param mainClass the program's main class
 * @param fingerprints of every class that the job has loaded
 * @param initialised the classes whose statics are saved
 * @param threads the threads. In a header that was read, this is a blank record to load.
 * @param jdkMethods the fingerprint of the method at each of the saved sites in the JDK
 * @param heap what the heap needs of the program's code. Format 1 does not say.
 */
record ImageHeader(
    int version,
    int release,
    String mainClass,
    Map<String, Long> fingerprints,
    List<String> initialised,
    SavedThreads threads,
    Map<CallLocation, Long> jdkMethods,
    @Nullable HeapDependencies heap) {
  static final int VERSION = 2;
  private static final String PART = "image";
  private static final String ADVICE = ", or start again with --fresh";

  /** Where the frames of these threads wait, each place once. */
  static List<PendingCall> callsOf(SavedThreads threads) {
    return threads.stacks().stream().flatMap(stack -> stack.calls().stream()).distinct().toList();
  }

  List<CallLocation> sites() {
    return callsOf(threads).stream().map(PendingCall::site).distinct().toList();
  }

  /** The stack size of the thread that is to become the main thread, or 0 for the default. */
  long mainStackBytes() {
    return threads.mainIndex() < 0
        ? 0
        : StackSize.bytesFor(threads.stacks().get(threads.mainIndex()));
  }

  void write(PartSink parts) {
    Encoder out = new Encoder().putInt(version).putInt(release).putString(mainClass);
    out.putInt(fingerprints.size());
    fingerprints.forEach((name, fingerprint) -> out.putString(name).putLong(fingerprint));
    out.putList(initialised, out::putString);
    Map<PendingCall, Integer> numbers = new HashMap<>();
    out.putList(
        callsOf(threads),
        call -> {
          numbers.put(call, numbers.size());
          CallLocation site = call.site();
          out.putString(site.className()).putString(site.method()).putString(site.descriptor());
          out.putInt(site.call()).putList(call.relays(), relay -> relay.write(out));
          out.putLong(jdkMethods.getOrDefault(site, 0L));
        });
    out.putList(
        threads.stacks(),
        stack -> {
          out.putList(stack.calls(), call -> out.putInt(numbers.getOrDefault(call, -1)));
          out.putLong(stack.slots());
        });
    out.putInt(threads.mainIndex());
    Objects.requireNonNull(heap).write(out, List.copyOf(fingerprints.keySet()));
    SmallParts.write(parts, PART, out.toBytes());
  }

  static ImageHeader read(PartSource parts) {
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the header of an image");
    int version = in.getInt();
    if (version > VERSION) {
      throw new RestartRefusedException(
          "the checkpoint was written by a later Dogear: use that" + ADVICE);
    }
    in.require(version > 0, "it has no known version");
    int release = in.getInt();
    String mainClass = in.getString();
    Map<String, Long> fingerprints = new LinkedHashMap<>();
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      fingerprints.put(in.getString(), in.getLong());
    }
    List<String> initialised = in.getList(in::getString);
    List<PendingCall> calls = new ArrayList<>();
    Map<CallLocation, Long> jdkMethods = new LinkedHashMap<>();
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      CallLocation site =
          new CallLocation(in.getString(), in.getString(), in.getString(), in.getInt());
      calls.add(
          new PendingCall(
              site,
              version == 1
                  ? Collections.nCopies(in.getInt(), Relay.REFLECTION)
                  : in.getList(() -> Relay.read(in))));
      long fingerprint = version == 1 ? 0 : in.getLong();
      if (site.isJdks()) {
        jdkMethods.put(site, fingerprint);
      }
    }
    List<SavedStack> stacks =
        version == 1 ? List.of(readStack(in, calls)) : in.getList(() -> readStack(in, calls));
    int mainIndex = version == 1 ? 0 : in.getInt();
    in.require(
        !stacks.isEmpty() && mainIndex >= -1 && mainIndex < stacks.size(), "it has no such thread");
    HeapDependencies heap =
        version == 1 ? null : HeapDependencies.read(in, List.copyOf(fingerprints.keySet()));
    in.end();
    return new ImageHeader(
        version,
        release,
        mainClass,
        fingerprints,
        initialised,
        new SavedThreads(stacks, mainIndex),
        jdkMethods,
        heap);
  }

  private static SavedStack readStack(Decoder in, List<PendingCall> known) {
    List<PendingCall> calls = new ArrayList<>();
    for (int left = in.getCount(Integer.BYTES); left > 0; left--) {
      int index = in.getInt();
      in.require(index >= 0 && index < known.size(), "a frame has no call");
      calls.add(known.get(index));
    }
    in.require(!calls.isEmpty(), "a thread has no frames");
    return new SavedStack(calls, in.getSize());
  }

  /** Refuses a program or a JDK that is not the one that was saved. Loads none of the program. */
  void requireSame(Program program) {
    requireSameJdkAndMain(program);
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
              + ChangeReport.firstFew(differences)
              + ". Put the old ones back"
              + ADVICE);
    }
  }

  /** Refuses what no migration can make up for. */
  void requireSameJdkAndMain(Program program) {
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
    jdkMethods.forEach(
        (site, fingerprint) -> {
          if (JdkFrames.fingerprint(site) != fingerprint) {
            throw new RestartRefusedException(
                "a thread was saved inside %s, which is different in this build of the JDK: use the build that took the checkpoint%s"
                    .formatted(site.where(), ADVICE));
          }
        });
  }
}
