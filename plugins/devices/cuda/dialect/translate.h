/* From OpenCL C to CUDA C++. A prelude supplies the types and the built-in functions, and what C++
 * spells differently is rewritten word by word, on the same lines. */
#ifndef TRANSLATE_H
#define TRANSLATE_H

#define PRELUDE_EXTENSIONS \
    "cl_khr_byte_addressable_store cl_khr_fp64 cl_khr_global_int32_base_atomics " \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics " \
    "cl_khr_local_int32_extended_atomics"

/* The whole program, for the caller to free. NULL when out of memory. */
char *translate(const char *source);
unsigned prelude_checksum(void);

#endif
