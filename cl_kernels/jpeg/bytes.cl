/* The bytes of a word. */

/* Times a number, this puts it in both halves of a word. */
#define BOTH 0x10001

INLINE uint byte_of(uint word, int number)
{
    return splice(0, 0, word, number, 1);
}

INLINE uint big_endian(uint word)
{
#if NVIDIA_ARCHITECTURE
    asm("prmt.b32 %0, %0, 0, 0x0123;" : "+r"(word));
    return word;
#else
    return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
#endif
}
