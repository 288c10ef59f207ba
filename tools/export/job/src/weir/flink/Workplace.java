// The folders that one attempt at one subtask works in.
package weir.flink;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

final class Workplace
{
    /** On the task manager's disk: the operator's pipeline, with the files that it names. */
    private final Path unpacked;
    /** Below OUT: pictures that wait for a checkpoint. The worker makes it if it has any. */
    final Path staging;
    /** Listed at the start, so that an attempt that was taken for dead spares its successor's. */
    private final List<Path> earlier = new ArrayList<>();

    Workplace(String operator, Options options, StreamingRuntimeContext context) throws IOException
    {
        String attempt = UUID.randomUUID().toString();
        Path temporary = context.getTaskManagerRuntimeInfo().getTmpWorkingDirectory().toPath();
        unpacked = temporary.toAbsolutePath().resolve("weir-" + attempt);
        staging = Disk.path(options.hiddenFolder() + "/" + context.getJobInfo().getJobId() + "-" +
                            operator + "-" + context.getTaskInfo().getIndexOfThisSubtask() + "/" +
                            attempt);
        try {
            earlier.addAll(Disk.entries(staging.getParent()));
        } catch (NoSuchFileException none) {
            // No attempt has left a picture.
        }
    }

    /** Takes operators/OPERATOR out of the job's jar, and gives the path of its pipeline. */
    Path unpack(String operator) throws IOException, URISyntaxException
    {
        String prefix = "operators/" + operator + "/";
        var source = Workplace.class.getProtectionDomain().getCodeSource();
        try (ZipFile jar = new ZipFile(Path.of(source.getLocation().toURI()).toFile())) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (entry.isDirectory() || !entry.getName().startsWith(prefix))
                    continue;
                String name = entry.getName().substring(prefix.length());
                Path file = Disk.below(unpacked, name.getBytes(StandardCharsets.UTF_8));
                Files.createDirectories(file.getParent());
                Files.copy(jar.getInputStream(entry), file);
            }
        }
        return unpacked.resolve("pipeline.ini");
    }

    /**
     * Only once this attempt has completed a checkpoint. Until then, pictures of an earlier attempt
     * may belong to the checkpoint that the job is being restored from.
     */
    void sweepEarlierAttempts() throws IOException
    {
        for (Path attempt : earlier)
            Disk.remove(attempt);
        earlier.clear();
    }

    /** Once the worker has ended. Leaves the pictures that a checkpoint may yet publish. */
    void clear() throws IOException
    {
        Disk.remove(unpacked);
        Disk.remove(staging.resolve("drafts"));
        try {
            Files.deleteIfExists(staging);
            Files.deleteIfExists(staging.getParent());
        } catch (DirectoryNotEmptyException waiting) {
            // The next attempt publishes them or sweeps them away.
        }
    }
}
