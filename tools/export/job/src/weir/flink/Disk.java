// Files by the bytes of their names.
package weir.flink;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A name need not be UTF-8, and a task manager's locale may know only ASCII, so no name is ever
 * made a String for Java to encode. A file's URI is the one way in and out that keeps every byte.
 */
final class Disk
{
    private Disk()
    {
    }

    static String escape(byte[] name)
    {
        return URLEncoder.encode(new String(name, ISO_8859_1), ISO_8859_1).replace("+", "%20");
    }

    static byte[] unescape(String name)
    {
        return URLDecoder.decode(name.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1);
    }

    static Path path(byte[] absolute)
    {
        return Path.of(URI.create("file://" + escape(absolute).replace("%2F", "/")));
    }

    static Path path(String absolute)
    {
        return path(absolute.getBytes(UTF_8));
    }

    static Path below(Path folder, byte[] name)
    {
        return path(unescape(escaped(folder) + "/" + escape(name)));
    }

    static byte[] bytes(Path path)
    {
        return unescape(escaped(path));
    }

    /** What follows the folder in the path of a file below it. */
    static byte[] nameBelow(Path folder, Path file)
    {
        return unescape(escaped(file).substring(escaped(folder).length() + 1));
    }

    private static String escaped(Path path)
    {
        String uri = path.toUri().getRawPath();
        return uri.endsWith("/") ? uri.substring(0, uri.length() - 1) : uri;
    }

    /** Sorted by their bytes. */
    static List<Path> entries(Path folder) throws IOException
    {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> listing = Files.newDirectoryStream(folder)) {
            listing.forEach(entries::add);
        }
        entries.sort(null);
        return entries;
    }

    /** With all that is in it. */
    static void remove(Path path) throws IOException
    {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS))
            for (Path entry : entries(path))
                remove(entry);
        Files.deleteIfExists(path);
    }
}
