/* The user's program, with macros expanded and every expression typed. */
#ifndef OFFLOAD_TREE_H
#define OFFLOAD_TREE_H

#include "../pool.h"

typedef enum type_kind {
    TYPE_OTHER, /* what a device lacks or must not touch, such as long double or anything volatile
                 */
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_REAL,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
} type_kind;

typedef struct type type;

typedef struct field {
    const char *name;
    const type *type;
    long offset;
} field;

struct type {
    type_kind kind;
    const char *spelling; /* as the compiler has it */
    const char *tag;      /* of a record, if it has a name */
    long size;            /* 0 if it is known only at run time */
    bool is_signed, is_bool;
    const type *element; /* of a pointer or an array */
    LIST(field) fields;
};

typedef struct source {
    const char *path;  /* absolute */
    const char *shown; /* below the folder that has all of the program */
    const char *bytes;
    size_t size;
    bool is_compiled; /* and not only included */
} source;

typedef struct function function;

typedef struct variable {
    const char *name, *identity;
    const type *type;
    const function *owner; /* NULL outside functions */
    bool is_static;        /* it outlasts a call */
    bool is_constant, is_register;
    bool is_exposed; /* its address is taken somewhere */

    /* In a nest, which has copies of its own: see nest.h. */
    struct variable *original;
    struct role *role;
} variable;

typedef LIST(variable) variables;

typedef enum node_kind {
    NODE_OTHER, /* `word` says what */
    NODE_INTEGER,
    NODE_REAL,
    NODE_VARIABLE,
    NODE_CAST,
    NODE_UNARY,
    NODE_POSTFIX,
    NODE_BINARY,
    NODE_ASSIGN,
    NODE_CHOICE, /* ?: */
    NODE_INDEX,
    NODE_MEMBER, /* `word` is "." or "->" */
    NODE_CALL,   /* `word` is the name, unless it goes through a pointer */
    NODE_LIST,   /* of initial values */

    NODE_BLOCK,
    NODE_GROUP,       /* of declarations, which is no scope */
    NODE_DECLARATION, /* its one child, if any, is the initial value */
    NODE_IF,
    NODE_FOR, /* start, condition, step and body; an implicit 1 stands for what is left out */
    NODE_WHILE,
    NODE_DO,
    NODE_ODD_LOOP, /* a `for` whose parts cannot be told apart; the body is last */
    NODE_SWITCH,
    NODE_CASE,
    NODE_LABEL,
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_GOTO,
} node_kind;

typedef struct node node;
typedef LIST(node) nodes;

struct node {
    node_kind kind;
    const char *word; /* an operator */
    const type *type;
    nodes children;
    node *parent;
    long integer;
    double real;
    variable *variable;
    const field *field;
    function *callee; /* if the program defines it */
    bool is_implicit;

    /* Of a macro's name, if it comes from one. */
    source *file;
    unsigned line, last_line, offset, end;

    struct notes *notes; /* in a nest */
};

struct function {
    const char *name, *identity;
    const type *result;
    variables parameters, locals;
    variables globals; /* those declared before it */
    node *body;
    bool is_repeated; /* a header gives it to several files */
    bool is_variadic;
};

typedef struct program {
    LIST(source) sources;
    LIST(function) functions;
    variables globals;
    words outside_calls;                     /* the functions that it names and does not define */
    const char *root;                        /* the folder that has all of the sources */
    bool wraps, puns, has_openmp, contracts; /* by the compiler's flags */
} program;

/* parse.c */
weir_status read_program(words paths, words flags, program *program, weir_error *error);

/* tree.c */
static inline node *child(const node *parent, size_t place)
{
    return parent->children.items[place];
}

static inline bool is_operator(const node *node, node_kind kind, const char *operators)
{
    return node->kind == kind && is_among(node->word, operators);
}

/* An assignment or a step, whose first child is what it changes. */
static inline bool is_change(const node *node)
{
    return node->kind == NODE_ASSIGN || node->kind == NODE_POSTFIX ||
           is_operator(node, NODE_UNARY, "++ --");
}

static inline bool is_loop(const node *node)
{
    return node->kind >= NODE_FOR && node->kind <= NODE_ODD_LOOP;
}

static inline bool is_number(const type *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_REAL;
}

static inline bool is_aggregate(const type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

static inline bool is_address(const type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER;
}

const type *long_type(void);
const type *pointer_to(const type *element);
/* What an array of arrays finally holds; any other type itself. */
const type *innermost(const type *type);
bool same_type(const type *a, const type *b);

node *body_of(const node *loop);
node *without_implicit_casts(const node *node);
/* Nothing but that variable, apart from implicit casts. */
bool is_just(const node *tree, const variable *variable);
/* The variable that this very node assigns, steps or declares, or NULL. */
variable *target_of(const node *node);
/* It has only numbers, and no pointer leads to it, so each member is as good as a variable. */
bool is_plain_struct(const variable *variable);
bool is_member_of(const node *place, const variable *variable);
size_t count_mentions(const node *tree, const variable *variable);
size_t count_writes(const node *tree, const variable *variable);
bool is_inside(const node *inner, const node *outer);
bool same_tree(const node *a, const node *b);
/* Every node of a tree, parents first. */
nodes all_nodes(const node *tree);
/* A block's statements, with groups opened; or the one statement that is no block. */
nodes statements_of(const node *body);
/* The loop or switch that a break or a continue belongs to. */
const node *jump_target(const node *jump);
/* Whether running `tree` may run that function. */
bool reaches(const node *tree, const function *callee);

/* library.c. What OpenCL C calls a function of math.h or stdlib.h that it has too, or NULL. */
const char *device_function(const node *call);
bool is_input_or_output(const char *name);
bool calls_any(const program *program, const char *names);

#endif
