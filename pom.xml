<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.dogear</groupId>
  <artifactId>dogear-parent</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Dogear</name>
  <description>Checkpoint and restart for Java MPI jobs.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>
  <inceptionYear>2027</inceptionYear>
  <developers>
    <developer>
      <name>The Dogear contributors</name>
    </developer>
  </developers>

  <modules>
    <module>base</module>
    <module>datatype</module>
    <module>messaging</module>
    <module>mpj</module>
    <module>store</module>
    <module>files</module>
    <module>image</module>
    <module>ckpt</module>
    <module>recovery</module>
    <module>cli</module>
    <module>testkit</module>
    <module>examples</module>
    <module>benchmarks</module>
    <module>dist</module>
    <module>itests</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- Not "release": that forbids the exports of java.base below. -->
    <maven.compiler.source>25</maven.compiler.source>
    <maven.compiler.target>25</maven.compiler.target>
    <errorprone>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/generated-sources/.*</errorprone>
    <nullaway>-Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.dogear,mpi,mpjbuf -XepOpt:NullAway:JSpecifyMode=true</nullaway>
    <checks.main>${errorprone} ${nullaway}</checks.main>
    <checks.test>${errorprone} -Xep:NullAway:OFF</checks.test>
    <jvm.options>${maven.multiModuleProjectDirectory}/ckpt/src/main/resources/io/dogear/ckpt/jvm.options</jvm.options>
    <!-- The users' packages, without their subpackages. Javadoc is published for these alone, and tests read the list. -->
    <dogear.api.packages>mpi|mpjbuf|io.dogear.datatype|io.dogear.datatype.split|io.dogear.ckpt|io.dogear.ckpt.declared|io.dogear.recovery.check|io.dogear.testkit</dogear.api.packages>
    <slf4j.version>2.0.17</slf4j.version>
    <test.heap/>
    <!-- Tests read "dogear.full" to run whole matrices instead of a seeded sample. -->
    <dogear.full>false</dogear.full>
    <forkCount>2</forkCount>
    <excludedGroups>slow,full,soak,fuzz,cluster</excludedGroups>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <!-- Marks the packages that are not for users, so that an IDE warns of their use. -->
      <groupId>org.jetbrains</groupId>
      <artifactId>annotations</artifactId>
      <version>26.0.2</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.6</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-toolchains-plugin</artifactId>
        <version>3.3.0</version>
        <executions>
          <execution>
            <!-- Maven quotes this id when the goal fails. -->
            <id>Dogear needs a JDK 25. Install one, or set JAVA_HOME to one</id>
            <goals>
              <goal>select-jdk-toolchain</goal>
            </goals>
            <configuration>
              <version>[25,26)</version>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <fork>true</fork>
          <compilerArgs>
            <arg>-Xlint:all,-path,-processing,-serial,-restricted,-classfile,-options</arg>
            <arg>-Werror</arg>
            <arg>--add-exports=java.base/jdk.internal.access=ALL-UNNAMED</arg>
            <arg>--add-exports=java.base/jdk.internal.foreign=ALL-UNNAMED</arg>
            <arg>--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED</arg>
            <arg>--add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED</arg>
            <arg>--add-exports=java.base/sun.nio.ch=ALL-UNNAMED</arg>
            <arg>-XDcompilePolicy=simple</arg>
            <arg>--should-stop=ifError=FLOW</arg>
            <arg>-J-XX:TieredStopAtLevel=1</arg>
            <arg>-J-XX:+UseSerialGC</arg>
            <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED</arg>
            <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED</arg>
            <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.main=ALL-UNNAMED</arg>
            <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.model=ALL-UNNAMED</arg>
            <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED</arg>
            <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.processing=ALL-UNNAMED</arg>
            <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED</arg>
            <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED</arg>
            <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.code=ALL-UNNAMED</arg>
            <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.comp=ALL-UNNAMED</arg>
          </compilerArgs>
          <annotationProcessorPaths>
            <path>
              <groupId>com.google.errorprone</groupId>
              <artifactId>error_prone_core</artifactId>
              <version>2.53.0</version>
            </path>
            <path>
              <groupId>com.uber.nullaway</groupId>
              <artifactId>nullaway</artifactId>
              <version>0.14.4</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>${checks.main}</arg>
                <!-- Linking each concatenation at run time would slow the start of every JVM. -->
                <arg>-XDstringConcat=inline</arg>
              </compilerArgs>
            </configuration>
          </execution>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>${checks.test}</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.3.1</version>
        <executions>
          <execution>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <!-- A dot matches the separator, and the plugin allows no backslash. A module with no match gets no Javadoc. -->
          <sourceFileIncludes>
            <include>%regex[(${dogear.api.packages}).[A-Za-z0-9_-]+[.]java]</include>
          </sourceFileIncludes>
          <!-- "missing" would demand a tag for each parameter, so JavadocTest looks for missing comments. -->
          <doclint>all,-missing</doclint>
          <failOnWarnings>true</failOnWarnings>
          <quiet>true</quiet>
          <notimestamp>true</notimestamp>
          <detectOfflineLinks>false</detectOfflineLinks>
          <additionalOptions>
            <option>--add-exports=java.base/jdk.internal.access=ALL-UNNAMED</option>
            <option>--add-exports=java.base/jdk.internal.foreign=ALL-UNNAMED</option>
            <option>--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED</option>
            <option>--add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED</option>
            <option>--add-exports=java.base/sun.nio.ch=ALL-UNNAMED</option>
            <option>--no-fonts</option>
          </additionalOptions>
          <additionalJOptions>
            <option>-J-XX:TieredStopAtLevel=1</option>
            <option>-J-XX:+UseSerialGC</option>
          </additionalJOptions>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.4</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <argLine>"@${jvm.options}" ${test.heap}</argLine>
          <useManifestOnlyJar>false</useManifestOnlyJar>
          <systemPropertyVariables>
            <dogear.api.packages>${dogear.api.packages}</dogear.api.packages>
            <dogear.full>${dogear.full}</dogear.full>
            <dogear.root>${maven.multiModuleProjectDirectory}</dogear.root>
            <dogear.version>${project.version}</dogear.version>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- The formatter parses with Maven's own JDK. -->
      <id>format</id>
      <activation>
        <jdk>[25,)</jdk>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.11.0</version>
            <configuration>
              <java>
                <includes>
                  <include>src/*/java*/**/*.java</include>
                </includes>
                <googleJavaFormat>
                  <version>1.36.1</version>
                </googleJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- Whole matrices, soaks and fuzzing. -->
      <id>full</id>
      <properties>
        <dogear.full>true</dogear.full>
        <excludedGroups>cluster</excludedGroups>
      </properties>
    </profile>
    <profile>
      <!-- Other people's libraries and languages, each through kills. Other builds do not download them. -->
      <id>libraries</id>
      <modules>
        <module>compatibility</module>
      </modules>
    </profile>
    <profile>
      <!-- Only the tests that need native MPIs, network namespaces and Slurm, or start many JVMs. -->
      <id>cluster</id>
      <properties>
        <groups>cluster,slow</groups>
        <forkCount>1</forkCount>
        <excludedGroups>full,soak</excludedGroups>
      </properties>
    </profile>
  </profiles>
</project>
