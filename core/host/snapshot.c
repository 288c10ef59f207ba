/* Copying a plugin's sources, and turning its kernels into headers. */
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "host/snapshot.h"

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *locate_source(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    char *folder = S_ISREG(status.st_mode) ? folder_of(path) : NULL;
    char *resolved = folder ? realpath(folder, NULL) : NULL;
    char *located = resolved ? format_string("%s/%s", resolved, base_name(path)) : NULL;
    free(resolved);
    free(folder);
    return located;
}

weir_status snapshot_begin(snapshot *snapshot, weir_error *error)
{
    const char *temporary = secure_getenv("TMPDIR");
    temporary = temporary && *temporary == '/' ? temporary : "/tmp";
    char *root = format_string("%s/weir-plugin-XXXXXX", temporary);
    *snapshot = (struct snapshot){.root = root ? mkdtemp(root) : NULL};
    if (snapshot->root)
        return WEIR_OK;
    weir_fail(error, WEIR_FATAL, "cannot make a folder in %s: %m; set TMPDIR", temporary);
    free(root);
    return WEIR_FATAL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void snapshot_free(snapshot *snapshot)
{
    if (snapshot->root)
        nftw(snapshot->root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(snapshot->root);
    words_free(&snapshot->sources);
}

/* The compiler lists a missing header as it was written, and not which file asked for it. */
static char *locate_kernel(const snapshot *snapshot, const char *header)
{
    int length = (int)(strlen(header) - strlen(".h"));
    char *found = NULL;
    for (size_t i = snapshot->sources.count; i-- > 0 && !found;) {
        const char *source = snapshot->sources.words[i];
        int folder = *header == '/' ? 0 : (int)(base_name(source) - source);
        char *path = format_string("%.*s%.*s", folder, source, length, header);
        found = path ? locate_source(path) : NULL;
        /* The copy must lie where it is included from, even if a link to a folder leads there. */
        bool as_written = found && !strstr(path, "/../");
        free(as_written ? found : path);
        found = as_written ? path : found;
    }
    return found;
}

/* With its origin, so that messages point into the original. */
static char *with_origin(const char *path, const char *content)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    text copy = {0};
    text_add(&copy, "\n#line 1 ");
    text_add_quoted(&copy, path);
    text_add(&copy, "\n");
    text_add(&copy,
             content + (starts_with(content, byte_order_mark) ? strlen(byte_order_mark) : 0));
    return text_finish(&copy);
}

static char *as_header(const char *path, const char *kernel)
{
    text header = {0};
    text_add(&header, "#define ");
    for (const char *at = base_name(path); *at; at++) {
        bool is_letter = ascii_lower(*at) != ascii_upper(*at);
        text_add_bytes(&header, is_letter || is_digit(*at) ? at : "_", 1);
    }
    text_add(&header, " \"");
    for (const char *at = kernel; *at; at++)
        text_format(&header, *at < ' ' || strchr("\\\"?", *at) ? "\\%03o" : "%c", (uint8_t)*at);
    text_add(&header, "\\n\"\n");
    return text_finish(&header);
}

static weir_status copy_source(snapshot *snapshot, const char *path, bool is_kernel,
                               weir_error *error)
{
    size_t size;
    char *content = read_file(path, LARGEST_SOURCE, &size);
    if (!content)
        return weir_fail(error, WEIR_INVALID, "cannot read %s: %m", path);
    snapshot->contents = hash_bytes(content, size, snapshot->contents);
    char *marked = with_origin(path, content);
    char *header = marked && is_kernel ? as_header(path, marked) : NULL;
    const char *copy = is_kernel ? header : marked;
    char *target = format_string("%s%s%s", snapshot->root, path, is_kernel ? ".h" : "");
    char *folder = target ? folder_of(target) : NULL;
    weir_status status = WEIR_OK;
    if (!copy || !folder)
        status = weir_no_memory(error);
    else if (!make_folders(folder, 0700) || !replace_file(target, copy, strlen(copy), "", 0))
        status = weir_fail(error, WEIR_FATAL, "cannot write %s: %m", target);
    free(folder);
    free(target);
    free(header);
    free(marked);
    free(content);
    return status;
}

weir_status snapshot_add(snapshot *snapshot, const char *listed, weir_error *error)
{
    char *kernel = ends_with(listed, ".cl.h") ? locate_kernel(snapshot, listed) : NULL;
    char *path = kernel ? kernel : locate_source(listed);
    if (!path)
        return WEIR_OK;
    if (!words_add(&snapshot->sources, path))
        return weir_no_memory(error);
    return copy_source(snapshot, path, kernel, error);
}
