/* Checking a downloaded file against the hub's checksum. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <openssl/evp.h>

#include "pull.h"

enum {
    SHA1_DIGITS = 40
};

static bool begin(EVP_MD_CTX *context, const hub_file *file)
{
    if (strlen(file->checksum) != SHA1_DIGITS)
        return EVP_DigestInit_ex(context, EVP_sha256(), NULL);
    char header[32]; /* git hashes this before the content, with its terminator */
    int length = snprintf(header, sizeof header, "blob %" PRId64, file->size);
    return EVP_DigestInit_ex(context, EVP_sha1(), NULL) &&
           EVP_DigestUpdate(context, header, (size_t)length + 1);
}

static bool finish(EVP_MD_CTX *context, char text[HUB_HASH_SIZE])
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length;
    if (!EVP_DigestFinal_ex(context, digest, &length))
        return false;
    for (size_t i = 0; i < length && 2 * i + 2 < HUB_HASH_SIZE; i++)
        snprintf(text + 2 * i, 3, "%02x", digest[i]);
    return true;
}

static weir_status compute(hub_job *job, const hub_file *file, int descriptor, EVP_MD_CTX *context,
                           char checksum[HUB_HASH_SIZE])
{
    char block[1 << 16];
    bool working = begin(context, file);
    off_t offset = 0;
    for (ssize_t count; working && (count = pread(descriptor, block, sizeof block, offset));) {
        if (count < 0)
            return weir_fail(job->error, WEIR_FATAL, "cannot read it back from %s: %m",
                             job->staging);
        if (!hub_report(job, file, file->size))
            return hub_explain(job, CURLE_ABORTED_BY_CALLBACK);
        working = EVP_DigestUpdate(context, block, (size_t)count);
        offset += count;
    }
    if (!working || !finish(context, checksum))
        return weir_fail(job->error, WEIR_FATAL,
                         "OpenSSL cannot compute its checksum; " HUB_WAY_OUT);
    return WEIR_OK;
}

weir_status hub_check(hub_job *job, const hub_file *file, int descriptor, bool *intact)
{
    *intact = lseek(descriptor, 0, SEEK_END) == file->size;
    if (!*intact || !*file->checksum)
        return WEIR_OK;
    char checksum[HUB_HASH_SIZE] = "";
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (!context)
        return weir_no_memory(job->error);
    weir_status status = compute(job, file, descriptor, context, checksum);
    EVP_MD_CTX_free(context);
    *intact = strcmp(checksum, file->checksum) == 0;
    return status;
}
