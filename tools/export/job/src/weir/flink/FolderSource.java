// Flink's file source, with a state that means the same with and without --once.
package weir.flink;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.file.src.AbstractFileSource;
import org.apache.flink.connector.file.src.ContinuousEnumerationSettings;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.FileSourceSplitSerializer;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.connector.file.src.enumerate.FileEnumerator;
import org.apache.flink.connector.file.src.impl.StaticFileSplitEnumerator;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * A bounded FileSource saves no names, and does not look again when it is restored. From a
 * savepoint it would miss the files that came since, and a job after it would take all anew.
 */
final class FolderSource extends AbstractFileSource<Parcel, FileSourceSplit>
{
    private static final long serialVersionUID = 1;

    FolderSource(Options options, FileEnumerator.Provider finder,
                 BulkFormat<Parcel, FileSourceSplit> format, Duration poll)
    {
        super(new Path[] {new Path(options.input)}, finder, InOrder::new, format,
              options.once ? null : new ContinuousEnumerationSettings(poll));
    }

    @Override public SimpleVersionedSerializer<FileSourceSplit> getSplitSerializer()
    {
        return FileSourceSplitSerializer.INSTANCE;
    }

    @Override
    public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>>
    createEnumerator(SplitEnumeratorContext<FileSourceSplit> context)
    {
        return restoreEnumerator(context,
                                 PendingSplitsCheckpoint.fromCollectionSnapshot(List.of()));
    }

    @Override
    public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>>
    restoreEnumerator(SplitEnumeratorContext<FileSourceSplit> context,
                      PendingSplitsCheckpoint<FileSourceSplit> saved)
    {
        if (getContinuousEnumerationSettings() != null)
            return super.restoreEnumerator(context, saved);
        Set<Path> known = new HashSet<>(saved.getAlreadyProcessedPaths());
        InOrder waiting = new InOrder(saved.getSplits());
        try {
            for (FileSourceSplit file : getEnumeratorFactory().create().enumerateSplits(null, 1))
                if (known.add(file.path()))
                    waiting.addSplits(List.of(file));
        } catch (IOException trouble) {
            throw new UncheckedIOException(trouble);
        }
        return new StaticFileSplitEnumerator(context, waiting) {
            @Override public PendingSplitsCheckpoint<FileSourceSplit> snapshotState(long checkpoint)
            {
                return PendingSplitsCheckpoint.fromCollectionSnapshot(waiting.remainingSplits(),
                                                                      known);
            }
        };
    }
}
