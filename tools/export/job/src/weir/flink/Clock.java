// Keeping a window's time.
package weir.flink;

import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Flink forgets the watermark in a restart, so that a late item would open a closed window again
 * and give it twice. This saves it. For windows by arrival it also makes the wall clock the event
 * time, since windows of processing time are lost at the end of the input.
 */
final class Clock
    extends AbstractStreamOperator<Parcel> implements OneInputStreamOperator<Parcel, Parcel>
{
    private static final long serialVersionUID = 1;

    private final Window window;
    private long reached = Long.MIN_VALUE, announced = Long.MIN_VALUE;
    private transient ListState<Long> saved;

    Clock(Window window)
    {
        this.window = window;
    }

    @Override public void initializeState(StateInitializationContext context) throws Exception
    {
        saved = context.getOperatorStateStore().getUnionListState(
            new ListStateDescriptor<>("watermark", Long.class));
        for (long watermark : saved.get())
            reached = Math.max(reached, watermark);
    }

    @Override public void snapshotState(StateSnapshotContext context) throws Exception
    {
        saved.update(List.of(reached));
    }

    @Override public void open()
    {
        if (window.byArrival)
            wakeAtNextEnd();
    }

    private long now()
    {
        return getProcessingTimeService().getCurrentProcessingTime();
    }

    private void wakeAtNextEnd()
    {
        long now = now();
        long end = now + window.slide - Math.floorMod(now - window.size, window.slide);
        getProcessingTimeService().registerTimer(end, time -> {
            advance(end - 1);
            wakeAtNextEnd();
        });
    }

    private void advance(long time) throws Exception
    {
        reached = Math.max(reached, time);
        if (reached > announced)
            super.processWatermark(new Watermark(reached));
        announced = reached;
    }

    @Override public void processElement(StreamRecord<Parcel> record) throws Exception
    {
        advance(reached);
        if (window.byArrival)
            record.setTimestamp(Math.max(now(), reached + 1)); // the clock may have been set back
        output.collect(record);
    }

    @Override public void processWatermark(Watermark watermark) throws Exception
    {
        if (!window.byArrival || watermark.equals(Watermark.MAX_WATERMARK))
            advance(watermark.getTimestamp());
    }
}
