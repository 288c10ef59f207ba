// The sink for files that keep their own names, which FileSink cannot give.
package weir.flink;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * A commit in two phases: the worker has written each file under a hidden name, a checkpoint lists
 * those names, and once it is complete they get their own. A name that is taken gets a number.
 */
final class Pictures implements Sink<Parcel>, SupportsCommitter<Parcel>
{
    private static final long serialVersionUID = 1;

    private final String output;

    Pictures(String output)
    {
        this.output = output;
    }

    @Override public SinkWriter<Parcel> createWriter(WriterInitContext context)
    {
        return new Lister();
    }

    @Override public Committer<Parcel> createCommitter(CommitterInitContext context)
    {
        return new Publisher(Disk.path(output));
    }

    @Override public SimpleVersionedSerializer<Parcel> getCommittableSerializer()
    {
        return new Serializer();
    }

    private static final class Lister implements CommittingSinkWriter<Parcel, Parcel>
    {
        private List<Parcel> waiting = new ArrayList<>();

        @Override public void write(Parcel picture, Context context)
        {
            waiting.add(picture);
        }

        @Override public void flush(boolean endOfInput) throws IOException
        {
            for (Parcel picture : waiting)
                try (FileChannel file = FileChannel.open(Disk.path(picture.data))) {
                    file.force(true);
                }
        }

        @Override public Collection<Parcel> prepareCommit()
        {
            List<Parcel> listed = waiting;
            waiting = new ArrayList<>();
            return listed;
        }

        @Override public void close()
        {
        }
    }

    /** After a failure, a commit comes again, wherever it had got to. */
    private static final class Publisher implements Committer<Parcel>
    {
        private final Path output;

        Publisher(Path output)
        {
            this.output = output;
        }

        @Override public void commit(Collection<CommitRequest<Parcel>> requests) throws IOException
        {
            for (CommitRequest<Parcel> request : requests) {
                Parcel picture = request.getCommittable();
                Path staged = Disk.path(picture.data);
                if (Files.notExists(staged))
                    request.signalAlreadyCommitted();
                else
                    publish(staged, picture.name);
            }
        }

        private void publish(Path staged, byte[] name) throws IOException
        {
            Path target = Disk.below(output, name);
            Files.createDirectories(target.getParent());
            for (int number = 1; !takes(staged, target); number++)
                target = Disk.below(output, numbered(name, number));
            Files.deleteIfExists(staged);
        }

        /** A link, unlike a rename, cannot replace what another subtask has just put there. */
        private static boolean takes(Path staged, Path target) throws IOException
        {
            if (Files.exists(target, LinkOption.NOFOLLOW_LINKS))
                return Files.exists(target) && Files.isSameFile(staged, target);
            try {
                Files.createLink(target, staged);
            } catch (FileAlreadyExistsException taken) {
                return false;
            } catch (FileSystemException hasNoLinks) {
                Files.move(staged, target);
            }
            return true;
        }

        private static byte[] numbered(byte[] name, int number)
        {
            return new String(name, ISO_8859_1)
                .replaceFirst("(\\.[^./]*)?\\z", "-" + number + "$0")
                .getBytes(ISO_8859_1);
        }

        @Override public void close()
        {
        }
    }

    private static final class Serializer implements SimpleVersionedSerializer<Parcel>
    {
        @Override public int getVersion()
        {
            return 1;
        }

        @Override public byte[] serialize(Parcel picture) throws IOException
        {
            DataOutputSerializer out = new DataOutputSerializer(256);
            picture.writeTo(out);
            return out.getCopyOfBuffer();
        }

        @Override public Parcel deserialize(int version, byte[] bytes) throws IOException
        {
            return Parcel.readFrom(new DataInputDeserializer(bytes));
        }
    }
}
