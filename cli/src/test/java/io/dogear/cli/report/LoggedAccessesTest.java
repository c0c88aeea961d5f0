package io.dogear.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.engine.WindowFrame;
import io.dogear.messaging.rma.Verb;
import org.junit.jupiter.api.Test;

class LoggedAccessesTest {
  private static Traffic.OneSided piece(Verb verb, int displacement, int offset, boolean last) {
    TypeMap type = TypeMap.of(Primitive.BYTE);
    return new Traffic.OneSided(
        1,
        0,
        new WindowFrame(40, verb.code(), 13, displacement, 2, type, offset, 1, last),
        new byte[] {(byte) (displacement + offset)});
  }

  @Test
  void anAccessThatBothItsOriginAndItsTargetsLogKnowIsListedOnce() {
    LoggedAccesses accesses = new LoggedAccesses(8);
    // The target's log has a put in two pieces, a get, and the start of another put.
    accesses.accept(piece(Verb.PUT, 20, 0, false));
    accesses.accept(piece(Verb.PUT, 20, 1, true));
    accesses.accept(piece(Verb.GET, 30, 0, true));
    accesses.accept(piece(Verb.PUT, 40, 0, false));
    // The origin lists those three, and a put that had arrived before the target's cut.
    accesses.accept(new Traffic.MovingOneSided(piece(Verb.PUT, 10, 0, true)));
    accesses.accept(new Traffic.MovingOneSided(piece(Verb.PUT, 20, 0, true)));
    accesses.accept(new Traffic.MovingOneSided(piece(Verb.GET, 30, 0, false)));
    accesses.accept(new Traffic.MovingOneSided(piece(Verb.PUT, 40, 0, false)));

    assertThat(accesses.toList().stream().map(LoggedAccess::toJson))
        .map(
            json ->
                json.get("operation")
                    + " "
                    + json.get("displacement")
                    + " "
                    + json.get("delivered"))
        .containsExactly("put 10 true", "put 20 false", "get 30 false", "put 40 false");
  }
}
