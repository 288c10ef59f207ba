/* What is known of the C library. */
#include "tree.h"

static const char mathematical[] =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 "
    "fabs fdim floor fma fmax fmin fmod hypot ldexp log log10 log1p log2 pow remainder rint round "
    "sin sinh sqrt tan tanh tgamma trunc";

static const char *const renamed[][2] = {
    {"abs labs llabs", "abs"},
    {"lround lroundf llround llroundf", "round"},
    {"lrint lrintf llrint llrintf nearbyint nearbyintf", "rint"},
    {"__builtin_isnan", "isnan"},
    {"__builtin_isfinite", "isfinite"},
};

const char *device_function(const node *call)
{
    const char *name = call->kind == NODE_CALL && !call->callee ? call->word : NULL;
    if (!name)
        return NULL;
    for (size_t i = 0; i < LENGTH(renamed); i++)
        if (is_among(name, renamed[i][0]))
            return renamed[i][1];
    if (is_among(name, mathematical))
        return name;
    int stem = (int)strlen(name) - 1;
    const char *plain = text("%.*s", stem, name);
    return name[stem] == 'f' && is_among(plain, mathematical) ? plain : NULL;
}

bool is_input_or_output(const char *name)
{
    return strstr(name, "printf") || strstr(name, "scanf") ||
           is_among(name, "puts fputs putchar putc fputc fwrite write getchar getc fgetc fgets "
                          "fread read fopen fclose fflush perror");
}

bool calls_any(const program *program, const char *names)
{
    EACH (name, program->outside_calls)
        if (is_among(name, names))
            return true;
    return false;
}
