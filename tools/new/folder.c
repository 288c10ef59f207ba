/* Filling in a template's files, under a hidden name until they are all there. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/files.h"
#include "new.h"

typedef struct replacement {
    const char *word;
    const char *start, *rest; /* the two parts of what takes its place */
} replacement;

typedef struct draft {
    const char *templates;
    char folder[PATH_MAX];
    replacement replacements[6]; /* the last is empty */
} draft;

/* A path that make or the shell would misread is left out, so that the Makefile looks on PATH. */
static replacement for_make(const char *word, const char *path, const char *prefix)
{
    size_t length = prefix ? strlen(prefix) : 0;
    if (prefix && strncmp(path, prefix, length) == 0 && path[length] == '/')
        return (replacement){word, "$(WEIR_PREFIX)", path + length};
    return (replacement){word, "", strpbrk(path, "\"$`\\#\n") ? "" : path};
}

static void fill_in(const char *text, const replacement *replacements, FILE *to)
{
    while (*text) {
        const replacement *found = replacements;
        while (found->word && strncmp(text, found->word, strlen(found->word)) != 0)
            found++;
        if (found->word)
            fprintf(to, "%s%s", found->start, found->rest);
        else
            fputc(*text, to);
        text += found->word ? strlen(found->word) : 1;
    }
}

static FILE *open_in(const char *folder, const char *stem, const char *ending, const char *mode)
{
    char path[PATH_MAX];
    errno = ENAMETOOLONG;
    bool fits = snprintf(path, sizeof path, "%s/%s%s", folder, stem, ending) < PATH_MAX;
    return fits ? fopen(path, mode) : NULL;
}

/* Takes over `from`. Failures leave their cause in errno. */
static bool append(const draft *draft, FILE *from, const char *stem, const char *ending)
{
    char *text = NULL;
    size_t room = 0;
    FILE *to = NULL;
    if (from && getdelim(&text, &room, '\0', from) > 0 &&
        (to = open_in(draft->folder, stem, ending, "ae")))
        fill_in(text, draft->replacements, to);
    bool written = to && !ferror(to);
    written = to && fclose(to) == 0 && written;
    int cause = errno;
    if (from)
        fclose(from);
    free(text);
    errno = cause;
    return written;
}

static bool write_files(const draft *draft, const char *template, const char *name)
{
    static const char *const endings[] = {".c", "_test.c", ".ini"};
    bool written =
        append(draft, open_in(draft->templates, "common", ".mk", "re"), "Makefile", "") &&
        append(draft, open_in(draft->templates, "check", ".h", "re"), "check", ".h");
    for (size_t i = 0; i < sizeof endings / sizeof *endings && written; i++)
        written =
            append(draft, open_in(draft->templates, template, endings[i], "re"), name, endings[i]);

    /* Only some have a kernel, or rules of their own. */
    FILE *kernel = written ? open_in(draft->templates, template, ".cl", "re") : NULL;
    written = written && (!kernel || append(draft, kernel, name, ".cl"));
    FILE *rules = written ? open_in(draft->templates, template, ".mk", "re") : NULL;
    return written && (!rules || append(draft, rules, "Makefile", ""));
}

weir_status write_folder(const request *request, const install *install, weir_error *error)
{
    char template[32];
    snprintf(template, sizeof template, "new_%s", request->template);
    draft draft = {
        .templates = install->templates,
        .replacements = {{template, "", request->name},
                         {"@NAME@", "", request->name},
                         for_make("@PREFIX@", install->prefix, NULL),
                         for_make("@LIBDIR@", install->libdir, install->prefix),
                         for_make("@EMBED_KERNEL@", install->embed_kernel, install->prefix)},
    };
    if (access(install->templates, R_OK) != 0)
        return weir_fail(error, WEIR_FATAL, "cannot read %s: %m; install Weir again",
                         install->templates);
    snprintf(draft.folder, sizeof draft.folder, "%.*s.weir-new-XXXXXX",
             (int)(request->name - request->folder), request->folder);
    if (!mkdtemp(draft.folder))
        return weir_fail(error, errno == ENOENT || errno == ENOTDIR ? WEIR_INVALID : WEIR_FATAL,
                         "cannot make %s: %m", request->folder);
    mode_t mask = umask(0);
    umask(mask);
    if (write_files(&draft, template, request->name) && chmod(draft.folder, 0777 & ~mask) == 0 &&
        rename(draft.folder, request->folder) == 0)
        return WEIR_OK;
    weir_fail(error, WEIR_FATAL, "cannot write %s: %m", request->folder);
    remove_folder(draft.folder);
    return WEIR_FATAL;
}
