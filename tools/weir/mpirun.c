/* weir run --hosts: the same command again, under mpirun. */
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hosts.h"
#include "launcher.h"

/* Ranks are numbered in the order of the hosts, and each takes its own part of the cores. */
static const char *const options[] = {"mpirun", "--bind-to", "none", "--map-by", "seq"};
/* These go to the other hosts too, if they are set. */
static const char *const variables[] = {"WEIR_PLUGIN_PATH", "XDG_CACHE_HOME", TERMINAL_VARIABLE};
/* Patterns of the words that mpirun takes for its own wherever they stand. */
static const char *const reserved[] = {":",   "-mca*", "--mca*", "-gmca*", "--gmca*",
                                       "-am", "--am",  "-tune",  "--tune"};

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* The first of the words, which end with NULL, that is reserved; or NULL. */
static const char *find_reserved(char *const *words)
{
    for (; words && *words; words++)
        for (size_t i = 0; i < LENGTH(reserved); i++)
            if (fnmatch(reserved[i], *words, 0) == 0)
                return *words;
    return NULL;
}

static weir_status check_words(const hosts *hosts, const arguments *arguments, weir_error *error)
{
    const char *word = find_reserved(arguments->given);
    if (word)
        return weir_fail(error, WEIR_INVALID, "mpirun would misread \"%s\"; write ./%s", word,
                         word);
    if ((word = find_reserved(hosts->assignments)))
        return weir_fail(error, WEIR_INVALID, "mpirun would misread \"%s\"; rename that stage",
                         word);
    return WEIR_OK;
}

/* "first,first,second", for the caller to free. */
static char *list_slots(const hosts *hosts)
{
    char *slots = NULL;
    size_t size;
    FILE *out = open_memstream(&slots, &size);
    if (!out)
        return NULL;
    for (size_t i = 0; i < hosts->count; i++)
        for (uint32_t rank = 0; rank < hosts->list[i].ranks; rank++)
            fprintf(out, "%s%s", i || rank ? "," : "", hosts->list[i].address);
    return fclose(out) == 0 ? slots : NULL;
}

static void add_weir(const char **end, const char *program, const hosts *hosts,
                     const arguments *arguments)
{
    *end++ = program;
    *end++ = "run";
    for (size_t i = 0; i < hosts->assignment_count; i++) {
        *end++ = "--set";
        *end++ = hosts->assignments[i];
    }
    for (char *const *word = arguments->given; *word; word++)
        if (*word != arguments->hosts_option && *word != arguments->hosts)
            *end++ = *word;
}

static int launch(const hosts *hosts, const arguments *arguments, weir_error *error)
{
    char program[PATH_MAX], ranks[16];
    if (!realpath("/proc/self/exe", program))
        return weir_fail(error, WEIR_FATAL, "cannot tell where weir is installed: %m");
    snprintf(ranks, sizeof ranks, "%u", hosts->ranks);
    if (isatty(STDERR_FILENO))
        setenv(TERMINAL_VARIABLE, "1", true);
    /* To look for devices, mpirun would start an OpenCL loader. Some of those cut OCL_ICD_FILENAMES
     * short where it lies, and the ranks would then inherit only its first driver. */
    setenv("HWLOC_COMPONENTS", "-opencl", false);
    /* Or mpirun cuts a name at its first dot, and crashes on a long one or an underscore. */
    setenv("OMPI_MCA_orte_keep_fqdn_hostnames", "1", false);
    setenv("OMPI_MCA_regx", "naive", false);

    size_t count = LENGTH(options) + 2 * (LENGTH(variables) + hosts->assignment_count) + 8;
    for (char *const *word = arguments->given; *word; word++)
        count++;
    char *slots = list_slots(hosts);
    const char **command = calloc(count, sizeof *command);
    int status = slots && command ? WEIR_OK : (int)weir_no_memory(error);
    if (status == WEIR_OK) {
        const char *size[] = {"--host", slots, "-n", ranks};
        const char **end = mempcpy(mempcpy(command, options, sizeof options), size, sizeof size);
        if (!arguments->verbose) /* it is for rank 0 to say how the run went */
            *end++ = "--quiet";
        for (size_t i = 0; i < LENGTH(variables); i++) {
            if (getenv(variables[i])) {
                *end++ = "-x";
                *end++ = variables[i];
            }
        }
        add_weir(end, program, hosts, arguments);
        status = oversee(command, arguments->verbose, error);
    }
    free(command);
    free(slots);
    return status;
}

int run_on_hosts(weir_engine *engine, const arguments *arguments, weir_error *error)
{
    if (launched_ranks() > 1) {
        weir_fail(error, WEIR_INVALID, "--hosts starts mpirun, and so cannot run under it");
        return launcher_refuse(error);
    }
    hosts hosts = {0};
    weir_pipeline *pipeline = NULL;
    int status = load_pipeline(engine, &arguments->pipeline, &pipeline, error);
    if (status == WEIR_OK)
        status = hosts_read(&hosts, arguments, pipeline, error);
    if (status == WEIR_OK)
        status = check_words(&hosts, arguments, error);
    if (status == WEIR_OK)
        status = launch(&hosts, arguments, error);
    weir_pipeline_free(pipeline);
    hosts_free(&hosts);
    return status;
}
