/* Putting a user's code into a program, on its own lines and without clashes of names. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "code.h"
#include "names.h"

#define FAMILY "param."
#define TAKEN \
    "r g b a x y width height at filter picture " \
    "bool break case char const constant continue default do double else enum extern false float " \
    "float2 float3 float4 for global goto half if inline int kernel local long private return " \
    "short signed sizeof static struct switch true typedef uchar uint ulong union unsigned " \
    "ushort " \
    "void volatile while"

void unify_line_endings(char *text)
{
    char *to = text;
    for (; *text; text++)
        if (text[0] != '\r' || text[1] != '\n')
            *to++ = (char)(*text == '\r' ? '\n' : *text);
    *to = '\0';
}

void choose_channels(const weir_stage *stage, weir_shape *shape)
{
    uint32_t choices[] = {4 - shape->channels % 2, shape->channels, 1, 2, 3, 4};
    shape->channels = choices[weir_key_int(stage, "channels")];
}

static weir_status check_parameters(const weir_stage *stage, weir_error *error)
{
    const char *key;
    for (size_t i = 0; (key = weir_key_in_family(stage, FAMILY, i)); i++) {
        const char *name = key + strlen(FAMILY);
        if (!is_identifier(name))
            return weir_key_error(stage, key, error,
                                  "cannot have a parameter \"%s\": a name is letters, digits and "
                                  "underscores, and does not begin with a digit",
                                  name);
        if (token_among(&(token){.start = name, .length = (int)strlen(name)}, TAKEN))
            return weir_key_error(stage, key, error,
                                  "cannot have a parameter \"%s\": the word already has a meaning "
                                  "in the code",
                                  name);
    }
    return WEIR_OK;
}

/* Values go in hexadecimal with no point: no rounding, and no locale. */
static void write_parameters(FILE *out, const weir_stage *stage, const user_code *code)
{
    const char *key;
    for (size_t i = 0; (key = weir_key_in_family(stage, FAMILY, i)); i++) {
        int exponent;
        float fraction = frexpf((float)weir_key_float(stage, key), &exponent);
        char *place = weir_key_line_directive(stage, key);
        fprintf(out, "%s%s float %s = %s0x%xp%df;", place ? place : "\n",
                code->whole_file ? "constant" : "const", key + strlen(FAMILY),
                fraction < 0 ? "-" : "", (unsigned)(fabsf(fraction) * 0x1p24f), exponent - 24);
        free(place);
    }
}

/* Starts a line that counts as the one which `at` is on. */
static void write_place(FILE *out, const user_code *code, const char *at)
{
    fputs(code->place, out);
    for (const char *c = code->text; c < at; c++)
        if (*c == '\n')
            fputc('\n', out);
}

/* The parameters and the code, for the caller to free. NULL when out of memory. */
static char *join(const weir_stage *stage, const user_code *code)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fault fault = find_fault(code->text);
    if (!fault.at && code->whole_file)
        fault = find_recursion(code->text);
    if (fault.at) {
        write_place(out, code, fault.at);
        fprintf(out, "#error %s\n", fault.what);
    } else {
        write_parameters(out, stage, code);
        fprintf(out, "%s%s\n", code->place, code->text);
    }
    if (!code->whole_file) { /* the last semicolon is optional */
        write_place(out, code, code->text + strlen(code->text) - (*code->text != '\0'));
        fputs(";\n", out);
    }
    fclose(out);
    return text;
}

/* Such as 0.5, which would bring in doubles: slow, absent on some devices, and ambiguous in
 * pow(r, 0.5). */
static bool is_double(const token *number)
{
    size_t length = (size_t)number->length;
    return number->kind == TOKEN_NUMBER && strspn(number->start, "0123456789") < length &&
           strspn(number->start, "0123456789.eE+-") >= length;
}

static void write_macros(FILE *out, const names *macros, const char *pragma)
{
    for (size_t i = 0; i < macros->count; i++) {
        const token *name = &macros->list[i];
        fprintf(out, "#pragma %s(\"%.*s\")\n", pragma, name->length, name->start);
        if (strcmp(pragma, "push_macro") == 0)
            fprintf(out, "#undef %.*s\n", name->length, name->start);
    }
}

/* Our macros are hidden from the code, and its own end with it. The names that a file declares get
 * a final underscore, which none of ours has. */
static bool write_isolated(FILE *out, const char *text, bool whole_file)
{
    names macros = find_macro_names(text), own = whole_file ? find_file_names(text) : (names){0};
    fputc('\n', out);
    write_macros(out, &macros, "push_macro");
    for (token word = {.start = text}; next_token(&word);) {
        if (!whole_file && token_is(&word, "return"))
            fputs("goto weir_done", out);
        else
            fwrite(word.start, 1, (size_t)word.length, out);
        if (is_double(&word))
            fputc('f', out);
        else if (names_have(&own, &word) && !token_is(&word, "filter") && word.directive != 2)
            fputc('_', out);
    }
    if (!whole_file) /* nothing follows a file */
        write_macros(out, &macros, "pop_macro");
    free(macros.list);
    free(own.list);
    return !macros.out_of_memory && !own.out_of_memory;
}

weir_status add_user_code(weir_stage *stage, const user_code *code, weir_error *error)
{
    if (check_parameters(stage, error) != WEIR_OK)
        return error->status;
    char *joined = join(stage, code), *isolated = NULL;
    size_t size;
    FILE *out = joined ? open_memstream(&isolated, &size) : NULL;
    bool done = out && write_isolated(out, joined, code->whole_file);
    done = out && fclose(out) == 0 && done && weir_stage_add_source(stage, "%s", isolated);
    free(joined);
    free(isolated);
    return done ? WEIR_OK : weir_no_memory(error);
}
