package io.dogear.messaging.rma;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.engine.WindowFrame;
import io.dogear.messaging.engine.WindowHandler;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The windows of one rank. The engine hands their frames to this object, and saves it. */
public final class Windows implements WindowHandler {
  final Accumulators accumulators = new Accumulators();
  final AccessServer server = new AccessServer(accumulators);

  private final Map<Long, Window> byId = new LinkedHashMap<>();
  private final Map<Long, Quiescence> quiescences = new HashMap<>();
  private List<Window> loaded = List.of();
  private @Nullable Window lastUsed;
  private @Nullable Engine engine;
  private long framesHandled;

  Windows() {}

  /** An engine's windows, or null if it has never had one. */
  public static @Nullable Windows of(Engine engine) {
    return (Windows) engine.windowHandler();
  }

  static void add(Engine engine, Window window) {
    Windows windows = of(engine);
    if (windows == null) {
      windows = new Windows();
      windows.engine = engine;
      engine.onWindowFrames(windows);
    }
    windows.add(window);
  }

  private void add(Window window) {
    window.connect(this);
    byId.put(window.id(), window);
  }

  void remove(Window window) {
    byId.remove(window.id());
    quiescences.remove(window.id());
    lastUsed = null;
    server.forgetBuffer();
  }

  Engine engine() {
    return requireNonNull(engine);
  }

  /** Whether every window has been freed. Any thread may ask, and may get an old answer. */
  public boolean isEmpty() {
    return byId.isEmpty();
  }

  /** How many frames have come. Any thread may ask, and may get an old answer. */
  public long framesHandled() {
    return framesHandled;
  }

  @Override
  public void onFrame(int peer, WindowFrame frame, @Nullable Object base, long payload, int bytes) {
    framesHandled++;
    Window window = lastUsed;
    if (window == null || window.id() != frame.window()) {
      window = byId.get(frame.window());
      lastUsed = window;
    }
    // A window is unknown only if its creation has failed on this rank.
    if (window != null) {
      window.onFrame(peer, frame, base, payload, bytes);
    }
  }

  @Override
  public void listMoving(Consumer<Traffic> list) {
    for (Window window : byId.values()) {
      for (WindowLink link : window.links()) {
        link.listMoving(engine().rank(), list);
      }
    }
  }

  /**
   * By the id of each window that has any, its locks and its epochs of {@code start} and {@code
   * post}, in words that continue "this rank". Any thread may ask, but unless it holds the engine
   * the answer is only good for a report, and this may throw.
   */
  public Map<Long, String> describeEpochs() {
    Map<Long, String> epochs = new LinkedHashMap<>();
    for (Window window : byId.values()) {
      String text = window.epochs().describe();
      if (!text.isEmpty()) {
        epochs.put(window.id(), text);
      }
    }
    return epochs;
  }

  /** Whether the program has started a fetch, and has yet to make the call that completes it. */
  public boolean hasOpenFetch() {
    return byId.values().stream()
        .flatMap(window -> window.unsettledLinks().stream())
        .anyMatch(link -> link.hasOpenFetch);
  }

  /** Whether an origin has called {@code complete}, and the program has yet to wait for that. */
  public boolean hasUnawaitedComplete() {
    return byId.values().stream()
        .flatMap(window -> window.links().stream())
        .anyMatch(link -> link.hasNotice(Verb.COMPLETE));
  }

  /**
   * Takes a step towards bringing all windows to rest, and says whether they are. That happens once
   * all their ranks call this with the same token. The caller may give up at any time, and must
   * pass a higher token once the program has gone on.
   */
  public boolean quiesce(long token) {
    boolean quiet = true;
    for (Window window : byId.values()) {
      Quiescence quiescence = quiescences.get(window.id());
      if (quiescence == null || quiescence.token != token) {
        quiescence = new Quiescence(window, token);
        quiescences.put(window.id(), quiescence);
      }
      quiet &= quiescence.advance();
    }
    return quiet;
  }

  /** Whether the program has used a window since the first {@link #quiesce} with this token. */
  public boolean isDisturbed(long token) {
    return quiescences.values().stream()
        .anyMatch(each -> each.token == token && each.isDisturbed());
  }

  @Override
  public void resume(Engine resumed) {
    engine = resumed;
    loaded.forEach(this::add);
    loaded = List.of();
  }

  @Override
  public void saveRecord(RecordWriter out) {
    Records.writeAll(out, byId.values(), "window");
  }

  @Override
  public void loadRecord(RecordReader in) {
    loaded = Records.readAll(in, Window.class);
  }
}
