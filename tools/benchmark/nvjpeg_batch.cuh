/* The nvJPEG peer's work on one batch of files: reading, decoding, toning, encoding, writing. */
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include <nvjpeg.h>

#include "nvjpeg_sepia.cuh"

enum {
    ENCODERS = 8, /* in flight for each thread; each holds several times a picture's size */
    QUALITY = 90
};

enum route {
    HARDWARE,
    GPU,
    SINGLE
};

struct settings {
    bool tones;
    nvjpegOutputFormat_t layout;
    int batch_size;
    int input, output; /* open folders */
};

/* It only grows, so the steady state allocates nothing. */
struct buffer {
    unsigned char *bytes;
    size_t size;
};

struct encoder {
    nvjpegEncoderState_t state;
    nvjpegEncoderParams_t parameters;
    buffer file;
    size_t length;
};

/* Nothing in a batch is touched between start_batch and finish_batch, as the device may be using
 * it. Stream order would not do: the hardware engines do not wait for earlier work in a stream. */
struct batch {
    int count; /* files to keep; the other places are decoded too, and dropped */
    const char *names[MOST_PICTURES];
    const unsigned char *files[MOST_PICTURES];
    size_t lengths[MOST_PICTURES];
    picture_list pictures;
    nvjpegImage_t planes[MOST_PICTURES];
    buffer compressed, pixels;
    cudaStream_t stream;
    nvjpegJpegState_t states[MOST_PICTURES]; /* the batched routes have only the first */
    nvjpegJpegStream_t parsed[MOST_PICTURES];
};

/* A thread shares no nvJPEG object, so it waits for no lock in one. */
struct worker {
    route way;
    bool warm;
    nvjpegHandle_t handle, batched_handle;
    nvjpegJpegDecoder_t decoder;
    nvjpegDecodeParams_t parameters;
    encoder encoders[ENCODERS];
    batch batches[2];
};

static settings job;

/* Failures leave by _exit, because exit would tear CUDA down under the other threads. */
static void require(bool condition, const char *subject)
{
    if (!condition) {
        perror(subject);
        _exit(1);
    }
}

static void check(int status, const char *call)
{
    if (status) {
        fprintf(stderr, "status %d from %s (CUDA says: %s)\n", status, call,
                cudaGetErrorString(cudaGetLastError()));
        _exit(1);
    }
}

#define CHECK(call) check(call, #call)

static void reserve(buffer *room, size_t size, cudaMemoryType where)
{
    if (size <= room->size)
        return;
    bool pinned = where == cudaMemoryTypeHost;
    if (room->bytes)
        CHECK(pinned ? cudaFreeHost(room->bytes) : cudaFree(room->bytes));
    room->size = round_up(size + size / 4, 4096);
    CHECK(pinned ? cudaMallocHost(&room->bytes, room->size) : cudaMalloc(&room->bytes, room->size));
}

/* Packs files into pinned memory, without a call to ask each one's size. False if they overflow. */
static bool try_reading(batch *work, int count)
{
    size_t used = 0;
    for (int index = 0; index < count; index++) {
        size_t room = work->compressed.size - used;
        int file = openat(job.input, work->names[index], O_RDONLY);
        ssize_t length = file < 0 ? -1 : read(file, work->compressed.bytes + used, room);
        require(length >= 0 && close(file) == 0, work->names[index]);
        if ((size_t)length == room)
            return false;
        work->files[index] = work->compressed.bytes + used;
        work->lengths[index] = length;
        used += round_up(length, 256);
    }
    return true;
}

static void read_files(nvjpegHandle_t handle, batch *work, int count)
{
    while (!try_reading(work, count))
        reserve(&work->compressed, work->compressed.size + 1, cudaMemoryTypeHost);
    for (int index = 0; index < count; index++) {
        int components, widths[NVJPEG_MAX_COMPONENT], heights[NVJPEG_MAX_COMPONENT];
        nvjpegChromaSubsampling_t subsampling;
        if (nvjpegGetImageInfo(handle, work->files[index], work->lengths[index], &components,
                               &subsampling, widths, heights) ||
            subsampling != NVJPEG_CSS_420) {
            fprintf(stderr, "%s: not a 4:2:0 JPEG file\n", work->names[index]);
            _exit(1);
        }
        work->pictures.at[index] = {NULL, widths[0], heights[0]};
    }
}

