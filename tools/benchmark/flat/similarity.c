/* Similarity propagation in plain OpenCL. */
#include "../../../docs/examples/similarity/problem.h"
#include "flat_similarity.cl.h"
#include "opencl.h"

static void make_graph(int count, float *labels, cl_int *starts, cl_int *sources, float *weights)
{
    memset(weights, 0, count * sizeof *weights);
    starts[0] = 0;
    for (int i = 0; i < count; i++) {
        labels[i] = label_of(i);
        starts[i + 1] = starts[i] + source_count(i);
        for (int link = starts[i]; link < starts[i + 1]; link++) {
            sources[link] = source_of(i, link - starts[i], count);
            weights[sources[link]]++;
        }
    }
    for (int i = 0; i < count; i++)
        weights[i] = 1 / weights[i];
}

int main(int argc, char **argv)
{
    trial trial = read_trial(argc, argv, USUAL_ELEMENTS, MOST_ELEMENTS);
    device device = open_device(trial.device, flat_similarity_cl);
    size_t count = trial.size, row = count * sizeof(float);
    array labels = new_array(&device, row, true), weights = new_array(&device, row, true);
    array starts = new_array(&device, (count + 1) * sizeof(cl_int), true);
    array sources = new_array(&device, count * MOST_SOURCES * sizeof(cl_int), true);
    array squares[] = {new_array(&device, count * row, true),
                       new_array(&device, count * row, false)};
    make_graph(trial.size, labels.host, starts.host, sources.host, weights.host);
    sources.bytes = ((cl_int *)starts.host)[count] * sizeof(cl_int);

    /* The last step writes the first square. */
    cl_kernel flows[2],
        begin = new_kernel(&device, "begin",
                           (cl_mem[]){labels.memory, squares[trial.steps % 2].memory, 0});
    for (int to = 0; to < 2; to++) {
        flows[to] = new_kernel(&device, "flow",
                               (cl_mem[]){starts.memory, sources.memory, weights.memory,
                                          squares[!to].memory, squares[to].memory, 0});
        check(clSetKernelArg(flows[to], 5, device.is_cpu ? 9 * row : row, NULL));
        check(clSetKernelArg(flows[to], 6, sizeof trial.size, &trial.size));
    }

    do {
        double begun = now();
        upload(&device, labels);
        upload(&device, weights);
        upload(&device, starts);
        upload(&device, sources);
        launch(&device, begin, count, 1);
        for (int left = trial.steps; left--;)
            launch(&device, flows[left % 2], device.is_cpu ? (count + 7) / 8 : count, 1);
        download(&device, squares[0]);
        end_round(begun);
    } while (--trial.rounds);
    save(&trial, squares[0].host, squares[0].bytes);
    return 0;
}
