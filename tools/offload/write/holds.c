/* Where arrays can stay on the device from one moved loop to the next.
 *
 * That is across statements that are quiet: the host touches in them nothing that a device may
 * have. Without knowing addresses, that goes by type, as C's own rules for aliases do. */
#include "write.h"

typedef struct holder {
    const program *program;
    nests moved;
    insertions *found;
    LIST(const function)
    open, quiet; /* those that have been asked about, and those of them that are */
} holder;

bool lies_within(const nest *inner, const nest *outer)
{
    return inner != outer &&
           (is_inside(inner->original, outer->original) || HAS(outer->helpers, inner->function));
}

nests outermost_of(nests chosen)
{
    nests kept = {0};
    EACH (own, chosen) {
        bool is_covered = false;
        EACH (other, chosen)
            is_covered |= lies_within(own, other);
        if (!is_covered)
            PUSH(kept, own);
    }
    return kept;
}

static bool may_alias(const type *a, const type *b)
{
    a = innermost(a);
    b = innermost(b);
    if (b->kind == TYPE_RECORD && a->kind != TYPE_RECORD)
        return may_alias(b, a);
    EACH (member, a->fields)
        if (may_alias(member->type, b))
            return true;
    return a->kind == TYPE_OTHER || a->size == 1 || b->size == 1 ||
           (a->kind == b->kind && a->size == b->size && a->kind != TYPE_RECORD);
}

static bool disturbs(const holder *self, const type *type, bool is_write)
{
    EACH (own, self->moved)
        EACH (touched, own->accesses)
            if ((is_write || touched->is_write) &&
                (self->program->puns || may_alias(type, touched->type)))
                return true;
    return false;
}

static bool is_moved(const holder *self, const node *tree)
{
    EACH (own, self->moved)
        if (own->original == tree)
            return true;
    return false;
}

static bool is_in_memory(const variable *own)
{
    return own->is_exposed || is_aggregate(own->type);
}

static bool is_quiet(holder *self, const node *tree);

static bool is_function_quiet(holder *self, const function *callee)
{
    if (HAS(self->quiet, callee) || HAS(self->open, callee))
        return HAS(self->quiet, callee);
    PUSH(self->open, callee);
    EACH (own, callee->parameters)
        if (is_in_memory(own) && disturbs(self, own->type, true))
            return false;
    if (uses_openmp(self->program, callee) || !is_quiet(self, callee->body))
        return false;
    PUSH(self->quiet, callee);
    return true;
}

/* A declaration counts as a write: its place on the stack may have held something else. */
static bool touches_too_much(const holder *self, const node *tree)
{
    if (tree->kind == NODE_DECLARATION)
        return is_in_memory(tree->variable) && !tree->variable->is_static &&
               disturbs(self, tree->type, true);
    bool is_place = tree->kind == NODE_INDEX || tree->kind == NODE_MEMBER ||
                    is_operator(tree, NODE_UNARY, "*") ||
                    (tree->kind == NODE_VARIABLE && is_in_memory(tree->variable));
    const node *parent = tree->parent;
    if (!is_place || tree->type->kind == TYPE_ARRAY || is_operator(parent, NODE_UNARY, "&") ||
        is_operator(parent, NODE_MEMBER, "."))
        return tree->kind == NODE_LIST && disturbs(self, tree->type, true);
    return disturbs(self, tree->type, is_change(parent) && tree == child(parent, 0));
}

static bool is_quiet(holder *self, const node *tree)
{
    if (is_moved(self, tree))
        return true;
    if (tree->kind == NODE_OTHER || tree->kind == NODE_GOTO || tree->kind == NODE_LABEL ||
        (tree->kind < NODE_BLOCK && tree->type->kind == TYPE_OTHER) || touches_too_much(self, tree))
        return false;
    if (tree->kind == NODE_CALL &&
        !(tree->callee ? is_function_quiet(self, tree->callee) : device_function(tree) != NULL))
        return false;
    EACH (part, tree->children)
        if (!is_quiet(self, part))
            return false;
    return true;
}

/* 0, 1, or more if it may run a moved loop several times. */
static size_t count_moved(const holder *self, const node *tree)
{
    if (is_moved(self, tree))
        return 1;
    size_t count = 0;
    EACH (own, self->moved)
        count += tree->callee &&
                 (tree->callee == own->function || reaches(tree->callee->body, own->function));
    EACH (part, tree->children)
        count += count_moved(self, part);
    return is_loop(tree) ? 2 * count : count;
}

