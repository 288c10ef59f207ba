/* Solves the travelling salesman exactly, for maps that are objects with pointers. */
#include "../common/start.h"
#include "problem.h"
#include "roads.h"

enum {
    MAPS_IN_AN_ITEM = 128 /* the device searches these while the next are packed */
};

static roads_objects make_maps(size_t count, Way **lists)
{
    City *cities = zeroed(count * CITIES, sizeof *cities);
    Way *ways = zeroed(count * WAYS, sizeof *ways), *way = ways;
    Map *maps = zeroed(count, sizeof *maps);
    for (int map = 0; map < (int)count; map++, lists += CITIES) {
        City *own = cities + map * CITIES;
        maps[map] = (Map){lists, WAYS, .tour = lists + WAYS, .tour_count = CITIES};
        for (int from = 0; from < CITIES; from++) {
            own[from].number = from;
            for (int to = 0; to < CITIES; to++) {
                if (to == from)
                    continue;
                *way = (Way){own + from, own + to, way_length(map, from, to)};
                *lists++ = way++;
            }
        }
    }
    return (roads_objects){{cities, count * CITIES}, {ways, count * WAYS}, {maps, count}};
}

static void find_tours(weir_run *run, roads_objects all)
{
    weir_packing *packings[MOST_MAPS / MAPS_IN_AN_ITEM + 1];
    size_t items = 0;
    for (size_t first = 0; first < all.Map.count; first += MAPS_IN_AN_ITEM) {
        size_t left = all.Map.count - first, maps = left < MAPS_IN_AN_ITEM ? left : MAPS_IN_AN_ITEM;
        roads_objects some = {{all.City.first + first * CITIES, maps * CITIES},
                              {all.Way.first + first * WAYS, maps * WAYS},
                              {all.Map.first + first, maps}};
        weir_item *item = new_item(run);
        check(tour_pack(item, some, &packings[items++], &error));
        check(weir_run_push(run, NULL, item, WEIR_FOREVER, &error));
        weir_item_free(item);
    }
    for (size_t i = 0; i < items; i++) {
        weir_item *result;
        check(weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error));
        check(weir_unpack(packings[i], result, &error));
        weir_item_free(result);
        weir_packing_free(packings[i]);
    }
}

int main(int argc, char **argv)
{
    trial trial = read_trial(argc, argv, 1, MOST_MAPS);
    weir_run *run = start("push ! tour ! pull", trial.device);
    Way **lists = zeroed(trial.size * (WAYS + CITIES), sizeof(Way *));
    roads_objects all = make_maps(trial.size, lists);
    do {
        double begun = now();
        find_tours(run, all);
        end_round(begun);
    } while (--trial.rounds);
    stop(run);

    answer *answers = zeroed(trial.size, sizeof *answers);
    for (int map = 0; map < trial.size; map++) {
        answers[map].length = all.Map.first[map].length;
        for (int place = 0; place < CITIES; place++)
            answers[map].cities[place] = all.Map.first[map].tour[place]->from->number;
    }
    printf("the first map's shortest tour is %d long\n", answers->length);
    save(&trial, answers, trial.size * sizeof *answers);
    free(answers);
    free(all.Map.first);
    free(all.Way.first);
    free(all.City.first);
    free(lists);
    return 0;
}
