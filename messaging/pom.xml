<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.dogear</groupId>
    <artifactId>dogear-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>dogear-messaging</artifactId>
  <name>Dogear messaging</name>
  <description>Channels, matching, collectives, transports and the mpi package.</description>

  <dependencies>
    <dependency>
      <groupId>io.dogear</groupId>
      <artifactId>dogear-datatype</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- Intracomm returns two classes of the mpj module: read their sources, but leave building them to it. -->
          <compilerArgs combine.children="append">
            <arg>-sourcepath</arg>
            <arg>${project.basedir}/../mpj/src/main/java</arg>
            <arg>-implicit:none</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <sourcepath>${project.build.sourceDirectory}${path.separator}${project.basedir}/../mpj/src/main/java</sourcepath>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <!-- The seeded network, for the simulator in ckpt. Made even if empty, so that ckpt resolves. -->
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Checks EngineLock with jcstress, which needs two cores. -->
      <id>full</id>
      <properties>
        <stress.classes>${project.build.directory}/stress-classes</stress.classes>
        <jcstress.version>0.16</jcstress.version>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.openjdk.jcstress</groupId>
          <artifactId>jcstress-core</artifactId>
          <version>${jcstress.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>stress</id>
                <goals>
                  <goal>testCompile</goal>
                </goals>
                <configuration>
                  <compileSourceRoots>
                    <root>${project.basedir}/src/stress/java</root>
                  </compileSourceRoots>
                  <outputDirectory>${stress.classes}</outputDirectory>
                  <generatedTestSourcesDirectory>${project.build.directory}/generated-sources/stress</generatedTestSourcesDirectory>
                  <!-- The code that jcstress generates does not pass our checks. -->
                  <compilerArgs combine.self="override"/>
                  <annotationProcessorPaths combine.self="override">
                    <path>
                      <groupId>org.openjdk.jcstress</groupId>
                      <artifactId>jcstress-core</artifactId>
                      <version>${jcstress.version}</version>
                    </path>
                  </annotationProcessorPaths>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>stress</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <testClassesDirectory>${stress.classes}</testClassesDirectory>
                  <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
