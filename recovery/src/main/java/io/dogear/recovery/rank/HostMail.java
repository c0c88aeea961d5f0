package io.dogear.recovery.rank;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import io.dogear.messaging.transport.Mailboxes;
import org.jspecify.annotations.Nullable;

/**
 * What the ranks of one host keep in their {@link Mailboxes}. Each rank's mailbox has its latest
 * report. The {@link HostRelay} owns the first mailbox, and puts its own report there only once the
 * job directory has taken that report. The relay also fills the spare mailboxes with the
 * supervisor's bulletins.
 */
record HostMail(Mailboxes mailboxes) {
  /** The relay's mailbox. */
  static final int RELAY = 0;

  int mailboxOf(ControlRoute.Bulletin bulletin) {
    return mailboxes.ranks() + (bulletin == ControlRoute.Bulletin.ORDERS ? 0 : 1);
  }

  /** Replaces a value. If it is too long, this leaves an empty object and returns false. */
  boolean put(int mailbox, JsonObject value) {
    boolean fits = mailboxes.put(mailbox, JsonWriter.string(value).getBytes(UTF_8));
    if (!fits) {
      boolean _ = mailboxes.put(mailbox, "{}".getBytes(UTF_8));
    }
    return fits;
  }

  /** A value, or null if there is none just now. */
  @Nullable JsonObject get(int mailbox) {
    byte[] text = mailboxes.get(mailbox);
    try {
      return text == null ? null : JsonParser.object().from(new String(text, UTF_8));
    } catch (JsonParserException e) {
      return null;
    }
  }
}
