// The Flink operator that passes batches through a worker.
package weir.flink;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/**
 * It has no state to save, since no barrier passes until every input before it has come back. Each
 * of the worker's channels is a side output.
 */
final class WeirOperator
    extends AbstractStreamOperator<Parcel> implements OneInputStreamOperator<Parcel, Parcel>
{
    private static final long serialVersionUID = 1;
    private static final int BATCH_BYTES = 256 << 10;
    // One keeps the worker busy while the next fills. More would only hold up checkpoints.
    private static final int MOST_IN_FLIGHT = 1;

    private final Stages stages;
    private final Options options;
    private final AtomicBoolean collecting = new AtomicBoolean();
    private transient Map<Integer, OutputTag<Parcel>> tags;
    private transient Workplace workplace;
    private transient Worker worker;
    private transient Counter batches, failures;
    private transient int inputs, inFlight;
    private transient long bytes;
    private transient boolean lingering;

    WeirOperator(Stages stages, Options options)
    {
        this.stages = stages;
        this.options = options;
    }

    static OutputTag<Parcel> tag(int channel)
    {
        return new OutputTag<>("channel " + channel, TypeInformation.of(Parcel.class));
    }

    @Override public void open() throws Exception
    {
        super.open();
        options.checkFolders();
        tags = new HashMap<>();
        batches = getMetricGroup().counter("weirBatches");
        failures = getMetricGroup().counter("weirFailures");
        workplace = new Workplace(stages.folder, options, getRuntimeContext());
        worker = new Worker(stages.name, options, workplace.unpack(stages.folder), this::onNews);
        getContainingTask().getCancelables().registerCloseable(worker::kill);
        worker.send(new Parcel(Parcel.INPUT, 0, Disk.bytes(Disk.path(options.input)),
                               Disk.bytes(workplace.staging)));
        endBatch(MOST_IN_FLIGHT);
    }

    /** A timer that is due at once is a way onto the task's thread, the only one that may emit. */
    private void onNews()
    {
        if (collecting.compareAndSet(false, true))
            getProcessingTimeService().registerTimer(0, time -> {
                collecting.set(false);
                collect(Integer.MAX_VALUE);
            });
    }

    @Override public void processElement(StreamRecord<Parcel> record) throws Exception
    {
        Parcel input = record.getValue();
        worker.send(new Parcel(Parcel.INPUT, input.number, input.name, input.data));
        bytes += input.data.length;
        if (++inputs >= stages.batchSize || bytes >= BATCH_BYTES)
            endBatch(MOST_IN_FLIGHT);
        else if (!lingering)
            linger();
    }

    private void linger()
    {
        lingering = true;
        long due = getProcessingTimeService().getCurrentProcessingTime() + stages.lingerMillis;
        getProcessingTimeService().registerTimer(due, time -> {
            lingering = false;
            if (inputs > 0)
                endBatch(MOST_IN_FLIGHT);
        });
    }

    private void endBatch(int mostInFlight) throws Exception
    {
        worker.send(new Parcel(Parcel.BATCH_END, 0, Parcel.NOTHING, Parcel.NOTHING));
        batches.inc(Math.min(inputs, 1));
        inputs = 0;
        bytes = 0;
        inFlight++;
        collect(mostInFlight);
    }

    /** Emits the results that are there, and waits for more while too many batches are out. */
    private void collect(int mostInFlight) throws Exception
    {
        for (Parcel result; (result = worker.receive(inFlight > mostInFlight)) != null;) {
            if (result.channel == Parcel.BATCH_END) {
                inFlight--;
                continue;
            }
            if (result.channel == Parcel.FAILURE)
                failures.inc();
            output.collect(tags.computeIfAbsent(result.channel, WeirOperator::tag),
                           new StreamRecord<>(result));
        }
    }

    private void flush() throws Exception
    {
        if (inputs > 0)
            endBatch(0);
        else
            collect(0);
    }

    @Override public void prepareSnapshotPreBarrier(long checkpoint) throws Exception
    {
        flush();
    }

    @Override public void processWatermark(Watermark watermark) throws Exception
    {
        flush();
        super.processWatermark(watermark);
    }

    @Override public void finish() throws Exception
    {
        flush();
    }

    @Override public void notifyCheckpointComplete(long checkpoint) throws Exception
    {
        super.notifyCheckpointComplete(checkpoint);
        workplace.sweepEarlierAttempts();
    }

    @Override public void close() throws Exception
    {
        if (worker != null)
            worker.stop();
        if (workplace != null)
            workplace.clear();
        super.close();
    }
}
