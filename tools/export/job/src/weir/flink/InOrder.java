// Handing files out in the order in which they were found, which Flink's own assigners do not.
package weir.flink;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.PriorityQueue;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.assigners.FileSplitAssigner;

final class InOrder implements FileSplitAssigner
{
    private final PriorityQueue<FileSourceSplit> waiting =
        new PriorityQueue<>(Comparator.comparing(FileSourceSplit::splitId));

    InOrder(Collection<FileSourceSplit> splits)
    {
        waiting.addAll(splits);
    }

    @Override public Optional<FileSourceSplit> getNext(String host)
    {
        return Optional.ofNullable(waiting.poll());
    }

    @Override public void addSplits(Collection<FileSourceSplit> splits)
    {
        waiting.addAll(splits);
    }

    @Override public Collection<FileSourceSplit> remainingSplits()
    {
        return new ArrayList<>(waiting);
    }
}
