/* Finding cards, and opening them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda.h"
#include "dialect/translate.h"

enum {
    MOST_CARDS = 32
};

typedef struct card {
    cu_device device;
    int architecture; /* such as 86, for a compute capability of 8.6 */
    weir_device_info info;
    char name[256], identity[384];
} card;

struct weir_platform {
    libcuda api;
    int version; /* of the newest CUDA that the driver runs, such as 12040 */
    card cards[MOST_CARDS];
    size_t count;
};

static int attribute(const libcuda *api, const card *card, cu_attribute which)
{
    int value = 0;
    api->cuDeviceGetAttribute(&value, which, card->device);
    return value;
}

/* The identity leaves NVRTC out, so that a run from the cache need not load it. */
static void describe(const libcuda *api, int version, card *card)
{
    char name[sizeof card->name] = "";
    size_t memory = 0;
    api->cuDeviceTotalMem(&memory, card->device);
    api->cuDeviceGetName(name, sizeof name - 1, card->device);
    memcpy(card->name, name, sizeof name);
    card->architecture =
        10 * attribute(api, card, CU_CAPABILITY_MAJOR) + attribute(api, card, CU_CAPABILITY_MINOR);
    snprintf(card->identity, sizeof card->identity, "%s; sm_%d; CUDA %d.%d; prelude %s-%08x", name,
             card->architecture, version / 1000, version % 1000 / 10, PACKAGE_VERSION,
             prelude_checksum());
    card->info = (weir_device_info){
        .size = sizeof card->info,
        .name = card->name,
        .identity = card->identity,
        .extensions = PRELUDE_EXTENSIONS,
        .type = WEIR_GPU,
        .compiles = true,
        .memory = memory,
        .max_buffer = memory / 4, /* as through OpenCL; a step needs several at once */
        .local_memory = (uint64_t)attribute(api, card, CU_SHARED_MEMORY),
        .compute_units = (uint32_t)attribute(api, card, CU_MULTIPROCESSORS),
        .max_group_size = (uint32_t)attribute(api, card, CU_GROUP_SIZE),
    };
    api->cuDeviceGetUuid(card->info.uuid, card->device);
}

static weir_status find_cards(weir_platform *platform, weir_error *error)
{
    const libcuda *api = &platform->api;
    cu_result code = api->cuInit(0);
    if (code != CU_NO_DEVICE && cuda_check(api, code, "cuInit", error) != WEIR_OK)
        return weir_error_prefix(error, "NVIDIA's driver does not start: ");
    int count = 0;
    api->cuDriverGetVersion(&platform->version);
    api->cuDeviceGetCount(&count);
    for (int i = 0; i < count && platform->count < MOST_CARDS; i++) {
        card *card = &platform->cards[platform->count];
        if (api->cuDeviceGet(&card->device, i) != CU_SUCCESS)
            continue;
        describe(api, platform->version, card);
        platform->count++;
    }
    if (platform->count)
        return WEIR_OK;
    return weir_fail(error, WEIR_FATAL,
                     "NVIDIA's driver finds no card; see nvidia-smi and CUDA_VISIBLE_DEVICES");
}

weir_status cuda_start(weir_platform **started, weir_error *error)
{
    weir_platform *platform = calloc(1, sizeof *platform);
    if (!platform)
        return weir_no_memory(error);
    weir_status status = cuda_load(&platform->api, error);
    if (status == WEIR_OK)
        status = find_cards(platform, error);
    if (status == WEIR_OK)
        *started = platform;
    else
        free(platform);
    return status;
}

void cuda_stop(weir_platform *platform)
{
    free(platform);
}

const weir_device_info *cuda_describe(weir_platform *platform, size_t index)
{
    return index < platform->count ? &platform->cards[index].info : NULL;
}

/* The primary context is the one that a program which embeds Weir uses too. */
weir_status cuda_open(weir_platform *platform, size_t index, weir_context **opened,
                      weir_error *error)
{
    const card *card = &platform->cards[index];
    weir_context *context = calloc(1, sizeof *context);
    if (!context)
        return weir_no_memory(error);
    context->api = &platform->api;
    context->device = card->device;
    context->info = &card->info;
    cu_result code = context->api->cuDevicePrimaryCtxRetain(&context->context, card->device);
    if (code != CU_SUCCESS) {
        free(context);
        return cuda_check(&platform->api, code, "cuDevicePrimaryCtxRetain", error);
    }
    compiler_init(&context->compiler, card->architecture, platform->version / 1000);
    *opened = context;
    return WEIR_OK;
}

void cuda_close(weir_context *context)
{
    compiler_destroy(&context->compiler);
    context->api->cuDevicePrimaryCtxRelease(context->device);
    free(context);
}
