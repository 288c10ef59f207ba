/* Writing a block with its own codes, the fixed ones or none, whichever is shortest. */
#include "block.h"

enum {
    STORED,
    FIXED,
    DYNAMIC,

    LONGEST_WORD = 14, /* one under the limit, so that four literals fit between flushes */
    LONGEST_STORED = 65535,
    STORED_OVERHEAD = 40, /* bits */
    SLACK = 512,          /* bytes: for a table that is not used in the end, and for `flush` */

    TABLE_SYMBOLS = 19,
    REPEAT = 16,
    FEW_ZEROS = 17,
    MANY_ZEROS = 18,
};

typedef struct pen {
    uint8_t *at;
    bits bits;
} pen;

static inline void put(pen *pen, uint64_t value, unsigned count)
{
    pen->bits.value |= value << pen->bits.count;
    pen->bits.count += count;
}

static inline void put_symbol(pen *pen, const code *code, unsigned symbol)
{
    put(pen, code->words[symbol], code->lengths[symbol]);
}

static inline void put_coded(pen *pen, const code *code, coded coded)
{
    put_symbol(pen, code, coded.symbol);
    put(pen, coded.extra, coded.extra_count);
}

/* Makes room for 56 more bits. */
static inline void flush(pen *pen)
{
    memcpy(pen->at, &(uint64_t){htole64(pen->bits.value)}, sizeof(uint64_t));
    pen->at += pen->bits.count / 8;
    pen->bits.value >>= pen->bits.count & ~7U;
    pen->bits.count %= 8;
}

static void fill_byte(pen *pen)
{
    put(pen, 0, -pen->bits.count % 8);
    flush(pen);
}

static inline void put_literals(pen *pen, const code *code, const uint8_t *bytes, size_t size)
{
    for (; size >= 4; size -= 4, bytes += 4) {
        struct pen group = {0}; /* put together apart, so that the groups overlap in time */
        put_symbol(&group, code, bytes[0]);
        put_symbol(&group, code, bytes[1]);
        put_symbol(&group, code, bytes[2]);
        put_symbol(&group, code, bytes[3]);
        put(pen, group.bits.value, group.bits.count);
        flush(pen);
    }
    while (size--)
        put_symbol(pen, code, *bytes++);
    flush(pen);
}

static pen put_contents(pen pen, const block *self, const code *literals, const code *distances,
                        span data)
{
    for (size_t i = 0, done = 0;; i++) {
        const match *match = &self->matches[i];
        size_t end = i < self->match_count ? match->start : data.size;
        put_literals(&pen, literals, data.data + done, end - done);
        if (i == self->match_count)
            break;
        put_coded(&pen, literals, coded_length(match->length));
        put_coded(&pen, distances, coded_distance(match->distance));
        flush(&pen);
        done = end + match->length;
    }
    put_symbol(&pen, literals, END_OF_BLOCK);
    flush(&pen);
    return pen;
}

static pen put_stored(pen pen, span data, bool last)
{
    for (size_t size; (size = MIN(data.size, LONGEST_STORED)); data = span_from(data, size)) {
        put(&pen, STORED << 1 | (last && size == data.size), 3);
        fill_byte(&pen);
        put(&pen, size | (size ^ 0xffff) << 16, 32);
        flush(&pen);
        pen.at = mempcpy(pen.at, data.data, size);
    }
    return pen;
}

/* Code lengths with their runs shortened. Returns how many entries that makes. */
static size_t shorten(const uint8_t *lengths, size_t count, coded *entries)
{
    size_t made = 0;
    for (unsigned at = 0, run; at < count; at += run) {
        unsigned length = lengths[at], most = length ? 6 : 138;
        for (run = 1; run < most && at + run < count && lengths[at + run] == length;)
            run++;
        if (!length && run >= 3) {
            entries[made++] =
                run >= 11 ? (coded){MANY_ZEROS, 7, run - 11} : (coded){FEW_ZEROS, 3, run - 3};
        } else if (run >= 3 && at && lengths[at - 1] == length) {
            entries[made++] = (coded){REPEAT, 2, run - 3};
        } else {
            entries[made++] = (coded){length, 0, 0};
            run = 1;
        }
    }
    return made;
}

static size_t used_symbols(const code *code, size_t symbols)
{
    while (!code->lengths[symbols - 1])
        symbols--;
    return symbols;
}

static void put_table(pen *pen, const block *self)
{
    static const uint8_t order[TABLE_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                 11, 4,  12, 3, 13, 2, 14, 1, 15};
    size_t literals = used_symbols(&self->literals, LITERAL_SYMBOLS);
    size_t distances = used_symbols(&self->distances, DISTANCE_SYMBOLS);
    uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS];
    memcpy(mempcpy(lengths, self->literals.lengths, literals), self->distances.lengths, distances);
    coded entries[COUNT(lengths)];
    size_t count = shorten(lengths, literals + distances, entries), listed = TABLE_SYMBOLS;
    code table = {0};
    for (size_t i = 0; i < count; i++)
        table.counts[entries[i].symbol]++;
    code_fit(&table, TABLE_SYMBOLS, 7);
    code_assign(&table, TABLE_SYMBOLS);
    while (!table.lengths[order[listed - 1]])
        listed--;

    put(pen, (literals - 257) | (distances - 1) << 5 | (listed - 4) << 10, 14);
    for (size_t i = 0; i < listed; i++) {
        put(pen, table.lengths[order[i]], 3);
        flush(pen);
    }
    for (size_t i = 0; i < count; i++) {
        put_coded(pen, &table, entries[i]);
        flush(pen);
    }
}

static void make_fixed(code *literals, code *distances)
{
    for (size_t symbol = 0; symbol < MOST_SYMBOLS; symbol++) {
        literals->lengths[symbol] = symbol < 144 || symbol >= 280 ? 8 : symbol < 256 ? 9 : 7;
        distances->lengths[symbol] = 5;
    }
}

static uint64_t cost_with(const block *self, const code *literals, const code *distances)
{
    return code_cost(literals, LITERAL_SYMBOLS) + code_cost(distances, DISTANCE_SYMBOLS) +
           self->extra_bits;
}

void block_write(block *self, span data, bool last, bits *pending, output *output)
{
    if (!output_reserve(output, data.size + 2 * SLACK))
        return;
    code_fit(&self->literals, LITERAL_SYMBOLS, LONGEST_WORD);
    code_fit(&self->distances, DISTANCE_SYMBOLS, LONGEST_WORD);
    code literals = self->literals, distances = self->distances;
    make_fixed(&literals, &distances);

    pen start = {output->data + output->size, *pending}, pen = start;
    put(&pen, DYNAMIC << 1 | last, 3);
    put_table(&pen, self);
    uint64_t own =
        8 * (uint64_t)(pen.at - start.at) + cost_with(self, &self->literals, &self->distances);
    uint64_t fixed = cost_with(self, &literals, &distances);
    if (own < fixed) {
        literals = self->literals;
        distances = self->distances;
    } else {
        pen = start;
        put(&pen, FIXED << 1 | last, 3);
        flush(&pen);
    }
    code_assign(&literals, MOST_SYMBOLS);
    code_assign(&distances, DISTANCE_SYMBOLS);
    bool shrinks = MIN(own, fixed) < 8 * data.size + STORED_OVERHEAD;
    pen = shrinks ? put_contents(pen, self, &literals, &distances, data)
                  : put_stored(start, data, last);
    if (last)
        fill_byte(&pen);
    *pending = pen.bits;
    output->size = (size_t)(pen.at - output->data);
}
