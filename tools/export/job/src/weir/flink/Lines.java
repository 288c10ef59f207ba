// Cutting a file into runs of whole lines. What a line means is for the worker to say.
package weir.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

final class Lines implements Folder.Contents
{
    private static final int RUN_BYTES = 32 << 10;
    private static final long UNREADABLE = -1;

    private final Path file;
    private final byte[] key;
    private final int mostKept;
    private final ByteBuffer buffer = ByteBuffer.allocate(RUN_BYTES).limit(0);
    private InputStream in;
    private long count;
    private boolean failed;

    Lines(Path file, byte[] key, int longestLine)
    {
        this.file = file;
        this.key = key;
        // Enough to be too long even without a byte-order mark and a carriage return.
        mostKept = longestLine + 5;
    }

    @Override public Parcel next()
    {
        long before = count;
        ByteArrayOutputStream run = new ByteArrayOutputStream();
        try {
            while (!failed && run.size() < RUN_BYTES && copyLine(run))
                count++;
        } catch (IOException trouble) {
            failed = true;
            return new Parcel(Parcel.INPUT, UNREADABLE, key, trouble.toString().getBytes(UTF_8));
        }
        return run.size() > 0 ? new Parcel(Parcel.INPUT, before, key, run.toByteArray()) : null;
    }

    /** False if the file ends first. */
    private boolean copyLine(ByteArrayOutputStream run) throws IOException
    {
        for (int room = mostKept; buffer.hasRemaining() || refill();) {
            int start = buffer.position();
            boolean whole = false;
            while (!whole && buffer.hasRemaining())
                whole = buffer.get() == '\n';
            int kept = Math.min(buffer.position() - start - (whole ? 1 : 0), room);
            run.write(buffer.array(), start, kept);
            room -= kept;
            if (whole) {
                run.write('\n');
                return true;
            }
        }
        return false;
    }

    private boolean refill() throws IOException
    {
        if (in == null)
            in = Files.newInputStream(file);
        buffer.position(0).limit(Math.max(in.read(buffer.array()), 0));
        return buffer.hasRemaining();
    }

    @Override public void close() throws IOException
    {
        if (in != null)
            in.close();
    }
}
