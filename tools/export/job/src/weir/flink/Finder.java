// Finding the files of the input folder, as a watch of Weir's does.
package weir.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.enumerate.FileEnumerator;
import org.slf4j.LoggerFactory;

/**
 * Lists every file each time; Flink remembers those that it has had. A split's path is its file's
 * key, escaped so that Flink's own Path leaves it alone, and its id is its place in the order.
 */
final class Finder implements FileEnumerator
{
    private static final Pattern PASSED_OVER =
        Pattern.compile("(?is)\\..*|.*\\.(part|partial|filepart|crdownload|download|tmp|temp)");

    private final Path input, output;
    private final long settleMillis;
    private final Set<Path> entered = new HashSet<>();
    private List<FileSourceSplit> found;
    private long now;

    Finder(Options options, long settleMillis)
    {
        input = Disk.path(options.input);
        output = Disk.path(options.output);
        this.settleMillis = options.once ? 0 : settleMillis;
    }

    static byte[] keyOf(FileSourceSplit split)
    {
        return Disk.unescape(split.path().getName().replace('=', '%'));
    }

    @Override
    public Collection<FileSourceSplit> enumerateSplits(org.apache.flink.core.fs.Path[] ignored,
                                                       int wanted) throws IOException
    {
        found = new ArrayList<>();
        now = System.currentTimeMillis();
        walk(input);
        return found;
    }

    private void walk(Path folder) throws IOException
    {
        Path real = folder.toRealPath();
        boolean leadsUpward = entered.stream().anyMatch(below -> below.startsWith(real));
        if (leadsUpward || (Files.exists(output) && Files.isSameFile(real, output)))
            return;
        entered.add(real);
        try {
            for (Path entry : Disk.entries(folder))
                if (!PASSED_OVER.matcher(entry.getFileName().toString()).matches())
                    visit(entry);
        } finally {
            entered.remove(real);
        }
    }

    private void visit(Path entry)
    {
        try {
            BasicFileAttributes status = Files.readAttributes(entry, BasicFileAttributes.class);
            long modified = status.lastModifiedTime().toMillis();
            if (status.isDirectory())
                walk(entry);
            else if (status.isRegularFile() && Math.abs(now - modified) >= settleMillis)
                found.add(split(entry, modified, status.size()));
        } catch (IOException trouble) {
            LoggerFactory.getLogger(Finder.class).warn("Passing over {}", trouble.toString());
        }
    }

    private FileSourceSplit split(Path file, long modified, long size)
    {
        String key = Disk.escape(Disk.nameBelow(input, file)).replace('%', '=');
        return new FileSourceSplit(String.format("%015d-%010d", now, found.size()),
                                   new org.apache.flink.core.fs.Path("/" + key), 0, size, modified,
                                   size);
    }
}
