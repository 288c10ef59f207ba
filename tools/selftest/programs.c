/* Checks of building and saving programs, and of what a driver must refuse. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

static const char no_compiler[] = "the device has no compiler";

/* Some compilers count their errors straight to stderr, which would alarm whoever reads it. */
static weir_status compile_quietly(bench *on, const char *source, weir_program **program,
                                   weir_error *error)
{
    int kept = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (kept >= 0 && sink >= 0)
        dup2(sink, STDERR_FILENO);
    weir_status status = on->driver->compile(on->context, source, program, error);
    if (kept >= 0) {
        dup2(kept, STDERR_FILENO);
        close(kept);
    }
    if (sink >= 0)
        close(sink);
    return status;
}

void check_build_errors(bench *on)
{
    static const char wrong[] = "kernel void wrong(global uint *words) { words[0] = nowhere; }\n";
    skip_unless(on, on->subject->device.info->compiles, no_compiler);
    if (!going(on))
        return;
    weir_error said = {0};
    weir_program *program;
    weir_status status = compile_quietly(on, wrong, &program, &said);
    if (status == WEIR_OK)
        on->driver->release_program(program);
    demand(on, status == WEIR_INVALID, "wrong source gives status %d, and not WEIR_INVALID: %s",
           (int)status, said.message);
    demand(on, strstr(said.message, "nowhere"), "the message lacks the compiler's log: %s",
           said.message);
}

/* No damaged binary is tried: the cache has checksums, because some drivers abort on one. */
void check_saved_programs(bench *on)
{
    const weir_driver *driver = on->driver;
    bool saves = driver->save_program && driver->load_program;
    skip_unless(on, saves, "the driver saves no programs");
    skip_unless(on, on->subject->device.info->compiles, no_compiler);
    void *binary;
    size_t size;
    if (!saves || !have_program(on) ||
        !succeeded(on, driver->save_program(on->program, &binary, &size, &on->error)))
        return;
    weir_status status = driver->load_program(on->context, binary, size, &on->program, &on->error);
    memset(binary, 0, size); /* the program must not need it any more */
    free(binary);
    if (!succeeded(on, status))
        return;
    round_trip(on, make_region(on, GROUP_SIZE, 0), GROUP_SIZE, 1);
    driver->release_program(on->program);
}

/* Either the launch or the finish after it may tell. */
static void refuse(bench *on, const char *what, const char *kernel, weir_grid grid,
                   const weir_arg *args, size_t count)
{
    if (!have_program(on))
        return;
    weir_error said = {0};
    weir_status status =
        on->driver->launch(on->queue, on->program, kernel, &grid, args, count, NULL, &said);
    if (status == WEIR_OK)
        status = on->driver->finish(on->queue, &said);
    demand(on, status == WEIR_FATAL, "%s gives status %d, and not WEIR_FATAL", what, (int)status);
    demand(on, *said.message, "%s is refused with no message", what);
}

/* The queue still works afterwards. */
void check_refusals(bench *on)
{
    uint32_t by = 1;
    region *region = make_region(on, GROUP_SIZE, 0);
    weir_grid fitting = line_of(GROUP_SIZE);
    weir_grid too_large = {.groups = {1, 1, 1}, .group_size = {1024, 1024, 64}};
    weir_arg unknown = {(weir_arg_kind)99, .size = sizeof by, .value = &by};
    refuse(on, "a kernel that the program lacks", "nowhere", fitting,
           ARGS(MEMORY_ARG(region), VALUE_ARG(by)));
    refuse(on, "an unknown kind of argument", "stir", fitting, ARGS(MEMORY_ARG(region), unknown));
    refuse(on, "a work-group that is too large", "stir", too_large,
           ARGS(MEMORY_ARG(region), VALUE_ARG(by)));
    round_trip(on, region, GROUP_SIZE, 1);
}
