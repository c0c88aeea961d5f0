package io.dogear.messaging.collective.schedule;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.util.Arrays;

/**
 * One thing that a rank does in a collective. Steps start in order, and only {@link Action#WAIT}
 * waits. What a step does not use is {@link BufferSlice#NOTHING}.
 *
 * @param peer a world rank
 */
public record ScheduleStep(
    Action action, int peer, BufferSlice left, BufferSlice right, BufferSlice target) {
  public enum Action {
    /** Sends {@code left}. */
    SEND(1),
    /** Receives {@code target}. */
    RECEIVE(2),
    /** Sets {@code target} to the peer's message op {@code right}. */
    RECEIVE_LEFT(3),
    /** Sets {@code target} to {@code left} op the peer's message. */
    RECEIVE_RIGHT(4),
    /** Sets {@code target} to {@code left}. */
    COPY(5),
    /** Sets {@code target} to {@code left} op {@code right}. */
    REDUCE(6),
    /** Ends a round: waits for every send and receive that has started. */
    WAIT(7);

    private final int code;

    Action(int code) {
      this.code = code;
    }
  }

  public void save(RecordWriter out) {
    out.writeInt(action.code);
    out.writeInt(peer);
    left.save(out);
    right.save(out);
    target.save(out);
  }

  public static ScheduleStep load(RecordReader in) {
    int code = in.readInt();
    Action action =
        Arrays.stream(Action.values())
            .filter(candidate -> candidate.code == code)
            .findAny()
            .orElseThrow(() -> in.malformed("a collective has no step " + code));
    return new ScheduleStep(
        action, in.readInt(), BufferSlice.load(in), BufferSlice.load(in), BufferSlice.load(in));
  }
}
