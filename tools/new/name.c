/* Which names a new plugin may have. One is never a whole identifier, so C's keywords are fine. */
#include <ctype.h>
#include <string.h>

#include <weir/direct.h>

#include "new.h"

enum {
    LONGEST_NAME = 64
};

#define LETTERS "abcdefghijklmnopqrstuvwxyz"

static bool is_well_formed(const char *name)
{
    return strspn(name, LETTERS) && !name[strspn(name, LETTERS "0123456789_")];
}

static weir_status check_spelling(const char *name, weir_error *error)
{
    if (strlen(name) > LONGEST_NAME)
        return weir_fail(error, WEIR_INVALID, "a name has at most %d characters", LONGEST_NAME);
    if (is_well_formed(name))
        return WEIR_OK;
    char mended[LONGEST_NAME + 1] = "";
    for (size_t i = 0; name[i] && name[i] != '.'; i++)
        mended[i] = (char)(name[i] == '-' || name[i] == ' ' ? '_' : tolower((uint8_t)name[i]));
    bool helps = is_well_formed(mended);
    return weir_fail(error, WEIR_INVALID,
                     "\"%s\" cannot be a name, which is a lower-case letter and then such letters, "
                     "digits and underscores%s%s",
                     name, helps ? "; try " : "", helps ? mended : "");
}

static weir_status check_operator(weir_engine *engine, const char *name, weir_error *error)
{
    if (strcmp(name, "pipeline") == 0)
        return weir_fail(error, WEIR_INVALID, "[pipeline] is for settings; choose another name");
    weir_value *found = NULL;
    weir_error unknown;
    bool taken = weir_engine_operators(engine, name, &found, &unknown) == WEIR_OK;
    weir_value_free(found);
    return taken ? weir_fail(error, WEIR_INVALID,
                             "there is already an operator \"%s\"; choose another name", name)
                 : WEIR_OK;
}

/* --device takes a part of a name too, so the new one must not be part of another. */
static weir_status check_device(weir_engine *engine, const char *name, weir_error *error)
{
    static const char *const words[] = {"accelerator", "all", "auto", "cpu",
                                        "cuda",        "gpu", "host", "opencl"};
    size_t index;
    weir_error unknown;
    bool taken = false;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        taken |= strcmp(name, words[i]) == 0;
    if (taken || weir_engine_choose_device(engine, name, &index, &unknown) == WEIR_OK)
        return weir_fail(error, WEIR_INVALID,
                         "--device %s already means another device; choose another name", name);
    return WEIR_OK;
}

weir_status check_name(const request *request, weir_error *error)
{
    weir_engine *engine = NULL;
    weir_status status = check_spelling(request->name, error);
    if (status == WEIR_OK)
        status = weir_engine_new(NULL, &engine, error);
    if (status == WEIR_OK)
        status = (request->is_device ? check_device : check_operator)(engine, request->name, error);
    weir_engine_free(engine);
    return status;
}
