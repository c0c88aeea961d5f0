package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

@Library(
    name = "SQLite JDBC",
    jars = "sqlite-jdbc",
    use = "With `--reload-native sqlitejdbc`: a database in memory that each step opens and closes",
    options = {"--reload-native", "sqlitejdbc"})
public final class SqliteCase implements SteppedUse {
  @Override
  public Object step(int step) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:");
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("select 1.5 * " + step)) {
      row.next();
      return row.getDouble(1);
    }
  }
}
