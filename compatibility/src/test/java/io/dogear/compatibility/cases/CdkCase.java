package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import org.openscience.cdk.fingerprint.CircularFingerprinter;
import org.openscience.cdk.interfaces.IAtomContainer;
import org.openscience.cdk.isomorphism.Pattern;
import org.openscience.cdk.silent.SilentChemObjectBuilder;
import org.openscience.cdk.similarity.Tanimoto;
import org.openscience.cdk.smiles.SmilesGenerator;
import org.openscience.cdk.smiles.SmilesParser;
import org.openscience.cdk.tools.manipulator.AtomContainerManipulator;

@Library(
    name = "Chemistry Development Kit",
    use = "Molecules, a SMILES parser, a substructure pattern and a fingerprinter",
    jars = {"cdk-.*", "beam-.*", "vecmath", "commons-math3"})
public final class CdkCase implements SteppedUse {

  private final SmilesParser parser = new SmilesParser(SilentChemObjectBuilder.getInstance());
  private final CircularFingerprinter fingerprinter = new CircularFingerprinter();
  private final IAtomContainer caffeine;
  private final Pattern carbonyl;

  public CdkCase() throws Exception {
    caffeine = parser.parseSmiles("CN1C=NC2=C1C(=O)N(C(=O)N2C)C");
    carbonyl = Pattern.findSubstructure(parser.parseSmiles("C=O"));
  }

  @Override
  public Object step(int step) throws Exception {
    IAtomContainer acid = parser.parseSmiles("C".repeat(step + 1) + "(=O)O");
    return List.of(
        carbonyl.matchAll(acid).count(),
        SmilesGenerator.unique().create(acid),
        AtomContainerManipulator.getMass(acid),
        Tanimoto.calculate(
            fingerprinter.getBitFingerprint(acid), fingerprinter.getBitFingerprint(caffeine)));
  }
}
