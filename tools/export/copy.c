/* Putting files into the job's folder. */
#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "../../plugins/operators/files/draft.h"
#include "../../plugins/operators/files/paths.h"
#include "job.h"

/* A failure leaves its cause in errno. */
static int create(const char *file, mode_t mode)
{
    return make_folder(folder_of(file).text)
               ? open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
               : -1;
}

weir_status write_text(const char *file, const char *text, weir_error *error)
{
    int out = create(file, 0666);
    bool written = out >= 0 && write_fully(out, text, strlen(text));
    written = out >= 0 && close(out) == 0 && written;
    return written ? WEIR_OK : weir_fail(error, WEIR_FATAL, "cannot write %s: %m", file);
}

static bool copy_file(const FTSENT *from, const char *to)
{
    int in = open(from->fts_path, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return false;
    int out = create(to, from->fts_statp->st_mode & S_IXUSR ? 0777 : 0666);
    ssize_t count = out < 0 ? -1 : 1;
    while (count > 0)
        count = sendfile(out, in, NULL, 1 << 30);
    close(in);
    return out >= 0 && close(out) == 0 && count == 0;
}

weir_status copy_tree(const char *from, const char *to, weir_error *error)
{
    weir_status status = WEIR_OK;
    FTS *walk = certain(fts_open((char *[]){(char *)from, NULL}, FTS_LOGICAL, NULL));
    for (FTSENT *entry; status == WEIR_OK && (entry = fts_read(walk));) {
        path copy = {0};
        path_join(&copy, to);
        path_join(&copy, entry->fts_level ? name_below(entry->fts_path, from) : "");
        if (entry->fts_level && *entry->fts_name == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_errno)
            status = weir_fail(error, WEIR_FATAL, "cannot read %s: %s", entry->fts_path,
                               strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F && !copy_file(entry, copy.text))
            status = weir_fail(error, WEIR_FATAL, "cannot copy %s: %m", entry->fts_path);
    }
    fts_close(walk);
    return status;
}

/* A plugin includes headers and kernels. A model has settings, and may have weights named after it.
 */
static bool is_companion(const char *name, const char *of)
{
    if (is_word(extension_of(of), "c"))
        return is_listed("h,cl", extension_of(name));
    return is_listed("onnx,safetensors", extension_of(of)) &&
           (is_listed("config.json,preprocessor_config.json", name) ||
            strncmp(name, of, strlen(of)) == 0);
}

weir_status copy_with_companions(const char *from, const char *to, weir_error *error)
{
    if (is_folder(from))
        return copy_tree(from, to, error);
    path folder = folder_of(from);
    DIR *listing = opendir(folder.text);
    if (!listing)
        return weir_fail(error, WEIR_FATAL, "cannot list %s: %m", folder.text);
    weir_status status = WEIR_OK;
    for (const struct dirent *entry; status == WEIR_OK && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (strcmp(name, base_name(from)) != 0 && !is_companion(name, base_name(from)))
            continue;
        char *original = new_text("%s/%s", folder.text, name), *copy = new_text("%s/%s", to, name);
        status = copy_tree(original, copy, error);
        free(original);
        free(copy);
    }
    closedir(listing);
    return status;
}
