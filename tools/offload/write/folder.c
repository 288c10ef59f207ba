/* Filling the new folder: the changed sources, the kernels, the host code and what that calls. */
#include <dirent.h>
#include <unistd.h>

#include "fourier.cl.h"
#include "items.cl.h"
#include "reduce.cl.h"
#include "write.h"

/* The files of offload/ that are installed with this program, and those that it writes. */
static const char FOR_LOOPS[] = "device.c inside.h launch.c libc.h loop.c mirror.c offload.h "
                                "overlap.c range.c range.h rules.mk";
static const char FOR_OPERATOR[] = "libc.h plugin.c rehearsal.c rules.mk";
static const char GENERATED[] = "entry.h loops.c loops.h";

bool is_support_file(const char *path)
{
    const char *name = begins(path, "offload/") ? path + strlen("offload/") : NULL;
    return is_among(name, FOR_LOOPS) || is_among(name, FOR_OPERATOR) || is_among(name, GENERATED);
}

weir_status write_file(const char *folder, const char *name, const char *bytes, size_t size,
                       weir_error *error)
{
    const char *path = text("%s/%s", folder, name);
    size_t old_size;
    const char *old = read_whole(path, &old_size), *draft = text("%s.weir-draft", path);
    if (old && old_size == size && memcmp(old, bytes, size) == 0)
        return WEIR_OK;
    make_parents(path, &(weir_error){0}); /* opening the file will say if that failed */
    FILE *file = fopen(draft, "we");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    if (file && fclose(file) == 0 && written && rename(draft, path) == 0)
        return WEIR_OK;
    weir_fail(error, WEIR_FATAL, "cannot write %s: %m", path);
    unlink(draft);
    return WEIR_FATAL;
}

static weir_status write_text(const char *folder, const char *name, const char *whole,
                              weir_error *error)
{
    return write_file(folder, name, whole, strlen(whole), error);
}

static weir_status copy_shipped(const job *job, const char *names, const char *folder,
                                weir_error *error)
{
    char *rest = copy_of(names, strlen(names));
    for (const char *name; (name = strsep(&rest, " "));) {
        const char *path = text("%s/offload/%s", job->install.templates, name),
                   *whole = read_whole(path, NULL);
        if (!whole)
            return weir_fail(error, WEIR_FATAL, "cannot read %s: %m; install Weir again", path);
        TRY(write_text(folder, text("offload/%s", name), whole, error));
    }
    return WEIR_OK;
}

static int in_order(const void *a, const void *b)
{
    const insertion *first = *(insertion *const *)a, *second = *(insertion *const *)b;
    return first->offset != second->offset
               ? (first->offset > second->offset) - (first->offset < second->offset)
               : (int)first->rank - (int)second->rank;
}

/* A bare `if` would take an `else` that belongs to one around it. */
static insertion *call_before(const nest *moved)
{
    const node *loop = moved->original, *around = loop->parent;
    while (around->kind != NODE_BLOCK && around->kind != NODE_IF)
        around = around->parent;
    const char *code = around->kind == NODE_IF ? text("if (%s) {} else", call_of(moved))
                                               : text("if (!%s)", call_of(moved));
    return NEW(insertion, loop->file, loop->offset, CALLS, code);
}

static bool counts_lines(const program *program)
{
    EACH (file, program->sources)
        if (strstr(file->bytes, "__LINE__"))
            return true;
    return false;
}

/* On a line of its own, if what follows begins one. */
static const char *laid_out(const insertion *added, bool keeps_lines)
{
    const char *bytes = added->file->bytes, *at = bytes + added->offset, *start = at;
    while (start > bytes && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    if (keeps_lines || start == bytes || start[-1] != '\n')
        return text("%s ", added->code);
    return text("%s%s\n%.*s", *at == '}' ? "    " : "", added->code, (int)(at - start), start);
}

static const char *changed(const job *job, const source *file, insertions all)
{
    bool keeps_lines = counts_lines(&job->program);
    words pieces = {0};
    size_t done = 0;
    EACH (added, all) {
        if (added->file != file)
            continue;
        if (!pieces.count) {
            const char *up = "";
            for (const char *c = file->shown; *c; c++)
                up = *c == '/' ? text("%s../", up) : up;
            PUSH(pieces,
                 text("#include \"%soffload/loops.h\"\n%s", up, keeps_lines ? "#line 1\n" : ""));
            done = begins(file->bytes, "\xef\xbb\xbf") ? 3 : 0;
        }
        PUSH(pieces, text("%.*s%s", (int)(added->offset - done), file->bytes + done,
                          laid_out(added, keeps_lines)));
        done = added->offset;
    }
    PUSH(pieces, file->bytes + done);
    if (job->entry && job->entry->function->body->file == file)
        PUSH(pieces, entry_code(job->entry));
    return joined(pieces, "");
}

static weir_status write_sources(const job *job, const char *folder, nests moved, weir_error *error)
{
    insertions all = {0};
    EACH (own, moved)
        PUSH(all, call_before(own));
    place_holds(&job->program, moved, &all);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, in_order);
    EACH (file, job->program.sources)
        TRY(write_text(folder, file->shown, changed(job, file, all), error));
    return WEIR_OK;
}

