package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;

@Library(
    name = "Avro",
    use = "A schema, and a compressed data file that is half written",
    jars = {
      "avro",
      "jackson-(core|databind|annotations)",
      "commons-(compress|io|lang3|codec)",
      "slf4j-(api|nop)"
    },
    files = "samples.avro")
public final class AvroCase implements SteppedUse {

  private final Schema schema =
      SchemaBuilder.record("Sample")
          .fields()
          .requiredInt("step")
          .requiredDouble("energy")
          .endRecord();
  private final DataFileWriter<GenericRecord> writer =
      new DataFileWriter<>(new GenericDatumWriter<>(schema));

  public AvroCase() throws Exception {
    writer.setCodec(CodecFactory.deflateCodec(6)).setSyncInterval(64);
    writer.create(schema, Files.newOutputStream(Path.of("samples.avro")), new byte[16]);
  }

  @Override
  public Object step(int step) throws Exception {
    for (int i = 0; i < 10; i++) {
      writer.append(
          new GenericRecordBuilder(schema).set("step", step).set("energy", Math.sqrt(i)).build());
    }
    return step;
  }

  @Override
  public Object finish() throws Exception {
    writer.close();
    List<String> all = new ArrayList<>();
    try (DataFileReader<GenericRecord> reader =
        new DataFileReader<>(new File("samples.avro"), new GenericDatumReader<>())) {
      reader.forEach(sample -> all.add(sample.toString()));
    }
    return all;
  }
}
