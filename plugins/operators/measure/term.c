/* What each operation takes and gives, for the parser and again for each item. */
#include "term.h"

const signature signatures[] = {
    [OR] = {"or", 2, TRUTH, TRUTH},
    [AND] = {"and", 2, TRUTH, TRUTH},
    [EQUAL] = {"==", 2, SCALAR, TRUTH},
    [UNEQUAL] = {"!=", 2, SCALAR, TRUTH},
    [LESS] = {"<", 2, NUMBER | TEXT, TRUTH},
    [AT_MOST] = {"<=", 2, NUMBER | TEXT, TRUTH},
    [GREATER] = {">", 2, NUMBER | TEXT, TRUTH},
    [AT_LEAST] = {">=", 2, NUMBER | TEXT, TRUTH},
    [ADD] = {"+", 2, NUMBER, NUMBER},
    [SUBTRACT] = {"-", 2, NUMBER, NUMBER},
    [MULTIPLY] = {"*", 2, NUMBER, NUMBER},
    [DIVIDE] = {"/", 2, NUMBER, NUMBER},
    [REMAINDER] = {"%", 2, NUMBER, NUMBER},
    [NOT] = {"not", 1, TRUTH, TRUTH},
    [NEGATE] = {"-", 1, NUMBER, NUMBER},
    [HAS] = {"has", 1, UNKNOWN, TRUTH},
    [LEN] = {"len", 1, LIST, NUMBER},
    [ABS] = {"abs", 1, NUMBER, NUMBER},
    [MIN] = {"min", 2, NUMBER, NUMBER},
    [MAX] = {"max", 2, NUMBER, NUMBER},
    [MATCHES] = {"matches", 2, TEXT, TRUTH},
};

const char *type_name(type type)
{
    static const char *const names[] = {"true or false", "a number", "text", "a list", "a record"};
    return type == UNKNOWN ? "a field" : names[__builtin_ctz(type)];
}

bool types_suit(operation operation, type first, type second, weir_error *why)
{
    const signature *wanted = &signatures[operation];
    if (wanted->takes & first & second)
        return true;
    if (wanted->takes & first && wanted->takes & second)
        weir_fail(why, WEIR_FAILED, "\"%s\" cannot compare %s with %s", wanted->spelling,
                  type_name(first), type_name(second));
    else
        weir_fail(why, WEIR_FAILED, "\"%s\" cannot take %s", wanted->spelling,
                  type_name(wanted->takes & first ? second : first));
    return false;
}
