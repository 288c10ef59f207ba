// What flows between Flink's operators, and through the pipes to a worker and back.
package weir.flink;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A parcel holds a file's name, some lines, an item or a result; Weir's parcel.h lists what the
 * members mean in each. They are public so that Flink takes this for a POJO.
 */
public final class Parcel
{
    // The channels from 0 up are the outlets of a worker's pipeline.
    static final int INPUT = -1;
    static final int BATCH_END = -2;
    static final int FAILURE = -3;
    static final int PICTURE = -4;

    static final byte[] NOTHING = {};

    public int channel;
    public long number;
    public byte[] name;
    public byte[] data;

    public Parcel()
    {
        this(INPUT, 0, NOTHING, NOTHING);
    }

    Parcel(int channel, long number, byte[] name, byte[] data)
    {
        this.channel = channel;
        this.number = number;
        this.name = name;
        this.data = data;
    }

    void writeTo(DataOutput out) throws IOException
    {
        out.writeInt(channel);
        out.writeLong(number);
        out.writeInt(name.length);
        out.writeInt(data.length);
        out.write(name);
        out.write(data);
    }

    static Parcel readFrom(DataInput in) throws IOException
    {
        Parcel parcel =
            new Parcel(in.readInt(), in.readLong(), new byte[in.readInt()], new byte[in.readInt()]);
        in.readFully(parcel.name);
        in.readFully(parcel.data);
        return parcel;
    }
}
