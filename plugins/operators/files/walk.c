/* Walking the input folders, depth first and in sorted order, one listing a level at a time. */
#include <dirent.h>
#include <string.h>

#include "inputs.h"
#include "listing.h"

typedef struct walk {
    const inputs *inputs;
    file_visitor visit;
    void *user;
    path path, key;
} walk;

typedef struct ancestor {
    const struct ancestor *parent;
    struct stat status;
} ancestor;

static weir_status report(const walk *walk, finding finding)
{
    return walk->visit(walk->user, finding, walk->path.text, (label){walk->key.text, ""});
}

/* Whether a link leads to a folder that holds it, and so to all that lies around the input. */
static bool leads_upward(const path *link)
{
    char *from = realpath(folder_of(link->text).text, NULL);
    char *to = realpath(link->text, NULL);
    bool upward = from && to && is_within(from, to);
    free(from);
    free(to);
    return upward;
}

static bool must_not_enter(const walk *walk, const ancestor *folder, bool is_link)
{
    const char *const *avoided = walk->inputs->avoided;
    struct stat status;
    for (size_t i = 0; i < sizeof walk->inputs->avoided / sizeof *avoided; i++)
        if (avoided[i] && stat(avoided[i], &status) == 0 && same_file(&status, &folder->status))
            return true;
    for (const ancestor *above = folder->parent; above; above = above->parent)
        if (same_file(&above->status, &folder->status))
            return true;
    return is_link && leads_upward(&walk->path);
}

static weir_status walk_folder(walk *walk, const ancestor *folder);

static weir_status walk_entry(walk *walk, const ancestor *parent, unsigned char type)
{
    if (*base_name(walk->path.text) == '.')
        return report(walk, FOUND_OTHER);
    ancestor entry = {.parent = parent};
    if (type == DT_REG || stat(walk->path.text, &entry.status) != 0)
        return report(walk, type == DT_DIR ? FOUND_NAMED : FOUND_FILE);
    if (!S_ISDIR(entry.status.st_mode))
        return report(walk, S_ISREG(entry.status.st_mode) ? FOUND_FILE : FOUND_OTHER);
    return must_not_enter(walk, &entry, type != DT_DIR) ? report(walk, FOUND_OTHER)
                                                        : walk_folder(walk, &entry);
}

static weir_status walk_folder(walk *walk, const ancestor *folder)
{
    size_t path_length = walk->path.length, key_length = walk->key.length;
    weir_status status = report(walk, FOUND_FOLDER);
    if (status != WEIR_OK)
        return status;
    listing names;
    bool whole = listing_read(&names, walk->path.text);
    for (size_t i = 0; whole && i < names.count && status == WEIR_OK; i++) {
        path_join(&walk->path, listing_name(&names, i));
        path_join(&walk->key, listing_name(&names, i));
        whole = !walk->path.too_long && !walk->key.too_long;
        if (whole)
            status = walk_entry(walk, folder, listing_type(&names, i));
        path_cut(&walk->path, path_length);
        path_cut(&walk->key, key_length);
        walk->path.too_long = walk->key.too_long = false;
    }
    listing_free(&names);
    return whole ? status : report(walk, FOUND_NAMED);
}

static weir_status walk_name(void *user, const char *name, label label)
{
    walk *walk = user;
    ancestor top = {0};
    if (strcmp(name, "-") == 0)
        return walk->visit(walk->user, FOUND_STANDARD, name, label);
    if (stat(name, &top.status) != 0 || !S_ISDIR(top.status.st_mode))
        return walk->visit(walk->user, FOUND_NAMED, name, label);
    path_cut(&walk->path, 0);
    path_cut(&walk->key, 0);
    path_join(&walk->path, name);
    path_join(&walk->key, label.key);
    return walk_folder(walk, &top);
}

weir_status inputs_walk(const inputs *inputs, file_visitor visit, void *user, weir_error *error)
{
    return inputs_each(inputs, walk_name, &(walk){inputs, visit, .user = user}, error);
}

weir_status inputs_walk_entry(const inputs *inputs, const char *name, const char *key,
                              file_visitor visit, void *user)
{
    walk walk = {inputs, visit, .user = user};
    path_join(&walk.path, name);
    path_join(&walk.key, key);
    return walk_entry(&walk, NULL, DT_UNKNOWN);
}
