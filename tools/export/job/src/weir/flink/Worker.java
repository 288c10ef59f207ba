// A Weir process that lasts as long as one parallel subtask.
package weir.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * A process rather than JNI, since a native library binds to one class loader, OpenCL drivers
 * replace signal handlers that the JVM needs, and a crash should cost a task and not a task
 * manager. It ends by itself when its pipes close, so it does not outlast a JVM that is killed.
 */
final class Worker
{
    private static final String PROTOCOL = "1";
    private static final int MESSAGES_KEPT = 10, PATIENCE_SECONDS = 5;
    private static final Parcel ENDED = new Parcel();

    private final String name;
    private final Process process;
    private final DataOutputStream requests;
    // Unbounded, so that the worker never waits for a task that is waiting to write to it. The
    // operator bounds the inputs in flight instead.
    private final BlockingQueue<Parcel> results = new LinkedBlockingQueue<>();
    private final Deque<String> lastMessages = new ConcurrentLinkedDeque<>();
    private final Thread logger;

    /** `onNews` is called on another thread, whenever there is something new for `receive`. */
    Worker(String name, Options options, Path pipeline, Runnable onNews) throws IOException
    {
        this.name = name;
        List<String> command = new ArrayList<>(
            List.of(options.weir, "export", "flink-worker", PROTOCOL, pipeline.toString()));
        if (!options.device.isEmpty())
            command.add(options.device);
        try {
            process = new ProcessBuilder(command).start();
        } catch (IOException trouble) {
            throw new IOException("cannot start " + options.weir + "; install Weir on every task "
                                      + "manager, or say where it is with submit --weir",
                                  trouble);
        }
        requests = new DataOutputStream(process.getOutputStream());
        logger = inBackground("messages", this::logMessages);
        inBackground("results", () -> readResults(onNews));
    }

    private Thread inBackground(String what, Runnable work)
    {
        Thread thread = new Thread(work, "Weir's " + what + " for " + name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private void logMessages()
    {
        try (var in = new BufferedReader(new InputStreamReader(process.getErrorStream(), UTF_8))) {
            for (String line; (line = in.readLine()) != null;) {
                LoggerFactory.getLogger(Worker.class).warn("{}: {}", name, line);
                lastMessages.add(line);
                if (lastMessages.size() > MESSAGES_KEPT)
                    lastMessages.remove();
            }
        } catch (IOException trouble) {
            lastMessages.add(trouble.toString());
        }
    }

    private void readResults(Runnable onNews)
    {
        try (DataInputStream in = new DataInputStream(process.getInputStream())) {
            for (;;) {
                results.add(Parcel.readFrom(in));
                onNews.run();
            }
        } catch (IOException ended) {
            // The exit status and the last messages say why.
        } finally {
            results.add(ENDED);
            onNews.run();
        }
    }

    void send(Parcel parcel) throws IOException, InterruptedException
    {
        try {
            parcel.writeTo(requests);
            if (parcel.channel == Parcel.BATCH_END)
                requests.flush();
        } catch (IOException brokenPipe) {
            throw death();
        }
    }

    /** Null if there is none yet, unless it is to wait. */
    Parcel receive(boolean wait) throws IOException, InterruptedException
    {
        Parcel parcel = wait ? results.take() : results.poll();
        if (parcel != ENDED)
            return parcel;
        results.add(ENDED);
        throw death();
    }

    private IOException death() throws InterruptedException
    {
        if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS))
            kill();
        logger.join(TimeUnit.SECONDS.toMillis(PATIENCE_SECONDS));
        return new IOException("the worker of " + name + " ended with status " + process.waitFor() +
                               ": " + String.join("\n", lastMessages));
    }

    /** From any thread. Nothing is lost, since a worker has no state of its own. */
    void kill()
    {
        // Not the Process's own method, which would wait for a thread that is stuck in `send`.
        process.toHandle().destroyForcibly();
    }

    /** Kills it, and returns once it can write no more files. */
    void stop()
    {
        process.destroyForcibly().onExit().join();
    }
}
