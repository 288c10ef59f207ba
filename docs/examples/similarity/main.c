/* Propagates similarity over a graph of objects. The result is large, and is read where it lies. */
#include "../common/start.h"
#include "elements.h"
#include "problem.h"

static Element *make_graph(int count, Element **lists)
{
    Element *elements = zeroed(count, sizeof *elements);
    for (int i = 0; i < count; i++) {
        elements[i].label = label_of(i);
        elements[i].similarity_count = count;
        elements[i].sources = lists;
        elements[i].sources_count = source_count(i);
        for (int which = 0; which < source_count(i); which++) {
            *lists = &elements[source_of(i, which, count)];
            (*lists++)->weight++;
        }
    }
    for (int i = 0; i < count; i++)
        elements[i].weight = 1 / elements[i].weight;
    return elements;
}

int main(int argc, char **argv)
{
    trial trial = read_trial(argc, argv, USUAL_ELEMENTS, MOST_ELEMENTS);
    char expression[64];
    snprintf(expression, sizeof expression, "push ! propagate steps=%d share=%g ! pull",
             trial.steps, SHARE);
    weir_run *run = start(expression, trial.device);
    Element **lists = zeroed(trial.size * MOST_SOURCES, sizeof(Element *));
    elements_objects graph = {{make_graph(trial.size, lists), trial.size}};

    weir_item *result = NULL;
    propagate_result out;
    do {
        double begun = now();
        weir_item_free(result);
        weir_item *item = new_item(run);
        check(propagate_pack(item, graph, NULL, &error));
        check(weir_run_push(run, NULL, item, WEIR_FOREVER, &error));
        weir_item_free(item);
        check(weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error));
        check(propagate_read(result, &out, &error));
        end_round(begun);
    } while (--trial.rounds);

    printf("the first pair's similarity is %g\n", out.Element_similarity[0]);
    save(&trial, out.Element_similarity, out.counts.Element_similarity * sizeof(float));
    weir_item_free(result);
    free(graph.Element.first);
    free(lists);
    stop(run);
    return 0;
}
