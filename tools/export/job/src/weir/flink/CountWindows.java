// Windows of so many items of one key.
package weir.flink;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Flink's countWindow would differ from Weir's twice: a sliding one begins with short windows, and
 * those that are open at the end of the input are lost.
 */
final class CountWindows extends KeyedProcessFunction<String, Parcel, Parcel>
{
    private static final long serialVersionUID = 1;
    private static final long END_OF_INPUT = Long.MAX_VALUE;

    private final Window window;
    /** The oldest first. */
    private transient ListState<Tally> saved;

    CountWindows(Window window)
    {
        this.window = window;
    }

    @Override public void open(OpenContext context)
    {
        saved = getRuntimeContext().getListState(new ListStateDescriptor<>("open", Tally.class));
    }

    @Override
    public void processElement(Parcel event, Context context, Collector<Parcel> out)
        throws Exception
    {
        List<Tally> open = new ArrayList<>();
        saved.get().forEach(open::add);
        if (open.isEmpty())
            context.timerService().registerEventTimeTimer(END_OF_INPUT);
        if (open.isEmpty() || open.get(open.size() - 1).count == window.slide)
            open.add(new Tally());
        for (Tally tally : open)
            tally.add(event);
        if (open.get(0).count == window.size)
            out.collect(window.describe(context.getCurrentKey(), null, open.remove(0)));
        if (open.isEmpty())
            context.timerService().deleteEventTimeTimer(END_OF_INPUT);
        saved.update(open);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Parcel> out) throws Exception
    {
        for (Tally tally : saved.get())
            out.collect(window.describe(context.getCurrentKey(), null, tally));
        saved.clear();
    }
}
