package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

@Library(
    name = "H2",
    use = "A database in a file, with an open transaction and a prepared statement",
    jars = "h2")
public final class H2Case implements SteppedUse {

  private final Connection connection;
  private final PreparedStatement insert;

  public H2Case() throws Exception {
    Files.deleteIfExists(Path.of("results.mv.db"));
    connection = DriverManager.getConnection("jdbc:h2:./results");
    try (Statement statement = connection.createStatement()) {
      statement.execute("create table sample(step int primary key, energy double)");
    }
    connection.setAutoCommit(false);
    insert = connection.prepareStatement("insert into sample values(?, ?)");
  }

  @Override
  public Object step(int step) throws Exception {
    insert.setInt(1, step);
    insert.setDouble(2, Math.sqrt(step));
    insert.executeUpdate();
    if (step % 3 == 2) {
      connection.commit();
    }
    return total(connection);
  }

  @Override
  public Object finish() throws Exception {
    connection.close();
    try (Connection again = DriverManager.getConnection("jdbc:h2:./results")) {
      return total(again);
    }
  }

  private static String total(Connection database) throws SQLException {
    try (Statement statement = database.createStatement();
        ResultSet rows = statement.executeQuery("select count(*), sum(energy) from sample")) {
      rows.next();
      return rows.getInt(1) + " " + rows.getDouble(2);
    }
  }
}
