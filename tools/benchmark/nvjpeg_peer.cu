/* The nvJPEG peer: a folder of baseline 4:2:0 JPEG files through NVIDIA's codec, at its fastest.
 *
 * Usage: nvjpeg-peer MODE BACKEND THREADS BATCH IN OUT
 * Build: nvcc -O3 -arch=native -o nvjpeg-peer nvjpeg_peer.cu -lnvjpeg
 *
 * MODE     sepia          decode to RGB, tone, encode as 4:2:0 at quality 90, write to OUT
 *          sepia-fused    the same, with both colour conversions inside the toning kernel
 *          decode         decode to interleaved RGB in device memory; OUT is ignored
 *          decode-planar  the same, to planes
 * BACKEND  hardware       batches on the JPEG engines
 *          gpu            batches in CUDA; Huffman decoding stays on the host unless BATCH > 50
 *          single         a picture a call, with Huffman decoding in CUDA
 *          both           a quarter of the threads as hardware, the others as gpu
 *          both-single    a quarter of the threads as hardware, the others as single
 *
 * It prints two lines of seconds since the epoch: when every thread is warm, and when the last file
 * is done. The exit status is 2 for wrong usage, and 3 if the backend is not available. */
#include <atomic>
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "nvjpeg_batch.cuh"

enum {
    MOST_THREADS = 256,
    SURVEYED_FILES = 64,
    PIXEL_COST = 12 /* bytes of device memory for a pixel in flight: an estimate, with nvJPEG's */
};

static const struct mode {
    const char *name;
    bool tones;
    nvjpegOutputFormat_t layout;
} modes[] = {
    {"sepia", true, NVJPEG_OUTPUT_RGB},
    {"sepia-fused", true, NVJPEG_OUTPUT_YUV},
    {"decode", false, NVJPEG_OUTPUT_RGBI},
    {"decode-planar", false, NVJPEG_OUTPUT_RGB},
    {},
};

static const struct backend {
    const char *name;
    route quarter, others;
} backends[] = {
    {"hardware", HARDWARE, HARDWARE},  {"gpu", GPU, GPU},
    {"single", SINGLE, SINGLE},        {"both", HARDWARE, GPU},
    {"both-single", HARDWARE, SINGLE}, {}, /* a null name ends the table */
};

static struct dirent **entries;
static int file_count;
static std::atomic<int> next_file;
static pthread_barrier_t barrier;

/* Warming up on these two grows every buffer, nvJPEG's too, to its final size. */
static struct sample {
    const char *name;
    size_t length;
    picture image;
} longest, largest;

static void survey(void)
{
    static batch work;
    nvjpegHandle_t handle;
    CHECK(nvjpegCreateSimple(&handle));
    reserve(&work.compressed, 1 << 20, cudaMemoryTypeHost);
    for (int index = 0; index < file_count && index < SURVEYED_FILES; index++) {
        work.names[0] = entries[index]->d_name;
        read_files(handle, &work, 1);
        sample file = {work.names[0], work.lengths[0], work.pictures.at[0]};
        if (file.length > longest.length)
            longest = file;
        if ((long)file.image.width * file.image.height >
            (long)largest.image.width * largest.image.height)
            largest = file;
    }
    CHECK(nvjpegDestroy(handle));
}

/* So that one list of settings can be swept over small and large pictures. */
static void fit_batch_to_memory(int threads)
{
    size_t available, total;
    CHECK(cudaMemGetInfo(&available, &total));
    long pictures = available / threads / (PIXEL_COST * plane_size(largest.image));
    long fitting = max(1L, (pictures - (job.tones ? ENCODERS : 0)) / 2);
    if (fitting < job.batch_size) {
        job.batch_size = fitting;
        fprintf(stderr, "BATCH is cut to %d to fit the device's memory\n", job.batch_size);
    }
}

