// Some of the pipeline's stages, as one batched operator.
package weir.flink;

import java.io.Serializable;

public final class Stages implements Serializable
{
    private static final long serialVersionUID = 1;

    final String name, folder;
    int batchSize = 64;
    long lingerMillis = 20;

    /** Their pipeline is in operators/FOLDER. */
    public Stages(String name, String folder)
    {
        this.name = name;
        this.folder = folder;
    }

    public Stages batchSize(int inputs)
    {
        batchSize = inputs;
        return this;
    }

    public Stages lingerMillis(long millis)
    {
        lingerMillis = millis;
        return this;
    }
}
