package io.dogear.compatibility.cases;

import com.google.protobuf.Descriptors;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Struct;
import com.google.protobuf.TextFormat;
import com.google.protobuf.Value;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

@Library(
    name = "Protocol Buffers",
    use = "Descriptors, a message builder, and delimited messages to an open file",
    jars = "protobuf-java",
    files = "samples.pb")
public final class ProtobufCase implements SteppedUse {

  private final Struct.Builder run = Struct.newBuilder();
  private final Descriptors.Descriptor type = Struct.getDescriptor();
  private final OutputStream out;

  public ProtobufCase() throws Exception {
    out = new BufferedOutputStream(Files.newOutputStream(Path.of("samples.pb")));
  }

  @Override
  public Object step(int step) throws Exception {
    run.putFields("step" + step, Value.newBuilder().setNumberValue(Math.sqrt(step)).build());
    Struct message = run.build();
    message.writeDelimitedTo(out);
    return TextFormat.printer()
        .emittingSingleLine(true)
        .printToString(DynamicMessage.parseFrom(type, message.toByteString()));
  }

  @Override
  public Object finish() throws Exception {
    out.close();
    return Files.size(Path.of("samples.pb"));
  }
}
