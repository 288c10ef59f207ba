/* Vector addition in plain OpenCL. */
#include "../../../docs/examples/addition/problem.h"
#include "flat_addition.cl.h"
#include "opencl.h"

int main(int argc, char **argv)
{
    trial trial = read_trial(argc, argv, USUAL_LENGTH, LONGEST);
    device device = open_device(trial.device, flat_addition_cl);
    size_t bytes = trial.size * sizeof(float);
    array left = new_array(&device, bytes, true), right = new_array(&device, bytes, true);
    array sum = new_array(&device, bytes, true);
    for (int i = 0; i < trial.size; i++) {
        ((float *)left.host)[i] = addend(0, i);
        ((float *)right.host)[i] = addend(1, i);
    }
    cl_kernel add =
        new_kernel(&device, "add", (cl_mem[]){left.memory, right.memory, sum.memory, 0});
    check(clSetKernelArg(add, 3, sizeof trial.size, &trial.size));

    do {
        double begun = now();
        upload(&device, left);
        upload(&device, right);
        launch(&device, add, (trial.size + 4095) / 4096, 1);
        download(&device, sum);
        end_round(begun);
    } while (--trial.rounds);
    save(&trial, sum.host, bytes);
    return 0;
}
