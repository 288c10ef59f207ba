/* weir schema: its arguments, and putting the generated files in place. */
#include <string.h>
#include <sys/stat.h>

#include "../common/files.h"
#include "../common/options.h"
#include "../common/program.h"
#include "model.h"

static const char usage[] =
    "Usage: weir schema MODEL.ini [-o DIR]\n"
    "\n"
    "Writes into DIR, or the current folder, and prints the names of:\n"
    "  MODEL.h          the host's types, and each kernel's packing\n"
    "  MODEL_KERNEL.cl  the OpenCL accessors, for each kernel\n"
    "\n"
    "A model has entities, whose attributes are bool, byte, int, long, float, double, an entity,\n"
    "or many of one of those; and kernels, which declare what they read and write:\n"
    "\n"
    "  [City]\n"
    "  people = int\n"
    "  neighbours = many City\n"
    "  largest = City\n"
    "\n"
    "  [kernel compare]\n"
    "  reads = City.people, City.neighbours\n"
    "  writes = City.largest\n"
    "\n"
    "Also: --quiet, --help\n";

typedef struct arguments {
    const char *model, *folder;
    bool quiet, help;
} arguments;

static weir_status parse(int argc, char **argv, arguments *parsed, weir_error *error)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"quiet", no_argument, NULL, 'q'},
        {"verbose", no_argument, NULL, 'v'}, /* every weir command takes it */
        {"help", no_argument, NULL, 'h'},         {0},
    };
    static const syntax syntax = {"schema", "weir schema", ":o:qvh", options, NULL};
    for (int code; (code = next_option(argc, argv, &syntax, error)) != END_OF_OPTIONS;) {
        if (code == WRONG_OPTION ? optopt == 'o' : code == 'o' && !*optarg)
            return weir_fail(error, WEIR_INVALID, "-o needs a folder");
        if (code == WRONG_OPTION)
            return WEIR_INVALID;
        parsed->folder = code == 'o' ? optarg : parsed->folder;
        parsed->quiet |= code == 'q';
        parsed->help |= code == 'h';
    }
    parsed->model = argv[optind];
    if (optind + 1 != argc && !parsed->help)
        return weir_fail(error, WEIR_INVALID, "schema takes one model; see weir schema --help");
    return WEIR_OK;
}

/* `kernel` is NULL for the header. */
typedef struct target {
    const model *model;
    const kernel *kernel;
    char path[PATH_MAX + 2 * LONGEST_NAME + 8];
} target;

/* The header, and then each kernel's accessors. */
static target target_at(const model *model, const char *folder, size_t index)
{
    target made = {model, .kernel = index ? &model->kernels[index - 1] : NULL};
    snprintf(made.path, sizeof made.path, "%.*s%s%s%s%s.%s", PATH_MAX, folder,
             *folder && folder[strlen(folder) - 1] != '/' ? "/" : "", model->name, index ? "_" : "",
             index ? made.kernel->name : "", index ? "cl" : "h");
    return made;
}

static bool may_replace(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    char start[sizeof GENERATED] = "";
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    bool generated = fgets(start, sizeof start, file) && strcmp(start, GENERATED) == 0;
    fclose(file);
    return generated;
}

static void print_target(FILE *out, const void *what)
{
    const target *target = what;
    if (target->kernel)
        write_accessors(out, target->model, target->kernel);
    else
        write_header(out, target->model);
}

static weir_status generate(const model *model, const arguments *arguments, weir_error *error)
{
    for (size_t i = 0; i <= model->kernel_count; i++) {
        target next = target_at(model, arguments->folder, i);
        if (!may_replace(next.path))
            return weir_fail(error, WEIR_INVALID,
                             "%s is there, and weir schema did not write it; move it, or use -o",
                             next.path);
    }
    weir_status status = make_parents(target_at(model, arguments->folder, 0).path, error);
    for (size_t i = 0; i <= model->kernel_count && status == WEIR_OK; i++) {
        target next = target_at(model, arguments->folder, i);
        status = save_whole(next.path, print_target, &next, error);
        if (status == WEIR_OK && !arguments->quiet)
            puts(next.path);
    }
    return status;
}

int main(int argc, char **argv)
{
    weir_error error = {0};
    arguments arguments = {.folder = ""};
    weir_status status = parse(argc, argv, &arguments, &error);
    if (status == WEIR_OK && arguments.help) {
        fputs(usage, stdout);
    } else if (status == WEIR_OK) {
        model model;
        status = model_read(&model, arguments.model, &error);
        if (status == WEIR_OK)
            status = generate(&model, &arguments, &error);
        model_free(&model);
    }
    return conclude(status, &error);
}