static void open_single_decoder(worker *self)
{
    CHECK(nvjpegDecoderCreate(self->handle, NVJPEG_BACKEND_GPU_HYBRID, &self->decoder));
    CHECK(nvjpegDecodeParamsCreate(self->handle, &self->parameters));
    CHECK(nvjpegDecodeParamsSetOutputFormat(self->parameters, job.layout));
    for (batch &work : self->batches) {
        for (int index = 0; index < job.batch_size; index++) {
            nvjpegBufferPinned_t pinned;
            nvjpegBufferDevice_t device;
            CHECK(nvjpegJpegStreamCreate(self->handle, &work.parsed[index]));
            CHECK(nvjpegDecoderStateCreate(self->handle, self->decoder, &work.states[index]));
            CHECK(nvjpegBufferPinnedCreate(self->handle, NULL, &pinned));
            CHECK(nvjpegBufferDeviceCreate(self->handle, NULL, &device));
            CHECK(nvjpegStateAttachPinnedBuffer(work.states[index], pinned));
            CHECK(nvjpegStateAttachDeviceBuffer(work.states[index], device));
        }
    }
}

static void open_batched_decoder(worker *self)
{
    nvjpegBackend_t kind = self->way == GPU ? NVJPEG_BACKEND_GPU_HYBRID : NVJPEG_BACKEND_HARDWARE;
    CHECK(nvjpegCreateEx(kind, NULL, NULL, NVJPEG_FLAGS_DEFAULT, &self->batched_handle));
    nvjpegHandle_t handle = self->batched_handle;
    for (batch &work : self->batches) {
        CHECK(nvjpegJpegStateCreate(handle, &work.states[0]));
        if (self->way == HARDWARE)
            CHECK(nvjpegDecodeBatchedPreAllocate(handle, work.states[0], job.batch_size,
                                                 largest.image.width, largest.image.height,
                                                 NVJPEG_CSS_420, job.layout));
        CHECK(nvjpegDecodeBatchedInitialize(handle, work.states[0], job.batch_size, 1, job.layout));
    }
}

static void open_encoders(worker *self)
{
    cudaStream_t stream = self->batches[0].stream;
    for (encoder &coder : self->encoders) {
        CHECK(nvjpegEncoderStateCreate(self->handle, &coder.state, stream));
        CHECK(nvjpegEncoderParamsCreate(self->handle, &coder.parameters, stream));
        CHECK(
            nvjpegEncoderParamsSetEncoding(coder.parameters, NVJPEG_ENCODING_BASELINE_DCT, stream));
        CHECK(nvjpegEncoderParamsSetQuality(coder.parameters, QUALITY, stream));
        CHECK(nvjpegEncoderParamsSetOptimizedHuffman(coder.parameters, 0, stream));
        CHECK(nvjpegEncoderParamsSetSamplingFactors(coder.parameters, NVJPEG_CSS_420, stream));
    }
    CHECK(cudaStreamSynchronize(stream));
}

static void open_worker(worker *self)
{
    CHECK(cudaSetDevice(0));
    CHECK(nvjpegCreateSimple(&self->handle));
    for (batch &work : self->batches) {
        CHECK(cudaStreamCreateWithFlags(&work.stream, cudaStreamNonBlocking));
        reserve(&work.compressed, job.batch_size * longest.length, cudaMemoryTypeHost);
    }
    if (self->way == SINGLE)
        open_single_decoder(self);
    else
        open_batched_decoder(self);
    if (job.tones)
        open_encoders(self);
}

/* Runs a batch of copies of one file, or without a name, of the folder's first files. */
static void rehearse(worker *self, batch *work, const char *name)
{
    work->count = job.batch_size;
    for (int index = 0; index < job.batch_size; index++)
        work->names[index] = name ? name : entries[index % file_count]->d_name;
    start_batch(self, work);
    finish_batch(self, work);
}

static void warm_up(worker *self)
{
    for (batch &work : self->batches) {
        if (largest.image.width != longest.image.width ||
            largest.image.height != longest.image.height)
            rehearse(self, &work, largest.name);
        rehearse(self, &work, longest.name);
    }
    rehearse(self, &self->batches[0], NULL); /* other shapes may load other kernels */
    self->warm = true;
}

/* The last batch is filled up with repeats: a short one would need the decoder set up again, and
 * could fall back to Huffman decoding on the host. */
static bool claim_files(batch *work)
{
    int first = next_file.fetch_add(job.batch_size);
    work->count = min(file_count - first, job.batch_size);
    for (int index = 0; work->count > 0 && index < job.batch_size; index++)
        work->names[index] = entries[first + index % work->count]->d_name;
    return work->count > 0;
}

static void meet(void)
{
    pthread_barrier_wait(&barrier);
}

