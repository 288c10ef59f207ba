/* Names for the kernels and the host code. Those that the generator makes up end in an underscore.
 */
#include "blocks.h"

/* Words of OpenCL C and of CUDA's C++, and the functions that generated code calls. */
bool is_reserved(const char *name)
{
    const char *stem = text("%.*s", (int)strcspn(name, "0123456789"), name);
    node call = {NODE_CALL, .word = name};
    return is_among(stem,
                    "bool char uchar short ushort int uint long ulong half float double quad") ||
           is_among(name, "CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX "
                          "SHRT_MIN USHRT_MAX INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX "
                          "HUGE_VAL HUGE_VALF") ||
           is_among(name,
                    "global local constant private kernel generic uniform pipe read_only "
                    "write_only read_write complex imaginary vec_step barrier min max isnan "
                    "isfinite size_t true false new delete class this template typename "
                    "namespace using public protected virtual friend operator try catch throw "
                    "and or not xor export mutable explicit threadIdx blockIdx blockDim "
                    "gridDim ON_CPU NAN INFINITY NULL MAXFLOAT image1d_t image2d_t image3d_t "
                    "sampler_t event_t") ||
           device_function(&call) || begins(name, "offload_") || begins(name, "OFFLOAD_") ||
           begins(name, "get_") || begins(name, "M_") || begins(name, "FLT_") ||
           begins(name, "DBL_") || begins(name, "CLK_") || begins(name, "FP_") ||
           name[strlen(name) - 1] == '_';
}

static bool is_taken(const nest *nest, const variable *wanting, const char *name)
{
    EACH (other, nest->variables)
        if (other != wanting && same(other->name, name))
            return true;
    return false;
}

/* Kernels put the variables of nested loops, and their parameters, into one scope. */
static bool hides_another(const nest *nest, const variable *own)
{
    const node *place = NULL;
    nodes parts = all_nodes(nest->loop);
    EACH (part, parts)
        if (part->kind == NODE_DECLARATION && part->variable == own)
            place = part;
    EACH (part, parts) {
        if (!place || !part->variable || part->variable == own ||
            !same(part->variable->name, own->name))
            continue;
        if (part->variable->role->origin != DECLARED_INSIDE ||
            (part->kind == NODE_DECLARATION && is_inside(place, part->parent->parent)))
            return true;
    }
    return false;
}

/* An input that is not one of the function's own variables goes to helpers too, and so has to be
 * unlike every name. */
static void name_variable(const nest *nest, variable *own)
{
    const char *stem = *own->name ? own->name : "unused";
    bool is_stranger =
        is_input(own) && (own->role->origin != PASSED || !own->original || !own->original->owner);
    if (*own->name && !is_reserved(stem) &&
        !(is_taken(nest, own, stem) && (is_stranger || hides_another(nest, own))))
        return;
    for (int number = 1;; number++) {
        const char *name = text("%s_%d", stem, number);
        if (is_reserved(name))
            name = text("my_%s_%d", stem, number);
        if (!is_taken(nest, own, name)) {
            own->name = name;
            return;
        }
    }
}

static void name_count(counting *loop, words *taken)
{
    if (loop->count_name)
        return;
    size_t repeats = 0;
    EACH (name, *taken)
        repeats += same(name, loop->variable->name);
    PUSH(*taken, loop->variable->name);
    loop->count_name =
        text("%s_count%s_", loop->variable->name, repeats ? text("%zu", repeats + 1) : "");
}

static bool has_doubles(const type *type)
{
    type = innermost(type->kind == TYPE_POINTER ? type->element : type);
    EACH (member, type->fields)
        if (innermost(member->type)->kind != TYPE_POINTER && has_doubles(member->type))
            return true;
    return type->kind == TYPE_REAL && type->size == sizeof(double);
}

void choose_names(nest *nest)
{
    EACH (own, nest->variables)
        if (own->role->stands_for_variable && !is_aggregate(own->type->element))
            own->name = text("%s_address", own->name);
    EACH (own, nest->variables)
        name_variable(nest, own);
    words taken = {0};
    size_t number = 0;
    EACH (own, nest->kernels) {
        own->name = nest->kernels.count > 1 ? text("%s_part%zu", nest->name, ++number) : nest->name;
        steps counted = counted_steps(own);
        EACH (loop, counted)
            name_count(loop->node->notes->counting, &taken);
    }
    nodes parts = nodes_with_helpers(nest->loop);
    EACH (part, parts)
        nest->needs_doubles |= has_doubles(part->type);
}
