/* Putting a program together: the prelude, and the source with its keywords changed. */
#include <stdlib.h>

#include "translate.h"
#include "words.h"

#include "common.cuh.h"
#include "conversions.cuh.h"
#include "functions.cuh.h"
#include "integers.cuh.h"
#include "lists.cuh.h"
#include "loads.cuh.h"
#include "math.cuh.h"
#include "swizzles.cuh.h"
#include "types.cuh.h"
#include "vectors.cuh.h"
#include "work_items.cuh.h"

/* These are ordinary names in C. */
#define RESERVED \
    "alignas alignof and and_eq bitand bitor catch char16_t char32_t class compl const_cast " \
    "constexpr decltype delete dynamic_cast explicit export friend mutable namespace new " \
    "noexcept not not_eq nullptr operator or or_eq protected public reinterpret_cast " \
    "static_assert static_cast template this thread_local throw try typeid typename using " \
    "virtual wchar_t xor xor_eq"

#define TYPES types_cuh lists_cuh swizzles_cuh vectors_cuh
#define FUNCTIONS \
    functions_cuh conversions_cuh loads_cuh math_cuh integers_cuh common_cuh work_items_cuh

/* Names in the inner namespace hide the prelude's, which hide CUDA's. */
static const char prelude[] =
    "namespace opencl {" TYPES FUNCTIONS "namespace program { extern \"C\" {";
static const char ending[] = "\n}}}\n";

/* Macros would not do, since CUDA's own expand to some of these words. */
static void rewrite_keywords(words *words)
{
    EACH_WORD (at, words) {
        if (!is_name(at))
            continue;
        if (among(at, "global __global private __private"))
            replace(words, at, "");
        else if (among(at, "constant __constant"))
            replace(words, at, is(at->previous, "const") || is(at->next, "const") ? "" : "const");
        else if (among(at, "kernel __kernel"))
            replace(words, at, "__global__");
        else if (is(at, "restrict"))
            replace(words, at, "__restrict__");
        else if (among(at, RESERVED))
            surround(words, at, "weir_", "");
    }
}

static char *join(const words *words)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fprintf(out, "%s\n#line 1 \"(generated)\"\n", prelude);
    words_write(words, out);
    fputs(ending, out);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

char *translate(const char *source)
{
    words words;
    char *text = NULL;
    if (words_read(&words, source)) {
        rewrite_keywords(&words);
        rewrite_pragmas(&words);
        rewrite_local_memory(&words);
        rewrite_swizzles(&words);
        rewrite_literals(&words);
        text = words.out_of_memory ? NULL : join(&words);
    }
    words_free(&words);
    return text;
}

unsigned prelude_checksum(void)
{
    unsigned sum = 0;
    for (const char *at = prelude; *at; at++)
        sum = sum * 31 + (unsigned char)*at;
    return sum;
}
