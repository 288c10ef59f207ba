/* PNG, with its checksums put right, or no changed chunk would be read. */
#include <arpa/inet.h>
#include <zlib.h>

#include "../../plugins/codecs/common/bytes.h"
#include "fuzz.h"

enum {
    SIGNATURE_SIZE = 8,
    CHUNK_OVERHEAD = 12, /* the length, the type and the checksum */
};

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    uint8_t *file = malloc(size);
    EXPECT(file);
    memcpy(file, data, size);
    for (size_t at = SIGNATURE_SIZE, length;
         at + CHUNK_OVERHEAD <= size &&
         (length = big_endian(file + at, 4)) <= size - at - CHUNK_OVERHEAD;
         at += length + CHUNK_OVERHEAD) {
        uint32_t sum = htonl((uint32_t)crc32_z(0, file + at + 4, length + 4));
        memcpy(file + at + 8 + length, &sum, sizeof sum);
    }
    weir_status status = decode_image((const char *)file, size, error);
    free(file);
    return status;
}
