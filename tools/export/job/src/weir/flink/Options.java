// What submit tells the job.
package weir.flink;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

final class Options implements Serializable
{
    private static final long serialVersionUID = 1;

    /** Absolute, and the same on every machine. */
    final String input, output;
    /** The command, on the task managers. */
    final String weir;
    /** Empty to leave it to the pipeline. */
    final String device;
    final boolean once;

    /** Each argument is NAME=VALUE. */
    Options(String[] arguments, String usualWeir)
    {
        Map<String, String> given = new HashMap<>();
        for (String argument : arguments) {
            String[] parts = argument.split("=", 2);
            given.put(parts[0], parts.length == 2 ? parts[1] : "");
        }
        input = given.getOrDefault("input", "");
        output = given.getOrDefault("output", "");
        weir = given.getOrDefault("weir", usualWeir);
        device = given.getOrDefault("device", "");
        once = given.containsKey("once");
        if (!input.startsWith("/") || !output.startsWith("/"))
            throw new IllegalArgumentException("the job needs input=/FOLDER and output=/FOLDER");
    }

    /** On a machine that lacks them, every input would fail, and results would go astray. */
    void checkFolders() throws IOException
    {
        for (String folder : List.of(input, output))
            if (!Files.isDirectory(Disk.path(folder)))
                throw new IOException(folder + " is not a folder on this task manager; mount it");
        try {
            Path.of(output); // as Flink's file sink will
        } catch (InvalidPathException unmappable) {
            throw new IOException("Java cannot name " + output + " in this task manager's locale; "
                                  + "start it with LC_ALL=C.UTF-8, or choose an OUT in ASCII");
        }
    }

    /** For what is not a result, or not yet. */
    String hiddenFolder()
    {
        return output + "/.weir-flink";
    }
}
