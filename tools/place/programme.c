/* The only code that calls GLPK. */
#include <glpk.h>
#include <math.h>
#include <stdlib.h>

#include "programme.h"

struct programme {
    glp_prob *glpk;
    /* The sum so far, from element 1, as GLPK wants it. */
    variable *variables;
    double *factors;
    int term_count, capacity;
};

programme *programme_new(void)
{
    programme *made = allocate(1, sizeof *made);
    glp_term_out(GLP_OFF);
    made->glpk = glp_create_prob();
    return made;
}

void programme_free(programme *programme)
{
    glp_delete_prob(programme->glpk);
    glp_free_env();
    free(programme->variables);
    free(programme->factors);
    free(programme);
}

variable real_variable(programme *programme, double most)
{
    variable added = glp_add_cols(programme->glpk, 1);
    int bounds = isinf(most) ? GLP_LO : most > 0 ? GLP_DB : GLP_FX;
    glp_set_col_bnds(programme->glpk, added, bounds, 0, most);
    return added;
}

variable whole_variable(programme *programme, double most)
{
    variable added = real_variable(programme, most);
    glp_set_col_kind(programme->glpk, added, GLP_IV);
    return added;
}

void add_term(programme *programme, double factor, variable variable)
{
    if (!variable || factor == 0)
        return;
    int at = ++programme->term_count;
    if (at >= programme->capacity) {
        size_t capacity = (size_t)(programme->capacity = 2 * at);
        programme->variables =
            certain(reallocarray(programme->variables, capacity, sizeof variable));
        programme->factors = certain(reallocarray(programme->factors, capacity, sizeof factor));
    }
    programme->variables[at] = variable;
    programme->factors[at] = factor;
}

static void add_row(programme *programme, int bounds, double value)
{
    if (isfinite(value)) {
        int row = glp_add_rows(programme->glpk, 1);
        glp_set_row_bnds(programme->glpk, row, bounds, value, value);
        glp_set_mat_row(programme->glpk, row, programme->term_count, programme->variables,
                        programme->factors);
    }
    programme->term_count = 0;
}

void sum_equals(programme *programme, double value)
{
    add_row(programme, GLP_FX, value);
}

void sum_at_most(programme *programme, double value)
{
    add_row(programme, GLP_UP, value);
}

void sum_is_objective(programme *programme)
{
    for (int at = 1; at <= programme->term_count; at++)
        glp_set_obj_coef(programme->glpk, programme->variables[at], programme->factors[at]);
    programme->term_count = 0;
}

/* GLPK's presolver would do this too, but it takes bounds within a thousandth as equal. */
static int relax(glp_prob *glpk, int seconds)
{
    glp_smcp options;
    glp_init_smcp(&options);
    options.tm_lim = 1000 * seconds;
    return glp_simplex(glpk, &options);
}

static int branch(glp_prob *glpk, int seconds)
{
    glp_iocp options;
    glp_init_iocp(&options);
    options.tm_lim = 1000 * seconds;
    options.tol_int = 1e-7;
    options.bt_tech = GLP_BT_DFS; /* soon has some solution, in case time runs out */
    return glp_intopt(glpk, &options);
}

/* GLPK's code for a failure, or 0. */
static int search(glp_prob *glpk, int seconds)
{
    int failure = relax(glpk, seconds);
    return failure || glp_get_status(glpk) == GLP_NOFEAS ? failure : branch(glpk, seconds);
}

weir_status minimise(programme *programme, int seconds, outcome *outcome, weir_error *error)
{
    glp_prob *glpk = programme->glpk;
    *outcome = NO_SOLUTION;
    int failure = search(glpk, seconds);
    if (failure && failure != GLP_ETMLIM) { /* of rounding; scaling helps, but loosens tolerances */
        glp_scale_prob(glpk, GLP_SF_AUTO);
        glp_std_basis(glpk);
        failure = search(glpk, seconds);
    }
    int status = !failure && glp_get_status(glpk) == GLP_NOFEAS ? GLP_NOFEAS : glp_mip_status(glpk);
    if (status == GLP_OPT || status == GLP_FEAS)
        *outcome = status == GLP_OPT ? PROVEN_BEST : BEST_IN_TIME;
    else if (failure == GLP_ETMLIM)
        return weir_fail(error, WEIR_FATAL, "no plan was found in %d s; pin some stages", seconds);
    else if (status != GLP_NOFEAS)
        return weir_fail(
            error, WEIR_FATAL,
            "GLPK failed with code %d; are the prices or times of very different sizes?", failure);
    return WEIR_OK;
}

bool is_chosen(const programme *programme, variable variable)
{
    return variable && glp_mip_col_val(programme->glpk, variable) > 0.5;
}
