// Lines of a report, in Flink's checkpointed FileSink.
package weir.flink;

import java.io.BufferedOutputStream;
import java.io.IOException;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.PartFileInfo;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.CheckpointRollingPolicy;

final class Reports
{
    private Reports()
    {
    }

    static FileSink<Parcel> sink(String folder, String extension)
    {
        return FileSink.<Parcel>forBulkFormat(new Path(folder), Part::new)
            .withBucketAssigner(new BasePathBucketAssigner<>())
            .withRollingPolicy(new AtNewHeader())
            .withOutputFileConfig(new OutputFileConfig("part", "." + extension))
            .build();
    }

    private static final class Part implements BulkWriter<Parcel>
    {
        private final BufferedOutputStream out;
        private boolean begun;

        Part(FSDataOutputStream file)
        {
            out = new BufferedOutputStream(file);
        }

        @Override public void addElement(Parcel line) throws IOException
        {
            if (!begun)
                out.write(line.name);
            begun = true;
            out.write(line.data);
        }

        @Override public void flush() throws IOException
        {
            out.flush();
        }

        @Override public void finish() throws IOException
        {
            flush();
        }
    }

    /** A row of CSV with a new column cannot go below the old header. */
    private static final class AtNewHeader extends CheckpointRollingPolicy<Parcel, String>
    {
        private static final long serialVersionUID = 1;

        @Override public boolean shouldRollOnEvent(PartFileInfo<String> part, Parcel line)
        {
            return line.number != 0;
        }

        @Override public boolean shouldRollOnProcessingTime(PartFileInfo<String> part, long time)
        {
            return false;
        }
    }
}
