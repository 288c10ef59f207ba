/* The sinks of an exported pipeline, which send parcels to Flink. A draft is such a parcel, so that
 * an item which cannot make one fails before any sink has delivered it. */
#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../../../plugins/operators/common/record.h"
#include "../../../plugins/operators/files/report.h"
#include "../../../plugins/operators/records/moment.h"
#include "../../common/support.h"
#include "parcel.h"
#include "worker.h"

enum {
    LONGEST_KEY = 1024,    /* bytes, as in `window` */
    LARGEST_ITEM = 1 << 30 /* bytes; Flink holds a record in one array, and copies it */
};

/* clang-format off */
#define OUTLET_PARAM \
    {"outlet", WEIR_INT, "The number by which Job.java knows this stage", .min = 0, .max = 1e6, \
     .required = true}
/* clang-format on */

static int32_t outlet_of(const weir_stage *stage)
{
    return (int32_t)weir_key_int(stage, "outlet");
}

static void *new_draft(parcel content)
{
    return memcpy(allocate(1, sizeof content), &content, sizeof content);
}

static void discard(weir_stage *stage, void *draft)
{
    (void)stage;
    parcel_clear(draft);
    free(draft);
}

static weir_status send_draft(weir_stage *stage, const weir_item *item, void *draft,
                              weir_error *error)
{
    (void)item, (void)error;
    parcel_send(draft);
    discard(stage, draft);
    return WEIR_OK;
}

/* Reports */

static const weir_param report_params[] = {
    OUTLET_PARAM,
    {"format", WEIR_CHOICE, "Of each line", .choices = "jsonl,csv,txt"},
    {"bom", WEIR_BOOL, "Begin each CSV file with a byte-order mark", .fallback = "no"},
    {0},
};

static bool write_line(const weir_stage *stage, const weir_value *record, FILE *header, FILE *line)
{
    switch (weir_key_int(stage, "format")) {
    case CSV:
        fputs(weir_key_bool(stage, "bom") ? BYTE_ORDER_MARK : "", header);
        return csv_write_now(weir_stage_state(stage), record, header, line);
    case TXT:
        return record_write_text(record, line);
    default:
        return record_write_json(record, line);
    }
}

/* Has no draft, since a row of CSV depends on the columns of those before it. */
static weir_status send_line(weir_stage *stage, const weir_item *item, void *draft,
                             weir_error *error)
{
    (void)draft;
    const csv *table = weir_stage_state(stage);
    size_t columns = table->column_count, header_size;
    parcel line = {.channel = outlet_of(stage)};
    FILE *header = certain(open_memstream(&line.name, &header_size));
    FILE *text = certain(open_memstream(&line.data, &line.size));
    weir_value *record = certain(record_of(item));
    bool made = write_line(stage, record, header, text);
    made &= fclose(header) == 0;
    made &= fclose(text) == 0;
    line.number = table->column_count != columns;
    if (made)
        parcel_send(&line);
    parcel_clear(&line);
    weir_value_free(record);
    return made ? WEIR_OK : weir_no_memory(error);
}

static void release_report(weir_stage *stage)
{
    csv_free(weir_stage_state(stage));
}

const weir_operator flink_report = {
    .size = sizeof(weir_operator),
    .name = "flink_report",
    .help = "Give Flink a line of a report for each item",
    .params = WEIR_PARAMS(report_params),
    .ports = {.takes = {WEIR_ANY}, .fields_only = true},
    .sink = {.commit = send_line},
    .state_size = sizeof(csv),
    .release = release_report,
};

/* Windows */

static const weir_param event_params[] = {
    OUTLET_PARAM,
    {"time", WEIR_TEXT, "The field with an item's time", .fallback = NULL},
    {"key", WEIR_TEXT, "The field to group by", .fallback = NULL},
    {"value", WEIR_TEXT, "The field to sum up", .fallback = NULL},
    {0},
};

static bool number_of(const weir_value *value, double *number)
{
    *number = weir_as_real(value);
    return weir_as_text(value)
               ? weir_parse_real(weir_as_text(value), number)
               : weir_type_of(value) == WEIR_VALUE_INT || weir_type_of(value) == WEIR_VALUE_REAL;
}

static weir_status key_of(const weir_value *fields, const char *name, char **json,
                          weir_error *error)
{
    const weir_value *key = weir_value_at(fields, name);
    if (!key)
        return weir_fail(error, WEIR_FAILED, "it has no field %s", name);
    if (strlen(*json = certain(weir_to_json(key))) <= LONGEST_KEY)
        return WEIR_OK;
    free(*json);
    return weir_fail(error, WEIR_FAILED, "its %s is too long for a key, at over %d bytes", name,
                     LONGEST_KEY);
}

static weir_status draft_event(weir_stage *stage, const weir_item *item, void **draft,
                               weir_error *error)
{
    const char *time = weir_key_text(stage, "time"), *key = weir_key_text(stage, "key");
    const char *summed = weir_key_text(stage, "value");
    const weir_value *fields = weir_item_fields(item);
    double seconds = 0;
    union {
        double real;
        uint64_t bits;
    } value = {0};
    if (time && !moment_of(weir_value_at(fields, time), &seconds))
        return weir_fail(error, WEIR_FAILED,
                         "it has no time in the field %s: seconds since 1970, or an ISO 8601 date",
                         time);
    if (summed && !number_of(weir_value_at(fields, summed), &value.real))
        return weir_fail(error, WEIR_FAILED, "it has no number in the field %s", summed);
    /* Rounded to microseconds first, as `window` does, so that both choose the same window. */
    parcel event = {outlet_of(stage), (int64_t)floorl(roundl(seconds * 1e6) / 1000),
                    .size = sizeof value};
    if (key)
        TRY(key_of(fields, key, &event.name, error));
    value.bits = htobe64(value.bits);
    event.data = memcpy(allocate(1, sizeof value), &value, sizeof value);
    *draft = new_draft(event);
    return WEIR_OK;
}

const weir_operator flink_events = {
    .size = sizeof(weir_operator),
    .name = "flink_events",
    .help = "Give Flink's windows the time, the key and the value of each item",
    .params = WEIR_PARAMS(event_params),
    .ports = {.takes = {WEIR_ANY}, .fields_only = true},
    .sink = {.draft = draft_event, .commit = send_draft, .discard = discard},
};

/* Other workers */

static const weir_param forward_params[] = {OUTLET_PARAM, {0}};

static weir_status draft_item(weir_stage *stage, const weir_item *item, void **draft,
                              weir_error *error)
{
    if (weir_shape_size(weir_item_shape(item)) > LARGEST_ITEM)
        return weir_fail(error, WEIR_FAILED, "at over 1 GiB, it is too large to go through Flink");
    void *data;
    size_t size;
    TRY(weir_item_serialize(item, &data, &size, error));
    *draft = new_draft((parcel){outlet_of(stage), .data = data, .size = size});
    return WEIR_OK;
}

const weir_operator flink_forward = {
    .size = sizeof(weir_operator),
    .name = "flink_forward",
    .help = "Pass each item through Flink to another worker",
    .params = WEIR_PARAMS(forward_params),
    .ports = {.takes = {WEIR_ANY}},
    .sink = {.draft = draft_item, .commit = send_draft, .discard = discard},
};
