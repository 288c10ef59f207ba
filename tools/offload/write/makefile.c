/* The Makefile. The user's paths and flags appear only in a recipe, quoted for make and the shell.
 */
#include <unistd.h>

#include "write.h"

static bool is_plain(const char *word)
{
    for (const char *c = word; *c; c++)
        if (!(is_in_name(*c) && *c != '$') && !strchr("-+./,", *c))
            return false;
    return *word;
}

static const char *for_recipe(const char *word)
{
    words pieces = {0};
    for (const char *c = word; *c; c++)
        PUSH(pieces, *c == '\'' ? "'\\''" : *c == '$' ? "$$" : text("%c", *c));
    const char *equals = strchr(word, '=');
    bool is_bare = is_plain(word) || (equals && *word == '-' && is_plain(equals + 1) &&
                                      is_plain(text("%.*s", (int)(equals - word), word)));
    return is_bare ? word : text("'%s'", joined(pieces, ""));
}

/* It has to hold from the new folder. Headers are looked for among the copies. */
static const char *moved_path(const program *program, const char *path, bool is_copied)
{
    char *real = realpath(path, NULL);
    if (!real)
        return path;
    const char *folder = text("%s/", (char *)keep(real));
    EACH (file, program->sources)
        if (is_copied && begins(folder, program->root) &&
            (begins(file->path, folder) || same(file->path, real)))
            return text(".%s", real + strlen(program->root) - 1);
    return real;
}

static words moved_flags(const job *job)
{
    words moved = {0};
    for (size_t i = 0; i < job->flags.count; i++) {
        const char *flag = job->flags.items[i], *before = i ? job->flags.items[i - 1] : "";
        if ((begins(flag, "-I") || begins(flag, "-L")) && flag[2])
            flag = text("%.2s%s", flag, moved_path(&job->program, flag + 2, flag[1] == 'I'));
        else if (*flag != '-' && !is_among(before, "-D -U -l -x"))
            flag = moved_path(&job->program, flag, is_among(before, "-I -include -iquote"));
        PUSH(moved, for_recipe(flag));
    }
    return moved;
}

/* A path that make or the shell would misread is left out, so that the rules look on PATH. */
static void define_path(page *out, const char *name, const char *path, const char *prefix)
{
    bool is_below = prefix && begins(path, text("%s/", prefix));
    const char *rest = is_below ? path + strlen(prefix) : path;
    line(out, "%s = %s%s", name, is_below ? "$(WEIR_PREFIX)" : "",
         strpbrk(rest, "\"$`\\#\n") ? "" : rest);
}

/* A driver would call the program's own `read` or `stat` for the C library's. An allocator of its
 * own has to serve all, though. */
static bool hides_functions(const job *job)
{
    EACH (own, job->program.functions)
        if (same(own->identity, "malloc"))
            return false;
    EACH (flag, job->flags)
        if (same(flag, "-rdynamic"))
            return false;
    return !job->entry;
}

static void write_link(page *out, const job *job, const char *target, const char *more)
{
    words sources = {0}, needs = {0};
    EACH (file, job->program.sources) {
        if (file->is_compiled)
            PUSH(sources,
                 for_recipe(*file->shown == '-' || *file->shown == '@' ? text("./%s", file->shown)
                                                                       : file->shown));
        PUSH(needs, is_plain(file->shown) ? file->shown : "always");
    }
    line(out, "%s: %s $(SUPPORT)%s%s Makefile", target, joined(needs, " "), *more ? " " : "", more);
    line(out, "\t$(CC) $(CFLAGS) %s %s -o $@ $(SUPPORT) %s $(WEIR_LIBS) -lm $(LDLIBS)",
         joined(sources, " "), joined(moved_flags(job), " "), more);
    blank_line(out);
}

const char *write_makefile(const job *job, nests embedded)
{
    page out = {0};
    const install *weir = &job->install;
    const char *plugin = job->entry ? text("%s.so", job->entry->name) : NULL;
    line(&out, "# Written by weir offload. report.txt tells what was moved.");
    line(&out, "CFLAGS = -O3 -march=native%s",
         plugin ? " -fPIC -fvisibility=hidden -Dmain=offload_main" : "");
    if (embedded.count || plugin) {
        define_path(&out, "WEIR_PREFIX", weir->prefix, NULL);
        define_path(&out, "WEIR_LIBDIR", weir->libdir, weir->prefix);
        define_path(&out, "EMBED_KERNEL", weir->embed_kernel, weir->prefix);
        line(&out, "MOVES_LOOPS = %s", embedded.count ? "yes" : "");
        line(&out, ".DEFAULT_GOAL = %s", plugin ? plugin : "program");
        line(&out, "include offload/rules.mk");
        if (hides_functions(job))
            line(&out, "WEIR_LIBS += -fvisibility=hidden");
    }
    blank_line(&out);
    if (plugin) {
        line(&out, "%s: private LDLIBS += -shared", plugin);
        write_link(&out, job, plugin, "offload/plugin.o");
    }
    write_link(&out, job, "program", plugin ? "offload/rehearsal.o" : "");
    line(&out, "clean:");
    line(&out, "\trm -f program %s offload/*.o kernels/*.cl.h", plugin ? plugin : "");
    blank_line(&out);
    line(&out, ".PHONY: clean always");
    line(&out, ".DELETE_ON_ERROR:");
    return page_text(&out);
}
