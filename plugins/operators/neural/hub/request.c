/* Requests to the hub over HTTP, and what their failures mean. */
#include <stdlib.h>
#include <string.h>

#include "pull.h"

enum {
    DEFAULT_PATIENCE = 30,
    MOST_PATIENCE = 24 * 60 * 60,
    MOST_REDIRECTS = 10,
};

typedef struct transfer {
    const hub_job *job;
    const hub_request *request;
} transfer;

static const char *setting(const char *name, const char *fallback)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : fallback;
}

static weir_status read_settings(hub_job *job)
{
    const char *endpoint = setting("HF_ENDPOINT", "https://huggingface.co");
    int length = (int)strlen(endpoint);
    while (length > 0 && endpoint[length - 1] == '/')
        length--;
    if (!hub_path(job->endpoint, "%.*s", length, endpoint) ||
        (strncmp(job->endpoint, "https://", 8) != 0 && strncmp(job->endpoint, "http://", 7) != 0))
        return weir_fail(job->error, WEIR_INVALID,
                         "HF_ENDPOINT must begin with https:// or http://, not be \"%s\"",
                         endpoint);
    if (strpbrk(setting("HF_TOKEN", ""), "\r\n"))
        return weir_fail(job->error, WEIR_INVALID, "HF_TOKEN has a line break in it; remove that");
    job->patience = strtol(setting("HF_HUB_DOWNLOAD_TIMEOUT", ""), NULL, 10);
    if (job->patience < 1)
        job->patience = DEFAULT_PATIENCE;
    if (job->patience > MOST_PATIENCE)
        job->patience = MOST_PATIENCE;
    return WEIR_OK;
}

bool hub_report(const hub_job *job, const hub_file *file, int64_t done)
{
    const hub_watcher *watcher = job->watcher;
    if (!watcher || !watcher->progress)
        return true;
    if (!file)
        return watcher->progress(watcher->user, job->name, 0, 0);
    return watcher->progress(watcher->user, file->name, (uint64_t)done, (uint64_t)file->size);
}

static int on_progress(void *user, curl_off_t expected, curl_off_t received, curl_off_t to_send,
                       curl_off_t sent)
{
    (void)expected, (void)to_send, (void)sent;
    const transfer *transfer = user;
    const hub_request *request = transfer->request;
    const hub_file *file = request->receive ? request->file : NULL;
    int64_t done = request->offset + received;
    return !hub_report(transfer->job, file, file && done > file->size ? file->size : done);
}

static size_t on_body(char *bytes, size_t size, size_t count, void *user)
{
    const hub_request *request = ((const transfer *)user)->request;
    return request->receive(request->user, bytes, size * count) ? size * count : 0;
}

static bool set_options(hub_job *job)
{
    CURL *curl = job->curl;
    const char *token = setting("HF_TOKEN", NULL);
    const char *authorities = setting("CURL_CA_BUNDLE", setting("SSL_CERT_FILE", NULL));
    const char *protocols = strncmp(job->endpoint, "https", 5) == 0 ? "https" : "http,https";
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, job->curl_message);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, job->patience);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, job->patience);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    /* libcurl drops the token on a redirect to another host, port or protocol. */
    if (token && (curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER) != CURLE_OK ||
                  curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token) != CURLE_OK))
        return false;
    return curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, protocols) == CURLE_OK &&
           curl_easy_setopt(curl, CURLOPT_USERAGENT, "weir/" PACKAGE_VERSION) == CURLE_OK &&
           (!authorities || curl_easy_setopt(curl, CURLOPT_CAINFO, authorities) == CURLE_OK);
}

weir_status hub_connect(hub_job *job)
{
    weir_status status = read_settings(job);
    if (status != WEIR_OK)
        return status;
    /* libcurl counts these calls, under a lock of its own. */
    if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK && !(job->curl = curl_easy_init()))
        curl_global_cleanup();
    if (!job->curl || !set_options(job))
        return weir_fail(job->error, WEIR_FATAL, "libcurl cannot be set up; " HUB_WAY_OUT);
    return WEIR_OK;
}

void hub_disconnect(hub_job *job)
{
    if (!job->curl)
        return;
    curl_easy_cleanup(job->curl);
    curl_global_cleanup();
}

static bool make_url(const hub_job *job, const hub_file *file, char url[PATH_MAX])
{
    if (!file)
        return hub_path(url, "%s/api/models/%s/revision/main?blobs=true", job->endpoint, job->name);
    if (!hub_path(url, "%s/%s/resolve/%s", job->endpoint, job->name, job->revision))
        return false;
    for (const char *part = file->path; *part; part += strspn(part, "/")) {
        char before[PATH_MAX];
        size_t length = strcspn(part, "/");
        char *escaped = curl_easy_escape(job->curl, part, (int)length);
        bool fits =
            escaped && hub_path(before, "%s", url) && hub_path(url, "%s/%s", before, escaped);
        curl_free(escaped);
        if (!fits)
            return false;
        part += length;
    }
    return true;
}

CURLcode hub_send(hub_job *job, const hub_request *request)
{
    char url[PATH_MAX];
    transfer transfer = {job, request};
    *job->curl_message = 0;
    if (!make_url(job, request->file, url))
        return CURLE_URL_MALFORMAT;
    curl_easy_setopt(job->curl, CURLOPT_NOBODY, (long)!request->receive);
    curl_easy_setopt(job->curl, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)request->offset);
    curl_easy_setopt(job->curl, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(job->curl, CURLOPT_XFERINFODATA, &transfer);
    CURLcode code = curl_easy_setopt(job->curl, CURLOPT_URL, url);
    return code == CURLE_OK ? curl_easy_perform(job->curl) : code;
}

static weir_status explain_refusal(hub_job *job)
{
    long answer = 0;
    curl_easy_getinfo(job->curl, CURLINFO_RESPONSE_CODE, &answer);
    const char *advice = NULL;
    if (answer == 401) /* also the hub's answer to a stranger when there is no such model */
        advice = "check the name, and for a private or gated model set a valid HF_TOKEN";
    else if (answer == 403)
        advice = "accept the model's terms on the hub and set HF_TOKEN";
    else if (answer == 404)
        advice = "check the name";
    if (!advice)
        return weir_fail(job->error, WEIR_FATAL,
                         "%s is not serving it (HTTP %ld); try again later, or " HUB_WAY_OUT,
                         job->endpoint, answer);
    return weir_fail(job->error, WEIR_INVALID, "%s %s (HTTP %ld); %s, or " HUB_WAY_OUT,
                     job->endpoint, answer == 404 ? "does not have it" : "refuses access", answer,
                     advice);
}

weir_status hub_explain(hub_job *job, CURLcode code)
{
    const char *cause = *job->curl_message ? job->curl_message : curl_easy_strerror(code);
    switch (code) {
    case CURLE_ABORTED_BY_CALLBACK:
        return weir_fail(job->error, WEIR_END, "stopped; the next pull goes on from here");
    case CURLE_OUT_OF_MEMORY:
        return weir_no_memory(job->error);
    case CURLE_HTTP_RETURNED_ERROR:
        return explain_refusal(job);
    case CURLE_OPERATION_TIMEDOUT:
        return weir_fail(job->error, WEIR_FATAL,
                         "%s sent nothing for %ld s; try again, or " HUB_WAY_OUT, job->endpoint,
                         job->patience);
    default:
        return weir_fail(job->error, WEIR_FATAL,
                         "cannot fetch it from %s (%s); check the network, or " HUB_WAY_OUT,
                         job->endpoint, cause);
    }
}