static nvjpegImage_t planes_of(picture image)
{
    unsigned char *first = image.pixels;
    size_t pitch = pitch_of(image), plane = plane_size(image);
    if (job.layout == NVJPEG_OUTPUT_YUV)
        return {{first, first + plane, first + plane + plane / 4}, {pitch, pitch / 2, pitch / 2}};
    if (job.layout == NVJPEG_OUTPUT_RGB)
        return {{first, first + plane, first + 2 * plane}, {pitch, pitch, pitch}};
    return {{first}, {3 * pitch}};
}

static void place_pictures(batch *work)
{
    size_t starts[MOST_PICTURES], size = 0;
    for (int index = 0; index < job.batch_size; index++) {
        starts[index] = size;
        size +=
            3 * plane_size(work->pictures.at[index]) / (job.layout == NVJPEG_OUTPUT_YUV ? 2 : 1);
    }
    reserve(&work->pixels, size, cudaMemoryTypeDevice);
    for (int index = 0; index < job.batch_size; index++) {
        work->pictures.at[index].pixels = work->pixels.bytes + starts[index];
        work->planes[index] = planes_of(work->pictures.at[index]);
    }
}

static void decode_singly(worker *self, batch *work, int index)
{
    nvjpegHandle_t handle = self->handle;
    nvjpegJpegState_t state = work->states[index];
    nvjpegJpegStream_t parsed = work->parsed[index];
    CHECK(nvjpegJpegStreamParse(handle, work->files[index], work->lengths[index], 0, 0, parsed));
    CHECK(nvjpegDecodeJpegHost(handle, self->decoder, state, self->parameters, parsed));
    CHECK(nvjpegDecodeJpegTransferToDevice(handle, self->decoder, state, parsed, work->stream));
    CHECK(nvjpegDecodeJpegDevice(handle, self->decoder, state, &work->planes[index], work->stream));
}

static void start_batch(worker *self, batch *work)
{
    read_files(self->handle, work, job.batch_size);
    place_pictures(work);
    if (self->way == SINGLE)
        for (int index = 0; index < work->count; index++)
            decode_singly(self, work, index);
    else
        CHECK(nvjpegDecodeBatched(self->batched_handle, work->states[0], work->files, work->lengths,
                                  work->planes, work->stream));
}

static void tone(batch *work)
{
    void *arguments[] = {&work->pictures};
    CHECK(cudaLaunchKernel(job.layout == NVJPEG_OUTPUT_YUV ? tone_ycbcr : tone_rgb,
                           dim3(PICTURE_BLOCKS, work->count), dim3(BLOCK_THREADS), arguments, 0,
                           work->stream));
}

static void encode(worker *self, encoder *coder, batch *work, int index)
{
    picture image = work->pictures.at[index];
    if (job.layout == NVJPEG_OUTPUT_YUV)
        CHECK(nvjpegEncodeYUV(self->handle, coder->state, coder->parameters, &work->planes[index],
                              NVJPEG_CSS_420, image.width, image.height, work->stream));
    else
        CHECK(nvjpegEncodeImage(self->handle, coder->state, coder->parameters, &work->planes[index],
                                NVJPEG_INPUT_RGB, image.width, image.height, work->stream));
}

static void retrieve(worker *self, encoder *coder, cudaStream_t stream)
{
    CHECK(nvjpegEncodeRetrieveBitstream(self->handle, coder->state, NULL, &coder->length, stream));
    reserve(&coder->file, coder->length, cudaMemoryTypeHost);
    CHECK(nvjpegEncodeRetrieveBitstream(self->handle, coder->state, coder->file.bytes,
                                        &coder->length, stream));
}

static void write_file(const char *name, const encoder *coder)
{
    int file = openat(job.output, name, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    require(file >= 0, name);
    require(write(file, coder->file.bytes, coder->length) == (ssize_t)coder->length, name);
    require(close(file) == 0, name);
}

static void finish_batch(worker *self, batch *work)
{
    if (!job.tones) {
        CHECK(cudaStreamSynchronize(work->stream));
        return;
    }
    tone(work);
    for (int first = 0; first < work->count; first += ENCODERS) {
        int count = min(work->count - first, (int)ENCODERS);
        for (int index = 0; index < count; index++)
            encode(self, &self->encoders[index], work, first + index);
        CHECK(cudaStreamSynchronize(work->stream));
        for (int index = 0; index < count; index++)
            retrieve(self, &self->encoders[index], work->stream);
        CHECK(cudaStreamSynchronize(work->stream));
        for (int index = 0; self->warm && index < count; index++)
            write_file(work->names[first + index], &self->encoders[index]);
    }
}
