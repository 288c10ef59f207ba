/* Carrying metadata from a decoder to an encoder. Author, copyright and capture time are gathered
 * into EXIF from wherever they are, since every format can hold that. */
#include <stdio.h>
#include <stdlib.h>

#include "metadata.h"

#define TRANSPOSED "transposed" /* an attachment that is there or not */

enum {
    IPTC_DATE = 55,
    IPTC_TIME = 60,
    IPTC_BYLINE = 80,
    IPTC_COPYRIGHT = 116,
};

static bool attach(weir_item *image, const char *name, span block)
{
    return !block.size || weir_item_attach(image, name, block.data, block.size);
}

weir_status metadata_attach(weir_item *image, const metadata *found, weir_error *error)
{
    if (attach(image, WEIR_EXIF, found->exif) && attach(image, WEIR_XMP, found->xmp) &&
        attach(image, WEIR_IPTC, found->iptc) && attach(image, WEIR_NOTES, found->notes) &&
        resolution_attach(image, found->resolution) &&
        (!found->transposed || attach(image, TRANSPOSED, LITERAL("1"))))
        return attach_profile(image, found->profile, error);
    return weir_no_memory(error);
}

/* Cameras fill what they do not know with blanks. */
static bool says(const tags *tags, uint32_t name)
{
    span value = tags_find(tags, name).value;
    for (size_t i = 0; i < value.size; i++)
        if (!strchr(" :0", value.data[i]))
            return true;
    return false;
}

/* Here and below, the tag points into `text`. */
static void gather_credit(tags *tags, uint32_t name, const metadata *found, output *text)
{
    bool author = name == ARTIST;
    if (says(tags, name))
        return;
    xmp_find(found->xmp, author ? "creator" : "rights", author, text);
    if (!text->size)
        iptc_find(found->iptc, author ? IPTC_BYLINE : IPTC_COPYRIGHT, text);
    if (!text->size)
        output_add_text(text,
                        span_of_text(notes_find(found->notes, author ? "Author" : "Copyright")));
    if (text->size)
        output_add(text, "", 1);
    tags_set(tags, name, TYPE_TEXT, span_of_output(text));
}

/* Copies digits over the zeros of `form` while there are any, skipping one separator wherever it
 * has one. Returns how much of it is filled. */
static size_t fill_digits(char *form, const char **text)
{
    size_t done = 0;
    for (; form[done]; done++) {
        bool digit = **text >= '0' && **text <= '9';
        if (form[done] == '0' && !digit)
            break;
        if (form[done] == '0')
            form[done] = *(*text)++;
        else if (**text && strchr(done < sizeof "0000-00" && done > 3 ? "-:/" : "T :", **text))
            ++*text;
    }
    return done;
}

/* PNG suggests dates like "Sat, 5 Mar 2022 14:30:00 +0100". Others are left as they are. */
static const char *with_month_as_number(const char *date, char *room, size_t size)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    char day[3], month[4], year[5], time[9] = "", zone[7] = "";
    const char *start = date + strcspn(date, "0123456789"), *found;
    if (sscanf(start, "%2[0-9] %3[A-Za-z] %4s %8s %6s", day, month, year, time, zone) < 3 ||
        !(found = strstr(months, month)))
        return date;
    snprintf(room, size, "%s-%02d-%s%s %s%s", year, (int)(found - months) / 3 + 1,
             day[1] ? "" : "0", day, time, strcmp(zone, "GMT") == 0 ? "Z" : zone);
    return room;
}

typedef struct moment {
    char time[sizeof "0000:00:00 00:00:00"], zone[sizeof "+00:00"];
} moment;

/* From ISO 8601, with or without separators. */
static void set_capture_time(tags *tags, const char *date, moment *moment)
{
    *moment = (struct moment){"0000:00:00 00:00:00", "+00:00"};
    if (fill_digits(moment->time, &date) < strlen("0000:00:00"))
        return;
    tags_set(tags, CAPTURE_TIME, TYPE_TEXT, (span){(uint8_t *)moment->time, sizeof moment->time});
    date += strspn(date, ".0123456789");
    char sign = *date++;
    if (sign == 'Z' || ((sign == '+' || sign == '-') && fill_digits(moment->zone + 1, &date))) {
        moment->zone[0] = sign == '-' ? '-' : '+';
        tags_set(tags, CAPTURE_ZONE, TYPE_TEXT,
                 (span){(uint8_t *)moment->zone, sizeof moment->zone});
    }
}

static void gather_time(tags *tags, const metadata *found, moment *moment)
{
    static const char *const names[] = {"DateTimeOriginal", "DateCreated", "CreateDate"};
    if (says(tags, CAPTURE_TIME))
        return;
    output text = {0};
    for (size_t i = 0; i < COUNT(names) && !text.size; i++)
        xmp_find(found->xmp, names[i], false, &text);
    if (!text.size) {
        iptc_find(found->iptc, IPTC_DATE, &text);
        if (text.size)
            iptc_find(found->iptc, IPTC_TIME, &text);
    }
    if (!text.size)
        output_add_text(&text, span_of_text(notes_find(found->notes, "Creation Time")));
    output_add(&text, "", 1);
    char room[48];
    if (!text.failed)
        set_capture_time(tags, with_month_as_number((char *)text.data, room, sizeof room), moment);
    free(text.data);
}

static void select_exif(selection *self, const weir_item *image, const metadata *found,
                        weir_metadata policy)
{
    uint32_t fractions[4];
    tags tags = {0};
    output author = {0}, copyright = {0};
    moment moment;
    tags_read(&tags, found->exif, 0);
    gather_credit(&tags, ARTIST, found, &author);
    gather_credit(&tags, COPYRIGHT, found, &copyright);
    gather_time(&tags, found, &moment);
    if (policy == WEIR_METADATA_KEEP)
        self->blocks.resolution = resolution_gather(image, found->transposed, &tags, fractions);
    exif_write(&tags, policy, &self->exif);
    self->exif.failed |= author.failed || copyright.failed;
    free(author.data);
    free(copyright.data);
}

bool metadata_select(selection *self, const weir_item *image, uint32_t channels,
                     weir_metadata policy)
{
    metadata found = {.exif = span_attached(image, WEIR_EXIF),
                      .xmp = span_attached(image, WEIR_XMP),
                      .iptc = span_attached(image, WEIR_IPTC),
                      .notes = span_attached(image, WEIR_NOTES),
                      .transposed = span_attached(image, TRANSPOSED).size != 0};
    *self = (selection){0};
    if (policy != WEIR_METADATA_STRIP) {
        select_exif(self, image, &found, policy);
        notes_write(found.notes, policy, &self->notes);
    }
    if (policy == WEIR_METADATA_KEEP) {
        xmp_write(found.xmp, found.transposed, &self->xmp);
        iptc_write(found.iptc, &self->iptc);
    }
    self->blocks = (metadata){profile_for(image, channels, &self->profile),
                              span_of_output(&self->exif),
                              span_of_output(&self->xmp),
                              span_of_output(&self->iptc),
                              span_of_output(&self->notes),
                              self->blocks.resolution,
                              .transposed = false};
    return !self->profile.failed && !self->exif.failed && !self->xmp.failed && !self->iptc.failed &&
           !self->notes.failed;
}

void selection_free(selection *self)
{
    free(self->profile.data);
    free(self->exif.data);
    free(self->xmp.data);
    free(self->iptc.data);
    free(self->notes.data);
}
