/* Finding runs and repeats, in steps that lengthen while there are none. */
#include "block.h"

enum {
    WINDOW = 32768,
    LONGEST_STEP = 31,
    MISSES_A_STEP = 2,
    UNSEEN_COST = 11, /* bits for a symbol that the last block did not have */
    RUN_COST = 12,    /* bits */
};

static uint64_t word_at(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

void block_start_stream(block *self)
{
    memset(self->seen, 0, sizeof self->seen);
    memset(self->literals.lengths, 6, sizeof self->literals.lengths);
    memset(self->distances.lengths, 4, sizeof self->distances.lengths);
    self->literals.lengths[0] = 2;
}

/* Grows the eight bytes at `at` both ways, but not back past `floor`. */
static match extend(span data, size_t floor, size_t at, size_t distance)
{
    const uint8_t *bytes = data.data;
    size_t start = at, end = at + SHORTEST_MATCH;
    while (start > MAX(floor, distance) && end - start < LONGEST_MATCH &&
           bytes[start - 1] == bytes[start - 1 - distance])
        start--;
    size_t limit = MIN(data.size, start + LONGEST_MATCH);
    uint64_t changed = 0;
    while (end + 8 <= limit && !(changed = word_at(bytes + end) ^ word_at(bytes + end - distance)))
        end += 8;
    if (changed)
        end += (size_t)__builtin_ctzll(changed) / 8;
    while (!changed && end < limit && bytes[end] == bytes[end - distance])
        end++;
    return (match){(uint32_t)start, (uint16_t)(end - start), (uint16_t)distance};
}

static unsigned cost_of(const code *code, unsigned symbol)
{
    return code->lengths[symbol] ? code->lengths[symbol] : UNSEEN_COST;
}

/* A far match gets no credit for zeros, which a run would have taken for next to nothing. */
static bool saves_bits(const block *self, span data, match match)
{
    coded length = coded_length(match.length), distance = coded_distance(match.distance);
    unsigned cost = cost_of(&self->literals, length.symbol) + length.extra_count +
                    cost_of(&self->distances, distance.symbol) + distance.extra_count;
    unsigned saved = 0;
    const uint8_t *bytes = data.data + match.start;
    for (size_t i = 0; i < match.length && saved <= cost; i++)
        saved += (match.distance == 1 || bytes[i]) * cost_of(&self->literals, bytes[i]);
    return saved > cost;
}

static void find_matches(block *self, span data)
{
    size_t done = 0, misses = 0;
    size_t spurned = 0; /* the end of a match that was not worth it; only runs are tried before */
    self->match_count = 0;
    for (size_t at = 1; at + SHORTEST_MATCH <= data.size;) {
        uint64_t word = word_at(data.data + at);
        uint16_t *seen = &self->seen[word * 0x9e3779b97f4a7c15 >> (64 - HASH_BITS)];
        size_t distance = word == word_at(data.data + at - 1) ? 1 : (at - *seen - 1) % WINDOW + 1;
        *seen = (uint16_t)at;
        if (distance <= (at < spurned ? 1 : at) && word == word_at(data.data + at - distance)) {
            match match = extend(data, done, at, distance);
            if (saves_bits(self, data, match)) {
                self->matches[self->match_count++] = match;
                at = done = match.start + match.length;
                misses = 0;
                continue;
            }
            spurned = match.start + match.length;
            at += SHORTEST_MATCH - 1;
        }
        misses++;
        at += MIN(1 + misses / MISSES_A_STEP, LONGEST_STEP);
    }
}

/* Four tables, so that equal neighbours do not wait for each other. */
typedef uint32_t tallies[4][256];

static inline void tally(tallies tallies, const uint8_t *bytes, size_t size)
{
    for (; size >= 4; size -= 4, bytes += 4) {
        tallies[0][bytes[0]]++;
        tallies[1][bytes[1]]++;
        tallies[2][bytes[2]]++;
        tallies[3][bytes[3]]++;
    }
    for (size_t i = 0; i < size; i++)
        tallies[i][bytes[i]]++;
}

static void add_up(tallies tallies, code *code)
{
    for (size_t byte = 0; byte < 256; byte++)
        code->counts[byte] =
            tallies[0][byte] + tallies[1][byte] + tallies[2][byte] + tallies[3][byte];
}

void block_parse(block *self, span data)
{
    find_matches(self, data);
    memset(self->literals.counts, 0, sizeof self->literals.counts);
    memset(self->distances.counts, 0, sizeof self->distances.counts);
    self->extra_bits = 0;
    tallies tallies = {0};
    size_t done = 0;
    for (const match *match = self->matches; match < self->matches + self->match_count; match++) {
        coded length = coded_length(match->length), distance = coded_distance(match->distance);
        self->literals.counts[length.symbol]++;
        self->distances.counts[distance.symbol]++;
        self->extra_bits += length.extra_count + distance.extra_count;
        tally(tallies, data.data + done, match->start - done);
        done = match->start + match->length;
    }
    tally(tallies, data.data + done, data.size - done);
    add_up(tallies, &self->literals);
    self->literals.counts[END_OF_BLOCK] = 1;
}

uint64_t deflate_estimate(span data)
{
    tallies tallies = {0};
    uint64_t runs = 0;
    bool in_run = false;
    for (size_t at = 1; at + 8 <= MIN(data.size, DEFLATE_BLOCK); at += 8) {
        bool repeats = word_at(data.data + at) == word_at(data.data + at - 1);
        if (!repeats)
            tally(tallies, data.data + at, 8);
        runs += repeats && !in_run;
        in_run = repeats;
    }
    code code;
    add_up(tallies, &code);
    code_fit(&code, 256, 15);
    return code_cost(&code, 256) + runs * RUN_COST;
}
