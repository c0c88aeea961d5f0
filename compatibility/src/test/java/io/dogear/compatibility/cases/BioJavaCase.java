package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.biojava.nbio.core.sequence.DNASequence;
import org.biojava.nbio.core.sequence.compound.DNACompoundSet;
import org.biojava.nbio.core.sequence.compound.NucleotideCompound;
import org.biojava.nbio.core.sequence.io.DNASequenceCreator;
import org.biojava.nbio.core.sequence.io.FastaReader;
import org.biojava.nbio.core.sequence.io.GenericFastaHeaderParser;
import org.biojava.nbio.core.sequence.transcription.TranscriptionEngine;

@Library(
    name = "BioJava",
    use = "Sequences, a transcription engine, and a FASTA reader in mid-file",
    jars = {"biojava-core", "slf4j-(api|nop)"})
public final class BioJavaCase implements SteppedUse {

  private final TranscriptionEngine engine = TranscriptionEngine.getDefault();
  private final FastaReader<DNASequence, NucleotideCompound> reader;

  public BioJavaCase() throws Exception {
    Path file =
        Files.write(
            Path.of("genes.fasta"),
            IntStream.range(0, 9)
                .mapToObj(i -> ">gene" + i + "\nATG" + "GCATTC".repeat(i + 1))
                .toList());
    reader =
        new FastaReader<>(
            file.toFile(),
            new GenericFastaHeaderParser<>(),
            new DNASequenceCreator(DNACompoundSet.getDNACompoundSet()));
  }

  @Override
  public Object step(int step) throws Exception {
    DNASequence gene = reader.process(1).values().iterator().next();
    return List.of(
        gene.getAccession(), gene.getGCCount(), engine.translate(gene).getSequenceAsString());
  }
}
