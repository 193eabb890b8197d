package io.github.parqvec.spark;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;

/** A worker's program: the path that the user gave, the name under which Spark ships it, and the copy that it ships. */
record Binary(String path, String shippedName, String driversCopy) implements Serializable {
  // Spark refuses to add two files with the same name, so each program is copied once.
  private static final Map<String, Path> COPIES = new HashMap<>();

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
      if (!COPIES.containsKey(name)) {
        COPIES.put(name, writeCopy(name, program));
      }
      Binary binary = new Binary(path, name, COPIES.get(name).toString());
      // Each session may have its own files, so check that the active one has this file.
      if (!Files.exists(Path.of(SparkFiles.get(name)))) {
        SparkSession.active().sparkContext().addFile(binary.driversCopy);
      }
      return binary;
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalArgumentException("cannot ship the parqvec worker " + path + ": " + e, e);
    }
  }

  private static Path writeCopy(String name, byte[] program) throws IOException {
    Path folder = Files.createTempDirectory("parqvec");
    Path copy = Files.write(folder.resolve(name), program);
    folder.toFile().deleteOnExit();
    copy.toFile().deleteOnExit();
    copy.toFile().setExecutable(true);
    return copy;
  }

  /** Returns where the program is on this machine, whether that is the driver or an executor. */
  String localPath() {
    if (TaskContext.get() == null) {
      return driversCopy;
    }
    String own = SparkFiles.get(shippedName);
    // A session may have a folder of its own, while the files of its context lie in the root.
    return Files.exists(Path.of(own)) ? own : Path.of(SparkFiles.getRootDirectory(), shippedName).toString();
  }
}
