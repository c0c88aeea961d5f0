package io.dogear.image.jdk.agent;

import static java.util.Objects.requireNonNull;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.agent.Jacoco.Probes;
import io.dogear.image.loader.ClassFile;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/** Carries JaCoCo's probes across a restart, in the part {@code coverage}. */
public final class SavedCoverage {
  private static final String PART = "coverage";

  private SavedCoverage() {}

  /** The adapters for one heap. A frame holds its class's probes in a local variable. */
  public static List<Adapter> adapters() {
    Jacoco jacoco = JavaAgents.jacoco();
    return jacoco == null ? List.of() : List.of(new ProbesAdapter(jacoco));
  }

  /** Writes the part, if this JVM runs under JaCoCo. The classes are those with saved frames. */
  public static void write(ProgramLoader loader, Collection<String> classNames, PartSink parts) {
    Jacoco jacoco = JavaAgents.jacoco();
    if (jacoco == null) {
      return;
    }
    Encoder out = new Encoder();
    out.putList(
        List.copyOf(classNames), name -> out.putString(name).putLong(checksumOf(loader, name)));
    for (Probes probes : jacoco.allProbes()) {
      byte[] hits = new byte[probes.hits().length];
      for (int i = 0; i < hits.length; i++) {
        hits[i] = (byte) (probes.hits()[i] ? 1 : 0);
      }
      out.putLong(probes.id()).putString(probes.name()).putBytes(hits);
    }
    SmallParts.write(parts, PART, out.toBytes());
  }

  /**
   * Adds the saved coverage to this JVM's.
   *
   * @throws RestartRefusedException unless the classes with saved frames have the same probes
   */
  public static void restore(
      ProgramLoader loader, Collection<String> classNames, PartSource parts) {
    Map<String, Long> saved = new HashMap<>();
    Decoder in =
        new Decoder(parts.has(PART) ? SmallParts.read(parts, PART) : new byte[0], "the coverage");
    if (in.hasMore()) {
      in.getList(() -> Map.entry(in.getString(), in.getLong()))
          .forEach(each -> saved.put(each.getKey(), each.getValue()));
    }
    for (String name : classNames) {
      long then = saved.getOrDefault(name, 0L);
      if (checksumOf(loader, name) != then) {
        throw new RestartRefusedException(
            then == 0
                ? "class "
                    + name
                    + " was running without JaCoCo's probes at the checkpoint; resume without that agent, or exclude the class"
                : "class "
                    + name
                    + " was running with JaCoCo's probes at the checkpoint; resume with the same class file and the same agent");
      }
    }
    for (Jacoco jacoco = JavaAgents.jacoco(); jacoco != null && in.hasMore(); ) {
      long id = in.getLong();
      String name = in.getString();
      byte[] hits = in.getBytes();
      boolean[] live = jacoco.probes(id, name, hits.length);
      for (int i = 0; i < hits.length; i++) {
        live[i] |= hits[i] != 0;
      }
    }
  }

  /** The checksum of a class with its probes, or 0 if it has none. */
  private static long checksumOf(ProgramLoader loader, String name) {
    ClassFile file = JavaAgents.jacoco() == null ? null : loader.classFile(name);
    byte[] code = file == null ? null : loader.instrumented(name, file);
    if (file == null || code == null || Arrays.equals(code, file.bytes())) {
      return 0;
    }
    CRC32C crc = new CRC32C();
    crc.update(code);
    return crc.getValue() + 1;
  }

  private static final class ProbesAdapter extends Adapter {
    private final Jacoco jacoco;
    private final IdentityHashMap<Object, Probes> known = new IdentityHashMap<>();

    ProbesAdapter(Jacoco jacoco) {
      super("jacoco-probes/1", boolean[].class);
      this.jacoco = jacoco;
    }

    @Override
    public boolean takes(Object array) {
      if (known.isEmpty()) {
        jacoco.allProbes().forEach(probes -> known.put(probes.hits(), probes));
      }
      return known.containsKey(array);
    }

    @Override
    public void save(Object array, RecordWriter out) {
      Probes probes = requireNonNull(known.get(array));
      out.writeLong(probes.id());
      out.writeString(probes.name());
      out.writeInt(probes.hits().length);
    }

    @Override
    public Object create(Class<?> type, RecordReader in) {
      return jacoco.probes(in.readLong(), in.readString(), in.readInt());
    }
  }
}
