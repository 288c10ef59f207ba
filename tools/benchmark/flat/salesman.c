/* The travelling salesman in plain OpenCL, on tables of distances. */
#include "../../../docs/examples/salesman/problem.h"
#include "flat_salesman.cl.h"
#include "opencl.h"
#include "orders.cl.h"

enum {
    SHARES = 64 /* as in orders.cl */
};

int main(int argc, char **argv)
{
    trial trial = read_trial(argc, argv, 1, MOST_MAPS);
    device device = open_device(trial.device, orders_cl flat_salesman_cl);
    size_t maps = trial.size;
    array tables = new_array(&device, maps * CITIES * CITIES * sizeof(cl_int), true);
    array candidates = new_array(&device, maps * SHARES * sizeof(cl_ulong), false);
    array answers = new_array(&device, maps * sizeof(answer), true);
    cl_int *distance = tables.host;
    for (int map = 0; map < trial.size; map++)
        for (int i = 0; i < CITIES * CITIES; i++)
            *distance++ = way_length(map, i / CITIES, i % CITIES);
    cl_kernel search =
        new_kernel(&device, "search", (cl_mem[]){tables.memory, candidates.memory, 0});
    cl_kernel choose =
        new_kernel(&device, "choose", (cl_mem[]){candidates.memory, answers.memory, 0});
    check(clSetKernelArg(choose, 2, sizeof trial.size, &trial.size));

    do {
        double begun = now();
        upload(&device, tables);
        launch(&device, search, SHARES, maps);
        launch(&device, choose, device.is_cpu ? maps : (maps + 255) / 256, 1);
        download(&device, answers);
        end_round(begun);
    } while (--trial.rounds);
    save(&trial, answers.host, answers.bytes);
    return 0;
}
