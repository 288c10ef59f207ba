/* Finding the files in which an ONNX model keeps its weights. They may have any name. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pull.h"

/* A tensor names its file in an entry of field 13, which protobuf writes as
 *     0x6a LENGTH  0x0a 8 "location"  0x12 LENGTH NAME
 * Searching for that reaches the tensors of attributes and subgraphs with no parser. */
static const char key[] = "\x0a\x08location\x12";

enum {
    KEY_LENGTH = sizeof key - 1,
    EXTERNAL_DATA_TAG = 0x6a,
    CONTINUES = 0x80, /* in a byte of a length, which holds 7 bits */
};

/* False if the key at `offset` is not a tensor's. A name that is too long is cut, to a length that
 * no file has. */
static bool read_name(const uint8_t *model, size_t size, size_t offset, char name[NAME_MAX + 2])
{
    size_t start = offset + KEY_LENGTH;
    if (size - start < 2)
        return false;
    size_t length = model[start++];
    if (length & CONTINUES)
        length = length - CONTINUES + ((size_t)model[start++] << 7);
    size_t tag_distance = start + length - offset < CONTINUES ? 2 : 3;
    if (length > size - start || offset < tag_distance ||
        model[offset - tag_distance] != EXTERNAL_DATA_TAG)
        return false;
    snprintf(name, NAME_MAX + 2, "%.*s", (int)length, (const char *)model + start);
    return true;
}

static bool is_safe_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at == '/' || (unsigned char)*at < ' ' || *at == 0x7f)
            return false;
    return *name && *name != '.' && strlen(name) <= NAME_MAX && strcmp(name, HUB_ONNX) != 0;
}

/* `seen` is a record of the names so far, since many tensors share a file. */
static weir_status download_once(hub_job *job, const char *prefix, const char *name,
                                 weir_value *seen)
{
    char path[PATH_MAX];
    if (strncmp(name, "./", 2) == 0)
        name += 2;
    if (!is_safe_name(name))
        return weir_fail(job->error, WEIR_INVALID,
                         "its ONNX file keeps weights in \"%s\", which is no plain name of a file "
                         "beside it; if you trust it, " HUB_WAY_OUT,
                         name);
    if (!hub_path(path, "%s%s", prefix, name) || !hub_has_file(job, path))
        return weir_fail(job->error, WEIR_INVALID,
                         "its ONNX file keeps weights in \"%s\", which the hub does not have; "
                         "export it again, " HUB_WAY_OUT,
                         name);
    if (weir_record_get(seen, name))
        return WEIR_OK;
    if (!weir_record_set(seen, name, weir_bool(true)))
        return weir_no_memory(job->error);
    return hub_download(job, path, name);
}

static weir_status download_named(hub_job *job, const char *prefix, const uint8_t *model,
                                  size_t size)
{
    weir_value *seen = weir_record();
    weir_status status = seen ? WEIR_OK : weir_no_memory(job->error);
    for (size_t offset = 0; status == WEIR_OK; offset += KEY_LENGTH) {
        char name[NAME_MAX + 2];
        const uint8_t *found = memmem(model + offset, size - offset, key, KEY_LENGTH);
        if (!found)
            break;
        offset = (size_t)(found - model);
        if (read_name(model, size, offset, name))
            status = download_once(job, prefix, name, seen);
    }
    weir_value_free(seen);
    return status;
}

weir_status hub_download_external_data(hub_job *job, const char *prefix)
{
    char path[PATH_MAX];
    int file = hub_path(path, "%s/" HUB_ONNX, job->staging) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    off_t size = file < 0 ? -1 : lseek(file, 0, SEEK_END);
    void *model = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    weir_status status = WEIR_OK;
    if (model != MAP_FAILED) {
        status = download_named(job, prefix, model, (size_t)size);
        munmap(model, (size_t)size);
    } else if (size != 0) {
        status = weir_fail(job->error, WEIR_FATAL, "cannot read %s: %m", path);
    }
    if (file >= 0)
        close(file);
    return status;
}
