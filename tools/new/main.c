/* weir new: reading what is asked for, and saying what to do next. */
#include <string.h>
#include <sys/stat.h>

#include "../common/options.h"
#include "../common/program.h"
#include "new.h"

static const char usage[] =
    "Usage: weir new operator NAME [--role ROLE]\n"
    "       weir new device NAME\n"
    "\n"
    "Writes the folder NAME, with a small working plugin, its test, a pipeline and a Makefile.\n"
    "\n"
    "ROLE is one of:\n"
    "  pointwise  one pixel from one pixel, fused with the stages beside it (default)\n"
    "  map        a kernel of its own, which may look at neighbours\n"
    "  host       a map in host code, which gives any number of items for each\n"
    "  source     makes items\n"
    "  reduce     sees every item in order, and keeps state\n"
    "  sink       delivers results, in order\n"
    "\n"
    "Exit: 0 written, 2 wrong usage or a name that is taken, 3 it could not be written.\n";

typedef struct arguments {
    const char *role;
    bool quiet, help;
} arguments;

static weir_status parse(int argc, char **argv, arguments *parsed, weir_error *error)
{
    static const struct option options[] = {
        {"role", required_argument, NULL, 'r'},
        {"quiet", no_argument, NULL, 'q'},
        {"verbose", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const syntax syntax = {"new", "weir new", ":qvh", options, NULL};
    for (int code; (code = next_option(argc, argv, &syntax, error)) != END_OF_OPTIONS;) {
        if (code == WRONG_OPTION)
            return WEIR_INVALID;
        parsed->role = code == 'r' ? optarg : parsed->role;
        parsed->quiet |= code == 'q';
        parsed->help |= code == 'h';
    }
    return WEIR_OK;
}

static weir_status choose_template(const char *role, request *request, weir_error *error)
{
    static const char *const roles[] = {"pointwise", "map", "host", "source", "reduce", "sink"};
    if (request->is_device) {
        request->template = "device";
        return role ? weir_fail(error, WEIR_INVALID, "only an operator has a role") : WEIR_OK;
    }
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++) {
        request->template = roles[i];
        if (!role || strcasecmp(role, roles[i]) == 0)
            return WEIR_OK;
    }
    return weir_fail(error, WEIR_INVALID,
                     "there is no role \"%s\"; there are pointwise, map, host, source, reduce and "
                     "sink",
                     role);
}

static request request_for(const char *kind, char *folder)
{
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/'; length--)
        folder[length - 1] = '\0';
    const char *slash = strrchr(folder, '/');
    return (request){folder, slash ? slash + 1 : folder, .is_device = strcmp(kind, "device") == 0};
}

static void say_what_is_next(const request *request)
{
    fputs("Wrote ", stderr);
    print_escaped(stderr, request->folder, false);
    fprintf(stderr,
            ". In that folder:\n"
            "  make check                    builds %s.so, and tests it\n"
            "  export WEIR_PLUGIN_PATH=$PWD  lets every pipeline use it; %s.ini is one\n",
            request->name, request->name);
}

static weir_status execute(int argc, char **argv, weir_error *error)
{
    arguments arguments = {0};
    if (parse(argc, argv, &arguments, error) != WEIR_OK)
        return WEIR_INVALID;
    if (arguments.help) {
        fputs(usage, stdout);
        return WEIR_OK;
    }
    const char *kind = argc - optind == 2 ? argv[optind] : "";
    if (strcmp(kind, "operator") != 0 && strcmp(kind, "device") != 0)
        return weir_fail(error, WEIR_INVALID,
                         "say weir new operator NAME or weir new device NAME; see weir new --help");
    request request = request_for(kind, argv[optind + 1]);
    struct stat existing;
    if (choose_template(arguments.role, &request, error) || check_name(&request, error))
        return error->status;
    if (lstat(request.folder, &existing) == 0)
        return weir_fail(error, WEIR_INVALID,
                         "%s is already there; remove it, or choose another name", request.folder);
    install install;
    if (find_install(&install, error) || write_folder(&request, &install, error))
        return error->status;
    if (!arguments.quiet)
        say_what_is_next(&request);
    return WEIR_OK;
}

int main(int argc, char **argv)
{
    weir_error error = {0};
    return conclude(execute(argc, argv, &error), &error);
}