/* Two batches take turns, so the device decodes one while the other is written and refilled. */
static void *run_worker(void *argument)
{
    worker *self = (worker *)argument;
    open_worker(self);
    warm_up(self);
    meet(); /* all are warm */
    meet(); /* the clock runs */
    batch *pending = NULL;
    for (int turn = 0; claim_files(&self->batches[turn]); turn ^= 1) {
        start_batch(self, &self->batches[turn]);
        if (pending)
            finish_batch(self, pending);
        pending = &self->batches[turn];
    }
    if (pending)
        finish_batch(self, pending);
    meet(); /* all are done */
    return NULL;
}

static void print_time(void)
{
    struct timespec now;
    require(clock_gettime(CLOCK_REALTIME, &now) == 0, "clock_gettime");
    printf("%ld.%09ld\n", now.tv_sec, now.tv_nsec);
    require(fflush(stdout) == 0, "standard output");
}

static void run(const backend *choice, int threads)
{
    worker *workers = (worker *)calloc(threads, sizeof *workers);
    require(workers, "calloc");
    CHECK(pthread_barrier_init(&barrier, NULL, threads + 1));
    for (int index = 0; index < threads; index++) {
        pthread_t thread;
        workers[index].way = index % 4 == 0 ? choice->quarter : choice->others;
        CHECK(pthread_create(&thread, NULL, run_worker, &workers[index]));
    }
    meet();
    print_time();
    meet();
    meet();
    print_time();
}

static void open_device(const backend *choice, int threads)
{
    /* With the default of 8 queues, unrelated streams wait for one another. */
    require(setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0) == 0, "setenv");
    cpu_set_t cores;
    require(sched_getaffinity(0, sizeof cores, &cores) == 0, "sched_getaffinity");
    bool spins = threads <= CPU_COUNT(&cores);
    cudaError_t error = cudaSetDevice(0);
    if (error) {
        fprintf(stderr, "%s is not available: %s\n", choice->name, cudaGetErrorString(error));
        _exit(3);
    }
    CHECK(cudaSetDeviceFlags(spins ? cudaDeviceScheduleSpin : cudaDeviceScheduleBlockingSync));
    if (choice->quarter != HARDWARE)
        return;
    nvjpegHandle_t handle;
    int status = nvjpegCreateEx(NVJPEG_BACKEND_HARDWARE, NULL, NULL, NVJPEG_FLAGS_DEFAULT, &handle);
    if (status) {
        fprintf(stderr, "%s is not available: nvJPEG status %d\n", choice->name, status);
        _exit(3);
    }
    CHECK(nvjpegDestroy(handle));
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void open_folders(const char *input, const char *output)
{
    job.input = open(input, O_RDONLY | O_DIRECTORY);
    require(job.input >= 0, input);
    job.output = job.tones ? open(output, O_RDONLY | O_DIRECTORY) : 0;
    require(job.output >= 0, output);
    file_count = scandir(input, &entries, is_visible, alphasort);
    require(file_count >= 0, input);
    if (file_count == 0) {
        fprintf(stderr, "%s: the folder has no files\n", input);
        _exit(1);
    }
}

static int usage(void)
{
    fprintf(stderr,
            "usage: nvjpeg-peer sepia|sepia-fused|decode|decode-planar "
            "hardware|gpu|single|both|both-single THREADS(1-%d) BATCH(1-%d) IN OUT\n",
            MOST_THREADS, MOST_PICTURES);
    return 2;
}

int main(int count, char **arguments)
{
    if (count != 7)
        return usage();
    const mode *task = modes;
    while (task->name && strcmp(task->name, arguments[1]))
        task++;
    const backend *choice = backends;
    while (choice->name && strcmp(choice->name, arguments[2]))
        choice++;
    int threads = atoi(arguments[3]);
    job = {task->tones, task->layout, atoi(arguments[4]), -1, -1};
    if (!task->name || !choice->name || threads < 1 || threads > MOST_THREADS ||
        job.batch_size < 1 || job.batch_size > MOST_PICTURES)
        return usage();
    open_folders(arguments[5], arguments[6]);
    open_device(choice, threads);
    survey();
    fit_batch_to_memory(threads);
    run(choice, threads);
    _exit(0); /* the driver frees everything at once, sooner than calls for each object would */
}
