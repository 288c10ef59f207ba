/* Notes: the text chunks of a PNG, and the comments of a JPEG. */
#include <strings.h>

#include "metadata.h"

void notes_add(output *notes, span keyword, span text)
{
    output_add_span(notes, keyword);
    output_add(notes, "", 1);
    output_add_text(notes, text);
    output_add(notes, "", 1);
}

bool notes_take(span *notes, note *note)
{
    if (!notes->size || notes->data[notes->size - 1])
        return false;
    note->keyword = (const char *)notes->data;
    *notes = span_from(*notes, strlen(note->keyword) + 1);
    if (!notes->size)
        return false;
    note->text = (const char *)notes->data;
    *notes = span_from(*notes, strlen(note->text) + 1);
    return true;
}

const char *notes_find(span notes, const char *keyword)
{
    for (note note; notes_take(&notes, &note);)
        if (strcasecmp(note.keyword, keyword) == 0)
            return note.text;
    return "";
}

static bool is_allowed(const char *keyword, weir_metadata policy)
{
    static const char *const safe[] = {"Author", "Copyright", "Creation Time"};
    /* ImageMagick's copies of EXIF, whole and tag by tag, and the sizes that thumbnailers note. */
    static const char *const stale[] = {"Raw profile", "exif:", "tiff:", "xmp:", "Thumb"};
    for (size_t i = 0; i < COUNT(safe); i++)
        if (strcasecmp(keyword, safe[i]) == 0)
            return true;
    for (size_t i = 0; i < COUNT(stale); i++)
        if (strncasecmp(keyword, stale[i], strlen(stale[i])) == 0)
            return false;
    return policy == WEIR_METADATA_KEEP;
}

void notes_write(span notes, weir_metadata policy, output *output)
{
    for (note note; notes_take(&notes, &note);)
        if (is_allowed(note.keyword, policy))
            notes_add(output, span_of_text(note.keyword), span_of_text(note.text));
}
