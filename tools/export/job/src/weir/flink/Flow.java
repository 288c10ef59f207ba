// The parts from which Job.java puts a job together.
package weir.flink;

import java.time.Duration;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Whatever has state has a uid from its stage's name, so that a savepoint suits a new export. */
public final class Flow
{
    /** For a parallelism: that of `flink run -p`, or else of the cluster. */
    public static final int DEFAULT = 0;
    private static final long LEAST_CHECKPOINT_MILLIS = 10; // that Flink allows

    private final StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.getExecutionEnvironment();
    private final Configuration settings = new Configuration();
    private final Options options;

    public Flow(String name, String weir, long checkpointMillis, String[] arguments)
    {
        options = new Options(arguments, weir);
        prefer(PipelineOptions.NAME, name);
        prefer(CheckpointingOptions.CHECKPOINTING_INTERVAL,
               Duration.ofMillis(Math.max(checkpointMillis, LEAST_CHECKPOINT_MILLIS)));
        prefer(CheckpointingOptions.CHECKPOINTS_DIRECTORY,
               "file://" + options.hiddenFolder() + "/checkpoints");
        prefer(CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
               ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        if (options.once) // somebody is waiting, and should hear of trouble that does not go away
            prefer(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS, 8);
        settings.set(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
                     CheckpointingMode.EXACTLY_ONCE);
        settings.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);
        environment.configure(settings);
    }

    /** The cluster's configuration and `flink run -D` come first. */
    private <T> void prefer(ConfigOption<T> option, T value)
    {
        if (environment.getConfiguration().getOptional(option).isEmpty())
            settings.set(option, value);
    }

    private int resolve(int parallelism)
    {
        return parallelism == DEFAULT ? environment.getParallelism() : parallelism;
    }

    public DataStream<Parcel> read(Folder folder, int parallelism)
    {
        return environment
            .fromSource(folder.source(options), WatermarkStrategy.noWatermarks(), folder.name)
            .uid("folder " + folder.name)
            .setParallelism(resolve(parallelism));
    }

    public DataStream<Parcel> window(DataStream<Parcel> events, Window window, int parallelism)
    {
        return window.over(events, resolve(parallelism))
            .name(window.name)
            .uid("window " + window.name)
            .setParallelism(resolve(parallelism));
    }

    public Outlets weir(DataStream<Parcel> inputs, Stages stages, int parallelism)
    {
        return new Outlets(
            stages,
            inputs.transform(stages.name, inputs.getType(), new WeirOperator(stages, options))
                .uid("operator " + stages.folder)
                .setParallelism(resolve(parallelism)));
    }

    public void submit() throws Exception
    {
        environment.execute();
    }

    /** What comes out of a Weir operator. */
    public final class Outlets
    {
        private final Stages stages;
        private final SingleOutputStreamOperator<Parcel> operator;

        private Outlets(Stages stages, SingleOutputStreamOperator<Parcel> operator)
        {
            this.stages = stages;
            this.operator = operator;
            deliver(Parcel.FAILURE, Reports.sink(options.output + "/failures", "jsonl"), "failures",
                    "failures " + stages.folder);
        }

        public DataStream<Parcel> outlet(int channel)
        {
            return operator.getSideOutput(WeirOperator.tag(channel));
        }

        public void report(int channel, String name, String folder, String extension)
        {
            deliver(channel, Reports.sink(options.output + "/" + folder, extension), name,
                    "report " + name);
        }

        public void pictures(String name)
        {
            deliver(Parcel.PICTURE, new Pictures(options.output), name,
                    "pictures " + stages.folder);
        }

        /** Each subtask has a sink of its own, whose CSV headers are its worker's. */
        private void deliver(int channel, Sink<Parcel> sink, String name, String uid)
        {
            outlet(channel).sinkTo(sink).name(name).uid(uid).setParallelism(
                operator.getParallelism());
        }
    }
}
