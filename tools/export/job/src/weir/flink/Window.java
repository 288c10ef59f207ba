// A `window` stage, on Flink's keyed state and windows.
package weir.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.BoundedOutOfOrdernessWatermarks;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** The worker above has taken the key, the time and the value out of each item. */
public final class Window implements Serializable
{
    private static final long serialVersionUID = 1;
    private static final KeySelector<Parcel, String> KEY = event -> new String(event.name, UTF_8);

    final String name;
    long size, slide;
    boolean byArrival;
    private boolean byCount, summing;
    private long latenessMillis;

    public Window(String name)
    {
        this.name = name;
    }

    public Window byCount(long items, long slideItems)
    {
        byCount = true;
        return sized(items, slideItems);
    }

    public Window byArrival(long millis, long slideMillis)
    {
        byArrival = true;
        return sized(millis, slideMillis);
    }

    public Window byEventTime(long millis, long slideMillis, long latenessMillis)
    {
        this.latenessMillis = latenessMillis;
        return sized(millis, slideMillis);
    }

    /** Gives the sum, mean, min and max as well as the count. */
    public Window summing()
    {
        summing = true;
        return this;
    }

    private Window sized(long size, long slide)
    {
        this.size = size;
        this.slide = slide;
        return this;
    }

    SingleOutputStreamOperator<Parcel> over(DataStream<Parcel> events, int parallelism)
    {
        if (byCount)
            return events.keyBy(KEY).process(new CountWindows(this));
        DataStream<Parcel> clocked = (byArrival ? events : withWatermarks(events))
                                         .keyBy(KEY)
                                         .transform("clock", events.getType(), new Clock(this))
                                         .uid("clock " + name)
                                         .setParallelism(parallelism);
        return DataStreamUtils.reinterpretAsKeyedStream(clocked, KEY)
            .window(SlidingEventTimeWindows.of(Duration.ofMillis(size), Duration.ofMillis(slide)))
            .aggregate(new Tally.Adding(), new Describing(this));
    }

    private DataStream<Parcel> withWatermarks(DataStream<Parcel> events)
    {
        Duration lateness = Duration.ofMillis(latenessMillis);
        return events
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.forGenerator(context -> new AtEachEvent(lateness))
                    .withTimestampAssigner((event, previous) -> event.number))
            .uid("watermarks " + name)
            .setParallelism(events.getParallelism());
    }

    /** The fields that Weir's `window` gives, as JSON. `times` is null for a window by count. */
    Parcel describe(String key, TimeWindow times, Tally tally)
    {
        StringBuilder json = new StringBuilder("{");
        if (times != null)
            json.append("\"start\": " + number(times.getStart() / 1000.0) +
                        ", \"end\": " + number(times.getEnd() / 1000.0) + ", ");
        if (!key.isEmpty())
            json.append("\"key\": " + key + ", ");
        json.append("\"count\": " + tally.count);
        if (summing)
            json.append(", \"sum\": " + number(tally.sum) +
                        ", \"mean\": " + real(tally.sum / tally.count) +
                        ", \"min\": " + number(tally.min) + ", \"max\": " + number(tally.max));
        return new Parcel(Parcel.INPUT, 0, Parcel.NOTHING, (json + "}").getBytes(UTF_8));
    }

    private static String real(double value)
    {
        return Double.isFinite(value) ? Double.toString(value) : "null";
    }

    private static String number(double value)
    {
        boolean whole = Math.abs(value) < 0x1p53 && value == Math.floor(value);
        return whole ? Long.toString((long)value) : real(value);
    }

    /** Flink's periodic watermarks would make it a matter of timing which items are late. */
    private static final class AtEachEvent extends BoundedOutOfOrdernessWatermarks<Parcel>
    {
        AtEachEvent(Duration lateness)
        {
            super(lateness);
        }

        @Override public void onEvent(Parcel event, long time, WatermarkOutput out)
        {
            super.onEvent(event, time, out);
            onPeriodicEmit(out);
        }
    }

    private static final class Describing
        extends ProcessWindowFunction<Tally, Parcel, String, TimeWindow>
    {
        private static final long serialVersionUID = 1;

        private final Window window;

        Describing(Window window)
        {
            this.window = window;
        }

        @Override
        public void process(String key, Context context, Iterable<Tally> only,
                            Collector<Parcel> out)
        {
            out.collect(window.describe(key, context.window(), only.iterator().next()));
        }
    }
}
