/* Reading a condition into a tree, by recursive descent. The first error sticks, and from then on
 * every function gives NULL. */
#include <stdlib.h>

#include <weir/codec.h>

#include "term.h"

#define SPACES " \t\r\n"
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* Together they bound the stack, here and in evaluating. */
enum {
    DEEPEST = 64,
    MOST_TERMS = 1000
};

typedef struct parser {
    condition *condition;
    const char *start, *at; /* `at` is never on a space */
    int depth, terms;
    weir_status status;
    weir_error *error;
} parser;

static term *parse_or(parser *in);

static term *refuse(parser *in, const char *place, const char *cause)
{
    if (in->status != WEIR_OK)
        return NULL;
    const char *line = in->start;
    for (const char *at = in->start; at < place; at++)
        line = *at == '\n' ? at + 1 : line;
    int column = 1, length = (int)strcspn(line, "\n");
    for (const char *at = line; at < place; at++)
        column += (*at & 0xc0) != 0x80;
    in->status = weir_key_error(in->condition->stage, in->condition->key, in->error,
                                "%s: %s, at column %d of: %.*s", in->condition->key, cause, column,
                                length < 1000 ? length : 1000, line);
    return NULL;
}

/* Says how to write what other languages would have here, or else what was expected. */
static term *unexpected(parser *in, const char *expected)
{
    if (*in->at == '!' || *in->at == '&' || *in->at == '|')
        expected = "write \"not\", \"and\", \"or\" or \"!=\"";
    else if (*in->at == ',' && strspn(in->at + 1, DIGITS))
        expected = "a number has a decimal point and no commas";
    else if ((unsigned char)*in->at >= 0x80)
        expected = "outside text there is only ASCII: spaces are plain, and quotes are straight";
    const char *place = in->at;
    while (!*in->at && place > in->start && strchr(SPACES, place[-1]))
        place--;
    return refuse(in, place, expected);
}

static void advance(parser *in, size_t length)
{
    in->at += length;
    in->at += strspn(in->at, SPACES);
}

