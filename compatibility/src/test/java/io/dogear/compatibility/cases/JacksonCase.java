package io.dogear.compatibility.cases;

import com.fasterxml.jackson.core.JsonEncoding;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.xml.XmlMapper;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.io.File;
import java.util.List;

@Library(
    name = "Jackson",
    use = "Mappers for JSON and XML, and a parser and a generator in mid-document",
    jars = {"jackson-databind", "jackson-.*", "stax2-api", "woodstox-core"},
    files = "samples.json")
public final class JacksonCase implements SteppedUse {

  public record Sample(int step, double energy, List<String> tags) {}

  private final ObjectMapper json = new ObjectMapper();
  private final XmlMapper xml = new XmlMapper();
  private final JsonGenerator generator;
  private final JsonParser parser;

  public JacksonCase() throws Exception {
    generator = json.createGenerator(new File("samples.json"), JsonEncoding.UTF8);
    generator.writeStartArray();
    parser = json.createParser("[1, 2.5, true, null, {}]");
  }

  @Override
  public Object step(int step) throws Exception {
    Sample sample = new Sample(step, Math.sqrt(step), List.of("a", "b"));
    generator.writeObject(sample);
    String text = xml.writeValueAsString(sample);
    return List.of(
        json.readValue(json.writeValueAsString(sample), Sample.class),
        xml.readTree(text),
        parser.nextToken());
  }

  @Override
  public Object finish() throws Exception {
    generator.close();
    return json.readTree(new File("samples.json")).size();
  }
}
