/* Compiling a plugin's source, and knowing when there is no need.
 *
 * A manifest is a series of paths, each after a letter for its kind and with its terminator. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "host/cache.h"
#include "host/compile.h"
#include "host/engine.h"

enum {
    OWN_FILE = 'o',
    SYSTEM_FILE = 's',
    ABSENT_FILE = 'a', /* a kernel that would be embedded in place of its built header */
};

weir_status compilation_begin(const weir_engine *engine, const char *path, compilation *self,
                              weir_error *error)
{
    *self = (compilation){.engine = engine, .source = locate_source(path)};
    if (!self->source)
        return weir_fail(error, WEIR_INVALID, "cannot read %s: %m", path);
    if (compiler_find(engine, &self->compiler, error) != WEIR_OK)
        return weir_error_prefix(error, "cannot compile %s: ", path);
    self->manifest_key = hash_text(self->source, self->compiler.identity);
    return WEIR_OK;
}

void compilation_free(compilation *self)
{
    free(self->source);
    free(self->library);
    compiler_free(&self->compiler);
    snapshot_free(&self->snapshot);
}

static bool hash_file(const char *path, hash *all)
{
    size_t size;
    char *content = read_file(path, LARGEST_SOURCE, &size);
    if (content)
        *all = hash_bytes(content, size, *all);
    bool was_read = content;
    free(content);
    return was_read;
}

static void set_key(compilation *self, hash own, hash system)
{
    hash both[] = {own, system};
    self->contents = own;
    self->key = hash_bytes(both, sizeof both, self->manifest_key);
}

bool compilation_recall(compilation *self)
{
    void *stored;
    size_t size = 0;
    bool known = cache_load(self->engine, self->manifest_key, &stored, &size) == CACHE_HIT;
    const char *manifest = stored;
    hash own = {0}, system = {0};
    for (size_t at = 0; known && at < size; at += strlen(manifest + at) + 1)
        known = manifest[at] == ABSENT_FILE
                    ? access(manifest + at + 1, F_OK) != 0
                    : hash_file(manifest + at + 1, manifest[at] == OWN_FILE ? &own : &system);
    free(stored);
    set_key(self, own, system);
    return known;
}

/* Names in the snapshot, and arguments that are made of names. */
typedef struct paths {
    char *log, *own_rule, *whole_rule, *copy, *folder, *libraries;
} paths;

static weir_status take_snapshot(compilation *self, const paths *paths, weir_error *error)
{
    const char *arguments[] = {"-MM", "-MG",           "-MT",        "plugin",
                               "-MF", paths->own_rule, self->source, NULL};
    TRY(compiler_run(&self->compiler, arguments, paths->own_rule, paths->log, error));
    word_list files = {0};
    weir_status status = read_prerequisites(paths->own_rule, &files, error);
    for (size_t i = 0; i < files.count && status == WEIR_OK; i++)
        status = snapshot_add(&self->snapshot, files.words[i], error);
    words_free(&files);
    return status;
}

static void list_file(text *manifest, char kind, const char *path)
{
    text_add_bytes(manifest, &kind, 1);
    text_add_bytes(manifest, path, strlen(path) + 1);
    if (ends_with(path, ".cl.h")) {
        text_format(manifest, "%c%.*s", ABSENT_FILE, (int)(strlen(path) - strlen(".h")), path);
        text_add_bytes(manifest, "", 1);
    }
}

/* The manifest goes last, so that whoever finds it finds the library too. */
static void store(compilation *self, const word_list *included)
{
    const snapshot *snapshot = &self->snapshot;
    text manifest = {0};
    hash system = {0};
    bool whole = true;
    for (size_t i = 0; i < snapshot->sources.count; i++)
        list_file(&manifest, OWN_FILE, snapshot->sources.words[i]);
    for (size_t i = 0; i < included->count; i++) {
        if (starts_with(included->words[i], snapshot->root))
            continue;
        list_file(&manifest, SYSTEM_FILE, included->words[i]);
        whole &= hash_file(included->words[i], &system);
    }
    set_key(self, snapshot->contents, system);
    size_t size;
    char *binary =
        whole && !manifest.failed ? read_file(self->library, 512 * MEBIBYTE, &size) : NULL;
    if (binary && cache_store(self->engine, self->key, binary, size))
        cache_store(self->engine, self->manifest_key, manifest.data, manifest.length);
    free(binary);
    free(manifest.data);
}

static weir_status build(compilation *self, const paths *paths, weir_error *error)
{
    TRY(take_snapshot(self, paths, error));
    /* The original's folder is for what the snapshot lacks: a header behind a link to a folder. */
    const char *arguments[] = {
        "-shared", "-MD",         "-MT",       "plugin", "-MF",         paths->whole_rule,
        "-iquote", paths->folder, paths->copy, "-o",     self->library, paths->libraries,
        "-lweir",  "-lm",         NULL};
    TRY(compiler_run(&self->compiler, arguments, self->library, paths->log, error));
    char *warnings = compiler_said(paths->log);
    if (warnings)
        engine_log(self->engine, WEIR_WARNING, "%s", warnings);
    free(warnings);
    word_list included = {0};
    weir_status status = read_prerequisites(paths->whole_rule, &included, error);
    if (status == WEIR_OK)
        store(self, &included);
    words_free(&included);
    return status;
}

weir_status compilation_compile(compilation *self, weir_error *error)
{
    engine_log(self->engine, WEIR_DETAIL, "compiling %s with %s", self->source,
               self->compiler.program);
    TRY(snapshot_begin(&self->snapshot, error));
    const char *root = self->snapshot.root;
    self->library = format_string("%s/.plugin.so", root);
    paths paths = {
        .log = format_string("%s/.log", root),
        .own_rule = format_string("%s/.own", root),
        .whole_rule = format_string("%s/.whole", root),
        .copy = format_string("%s%s", root, self->source),
        .folder = folder_of(self->source),
        .libraries = format_string("-L%s", self->engine->library_folder),
    };
    char *all[] = {paths.log,  paths.own_rule, paths.whole_rule,
                   paths.copy, paths.folder,   paths.libraries};
    bool named = self->library;
    for (size_t i = 0; i < LENGTH(all); i++)
        named = named && all[i];
    weir_status status = named ? build(self, &paths, error) : weir_no_memory(error);
    for (size_t i = 0; i < LENGTH(all); i++)
        free(all[i]);
    return status;
}
