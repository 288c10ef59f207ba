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

static path archive(const ledger *self, int64_t number)
{
    path name = {0};
    int stem = (int)stem_length(self->name);
    snprintf(name.text, sizeof name.text, "%.*s.%" PRId64 "%s", stem, self->name, number,
             self->name + stem);
    return name;
}

/* The number of the next archive in the report's folder, which may be NULL; or 0. */
static int64_t next_in(const ledger *self, DIR *folder)
{
    const char *own = base_name(self->name);
    size_t stem = stem_length(own);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, own, stem) != 0 || entry->d_name[stem] != '.')
            continue;
        int64_t number = strtoll(entry->d_name + stem + 1, NULL, 10);
        if (number >= 1 && number <= INT32_MAX &&
            strcmp(base_name(archive(self, number).text), entry->d_name) == 0)
            return number;
    }
    return 0;
}

/* Removes the archives below a number, and gives the highest that there was. */
static int64_t prune(const ledger *self, int64_t first_kept)
{
    int64_t highest = 0;
    DIR *folder = opendir(folder_of(self->name).text);
    for (int64_t number; (number = next_in(self, folder));) {
        highest = number > highest ? number : highest;
        if (number < first_kept)
            unlink(archive(self, number).text);
    }
    if (folder)
        closedir(folder);
    return highest;
}

/* 0 if there is no such file. */
static uint64_t inode_of(const char *name)
{
    struct stat status;
    return lstat(name, &status) == 0 ? status.st_ino : 0;
}

/* Others make such names too, so the journal is told which file is about to get this one. */
static bool rotate_to(const ledger *self, const char *name)
{
    char inode[24];
    snprintf(inode, sizeof inode, "%" PRIu64, inode_of(self->name));
    weir_error unused;
    weir_item *label = weir_item_new(weir_stage_engine(self->stage), base_name(name));
    bool told = label && weir_stage_intend(self->stage, label, inode, &unused) == WEIR_OK;
    weir_item_free(label);
    errno = EIO;
    return told && rename_to_new(self->name, name);
}

static bool was_rotated_to(const ledger *self, const char *name)
{
    weir_item *label = weir_item_new(weir_stage_engine(self->stage), base_name(name));
    char *inode = label ? weir_stage_intended(self->stage, label) : NULL;
    bool own = inode && strtoull(inode, NULL, 10) == inode_of(name);
    free(inode);
    weir_item_free(label);
    return own;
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
    while (!rotate_to(self, archive(self, self->next_archive++).text))
        if (errno != EEXIST)
            return false;
    if (self->keep)
        prune(self, self->next_archive - self->keep);
    return reopen(self, status);
}

static int64_t saved_number(const weir_value *saved, const char *name)
{
    return weir_as_int(weir_record_get(saved, name));
}

/* Those since the last commit, in an order that can itself be interrupted. */
static bool undo_rotations(const ledger *self, uint64_t committed)
{
    int64_t first = self->next_archive;
    while (exists(archive(self, first).text) && !was_rotated_to(self, archive(self, first).text))
        first++;
    bool comes_back = committed && inode_of(archive(self, first).text) == committed;
    DIR *folder = opendir(folder_of(self->name).text);
    for (int64_t number; (number = next_in(self, folder));) {
        if (number < first || !was_rotated_to(self, archive(self, number).text))
            continue;
        unlink(self->name);
        if (number > first || !comes_back)
            unlink(archive(self, number).text);
    }
    if (folder)
        closedir(folder);
    return !comes_back || rename(archive(self, first).text, self->name) == 0;
}

static bool go_on(ledger *self, const weir_value *saved)
{
    const weir_request *request = weir_stage_request(self->stage);
    uint64_t inode = (uint64_t)saved_number(saved, "inode");
    off_t length = saved_number(saved, "length");
    self->next_archive = saved_number(saved, "archive");
    struct stat status;
    if ((request->recovering && !undo_rotations(self, inode)) || !reopen(self, &status))
        return false;
    if (length && !status.st_size && request->existing != WEIR_EXISTING_NUMBER)
        weir_stage_warn(self->stage, "finds %s gone; to have its lines again, delete the journal",
                        self->name);
    return !request->recovering || self->inode != inode || status.st_size <= length ||
           ftruncate(self->file, length) == 0;
}

static bool begin(ledger *self, bool adds)
{
    struct stat status;
    self->next_archive = prune(self, 0) + 1;
    if (adds || lstat(self->name, &status) != 0 || !status.st_size)
        return reopen(self, &status);
    if (weir_stage_request(self->stage)->existing == WEIR_EXISTING_NUMBER)
        return start_another(self, &status);
    weir_stage_tally(self->stage, WEIR_TALLY_REPLACED);
    return unlink(self->name) == 0 && reopen(self, &status);
}

weir_status ledger_open(ledger *self, const weir_value *saved, bool adds, weir_error *error)
{
    self->file = STDOUT_FILENO;
    bool opened = !*self->name || (saved ? go_on(self, saved) : begin(self, adds));
    return opened ? WEIR_OK : trouble(self, error);
}

static bool begins_with(const ledger *self, const char *header)
{
    if (self->header || !*self->name)
        return self->header && strcmp(self->header, header) == 0;
    size_t mark = strlen(BYTE_ORDER_MARK), length = strlen(header);
    char *start = calloc(1, mark + length + 1);
    bool same = start && pread(self->file, start, mark + length, 0) >= 0 &&
                !strncmp(start + order_mark_size(start, mark), header, length);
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
