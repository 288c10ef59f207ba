/* Checks of what a driver says about its device, and of its memory. */
#include <string.h>
#include <sys/param.h>

#include "bench.h"

void check_description(bench *on)
{
    const weir_opened_device *device = &on->subject->device;
    const weir_device_info *info = device->info;
    demand(on, info->name && *info->name, "the device has no name");
    demand(on, info->extensions, "its extensions are NULL, where \"\" would say none");
    demand(on, info->identity || !on->driver->save_program,
           "it saves programs, but has no identity to cache them by");
    demand(on, info->type == WEIR_CPU || info->type == WEIR_GPU || info->type == WEIR_ACCELERATOR,
           "its type is %d, and not one of the three", (int)info->type);
    demand(on, info->max_buffer && info->max_buffer <= info->memory,
           "its largest buffer is empty, or more than its memory");
    demand(on, !device->runs_programs || (info->compute_units && info->max_group_size),
           "it runs programs, but has no compute unit or no size of work-group");
    size_t count = device->index_in_platform;
    while (count < 1024 && on->driver->describe(device->platform, count))
        count++;
    demand(on, count < 1024, "`describe` gives no NULL past the last device");
}

/* Two at once, which must not overlap. */
void check_memory(bench *on)
{
    size_t most = MIN(MOST_WORDS, on->subject->device.info->max_buffer / sizeof(uint32_t));
    region *large = make_region(on, most, 1), *small = make_region(on, 1, 2);
    upload(on, large);
    upload(on, small);
    forget(on, large);
    forget(on, small);
    download(on, small);
    download(on, large);
    finish(on);
    for (size_t i = 0; i < large->count; i++)
        expect_word(on, large, i, pattern(1, i));
    expect_word(on, small, 0, pattern(2, 0));
}

/* A few bytes at odd places go each way, and their neighbours stay as they were. */
void check_offsets(bench *on)
{
    uint32_t expected[64], seen[64];
    region *region = make_region(on, 64, 1);
    upload(on, region);
    finish(on);
    memcpy(expected, region->words, sizeof expected);
    memset((char *)expected + 37, 0x5a, 101);
    forget(on, region);
    memset((char *)region->words + 37, 0x5a, 101);
    upload_bytes(on, region, 37, 101);
    forget(on, region);

    memcpy(seen, region->words, sizeof seen);
    memcpy((char *)seen + 3, (char *)expected + 3, 50);
    download_bytes(on, region, 3, 50);
    finish(on);
    for (size_t i = 0; i < region->count; i++)
        expect_word(on, region, i, seen[i]);
    download(on, region);
    finish(on);
    for (size_t i = 0; i < region->count; i++)
        expect_word(on, region, i, expected[i]);
}

/* The host and the device take turns at one block, and each sees what the other wrote. */
void check_zero_copy(bench *on)
{
    skip_unless(on, on->subject->device.info->zero_copy, "the device has memory of its own");
    region *shared = make_region(on, 4 * GROUP_SIZE, 0);
    for (uint32_t turn = 1; turn <= 3; turn++)
        round_trip(on, shared, shared->count, turn);
}

void check_pinning(bench *on)
{
    skip_unless(on, on->driver->pin, "the driver does not pin memory");
    skip_unless(on, !on->subject->device.info->zero_copy, "the device shares the host's memory");
    region through = *make_region(on, 1024, 0);
    void *host;
    weir_memory *pinned;
    if (!going(on) || !succeeded(on, on->driver->pin(on->context, through.count * sizeof(uint32_t),
                                                     &host, &pinned, &on->error)))
        return;
    through.words = host;
    for (size_t i = 0; i < through.count; i++)
        through.words[i] = pattern(1, i);
    upload(on, &through);
    forget(on, &through);
    download(on, &through);
    finish(on);
    for (size_t i = 0; i < through.count; i++)
        expect_word(on, &through, i, pattern(1, i));
    on->driver->release_memory(pinned);
}

static bool find_peer(const subject *own, subject *peer)
{
    weir_error ignored; /* another device's troubles are told in its own turn */
    weir_value *devices = NULL;
    weir_engine_devices(own->engine, &devices, &ignored);
    bool found = false;
    for (size_t i = 0; i < weir_count_of(devices) && !found; i++) {
        const char *plugin = weir_as_text(weir_record_get(weir_list_get(devices, i), "plugin"));
        *peer = (subject){own->engine, i, {.size = sizeof peer->device}};
        found = i != own->index && strcmp(plugin, own->device.driver->name) == 0 &&
                weir_engine_open_device(own->engine, i, &peer->device, &ignored) == WEIR_OK;
    }
    weir_value_free(devices);
    return found;
}

static void copy_from(bench *on, bench *other)
{
    region *from = make_region(other, 1024, 1), *to = make_region(on, 1024, 2);
    upload(other, from);
    finish(other);
    if (!going(on) || !going(other))
        return;
    weir_status status = on->driver->copy_from_peer(on->queue, to->memory, from->memory,
                                                    to->count * sizeof(uint32_t), NULL, &on->error);
    if (status == WEIR_DROPPED)
        skip_unless(on, false, "its peer is out of reach");
    else
        succeeded(on, status);
    download(on, to);
    finish(on);
    for (size_t i = 0; i < to->count; i++)
        expect_word(on, to, i, pattern(1, i));
}

void check_peer_copies(bench *on)
{
    subject peer;
    skip_unless(on, on->driver->copy_from_peer, "the driver does not copy between devices");
    skip_unless(on, going(on) && find_peer(on->subject, &peer), "the driver has no other device");
    if (!going(on))
        return;
    bench *other = bench_new(&peer, false);
    if (other)
        copy_from(on, other);
    bench_absorb(on, other);
}

void check_native_handles(bench *on)
{
    void *(*native)(weir_handle, void *) = on->driver->native;
    skip_unless(on, native, "the driver gives none");
    region *region = make_region(on, 1, 0);
    if (!native || !going(on))
        return;
    demand(on, native(WEIR_HANDLE_CONTEXT, on->context), "the context has no handle");
    demand(on, native(WEIR_HANDLE_QUEUE, on->queue), "a queue has no handle");
    demand(on, native(WEIR_HANDLE_MEMORY, region->memory), "memory has no handle");
}
