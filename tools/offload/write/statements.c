/* Statements and helper functions, as OpenCL C. */
#include "write.h"

variables inputs_of(const nest *nest, const node *tree)
{
    variables used = {0}, ordered = {0};
    nodes parts = nodes_with_helpers(tree);
    EACH (part, parts) {
        variable *own = part->notes->rows ? part->notes->rows->variable : part->variable;
        if (own && is_input(own))
            INCLUDE(used, own);
    }
    EACH (own, nest->variables)
        if (HAS(used, own))
            PUSH(ordered, own);
    return ordered;
}

static const char *declaration(printer *self, const node *own, bool with_type)
{
    const char *name =
        with_type ? declarator(self, own->variable)
                  : text("%s%s", own->type->kind == TYPE_POINTER ? "*" : "", own->variable->name);
    return own->children.count ? text("%s = %s", name, operand(self, child(own, 0), ",")) : name;
}

static const char *loop_part(printer *self, const node *part)
{
    if (part->kind < NODE_BLOCK)
        return part->kind == NODE_INTEGER && part->is_implicit ? "" : expression(self, part);
    words each = {0};
    nodes declarations = statements_of(part);
    EACH (own, declarations)
        PUSH(each, declaration(self, own, !each.count));
    return joined(each, ", ");
}

/* CUDA 13's compiler may put a store one element off when it unrolls a loop. */
void open_loop(printer *self, const node *loop)
{
    if (writes_to_arrays(self->nest, loop))
        line(self->page, "#pragma unroll 1");
    if (loop->kind == NODE_FOR)
        line(self->page, "for (%s; %s; %s) {", loop_part(self, child(loop, 0)),
             loop_part(self, child(loop, 1)), loop_part(self, child(loop, 2)));
    else if (loop->kind == NODE_WHILE)
        line(self->page, "while (%s) {", expression(self, child(loop, 0)));
    else
        line(self->page, "do {");
}

static void print_inside(printer *self, const node *body)
{
    nodes statements = statements_of(body);
    EACH (statement, statements)
        print_statement(self, statement);
}

static void print_if(printer *self, const node *choice, const char *before)
{
    line(self->page, "%sif (%s) {", before, expression(self, child(choice, 0)));
    print_inside(self, child(choice, 1));
    const node *otherwise = choice->children.count > 2 ? child(choice, 2) : NULL;
    if (otherwise && otherwise->kind == NODE_IF) {
        print_if(self, otherwise, "} else ");
        return;
    }
    if (otherwise) {
        line(self->page, "} else {");
        print_inside(self, otherwise);
    }
    line(self->page, "}");
}

void print_statement(printer *self, const node *statement)
{
    if (statement == self->replaced) {
        self->replace(self, self->kernel);
    } else if (is_loop(statement)) {
        open_loop(self, statement);
        print_inside(self, body_of(statement));
        if (statement->kind == NODE_DO)
            line(self->page, "} while (%s);", expression(self, child(statement, 1)));
        else
            line(self->page, "}");
    } else if (statement->kind == NODE_IF) {
        print_if(self, statement, "");
    } else if (statement->kind == NODE_BLOCK || statement->kind == NODE_SWITCH) {
        bool is_switch = statement->kind == NODE_SWITCH;
        line(self->page, "%s{",
             is_switch ? text("switch (%s) ", expression(self, child(statement, 0))) : "");
        print_inside(self, is_switch ? child(statement, 1) : statement);
        line(self->page, "}");
    } else if (statement->kind == NODE_CASE) {
        line(self->page, "%s:;",
             statement->children.count > 1 ? text("case %s", expression(self, child(statement, 0)))
                                           : "default");
        print_statement(self, LAST(statement->children));
    } else if (statement->kind == NODE_GROUP) {
        print_inside(self, statement);
    } else if (statement->kind == NODE_DECLARATION) {
        line(self->page, "%s;", declaration(self, statement, true));
    } else if (statement->kind == NODE_RETURN && statement->children.count) {
        line(self->page, "return %s;", expression(self, child(statement, 0)));
    } else if (statement->kind >= NODE_BREAK) {
        line(self->page, statement->kind == NODE_BREAK      ? "break;"
                         : statement->kind == NODE_CONTINUE ? "continue;"
                                                            : "return;");
    } else {
        line(self->page, "%s;", expression(self, statement));
    }
}

/* Each call has a copy of the helper, but most copies come out alike. */
const char *helper_for(printer *self, const node *call)
{
    const function *helper = call->callee;
    variables more = inputs_of(self->nest, helper->body);
    words parameters = {0};
    EACH (own, helper->parameters)
        PUSH(parameters, declarator(self, own));
    EACH (own, more)
        PUSH(parameters, declarator(self, own));
    const char *result = helper->result->kind != TYPE_POINTER
                             ? text("%s ", type_name(self, helper->result))
                             : text("%s%s *", call->notes->gives_private ? "" : "global ",
                                    element_name(self, helper->result));
    page body = {.depth = 1}, *outer = self->page;
    self->page = &body;
    print_inside(self, helper->body);
    self->page = outer;

    const char *whole =
        text("%s%s(%s)%s", result, helper->name, joined(parameters, ","), page_text(&body));
    const char *name = text("%s_%s", self->nest->name, helper->name);
    for (size_t i = 0; i < self->helper_texts.count; i++) {
        if (same(self->helper_texts.items[i], whole))
            return self->helper_names.items[i];
        if (same(self->helper_names.items[i], name))
            name = text("%s_%zu", name, self->helper_names.count);
    }
    PUSH(self->helper_texts, whole);
    PUSH(self->helper_names, name);
    list_line(&self->shared, text("static %s%s(", result, name), parameters,
              parameters.count ? ")" : "void)");
    PUSH(self->shared.lines, text("{\n%s}\n", page_text(&body)));
    return name;
}
