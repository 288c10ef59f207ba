/* Adds two vectors. With so little work for each record, it keeps them in columns throughout. */
#include "../common/start.h"
#include "entries.h"
#include "problem.h"

int main(int argc, char **argv)
{
    trial trial = read_trial(argc, argv, USUAL_LENGTH, LONGEST);
    weir_run *run = start("push ! add ! pull", trial.device);
    weir_item *item = new_item(run), *result = NULL;
    add_input in;
    check(add_allocate(item, (entries_counts){.Entry = trial.size}, &in, &error));
    for (int i = 0; i < trial.size; i++) {
        in.Entry_left[i] = addend(0, i);
        in.Entry_right[i] = addend(1, i);
    }

    add_result out;
    do {
        double begun = now();
        weir_item_free(result);
        check(weir_run_push(run, NULL, item, WEIR_FOREVER, &error));
        check(weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error));
        check(add_read(result, &out, &error));
        end_round(begun);
    } while (--trial.rounds);

    printf("%g + %g = %g\n", in.Entry_left[0], in.Entry_right[0], out.Entry_sum[0]);
    save(&trial, out.Entry_sum, trial.size * sizeof(float));
    weir_item_free(result);
    weir_item_free(item);
    stop(run);
    return 0;
}
