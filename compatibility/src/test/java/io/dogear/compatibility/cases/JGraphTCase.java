package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import org.jgrapht.Graph;
import org.jgrapht.Graphs;
import org.jgrapht.alg.shortestpath.DijkstraShortestPath;
import org.jgrapht.generate.GridGraphGenerator;
import org.jgrapht.graph.DefaultWeightedEdge;
import org.jgrapht.graph.SimpleWeightedGraph;
import org.jgrapht.traverse.ClosestFirstIterator;
import org.jgrapht.util.SupplierUtil;

@Library(
    name = "JGraphT",
    use = "A weighted graph that grows, and a traversal in progress",
    jars = {"jgrapht-core", "jheaps", "apfloat"})
public final class JGraphTCase implements SteppedUse {

  private final Graph<Integer, DefaultWeightedEdge> graph =
      new SimpleWeightedGraph<>(
          SupplierUtil.createIntegerSupplier(), SupplierUtil.createDefaultWeightedEdgeSupplier());
  private final Random random = new Random(2);
  private final Iterator<Integer> nearestFirst;

  public JGraphTCase() {
    new GridGraphGenerator<Integer, DefaultWeightedEdge>(6, 6).generateGraph(graph);
    graph.edgeSet().forEach(edge -> graph.setEdgeWeight(edge, random.nextDouble()));
    nearestFirst = new ClosestFirstIterator<>(graph, 0);
  }

  @Override
  public Object step(int step) {
    Graphs.addEdgeWithVertices(graph, 35, 100 + step, random.nextDouble());
    return List.of(
        nearestFirst.next(),
        DijkstraShortestPath.findPathBetween(graph, 0, 100 + step).getWeight());
  }
}
