/* Finding the samples, and listing them many times over to make a run long enough to time. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "rig.h"

enum {
    MOST_FILES = 100,
    LONGEST_NAME = 200,
};

typedef struct listing {
    char **paths;
    size_t count, capacity;
    atomic_bool video; /* one file gave several items */
} listing;

static void on_output(void *user, const char *input, const char *output)
{
    (void)output;
    listing *listing = user;
    if (listing->count && strcmp(input, listing->paths[listing->count - 1]) == 0)
        listing->video = true;
    if (listing->count == listing->capacity) {
        listing->capacity = 2 * listing->capacity + 16;
        listing->paths =
            certain(reallocarray(listing->paths, listing->capacity, sizeof *listing->paths));
    }
    listing->paths[listing->count++] = new_text("%s", input);
}

static bool found_video(void *user, const weir_progress *progress)
{
    (void)progress;
    return ((listing *)user)->video;
}

/* By a dry run, so that folders and lists mean just what they do to `read`. */
static weir_status list_inputs(const rig *rig, const char *const *words, size_t count,
                               listing *listing, weir_error *error)
{
    weir_pipeline *pipeline;
    TRY(weir_pipeline_expression(rig->engine, "write", &pipeline, error));
    weir_run_options options = {
        sizeof options,  .inputs = words, .input_count = count,   .output = rig->output,
        .dry_run = true, .user = listing, .on_output = on_output,
    };
    weir_run *run;
    weir_status status = weir_run_start(pipeline, &options, &run, error);
    if (status == WEIR_OK)
        status = rig_await(run, found_video, listing, error);
    weir_run_free(run);
    weir_pipeline_free(pipeline);
    return status;
}

/* Evenly spaced, if there are too many. */
static weir_status pick_files(rig *rig, const char *const *words, size_t count, weir_error *error)
{
    listing listing = {0};
    weir_status status = list_inputs(rig, words, count, &listing, error);
    if (status == WEIR_OK && !listing.video) {
        rig->file_count = listing.count < MOST_FILES ? listing.count : MOST_FILES;
        rig->files = allocate(rig->file_count, sizeof *rig->files);
        for (size_t i = 0; i < rig->file_count; i++)
            rig->files[i] = new_text("%s", listing.paths[i * listing.count / rig->file_count]);
        if (listing.count > MOST_FILES)
            note("taking %d of the %zu samples", MOST_FILES, listing.count);
    }
    for (size_t i = 0; i < listing.count; i++)
        free(listing.paths[i]);
    free(listing.paths);
    return status;
}

static weir_status paint_one(rig *rig, weir_error *error)
{
    static const char name[] = "painted.jpg";
    note("no samples were named, so a painted JPEG of 1920 x 1080 stands in; for true figures, "
         "name your own after the file of sites");
    rig->files = allocate(1, sizeof *rig->files);
    rig->files[rig->file_count++] = new_text("%s/%s", rig->scratch, name);
    return paint_sample(rig->engine, rig->scratch, name, error);
}

/* The pipeline's only source, if that takes image files; otherwise NULL. */
static const stage *image_source(const workload *workload)
{
    for (size_t i = 1; i < workload->count; i++)
        if (is_source(&workload->stages[i]))
            return NULL;
    const stage *source = &workload->stages[0];
    bool frames = is_word(source->op, "socket") && is_word(stage_key(source, "format"), "frames");
    return frames || is_word(source->op, "read") ? source : NULL;
}

static weir_status check_repeatable(const char *word, weir_error *error)
{
    struct stat file;
    if (word && (strcmp(word, "-") == 0 || (stat(word, &file) == 0 && S_ISFIFO(file.st_mode))))
        return weir_fail(error, WEIR_INVALID,
                         "samples are read many times, which %s cannot be; save some in a file",
                         strcmp(word, "-") == 0 ? "standard input" : word);
    return WEIR_OK;
}

weir_status samples_gather(rig *rig, weir_error *error)
{
    const rig_options *options = &rig->options;
    const workload *workload = rig->workload;
    for (size_t i = 0; i < options->sample_count; i++)
        TRY(check_repeatable(options->samples[i], error));
    for (size_t i = 0; i < workload->count && !options->sample_count; i++)
        if (is_source(&workload->stages[i]))
            TRY(check_repeatable(text_at(workload->stages[i].outline, "paths.path"), error));
    const stage *source = image_source(workload);
    if (!source)
        return WEIR_OK;
    if (options->sample_count)
        return pick_files(rig, options->samples, options->sample_count, error);
    const char *own = text_at(source->outline, "paths.path");
    return own ? pick_files(rig, &own, 1, error) : paint_one(rig, error);
}

/* In hexadecimal, which suits any name. */
static void print_member(FILE *list, const char *before, const char *text)
{
    fputs(before, list);
    for (; *text; text++)
        fprintf(list, "%02x", (unsigned char)*text);
}

/* The lines are those of --failures, since these give each copy a key, and so an output, of its
 * own. */
weir_status samples_list(const rig *rig, size_t copies, weir_error *error)
{
    FILE *list = fopen(rig->list + 1, "we");
    for (size_t i = 0; list && i < copies * rig->file_count; i++) {
        const char *path = rig->files[i % rig->file_count], *name = basename(path);
        size_t length = strlen(name);
        char *key =
            new_text("%zu-%s", i, name + (length > LONGEST_NAME ? length - LONGEST_NAME : 0));
        print_member(list, "{\"path_hex\": \"", path);
        print_member(list, "\", \"key_hex\": \"", key);
        fputs("\"}\n", list);
        free(key);
    }
    bool written = list && !ferror(list);
    if (!list || fclose(list) != 0 || !written)
        return weir_fail(error, WEIR_FATAL, "cannot write %s: %m", rig->list + 1);
    return WEIR_OK;
}
