package io.dogear.image.settings;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.nio.charset.Charset;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one rank in a checkpoint. See docs/formats/image.md.
 *
 * @param local whether the rank had the environment of its supervisor
 * @param nameEncoding the encoding of file names
 * @param options with the locale, the time zone and the charsets as properties
 * @param propertiesListed whether the program has gone through all system properties
 */
record SavedSettings(
    boolean local,
    String nameEncoding,
    JvmOptions options,
    NavigableSet<String> propertiesRead,
    boolean propertiesListed,
    SavedEnvironment variables) {
  private static final String PART = "settings";

  void write(PartSink parts) {
    Encoder out = new Encoder().putInt(local ? 1 : 0).putString(nameEncoding);
    out.putInt(options.properties().size());
    options.properties().forEach((name, value) -> out.putString(name).putString(value));
    out.putList(options.assertions(), out::putString);
    out.putList(List.copyOf(propertiesRead), out::putString).putInt(propertiesListed ? 1 : 0);
    variables.write(out);
    SmallParts.write(parts, PART, out.toBytes());
  }

  /** Null for a checkpoint of a release that saved no settings. */
  static @Nullable SavedSettings read(PartSource parts) {
    if (!parts.has(PART)) {
      return null;
    }
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the list of a rank's settings");
    boolean local = in.getInt() != 0;
    String nameEncoding = in.getString();
    NavigableMap<String, String> properties = new TreeMap<>();
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      properties.put(in.getString(), in.getString());
    }
    SavedSettings saved =
        new SavedSettings(
            local,
            nameEncoding,
            new JvmOptions(properties, in.getList(in::getString)),
            new TreeSet<>(in.getList(in::getString)),
            in.getInt() != 0,
            SavedEnvironment.read(in));
    in.end();
    return saved;
  }

  /** Whether the program may have read a property that a restart must not change. */
  boolean hasRead(String property) {
    return !HostSettings.isProperty(property)
        && (propertiesListed || propertiesRead.contains(property));
  }

  /** Refuses a locale in which a file's name would be other bytes. All locales agree on ASCII. */
  void requireNameEncoding(String now) {
    if (!nameEncoding.equals(now) && !US_ASCII.equals(Charset.forName(nameEncoding, null))) {
      throw new RestartRefusedException(
          ("the checkpoint was taken in a locale that writes file names in %s, and this locale"
                  + " writes them in %s. Set LC_ALL to a locale with %1$s (`locale -a` lists"
                  + " them), or start again with --fresh")
              .formatted(nameEncoding, now));
    }
  }
}
