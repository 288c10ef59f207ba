/* The lanes of a hand-written program on two ranks. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "relay.h"

enum {
    IN_FLIGHT = 3,
    MOST_LANES = 256,
    LARGEST_FILE = 16 << 20
};

typedef struct slot {
    array batch;
    unsigned char *result, *copy;
    MPI_Request sent, received;
} slot;

static char **names;
static int name_count, lane_count, rank, input, output; /* the last two are open folders */
static size_t room;

size_t load(const char *name, void *to, size_t most)
{
    int file = openat(input, name, O_RDONLY);
    ssize_t size = file < 0 ? -1 : read(file, to, most);
    if (size <= 0)
        die("cannot read an input");
    close(file);
    return (size_t)size;
}

static int files_in(int batch)
{
    int left = name_count - batch * files_to_a_batch;
    return left < files_to_a_batch ? left : files_to_a_batch;
}

/* The results of a batch are of one size. */
static void save_results(int batch, const unsigned char *results, size_t bytes)
{
    size_t size = bytes / (size_t)files_in(batch);
    for (int i = 0; i < files_in(batch); i++) {
        int file = openat(output, names[batch * files_to_a_batch + i], O_WRONLY | O_CREAT, 0666);
        if (file < 0 || write(file, results + i * size, size) != (ssize_t)size || close(file) != 0)
            die("cannot write an output");
    }
}

/* MPI_Wait would spin, on a core that another lane or the device may need. */
static size_t await(MPI_Request *request)
{
    MPI_Status status;
    int over, bytes;
    for (int look = 1; MPI_Test(request, &over, &status) == MPI_SUCCESS && !over; look++)
        if (look % 8 == 0)
            usleep(50);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    return (size_t)bytes;
}

/* The other rank cannot read pinned memory that a driver has mapped, so that goes as a copy. */
static void send_batch(const lane *lane, slot *slot, size_t bytes)
{
    struct iovec to = {&(char){0}, 1}, from = {slot->batch.host, 1};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT)
        from.iov_base = memcpy(slot->copy, slot->batch.host, bytes);
    MPI_Isend(from.iov_base, (int)bytes, MPI_BYTE, !rank, lane->number, MPI_COMM_WORLD,
              &slot->sent);
}

static void lead(lane *lane, slot *slots, int turns)
{
    for (int turn = 0; turn < turns + IN_FLIGHT; turn++) {
        slot *slot = &slots[turn % IN_FLIGHT];
        int batch = lane->number + turn * lane_count;
        if (turn >= IN_FLIGHT) {
            await(&slot->sent);
            save_results(batch - IN_FLIGHT * lane_count, slot->result, await(&slot->received));
        }
        if (turn >= turns)
            continue;
        size_t bytes =
            first_half(lane, &slot->batch, names + batch * files_to_a_batch, files_in(batch));
        MPI_Irecv(slot->result, (int)room, MPI_BYTE, 1, lane->number, MPI_COMM_WORLD,
                  &slot->received);
        send_batch(lane, slot, bytes);
    }
}

static void follow(lane *lane, slot *slots, int turns)
{
    for (int turn = 0; turn < turns + IN_FLIGHT; turn++) {
        slot *slot = &slots[turn % IN_FLIGHT];
        await(&slot->sent);
        if (turn >= turns)
            continue;
        MPI_Irecv(slot->batch.host, (int)room, MPI_BYTE, 0, lane->number, MPI_COMM_WORLD,
                  &slot->received);
        size_t bytes = second_half(lane, &slot->batch, await(&slot->received));
        send_batch(lane, slot, bytes);
    }
}

static void *run_lane(void *argument)
{
    lane *lane = argument;
    cl_device_id id;
    cl_int code;
    check(clGetContextInfo(lane->device.context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &id,
                           NULL));
    lane->device.queue = clCreateCommandQueue(lane->device.context, id, 0, &code);
    check(code);
    open_lane(lane, room);
    slot slots[IN_FLIGHT];
    for (int i = 0; i < IN_FLIGHT; i++)
        slots[i] = (slot){new_array(&lane->device, room, true), malloc(room), malloc(room),
                          MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    int batches = (name_count + files_to_a_batch - 1) / files_to_a_batch;
    (rank ? follow : lead)(lane, slots, (batches - lane->number + lane_count - 1) / lane_count);
    for (int i = 0; i < IN_FLIGHT; i++) {
        free(slots[i].result);
        free(slots[i].copy);
    }
    return NULL;
}

static void list_inputs(const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, NULL);
    if (count < 1 || !(names = calloc((size_t)count, sizeof *names)))
        die("cannot list the inputs");
    for (int i = 0; i < count; i++)
        if (entries[i]->d_name[0] != '.')
            names[name_count++] = entries[i]->d_name;
    if (!names[0])
        die("there are no inputs");
    input = open(folder, O_RDONLY | O_DIRECTORY);
    static unsigned char first[LARGEST_FILE];
    room = room_for(first, load(names[0], first, sizeof first));
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc != 5 || level < MPI_THREAD_MULTIPLE)
        die("usage: mpirun -n 2 PROGRAM cpu|gpu LANES IN OUT");
    lane_count = read_number(argv[2], MOST_LANES);
    list_inputs(argv[3]);
    mkdir(argv[4], 0777);
    output = open(argv[4], O_RDONLY | O_DIRECTORY);
    device device = open_device(argv[1], kernels);
    static lane lanes[MOST_LANES];
    pthread_t threads[MOST_LANES];
    for (int i = 0; i < lane_count; i++) {
        lanes[i] = (lane){device, i, NULL};
        if (pthread_create(&threads[i], NULL, run_lane, &lanes[i]) != 0)
            die("cannot start a thread");
    }
    for (int i = 0; i < lane_count; i++)
        pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
