/* What the hub says of a repository: its revision, its files, and which are the weights. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pull.h"

enum {
    LONGEST_DESCRIPTION = 32 << 20
};

static bool append(void *user, const char *bytes, size_t count)
{
    FILE *text = user;
    return ftell(text) < LONGEST_DESCRIPTION && fwrite(bytes, 1, count, text) == count;
}

/* Whether `text` is a SHA-1 or a SHA-256 followed by just `ending`. */
static bool is_hash(const char *text, const char *ending)
{
    size_t digits = text ? strspn(text, "0123456789abcdef") : 0;
    return (digits == 40 || digits == 64) && strcmp(text + digits, ending) == 0;
}

weir_status hub_describe(hub_job *job)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return weir_no_memory(job->error);
    CURLcode code = hub_send(job, &(hub_request){.receive = append, .user = stream});
    if (fclose(stream) == 0 && code == CURLE_OK)
        job->repository = weir_from_json(text, length);
    free(text);
    if (code != CURLE_OK && code != CURLE_WRITE_ERROR)
        return hub_explain(job, code);
    job->revision = weir_as_text(weir_record_get(job->repository, "sha"));
    if (!is_hash(job->revision, ""))
        return weir_fail(job->error, WEIR_FATAL,
                         "%s does not answer as a model hub does; check HF_ENDPOINT and any "
                         "proxy, or " HUB_WAY_OUT,
                         job->endpoint);
    return WEIR_OK;
}

static const char *path_of(const weir_value *entry)
{
    const char *path = weir_as_text(weir_record_get(entry, "rfilename"));
    return path ? path : "";
}

static const weir_value *find_entry(const hub_job *job, const char *path)
{
    const weir_value *entries = weir_record_get(job->repository, "siblings");
    for (size_t i = 0; i < weir_count_of(entries); i++)
        if (strcmp(path_of(weir_list_get(entries, i)), path) == 0)
            return weir_list_get(entries, i);
    return NULL;
}

bool hub_has_file(const hub_job *job, const char *path)
{
    return find_entry(job, path) != NULL;
}

/* Exporters mark reduced precision in a file's name. A path with ".." could ask for a file of
 * another repository or revision. */
static bool is_plain_onnx(const char *path)
{
    static const char *const marks[] = {"fp16",  "bf16", "int8", "int4",
                                        "quant", "_q4",  "_q8",  "bnb4"};
    const char *extension = strrchr(path, '.');
    if (!extension || strcmp(extension, ".onnx") != 0 || *path == '/' || strstr(path, ".."))
        return false;
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strcasestr(path, marks[i]))
            return false;
    return true;
}

static const char *choose_onnx(const hub_job *job, size_t *count)
{
    if (hub_has_file(job, HUB_ONNX))
        return HUB_ONNX;
    if (hub_has_file(job, "onnx/" HUB_ONNX))
        return "onnx/" HUB_ONNX;
    const char *found = NULL;
    const weir_value *entries = weir_record_get(job->repository, "siblings");
    for (size_t i = 0; i < weir_count_of(entries); i++) {
        const char *path = path_of(weir_list_get(entries, i));
        if (is_plain_onnx(path)) {
            found = path;
            ++*count;
        }
    }
    return *count == 1 ? found : NULL;
}

weir_status hub_choose_weights(hub_job *job, const char **path, const char **name)
{
    size_t count = 0;
    *name = HUB_ONNX;
    if ((*path = choose_onnx(job, &count)))
        return WEIR_OK;
    *path = *name = HUB_SAFETENSORS;
    if (hub_has_file(job, HUB_SAFETENSORS))
        return WEIR_OK;
    if (count)
        return weir_fail(job->error, WEIR_INVALID,
                         "it has %zu ONNX files and none is " HUB_ONNX "; choose one, " HUB_WAY_OUT,
                         count);
    return weir_fail(job->error, WEIR_INVALID,
                     "it has neither an fp32 ONNX file nor " HUB_SAFETENSORS
                     "; export it to ONNX, " HUB_WAY_OUT);
}

/* Of the hub's own answer, before any redirect. */
static const char *header(const hub_job *job, const char *name)
{
    struct curl_header *found;
    return curl_easy_header(job->curl, name, 0, CURLH_HEADER, 0, &found) == CURLHE_OK ? found->value
                                                                                      : NULL;
}

static weir_status describe_by_headers(hub_job *job, hub_file *file)
{
    CURLcode code = hub_send(job, &(hub_request){.file = file});
    if (code != CURLE_OK)
        return hub_explain(job, code);
    curl_off_t length = -1;
    curl_easy_getinfo(job->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (file->size < 0)
        file->size = length;
    /* The ETag of a redirect, or of the store that it leads to, is no hash of the file. */
    const char *tag = header(job, "X-Linked-ETag");
    if (!tag && !header(job, "Location"))
        tag = header(job, "ETag");
    if (tag && (tag = strchr(tag, '"')) && is_hash(tag + 1, "\""))
        snprintf(file->checksum, sizeof file->checksum, "%.*s", (int)strlen(tag) - 2, tag + 1);
    if (file->size < 0)
        return weir_fail(job->error, WEIR_FATAL,
                         "%s does not tell its size; check HF_ENDPOINT, or " HUB_WAY_OUT,
                         job->endpoint);
    return WEIR_OK;
}

weir_status hub_describe_file(hub_job *job, hub_file *file)
{
    const weir_value *entry = find_entry(job, file->path);
    const weir_value *size = weir_record_get(entry, "size"), *large = weir_record_get(entry, "lfs");
    /* The blob of a large file is only a pointer to it. */
    const char *checksum =
        weir_as_text(weir_type_of(large) == WEIR_VALUE_RECORD ? weir_record_get(large, "sha256")
                                                              : weir_record_get(entry, "blobId"));
    file->size = weir_type_of(size) == WEIR_VALUE_INT ? weir_as_int(size) : -1;
    snprintf(file->checksum, sizeof file->checksum, "%s", is_hash(checksum, "") ? checksum : "");
    /* Mirrors may list only names. */
    return file->size >= 0 && *file->checksum ? WEIR_OK : describe_by_headers(job, file);
}