static bool has_jump_across(const node *statement)
{
    nodes parts = all_nodes(statement);
    EACH (part, parts) {
        const node *other =
            part->kind == NODE_BREAK || part->kind == NODE_CONTINUE ? jump_target(part) : part;
        while (other && part->kind == NODE_CASE && other->kind != NODE_SWITCH)
            other = other->parent;
        if (part->kind == NODE_RETURN || part->kind == NODE_GOTO || part->kind == NODE_LABEL ||
            !is_inside(other, statement))
            return true;
    }
    return false;
}

static insertion *before(const node *statement, int rank, const char *code)
{
    return starts_cleanly(statement)
               ? NEW(insertion, statement->file, statement->offset, rank, code)
               : NULL;
}

/* Before the next one, or the end of their block. */
static insertion *after(const node *statement, int rank, const char *code)
{
    const node *block = statement->parent;
    size_t next = place_of(block->children.items, block->children.count, statement) + 1;
    if (block->kind != NODE_BLOCK)
        return NULL;
    if (next < block->children.count)
        return before(child(block, next), rank, code);
    bool is_brace = block->file == statement->file && block->end > statement->end &&
                    block->end <= block->file->size && block->file->bytes[block->end - 1] == '}';
    return is_brace ? NEW(insertion, block->file, block->end - 1, rank, code) : NULL;
}

/* An `if` may give the arrays back for a while, as to print every hundredth step. */
static bool can_pause(holder *self, const node *choice, insertions *pauses)
{
    if (choice->kind != NODE_IF || choice->children.count != 2 ||
        !is_quiet(self, child(choice, 0)) || has_jump_across(child(choice, 1)))
        return false;
    insertion *start = before(child(choice, 1), HOLDS, "{ offload_release();");
    insertion *end = after(choice, RESUMES, "offload_hold(); }");
    if (!start || !end)
        return false;
    PUSH(*pauses, start);
    PUSH(*pauses, end);
    return true;
}

static bool can_hold(holder *self, const node *tree, bool is_in_loop, insertions *pauses)
{
    if (is_quiet(self, tree))
        return true;
    if (!count_moved(self, tree))
        return is_in_loop && can_pause(self, tree, pauses);
    if (tree->kind != NODE_BLOCK && tree->kind != NODE_IF && !is_loop(tree))
        return false;
    EACH (part, tree->children)
        if (!can_hold(self, part, is_in_loop || is_loop(tree), pauses))
            return false;
    return true;
}

/* Gives how many of the block's statements it has held, from that place on. */
static size_t hold_run(holder *self, const node *block, size_t first)
{
    insertion *start = before(child(block, first), HOLDS, "offload_hold();"), *end = NULL;
    insertions pauses = {0};
    size_t length = 0, count = 0, kept = 0;
    for (size_t i = first; start && i < block->children.count; i++) {
        const node *next = child(block, i);
        size_t own = count_moved(self, next);
        if ((i == first && !own) || has_jump_across(next) || !can_hold(self, next, false, &pauses))
            break;
        count += own;
        if (own && count > 1 && after(next, RELEASES, "")) {
            end = after(next, RELEASES, "offload_release();");
            length = i + 1 - first;
            kept = pauses.count;
        }
    }
    for (size_t i = 0; i < kept; i++)
        PUSH(*self->found, pauses.items[i]);
    if (length) {
        PUSH(*self->found, start);
        PUSH(*self->found, end);
    }
    return length;
}

static void hold_within(holder *self, const node *tree)
{
    if (is_moved(self, tree) || !count_moved(self, tree))
        return;
    for (size_t i = 0; i < tree->children.count;) {
        size_t length = tree->kind == NODE_BLOCK ? hold_run(self, tree, i) : 0;
        if (!length)
            hold_within(self, child(tree, i));
        i += length ? length : 1;
    }
}

void place_holds(const program *program, nests moved, insertions *found)
{
    holder self = {program, moved, found, .open = {0}};
    EACH (own, program->functions)
        if (!own->is_repeated && !uses_openmp(program, own))
            hold_within(&self, own->body);
}
