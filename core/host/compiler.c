/* Finding the host's C compiler, running it, and reading which files it used. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/compiler.h"
#include "host/engine.h"

/* As in the Makefile of weir new, so that a plugin gives the same results either way. */
static const char usual_flags[] = "-std=gnu11 -D_GNU_SOURCE -ffp-contract=off -O2 -Wall -fPIC "
                                  "-fvisibility=hidden -Werror=implicit-function-declaration";

bool words_add(word_list *list, char *word)
{
    char **slot = word ? APPEND(list->words, list->count) : NULL;
    if (slot)
        *slot = word;
    else
        free(word);
    return slot;
}

void words_free(word_list *list)
{
    while (list->count)
        free(list->words[--list->count]);
    free(list->words);
    list->words = NULL;
}

static bool add_split(word_list *list, const char *line)
{
    for (size_t length; *(line += strspn(line, " \t")); line += length)
        if (!words_add(list, strndup(line, length = strcspn(line, " \t"))))
            return false;
    return true;
}

static const char *variable(const char *name, const char *fallback)
{
    const char *value = secure_getenv(name);
    return value && value[strspn(value, " \t")] ? value : fallback;
}

static bool is_program(const char *path, struct stat *status)
{
    return path && stat(path, status) == 0 && S_ISREG(status->st_mode) && access(path, X_OK) == 0;
}

/* As with plugins, an empty entry is not the current folder. */
static char *search_path(const char *name, struct stat *status)
{
    if (strchr(name, '/'))
        return is_program(name, status) ? strdup(name) : NULL;
    const char *folders = variable("PATH", "/usr/local/bin:/usr/bin:/bin");
    for (size_t length; *(folders += strspn(folders, ":")); folders += length) {
        length = strcspn(folders, ":");
        char *path = format_string("%.*s/%s", (int)length, folders, name);
        if (is_program(path, status))
            return path;
        free(path);
    }
    return NULL;
}

/* The library may lie deeper than in lib, as in lib/x86_64-linux-gnu. Headers that are elsewhere
 * are left to the compiler's own search. */
static bool add_headers(const weir_engine *engine, word_list *list)
{
    static const char *const places[] = {"../include", "../../include"};
    for (size_t i = 0; i < LENGTH(places); i++) {
        char *header = format_string("%s/%s/weir/operator.h", engine->library_folder, places[i]);
        bool is_there = header && access(header, F_OK) == 0;
        free(header);
        if (is_there)
            return words_add(list,
                             format_string("-isystem%s/%s", engine->library_folder, places[i]));
    }
    return true;
}

static hash identify(const compiler *compiler, const struct stat *program)
{
    int64_t stamp[] = {program->st_size, program->st_mtim.tv_sec, program->st_mtim.tv_nsec};
    hash all = hash_bytes(stamp, sizeof stamp, hash_text(weir_version(), (hash){0}));
    all = hash_text(compiler->program, all);
    all = hash_text(variable("CPATH", ""), hash_text(variable("C_INCLUDE_PATH", ""), all));
    for (size_t i = 0; i < compiler->first.count; i++)
        all = hash_text(compiler->first.words[i], all);
    for (size_t i = 0; i < compiler->last.count; i++)
        all = hash_text(compiler->last.words[i], all);
    return all;
}

weir_status compiler_find(const weir_engine *engine, compiler *compiler, weir_error *error)
{
    *compiler = (struct compiler){0};
    word_list *first = &compiler->first, *last = &compiler->last;
    if (!add_split(first, variable("CC", "cc")) || !first->count ||
        !add_split(first, usual_flags) || !add_headers(engine, first) ||
        !add_split(last, variable("WEIR_CFLAGS", "")))
        return weir_no_memory(error);
    struct stat program;
    if (!(compiler->program = search_path(first->words[0], &program)))
        return weir_fail(error, WEIR_INVALID,
                         "there is no C compiler \"%s\"; install gcc, or name another in CC",
                         first->words[0]);
    compiler->identity = identify(compiler, &program);
    return WEIR_OK;
}

void compiler_free(compiler *compiler)
{
    free(compiler->program);
    words_free(&compiler->first);
    words_free(&compiler->last);
}

/* Gives an error number. The child must not eat the run's input, nor inherit blocked signals. */
static int spawn(const char *program, char *const *words, const char *log, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    bool redirected =
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                         0600) == 0 &&
        posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO) == 0;
    int cause =
        redirected ? posix_spawn(child, program, &files, &attributes, words, environ) : ENOMEM;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

/* In a program that reaps its children itself no status comes, and the product has to tell. */
static weir_status await(const compiler *compiler, pid_t child, const char *product,
                         const char *log, weir_error *error)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        return weir_fail(error, WEIR_FATAL, "%s was ended by signal %d", compiler->program,
                         WTERMSIG(status));
    if (!WEXITSTATUS(status) && access(product, F_OK) == 0)
        return WEIR_OK;
    char *said = compiler_said(log);
    if (said)
        weir_fail(error, WEIR_INVALID, "%s", said);
    else
        weir_fail(error, WEIR_INVALID, "%s made nothing, and did not say why", compiler->program);
    free(said);
    return WEIR_INVALID;
}

weir_status compiler_run(const compiler *compiler, const char *const *arguments,
                         const char *product, const char *log, weir_error *error)
{
    const word_list *first = &compiler->first, *last = &compiler->last;
    size_t count = 0;
    while (arguments[count])
        count++;
    char **words = calloc(first->count + count + last->count + 1, sizeof *words);
    if (!words)
        return weir_no_memory(error);
    memcpy(words, first->words, first->count * sizeof *words);
    memcpy(words + first->count, arguments, count * sizeof *words);
    for (size_t i = 0; i < last->count; i++)
        words[first->count + count + i] = last->words[i];
    pid_t child = 0;
    errno = spawn(compiler->program, words, log, &child);
    weir_status status = errno ? weir_fail(error, WEIR_FATAL, "cannot run %s: %m", words[0])
                               : await(compiler, child, product, log, error);
    free(words);
    return status;
}

char *compiler_said(const char *log)
{
    size_t size;
    char *said = read_file(log, 64 * MEBIBYTE, &size);
    while (said && size && said[size - 1] == '\n')
        said[--size] = '\0';
    if (said && size)
        return said;
    free(said);
    return NULL;
}

/* Copies one name without make's escapes, and returns what follows it. */
static const char *take_name(const char *at, text *name)
{
    for (; *at && !strchr(" \t\n", *at) && strncmp(at, "\\\n", 2) != 0; at++) {
        at += (*at == '\\' && at[1] && strchr(" \t#", at[1])) || (*at == '$' && at[1] == '$');
        text_add_bytes(name, at, 1);
    }
    return at;
}

weir_status read_prerequisites(const char *path, word_list *files, weir_error *error)
{
    size_t size;
    char *rule = read_file(path, 16 * MEBIBYTE, &size);
    if (!rule)
        return weir_fail(error, WEIR_FATAL, "cannot read the compiler's list of includes: %m");
    bool listed = true;
    for (const char *at = rule + strcspn(rule, ":"); *at && listed;) {
        text name = {0};
        at = take_name(at + 1, &name);
        if (name.length || name.failed)
            listed = words_add(files, text_finish(&name));
    }
    free(rule);
    return listed ? WEIR_OK : weir_no_memory(error);
}
