/* A report that grows line by line, and may rotate. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "draft.h"
#include "ledger.h"

static weir_status trouble(const ledger *self, weir_error *error)
{
    return weir_fail(error, WEIR_FATAL, "cannot write %s: %m",
                     *self->name ? self->name : "to standard output");
}

static size_t stem_length(const char *name)
{
    const char *extension = extension_of(name);
    return (size_t)(extension - name) - (*extension != 0);
}

static path archive(const ledger *self, int64_t number)
{
    path name = {0};
    int stem = (int)stem_length(self->name);
    snprintf(name.text, sizeof name.text, "%.*s.%" PRId64 "%s", stem, self->name, number,
             self->name + stem);
    return name;
}

/* Removes the archives that lie outside a range, and gives the highest number that there was. */
static int64_t keep_archives(const ledger *self, int64_t first, int64_t last)
{
    const char *own = base_name(self->name);
    size_t stem = stem_length(own);
    int64_t highest = 0;
    DIR *folder = opendir(folder_of(self->name).text);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, own, stem) != 0 || entry->d_name[stem] != '.')
            continue;
        int64_t number = strtoll(entry->d_name + stem + 1, NULL, 10);
        if (number < 1 || number > INT32_MAX ||
            strcmp(base_name(archive(self, number).text), entry->d_name) != 0)
            continue;
        highest = number > highest ? number : highest;
        if (number < first || number > last)
            unlinkat(dirfd(folder), entry->d_name, 0);
    }
    if (folder)
        closedir(folder);
    return highest;
}

static bool reopen(ledger *self, struct stat *status)
{
    ledger_close(self);
    int flags = O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW;
    self->file = open(self->name, flags, 0666);
    if (self->file < 0 && errno == ENOENT && make_folder(folder_of(self->name).text))
        self->file = open(self->name, flags, 0666);
    self->is_open = self->file >= 0;
    if (!self->is_open || fstat(self->file, status) != 0)
        return false;
    self->inode = status->st_ino;
    return true;
}

static bool start_another(ledger *self, struct stat *status)
{
    while (!rename_to_new(self->name, archive(self, self->next_archive++).text))
        if (errno != EEXIST)
            return false;
    if (self->keep)
        keep_archives(self, self->next_archive - self->keep, INT64_MAX);
    return reopen(self, status);
}

static int64_t saved_number(const weir_value *saved, const char *name)
{
    return weir_as_int(weir_record_get(saved, name));
}

/* Undoes what came after the last commit, in an order that can itself be interrupted. */
static bool go_back(ledger *self, const weir_value *saved)
{
    struct stat status;
    self->next_archive = saved_number(saved, "archive");
    path first = archive(self, self->next_archive);
    if (keep_archives(self, 0, INT64_MAX) >= self->next_archive) {
        unlink(self->name);
        keep_archives(self, 0, self->next_archive);
        if (rename(first.text, self->name) != 0 && errno != ENOENT)
            return false;
    }
    off_t length = saved_number(saved, "length");
    return reopen(self, &status) &&
           (self->inode != (uint64_t)saved_number(saved, "inode") || status.st_size <= length ||
            ftruncate(self->file, length) == 0);
}

static bool open_file(ledger *self, const weir_value *saved, bool adds)
{
    const weir_request *request = weir_stage_request(self->stage);
    if (saved && request->recovering)
        return go_back(self, saved);
    struct stat status;
    self->next_archive = keep_archives(self, 0, INT64_MAX) + 1;
    if (saved || adds || lstat(self->name, &status) != 0 || !status.st_size)
        return reopen(self, &status);
    if (request->existing == WEIR_EXISTING_NUMBER)
        return start_another(self, &status);
    weir_stage_tally(self->stage, WEIR_TALLY_REPLACED);
    return unlink(self->name) == 0 && reopen(self, &status);
}

weir_status ledger_open(ledger *self, const weir_value *saved, bool adds, weir_error *error)
{
    self->file = STDOUT_FILENO;
    return !*self->name || open_file(self, saved, adds) ? WEIR_OK : trouble(self, error);
}

static bool begins_with(const ledger *self, const char *header)
{
    if (self->header || !*self->name)
        return self->header && strcmp(self->header, header) == 0;
    size_t mark = strlen(BYTE_ORDER_MARK), length = strlen(header);
    char *start = calloc(1, mark + length + 1);
    bool same =
        start && pread(self->file, start, mark + length, 0) >= 0 &&
        !strncmp(start + (strncmp(start, BYTE_ORDER_MARK, mark) ? 0 : mark), header, length);
    free(start);
    return same;
}

/* Someone may also have taken the file away, as logrotate does. */
static bool find_end(ledger *self, const char *header, struct stat *status)
{
    if ((lstat(self->name, status) != 0 || status->st_ino != self->inode) && !reopen(self, status))
        return false;
    if (status->st_size && !begins_with(self, header)) {
        weir_stage_warn(self->stage, "has new columns, so the lines so far move to %s",
                        archive(self, self->next_archive).text);
        return start_another(self, status);
    }
    return !self->rotate || status->st_size < self->rotate || start_another(self, status);
}

static bool put(const ledger *self, const char *text)
{
    return write_fully(self->file, text, strlen(text));
}

weir_status ledger_add(ledger *self, const char *mark, const char *header, const char *line,
                       weir_error *error)
{
    struct stat status;
    if (*self->name && !find_end(self, header, &status))
        return trouble(self, error);
    bool fresh = *self->name ? !status.st_size : !begins_with(self, header);
    if ((fresh && !(put(self, mark) && put(self, header))) || !put(self, line)) {
        trouble(self, error);
        if (*self->name && ftruncate(self->file, status.st_size) != 0)
            weir_stage_warn(self->stage, "leaves half a line at the end of %s", self->name);
        return WEIR_FATAL;
    }
    if (fresh || !self->header) {
        free(self->header);
        self->header = strdup(header);
    }
    return self->header ? WEIR_OK : weir_no_memory(error);
}

bool ledger_save(const ledger *self, weir_value *state)
{
    off_t length = self->is_open ? lseek(self->file, 0, SEEK_END) : 0;
    return weir_record_set(state, "length", weir_int(length)) &&
           weir_record_set(state, "inode", weir_int((int64_t)self->inode)) &&
           weir_record_set(state, "archive", weir_int(self->next_archive));
}

void ledger_close(ledger *self)
{
    if (self->is_open)
        close(self->file);
    self->is_open = false;
    free(self->header);
    self->header = NULL;
}
