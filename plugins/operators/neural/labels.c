/* The names of a model's classes. */
#include "../common/order_mark.h"
#include "neural.h"

static const char **from_lines(workspace *space, const char *path, size_t *count)
{
    size_t size;
    const char *bytes = (const char *)map_file(space, path, false, &size);
    char *text = memcpy(allocate(space, size, 1), bytes, size);
    text += order_mark_size(text, size);
    for (char *end = text + strlen(text); end > text && strchr("\r\n", end[-1]);)
        *--end = '\0';
    size_t lines = 1;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        lines++;
    const char **names = allocate(space, lines, sizeof *names);
    for (char *line; (line = strsep(&text, "\n"));) {
        line[strcspn(line, "\r")] = '\0';
        names[(*count)++] = line;
    }
    return names;
}

/* Transformers has a record by number, and timm a list. */
static const char **from_config(workspace *space, const char *path, size_t *count)
{
    const weir_value *config = read_json(space, path),
                     *numbered = weir_record_get(config, "id2label");
    const weir_value *listed = weir_record_get(config, "label_names");
    *count = weir_count_of(numbered ? numbered : listed);
    const char **names = allocate(space, *count, sizeof *names);
    for (size_t i = 0; i < *count; i++) {
        names[i] = weir_as_text(numbered ? weir_record_get(numbered, format_text(space, "%zu", i))
                                         : weir_list_get(listed, i));
        if (!names[i])
            refuse(space, "%s has no label for class %zu", path, i);
    }
    return names;
}

const char *const *read_labels(const char *given, model *model, size_t classes)
{
    workspace *space = &model->space;
    const char *path = given ? given : format_text(space, "%s/config.json", model->folder);
    size_t count = 0;
    const char **names = given ? from_lines(space, path, &count) : from_config(space, path, &count);
    if (count && count != classes)
        refuse(space, "it has %zu classes, but %s has %zu labels", classes, path, count);
    return count ? names : NULL;
}