/* A word must be whole, and may be in any case. */
static bool take(parser *in, const char *token)
{
    size_t length = strlen(token);
    bool is_word = strchr(LETTERS, *token);
    if (is_word && strspn(in->at, LETTERS DIGITS) != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if ((is_word ? in->at[i] | 0x20 : in->at[i]) != token[i])
            return false;
    advance(in, length);
    return true;
}

static bool take_operator(parser *in, operation first, operation last, operation *taken)
{
    /* Each comes before any that it begins with. */
    static const struct {
        const char *token;
        operation operation;
    } tokens[] = {
        {"or", OR},      {"||", OR},       {"and", AND},    {"&&", AND},
        {"==", EQUAL},   {"=", EQUAL},     {"!=", UNEQUAL}, {"<=", AT_MOST},
        {"<", LESS},     {">=", AT_LEAST}, {">", GREATER},  {"+", ADD},
        {"-", SUBTRACT}, {"*", MULTIPLY},  {"/", DIVIDE},   {"%", REMAINDER},
    };
    for (size_t i = 0; i < sizeof tokens / sizeof *tokens; i++) {
        *taken = tokens[i].operation;
        if (*taken >= first && *taken <= last && take(in, tokens[i].token))
            return true;
    }
    return false;
}

static term *add_term(parser *in, term model)
{
    if (in->terms++ == MOST_TERMS)
        return refuse(in, model.place, "a condition has at most 1000 parts");
    term *added = in->status == WEIR_OK ? malloc(sizeof *added) : NULL;
    if (added) {
        *added = model;
        added->older = in->condition->newest;
        in->condition->newest = added;
    } else if (in->status == WEIR_OK) {
        in->status = weir_no_memory(in->error);
    }
    return added;
}

static term *set_text(parser *in, term *term, const char *text, size_t length)
{
    if (!term)
        return NULL;
    free(term->text);
    if ((term->text = strndup(text, length)))
        return term;
    in->status = weir_no_memory(in->error);
    return NULL;
}

/* Or else format == "jpg" would be false of every JPEG. */
static void spell_format(parser *in, const term *name, term *literal)
{
    if (name->operation != NAME || strcmp(name->text, "format") != 0 ||
        literal->operation != LITERAL || literal->type != TEXT)
        return;
    const char *format = weir_format_named(weir_stage_engine(in->condition->stage), literal->text);
    if (format)
        set_text(in, literal, format, strlen(format));
    else
        refuse(in, literal->place, "no codec has this format");
}

/* An operation of one operand has it twice. */
static term *combine(parser *in, operation operation, const char *place, term *first, term *second)
{
    weir_error why;
    if (!first || !second)
        return NULL;
    if (!types_suit(operation, first->type, second->type, &why))
        return refuse(in, place, why.message);
    if (operation == HAS && first->operation != NAME)
        return refuse(in, first->place, "\"has\" takes a name, without quotes");
    if (operation == EQUAL || operation == UNEQUAL) {
        spell_format(in, first, second);
        spell_format(in, second, first);
    }
    return add_term(
        in, (term){operation, signatures[operation].gives, place, .operands = {first, second}});
}

static term *parse_nested(parser *in, term *(*parse)(parser *in))
{
    if (in->depth == DEEPEST)
        return refuse(in, in->at, "a condition nests at most 64 deep");
    in->depth++;
    term *inner = parse(in);
    in->depth--;
    return inner;
}

static term *parse_number(parser *in)
{
    const char *place = in->at;
    size_t length = strspn(place, LETTERS DIGITS ".");
    if ((place[length - 1] | 0x20) == 'e' && (place[length] == '-' || place[length] == '+'))
        length += 1 + strspn(place + length + 1, LETTERS DIGITS ".");
    advance(in, length);
    term *number =
        set_text(in, add_term(in, (term){LITERAL, NUMBER, .place = place}), place, length);
    if (number && !weir_parse_real(number->text, &number->number))
        return refuse(in, place, "expected a number such as 12, 0.5 or 1e6");
    return number;
}

static term *parse_text(parser *in)
{
    const char *place = in->at, *close = strchr(place + 1, *place);
    if (!close)
        return refuse(in, place, "the quote is not closed");
    size_t length = (size_t)(close - place) - 1;
    advance(in, length + 2);
    return set_text(in, add_term(in, (term){LITERAL, TEXT, .place = place}), place + 1, length);
}

/* Of a name with its path, such as labels[0].score. */
static size_t name_length(const char *name)
{
    const char *at = name + strspn(name, LETTERS DIGITS);
    while (*at == '.' || *at == '[') {
        size_t part = strspn(at + 1, *at == '.' ? LETTERS DIGITS : DIGITS);
        if (!part || (*at == '[' && at[1 + part] != ']'))
            break;
        at += 1 + part + (*at == '[');
    }
    return (size_t)(at - name);
}

static bool is_pixel_measure(const char *path)
{
    static const char *const channels[] = {".red.", ".green.", ".blue.", ".alpha.", "."};
    for (size_t i = 0; i < sizeof channels / sizeof *channels; i++) {
        size_t length = strlen(channels[i]);
        if (strncmp(path, channels[i], length) == 0)
            return strcmp(path + length, "min") == 0 || strcmp(path + length, "max") == 0 ||
                   strcmp(path + length, "mean") == 0;
    }
    return false;
}

static type type_of_name(const char *name)
{
    static const char *const numbers[] = {"width", "height", "channels", "bits"};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (strcmp(name, numbers[i]) == 0)
            return NUMBER;
    if (strcmp(name, "path") == 0 || strcmp(name, "key") == 0 || strcmp(name, "format") == 0)
        return TEXT;
    return after_pixels(name) ? NUMBER : UNKNOWN;
}

static term *parse_name(parser *in)
{
    const char *place = in->at;
    size_t length = name_length(place);
    advance(in, length);
    if (*in->at == '(')
        return refuse(in, place, "the functions are has, len, abs, min, max and matches");
    if (*in->at == '[')
        return refuse(in, in->at, "expected an index such as [0], with no spaces");
    term *name = set_text(in, add_term(in, (term){NAME, .place = place}), place, length);
    if (!name)
        return NULL;
    name->type = type_of_name(name->text);
    const char *measure = after_pixels(name->text);
    in->condition->uses_pixels |= measure != NULL;
    if (measure && !is_pixel_measure(measure))
        return refuse(in, place,
                      "pixels has min, max and mean, also of red, green, blue or alpha, as in "
                      "pixels.red.max");
    return name;
}

static term *close_parenthesis(parser *in, term *inner)
{
    return !inner || take(in, ")") ? inner : unexpected(in, "expected an operator or \")\"");
}

static term *parse_call(parser *in, operation function, const char *place)
{
    term *first = parse_nested(in, parse_or), *second = first;
    if (first && signatures[function].arity == 2)
        second = take(in, ",") ? parse_nested(in, parse_or)
                               : unexpected(in, "expected a comma and a second argument");
    return combine(in, function, place, first, close_parenthesis(in, second));
}

static term *parse_word(parser *in)
{
    const char *place = in->at;
    for (operation function = HAS; function <= MATCHES; function++) {
        if (take(in, signatures[function].spelling) && take(in, "("))
            return parse_call(in, function, place);
        in->at = place;
    }
    bool truth = take(in, "true");
    if (truth || take(in, "false"))
        return add_term(in, (term){LITERAL, TRUTH, place, .number = truth});
    if (take(in, "and") || take(in, "or") || take(in, "not"))
        return refuse(in, place, "expected a value");
    return parse_name(in);
}

static term *parse_value(parser *in)
{
    const char *place = in->at;
    if (take(in, "-")) {
        term *operand = parse_nested(in, parse_value);
        return combine(in, NEGATE, place, operand, operand);
    }
    if (take(in, "("))
        return close_parenthesis(in, parse_nested(in, parse_or));
    if (*place == '"' || *place == '\'')
        return parse_text(in);
    if (strspn(place, DIGITS "."))
        return parse_number(in);
    return strspn(place, LETTERS) ? parse_word(in) : unexpected(in, "expected a value");
}

/* Operands with any of the operators `first` to `last` between them, taken from the left. */
static term *parse_run(parser *in, operation first, operation last, term *(*parse)(parser *in))
{
    term *left = parse(in);
    operation taken;
    for (const char *place = in->at; left && take_operator(in, first, last, &taken); place = in->at)
        left = combine(in, taken, place, left, parse(in));
    return left;
}

static term *parse_product(parser *in)
{
    return parse_run(in, MULTIPLY, REMAINDER, parse_value);
}

static term *parse_sum(parser *in)
{
    return parse_run(in, ADD, SUBTRACT, parse_product);
}

static int direction(operation comparison)
{
    return comparison >= GREATER ? -1 : comparison >= LESS;
}

/* 0 < x <= 1 means 0 < x and x <= 1. Languages disagree on any other chain. */
static term *parse_comparison(parser *in)
{
    term *left = parse_sum(in), *chain = left;
    operation taken, previous = NAME;
    for (const char *place = in->at; chain && take_operator(in, EQUAL, AT_LEAST, &taken);
         place = in->at) {
        if (previous != NAME && (!direction(taken) || direction(taken) != direction(previous)))
            return refuse(in, place, "only a range such as 0 < x <= 1 is chained; use \"and\"");
        term *right = parse_sum(in), *link = combine(in, taken, place, left, right);
        chain = previous == NAME ? link : combine(in, AND, place, chain, link);
        left = right;
        previous = taken;
    }
    return chain;
}

static term *parse_not(parser *in)
{
    const char *place = in->at;
    if (!take(in, "not"))
        return parse_comparison(in);
    term *operand = parse_nested(in, parse_not);
    return combine(in, NOT, place, operand, operand);
}

static term *parse_and(parser *in)
{
    return parse_run(in, AND, AND, parse_not);
}

static term *parse_or(parser *in)
{
    return parse_run(in, OR, OR, parse_and);
}

/* A block's line breaks, with their indentation, become single spaces. */
static char *on_one_line(const char *text)
{
    char *line = calloc(strlen(text) + 1, 1), *end = line;
    for (text += strspn(text, SPACES); line && *text;) {
        size_t length = strcspn(text, "\n");
        end = mempcpy(end, text, length);
        text += length + strspn(text + length, SPACES);
        if (*text)
            *end++ = ' ';
    }
    return line;
}

weir_status condition_parse(condition *self, const weir_stage *stage, const char *key,
                            weir_error *error)
{
    const char *text = weir_key_text(stage, key);
    self->stage = stage;
    self->key = key;
    if (!(self->text = on_one_line(text)))
        return weir_no_memory(error);
    parser in = {self, text, text + strspn(text, SPACES), .error = error};
    self->root = parse_or(&in);
    if (self->root && *in.at)
        unexpected(&in, "expected an operator");
    else if (self->root && !(self->root->type & TRUTH))
        unexpected(&in, "expected a comparison");
    return in.status;
}

void condition_free(condition *self)
{
    for (term *older, *at = self->newest; at; at = older) {
        older = at->older;
        free(at->text);
        free(at);
    }
    free(self->text);
}
