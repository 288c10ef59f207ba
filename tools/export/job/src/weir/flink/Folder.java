// The source: a folder that Flink monitors.
package weir.flink;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.enumerate.FileEnumerator;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.SingletonResultIterator;

public final class Folder
{
    /** The parcels of one file, which are the same each time that it is read. */
    interface Contents extends Closeable
    {
        /** Null after the last. */
        Parcel next();

        @Override default void close() throws IOException
        {
        }
    }

    final String name;
    private int longestLine;
    private long settleMillis = 1000, pollMillis = 1000;

    /** Gives each file's name, and leaves it to the worker to read the file. */
    public Folder(String name)
    {
        this.name = name;
    }

    /** Gives each file's lines instead, so that a checkpoint can fall within a file. */
    public Folder lines(int longestLine)
    {
        this.longestLine = longestLine;
        return this;
    }

    public Folder settleMillis(long millis)
    {
        settleMillis = millis;
        return this;
    }

    public Folder pollMillis(long millis)
    {
        pollMillis = millis;
        return this;
    }

    FolderSource source(Options options)
    {
        long settle = settleMillis;
        FileEnumerator.Provider finder = () -> new Finder(options, settle);
        return new FolderSource(options, finder, new Format(options, longestLine),
                                Duration.ofMillis(pollMillis));
    }

    private static final class Format implements BulkFormat<Parcel, FileSourceSplit>
    {
        private static final long serialVersionUID = 1;

        private final Options options;
        private final int longestLine;

        Format(Options options, int longestLine)
        {
            this.options = options;
            this.longestLine = longestLine;
        }

        private Contents open(byte[] key)
        {
            if (longestLine > 0)
                return new Lines(Disk.below(Disk.path(options.input), key), key, longestLine);
            Queue<Parcel> only =
                new ArrayDeque<>(List.of(new Parcel(Parcel.INPUT, 0, key, Parcel.NOTHING)));
            return only::poll;
        }

        @Override public Reader<Parcel> createReader(Configuration unused, FileSourceSplit split)
        {
            long done = split.getReaderPosition()
                            .map(CheckpointedPosition::getRecordsAfterOffset)
                            .orElse(0L);
            return new Progress(open(Finder.keyOf(split)), done);
        }

        @Override public Reader<Parcel> restoreReader(Configuration unused, FileSourceSplit split)
        {
            return createReader(unused, split);
        }

        @Override public boolean isSplittable()
        {
            return false;
        }

        @Override public TypeInformation<Parcel> getProducedType()
        {
            return TypeInformation.of(Parcel.class);
        }
    }

    /** A checkpoint keeps how many of a file's parcels are done. */
    private static final class Progress implements BulkFormat.Reader<Parcel>
    {
        private final Contents contents;
        private long done;

        Progress(Contents contents, long done)
        {
            this.contents = contents;
            while (this.done < done && contents.next() != null)
                this.done++;
        }

        @Override public BulkFormat.RecordIterator<Parcel> readBatch()
        {
            Parcel parcel = contents.next();
            if (parcel == null)
                return null;
            SingletonResultIterator<Parcel> batch = new SingletonResultIterator<>();
            batch.set(parcel, CheckpointedPosition.NO_OFFSET, ++done);
            return batch;
        }

        @Override public void close() throws IOException
        {
            contents.close();
        }
    }
}