static const char *common_kernels(const job *job, nests embedded)
{
    bool reduces = false, transforms = false;
    EACH (own, embedded) {
        EACH (part, own->kernels) {
            reduces |= part->reductions.count > 0;
            transforms |= part->fourier != NULL;
        }
    }
    return text("%s%s%s%s%s%s", without_line_mark(items_cl),
                job->program.contracts ? "" : "\n#pragma OPENCL FP_CONTRACT OFF\n",
                reduces ? "\n" : "", reduces ? without_line_mark(reduce_cl) : "",
                transforms ? "\n" : "", transforms ? without_line_mark(fourier_cl) : "");
}

static weir_status write_loops(const job *job, const char *folder, nests embedded,
                               weir_error *error)
{
    page code = {0}, header = {0};
    line(&header,
         "/* Each of these runs a loop on the device, or gives 0 if the program has to run it. */");
    line(&code, "/* The host code of the moved loops. offload.h tells of what it calls. */");
    line(&code, "#include \"offload.h\"\n\n#include \"../kernels/common.cl.h\"");
    TRY(write_text(folder, "kernels/common.cl", common_kernels(job, embedded), error));
    EACH (own, embedded) {
        TRY(write_text(folder, text("kernels/%s.cl", own->name), write_kernels(own), error));
        line(&code, "#include \"../kernels/%s.cl.h\"", own->name);
        line(&header, "%s", prototype_of(own));
    }
    line(&header,
         "\n/* Between these two, arrays stay on the device from one loop to the next. */");
    line(&header, "void offload_hold(void);\nvoid offload_release(void);");
    line(&code, "\noffload_loop offload_loops[] = {");
    EACH (own, embedded)
        line(&code, "{.name = \"%s\", .kernels = %s_cl, .needs_doubles = %d},", own->name,
             own->name, own->needs_doubles);
    line(&code, "{0},");
    line(&code, "};");
    line(&code, "const char offload_common_kernels[] = common_cl;");
    line(&code, "const char offload_default_device[] = %s;", quoted(job->device));
    line(&code, "const int offload_at_any_size = %d;\n", job->moves_all);
    for (size_t i = 0; i < embedded.count; i++)
        PUSH(code.lines, write_host_code(embedded.items[i], i));
    TRY(write_text(folder, "offload/loops.h", page_text(&header), error));
    return write_text(folder, "offload/loops.c", page_text(&code), error);
}

/* Those that an earlier run wrote, for loops that no longer move. */
static void remove_old_kernels(const char *folder, nests embedded)
{
    DIR *listing = opendir(text("%s/kernels", folder));
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *path = text("%s/kernels/%s", folder, entry->d_name),
                   *code = read_whole(path, NULL);
        bool is_old = code && begins(code, KERNELS_TITLE);
        EACH (own, embedded)
            is_old &= !same(entry->d_name, text("%s.cl", own->name));
        if (is_old)
            unlink(path);
    }
    if (listing)
        closedir(listing);
}

weir_status write_project(const job *job, const char *folder, nests moved, nests embedded,
                          weir_error *error)
{
    remove_old_kernels(folder, embedded);
    TRY(write_sources(job, folder, moved, error));
    if (embedded.count) {
        TRY(copy_shipped(job, FOR_LOOPS, folder, error));
        TRY(write_loops(job, folder, embedded, error));
    }
    if (job->entry) {
        TRY(copy_shipped(job, FOR_OPERATOR, folder, error));
        TRY(write_text(folder, "offload/entry.h", entry_header(job->entry), error));
    }
    return write_text(folder, "Makefile", write_makefile(job, embedded), error);
}
