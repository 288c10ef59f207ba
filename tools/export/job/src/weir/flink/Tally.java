// What one window of one key holds.
package weir.flink;

import java.nio.ByteBuffer;
import org.apache.flink.api.common.functions.AggregateFunction;

/** The members are public so that Flink takes this for a POJO. */
public final class Tally
{
    public long count;
    public double sum;
    public double min = Double.POSITIVE_INFINITY;
    public double max = Double.NEGATIVE_INFINITY;

    Tally add(Parcel event)
    {
        double value = ByteBuffer.wrap(event.data).getDouble();
        return add(1, value, value, value);
    }

    private Tally add(long count, double sum, double min, double max)
    {
        this.count += count;
        this.sum += sum;
        this.min = Math.min(this.min, min);
        this.max = Math.max(this.max, max);
        return this;
    }

    static final class Adding implements AggregateFunction<Parcel, Tally, Tally>
    {
        private static final long serialVersionUID = 1;

        @Override public Tally createAccumulator()
        {
            return new Tally();
        }

        @Override public Tally add(Parcel event, Tally tally)
        {
            return tally.add(event);
        }

        @Override public Tally getResult(Tally tally)
        {
            return tally;
        }

        @Override public Tally merge(Tally one, Tally other)
        {
            return one.add(other.count, other.sum, other.min, other.max);
        }
    }
}
