package io.github.parqvec.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a worker. protocol.go describes the protocol. */
final class WorkerProcess implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerProcess.class);
  private static final String GREETING = "parqvec spark worker, protocol 3";
  private static final int MAX_LINE_BYTES = 256 << 20;
  // Keep both ends of standard error: a panic's cause is at the start, and an error after other output is at the end.
  private static final int MESSAGE_PART_CHARS = 4 << 10;

  /** Reads an answer. */
  interface Reading<T> {
    T from(WorkerProcess worker) throws IOException;
  }

  final InputStream output;
  private final Binary binary;
  private final Process process;
  private final Thread listener;
  private final StringBuffer messages = new StringBuffer();

  WorkerProcess(Binary binary, JsonNode request) {
    this.binary = binary;
    try {
      process = new ProcessBuilder(binary.localPath(), "spark-worker").start();
    } catch (IOException e) {
      throw new IllegalStateException("the parqvec worker " + binary.path() + " does not run here: " + e.getMessage(), e);
    }
    output = new BufferedInputStream(process.getInputStream());
    listener = daemon(this::collectMessages);
    TaskContext task = TaskContext.get();
    daemon(() -> {
      OutputStream input = process.getOutputStream();
      input.write((request + "\n").getBytes(UTF_8));
      input.flush();
    });
    if (task != null) {
      task.addTaskCompletionListener((TaskCompletionListener) done -> close());
      daemon(() -> endWith(task));
    }
  }

  /** Runs a worker to its end. */
  static <T> T ask(Binary binary, JsonNode request, Reading<T> reading) {
    try (WorkerProcess worker = new WorkerProcess(binary, request)) {
      return worker.attempt(w -> {
        w.readGreeting();
        T answer = reading.from(w);
        w.finish();
        return answer;
      });
    }
  }

  /** Runs reading. If it fails, the exception includes the worker's exit status and standard error. */
  <T> T attempt(Reading<T> reading) {
    try {
      return reading.from(this);
    } catch (IOException | RuntimeException e) {
      String status = exitsWithin(1) ? "exited with status " + process.exitValue() : "was stopped";
      kill();
      String said = messages.isEmpty() ? "" : ": " + messages.toString().strip();
      throw new IllegalStateException("the parqvec worker " + binary.path() + " " + status + said + " (" + e.getMessage() + ")", e);
    }
  }

  void readGreeting() throws IOException {
    String greeting = readLine(200);
    if (!greeting.equals(GREETING)) {
      throw new IOException("it does not speak this connector's protocol: it said \"" + greeting + "\", not \"" + GREETING + "\"");
    }
  }

  JsonNode readJson() throws IOException {
    return Json.parse(readLine());
  }

  String readLine() throws IOException {
    return readLine(MAX_LINE_BYTES);
  }

  private String readLine(int maxBytes) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int b = output.read(); b != '\n'; b = output.read()) {
      if (b < 0) {
        throw new EOFException("its answer ends early");
      }
      if (line.size() == maxBytes) {
        throw new IOException("it does not speak this connector's protocol: it wrote a line of over " + maxBytes + " bytes");
      }
      line.write(b);
    }
    return line.toString(UTF_8);
  }

  /** Call after a complete answer. Fails unless the worker writes nothing more and exits with status 0. */
  void finish() throws IOException {
    if (output.read() >= 0) {
      throw new IOException("it wrote garbage after its answer");
    }
    if (!exitsWithin(60) || process.exitValue() != 0) {
      throw new IOException("it did not end well");
    }
    kill();
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  /** Ends the worker, and waits for the last of its messages. */
  private void kill() {
    process.toHandle().destroyForcibly();
    try {
      listener.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean exitsWithin(int seconds) {
    try {
      return process.waitFor(seconds, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Kills the worker if the task is cancelled, since an interrupt does not wake a read from the pipe. */
  private void endWith(TaskContext task) throws InterruptedException {
    while (!process.waitFor(200, TimeUnit.MILLISECONDS)) {
      if (task.isInterrupted()) {
        process.toHandle().destroyForcibly();
      }
    }
  }

  private void collectMessages() throws IOException {
    char[] buffer = new char[MESSAGE_PART_CHARS];
    var errors = process.errorReader(UTF_8);
    for (int n = errors.read(buffer); n >= 0; n = errors.read(buffer)) {
      LOG.warn("the parqvec worker {} says: {}", binary.path(), new String(buffer, 0, n).stripTrailing());
      if (messages.append(buffer, 0, n).length() > 2 * MESSAGE_PART_CHARS) {
        messages.replace(MESSAGE_PART_CHARS - 3, messages.length() - MESSAGE_PART_CHARS, "...");
      }
    }
  }

  private interface Chore {
    void run() throws IOException, InterruptedException;
  }

  private static Thread daemon(Chore chore) {
    Thread thread = new Thread(() -> {
      try {
        chore.run();
      } catch (IOException | InterruptedException e) {
        LOG.debug("a parqvec worker has gone, which its reader reports", e);
      }
    }, "parqvec worker");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
