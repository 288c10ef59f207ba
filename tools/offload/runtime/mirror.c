/* The device's copies of the program's memory, found by address.
 *
 * The addresses that a loop may touch can reach beyond those that it does, and beyond the array. So
 * they are read by the system, which tells of an unmapped page instead of crashing, and only bytes
 * that the device has changed are ever written back. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "inside.h"

enum {
    ALIGNMENT = 128, /* a copy keeps that of its original */
    PIECE = 4 << 20, /* of a download */
};

typedef struct mirror {
    struct mirror *next;
    offload_range addresses;
    weir_memory *memory;
    void *shared; /* the memory itself, where the device uses the host's */
    char *before; /* the bytes as they were sent */
    bool is_changed;
} mirror;

static offload_device *const device = &offload_the_device;
static mirror *mirrors;

static long length_of(const mirror *copy)
{
    return copy->addresses.high - copy->addresses.low + 1;
}

static long lead_of(const mirror *copy)
{
    return copy->addresses.low & (ALIGNMENT - 1);
}

static char *at(long address)
{
    return (char *)address; /* NOLINT(performance-no-int-to-ptr): ranges are of addresses */
}

/* For a sandbox that forbids the direct way. */
static long copy_through_file(void *to, const void *from, long bytes)
{
    int file = LIBC(memfd_create)("offload", MFD_CLOEXEC);
    if (file < 0)
        return -1;
    /* As a bare system call, which ASan does not check. */
    long got = LIBC(syscall)(SYS_write, file, from, bytes < PIECE ? bytes : PIECE);
    got = got > 0 ? LIBC(pread)(file, to, (size_t)got, 0) : got;
    int cause = errno;
    LIBC(close)(file);
    errno = cause;
    return got;
}

bool offload_peek(void *to, long address, long bytes)
{
    for (long done = 0, got; done < bytes; done += got) {
        struct iovec here = {(char *)to + done, (size_t)(bytes - done)};
        struct iovec there = {at(address + done), here.iov_len};
        if ((got = LIBC(process_vm_readv)(LIBC(getpid)(), &here, 1, &there, 1, 0)) < 0 &&
            errno != EFAULT)
            got = copy_through_file(here.iov_base, there.iov_base, bytes - done);
        if (got > 0)
            continue;
        if (errno != EFAULT)
            return false;
        got = PAGE - ((address + done) & (PAGE - 1));
        got = got < bytes - done ? got : bytes - done;
        memset(here.iov_base, 0, (size_t)got);
    }
    return true;
}

static void write_changed_bytes(char *to, const char *before, const char *after, long bytes)
{
    for (long i = 0; i < bytes; i++)
        if (before[i] != after[i])
            to[i] = after[i];
}

/* A word at a time where every byte of it has changed, or none. */
static void write_changes(char *to, const char *before, const char *after, long bytes)
{
    const uint64_t ones = UINT64_MAX / 255;
    long done = 0;
    for (uint64_t old, new; done + 8 <= bytes; done += 8) {
        memcpy(&old, before + done, 8);
        memcpy(&new, after + done, 8);
        uint64_t change = old ^ new;
        if (!((change - ones) & ~change & ones << 7)) {
            memcpy(to + done, &new, 8);
            continue;
        }
        /* Without a branch for each byte, which would be guessed wrong. */
        for (char unused, i = 0; change && i < 8; i++)
            *(before[done + i] != after[done + i] ? to + done + i : &unused) = after[done + i];
    }
    write_changed_bytes(to + done, before + done, after + done, bytes - done);
}

static bool download(const mirror *copy)
{
    static char *piece;
    if (!piece && !(piece = offload_pages(PIECE)))
        return offload_went_well(weir_no_memory(&device->error));
    for (long done = 0, length = length_of(copy); done < length; done += PIECE) {
        long bytes = length - done < PIECE ? length - done : PIECE, offset = lead_of(copy) + done;
        char *after = copy->shared ? (char *)copy->shared + offset : piece;
        if (!offload_went_well(device->opened.driver->download(device->queue, after, copy->memory,
                                                               (size_t)offset, (size_t)bytes, NULL,
                                                               &device->error)) ||
            !offload_finish())
            return false;
        write_changes(at(copy->addresses.low + done), copy->before + done, after, bytes);
        device->bytes_down += (unsigned long)bytes;
    }
    return true;
}

static void drop(mirror **link)
{
    mirror *copy = *link;
    *link = copy->next;
    offload_free(copy->memory, copy->shared);
    free(copy->before);
    free(copy);
}

static void retire(mirror **link)
{
    bool works = offload_finish() && !device->has_failed;
    if ((*link)->is_changed && !(works && download(*link))) {
        fprintf(stderr, "results were lost on the device: %s; set WEIR_DEVICE=none to do without\n",
                device->error.message);
        offload_drop_mirrors();
        exit(WEIR_FATAL);
    }
    drop(link);
}

static bool fill(mirror *copy)
{
    size_t bytes = (size_t)length_of(copy), lead = (size_t)lead_of(copy);
    if (!(copy->memory = offload_allocate(lead + bytes, &copy->shared)) ||
        !(copy->before = offload_pages(bytes)) ||
        !offload_peek(copy->before, copy->addresses.low, (long)bytes))
        return false;
    const void *from =
        copy->shared ? memcpy((char *)copy->shared + lead, copy->before, bytes) : copy->before;
    device->bytes_up += bytes;
    /* Some drivers find only now that there is no room, which spoils nothing else. */
    weir_error error;
    weir_status status =
        device->opened.driver->upload(device->queue, copy->memory, lead, from, bytes, NULL, &error);
    if (status == WEIR_OK || error.reason == WEIR_REASON_NO_MEMORY)
        return status == WEIR_OK;
    device->error = error;
    return offload_went_well(status);
}

static mirror *holder_of(offload_range addresses)
{
    mirror *copy = mirrors;
    while (copy && !offload_fits(addresses, copy->addresses))
        copy = copy->next;
    return copy;
}

bool offload_mirror(offload_range addresses)
{
    if (offload_is_empty(addresses) || holder_of(addresses))
        return true;
    for (mirror **link = &mirrors; *link;) {
        if (!offload_meet((*link)->addresses, addresses)) {
            link = &(*link)->next;
            continue;
        }
        addresses = offload_either(addresses, (*link)->addresses);
        retire(link);
    }
    mirror *copy = calloc(1, sizeof *copy);
    if (!copy)
        return false;
    *copy = (mirror){.next = mirrors, .addresses = addresses};
    mirrors = copy;
    if (fill(copy))
        return true;
    drop(&mirrors);
    return false;
}

void offload_bind(offload_array *array)
{
    mirror *copy = offload_is_empty(array->addresses) ? NULL : holder_of(array->addresses);
    if (!copy)
        return;
    copy->is_changed |= array->is_written;
    array->memory = copy->memory;
    array->shift = (long)array->base - copy->addresses.low + lead_of(copy);
}

bool offload_is_mirrored(offload_range addresses, bool changed)
{
    for (const mirror *copy = mirrors; copy; copy = copy->next)
        if (offload_meet(copy->addresses, addresses) && (copy->is_changed || !changed))
            return true;
    return false;
}

void offload_bring_home(void)
{
    while (mirrors)
        retire(&mirrors);
}

void offload_drop_mirrors(void)
{
    while (mirrors)
        drop(&mirrors);
}
