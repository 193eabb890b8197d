package io.github.parqvec.spark;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkFiles;
import org.apache.spark.sql.SparkSession;

/** A worker's program: the path that the user gave, and the name under which Spark ships it. */
record Binary(String path, String shippedName) implements Serializable {

  /** Ships a copy that is named after its content, so that two builds of one name cannot be confused. */
  static synchronized Binary ship(String path) {
    if (path == null) {
      throw new IllegalArgumentException("the format parqvec needs the option \"binary\": the path of a worker, such as the parqvec tool");
    }
    if (!Files.isRegularFile(Path.of(path))) {
      throw new IllegalArgumentException("the parqvec worker " + path + " does not exist, or is not a file");
    }
    try {
      byte[] program = Files.readAllBytes(Path.of(path));
      String name = "parqvec-worker-" + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(program), 0, 16);
      SparkContext context = SparkSession.active().sparkContext();
      if (!context.listFiles().exists(uri -> uri.endsWith(name))) {
        Path folder = Files.createTempDirectory("parqvec");
        Path copy = Files.write(folder.resolve(name), program);
        folder.toFile().deleteOnExit();
        copy.toFile().deleteOnExit();
        context.addFile(copy.toString());
      }
      return new Binary(path, name);
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalArgumentException("cannot ship the parqvec worker " + path + ": " + e, e);
    }
  }

  /** Returns where the program is on this machine, whether that is the driver or an executor. */
  String localPath() {
    String own = SparkFiles.get(shippedName);
    // A session may have a folder of its own, while the files of its context lie in the root.
    return Files.exists(Path.of(own)) ? own : Path.of(SparkFiles.getRootDirectory(), shippedName).toString();
  }
}
