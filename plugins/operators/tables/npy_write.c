/* Writing .npy, in version 1 and this machine's byte order. */
#include <inttypes.h>

#include <weir/rows.h>

#include "npy.h"
#include "samples.h"

enum {
    PREFIX_SIZE = 10,
    ALIGNMENT = 64,
};

size_t npy_header(const weir_shape *shape, char whole[NPY_HEADER_ROOM])
{
    static const char *const names[] = {
        [WEIR_U8] = "u1",  [WEIR_U16] = "u2", [WEIR_F16] = "f2", [WEIR_F32] = "f4",
        [WEIR_F64] = "f8", [WEIR_I32] = "i4", [WEIR_I64] = "i8",
    };
    char header[256];
    int size = sprintf(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                       shape->sample == WEIR_U8 ? '|' : NPY_OWN_ORDER, names[shape->sample]);
    for (uint32_t i = 0; i < shape->rank; i++)
        size += sprintf(header + size, "%s%" PRIu64, i ? ", " : "", shape->dimensions[i]);
    size += sprintf(header + size, "%s), }", shape->rank == 1 ? "," : "");
    int padded = (PREFIX_SIZE + size + ALIGNMENT) / ALIGNMENT * ALIGNMENT - PREFIX_SIZE;
    return (size_t)snprintf(whole, NPY_HEADER_ROOM, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, padded & 255,
                            padded >> 8, padded - 1, header);
}

static void write_header(const weir_shape *shape, FILE *file)
{
    char header[NPY_HEADER_ROOM];
    fwrite(header, 1, npy_header(shape, header), file);
}

/* As integers if every column is. */
static weir_status write_rows(const weir_item *item, FILE *file, weir_error *error)
{
    weir_rows rows;
    if (weir_item_rows(item, &rows, error) != WEIR_OK)
        return error->status;
    bool whole = true;
    for (size_t i = 0; i < rows.width; i++) {
        if (rows.columns[i].text)
            return weir_fail(
                error, WEIR_FAILED,
                "column %zu (%s) is text, which an array cannot hold; set format = csv", i + 1,
                rows.columns[i].name);
        whole &= is_whole((weir_sample)rows.columns[i].sample);
    }
    write_header(&(weir_shape){.sample = whole ? WEIR_I64 : WEIR_F64,
                               .rank = 2,
                               .dimensions = {rows.count, rows.width}},
                 file);
    for (uint64_t row = 0; row < rows.count; row++) {
        for (const weir_column *column = rows.columns; column < rows.columns + rows.width;
             column++) {
            const void *cells = rows.table + column->offset;
            weir_sample sample = (weir_sample)column->sample;
            if (whole)
                fwrite_unlocked(&(int64_t){whole_at(cells, sample, row)}, sizeof(int64_t), 1, file);
            else
                fwrite_unlocked(&(double){real_at(cells, sample, row)}, sizeof(double), 1, file);
        }
    }
    return WEIR_OK;
}

weir_status npy_write(const weir_item *item, FILE *file, weir_error *error)
{
    weir_shape shape = as_tensor(weir_item_shape(item));
    if (shape.payload == WEIR_TABLE)
        return write_rows(item, file, error);
    write_header(&shape, file);
    if (weir_shape_size(&shape))
        fwrite(weir_item_data(item), 1, weir_shape_size(&shape), file);
    return WEIR_OK;
}
