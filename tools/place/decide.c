/* Finding the plan that was asked for, or the constraint that stands in its way. */
#include <math.h>
#include <stdlib.h>

#include "plan.h"
#include "quantity.h"

static const limits unlimited = {INFINITY, INFINITY};

/* Within rounding. */
static double or_so(double amount)
{
    return amount * (1 + 1e-7);
}

/* Of the cheapest plans, the fastest; or of the fastest, the cheapest. */
static weir_status solve_twice(const problem *problem, goal goal, limits limits, plan *best,
                               weir_error *error)
{
    TRY(solve(problem, goal, limits, best, error));
    if (!best->places || best->unproven)
        return WEIR_OK;
    if (goal == LEAST_COST)
        limits.cost = or_so(best->cost);
    else
        limits.latency = or_so(best->latency);
    plan second;
    weir_error ignored; /* the first plan stands */
    solve(problem, goal == LEAST_COST ? LEAST_LATENCY : LEAST_COST, limits, &second, &ignored);
    bool better =
        second.places && second.cost <= or_so(best->cost) && second.latency <= or_so(best->latency);
    if (better) {
        plan_free(best);
        *best = second;
        best->unproven = false;
    } else {
        plan_free(&second);
    }
    return WEIR_OK;
}

/* Plans are evaluated apart from GLPK, which shows when rounding has misled it. */
static bool contradicts(double most_rate, double rate, bool fits)
{
    return fits ? most_rate < rate * (1 - 1e-5) : most_rate > rate * (1 + 1e-5);
}

static weir_status lost_precision(weir_error *error)
{
    return weir_fail(
        error, WEIR_FATAL,
        "GLPK cannot solve this exactly; the prices, times or bandwidths differ too much in size");
}

static void blame(verdict *verdict, const char *unmet, double asked, double best)
{
    verdict->unmet = unmet;
    verdict->asked = asked;
    verdict->best = best;
}

/* The plan that the search for the most rate ends with may be needlessly dear. */
static void economise(const problem *asked, double rate, plan *plan)
{
    plan_evaluate(plan, asked, rate);
    problem slower = *asked;
    slower.rate = rate * (1 - 1e-7);
    struct plan cheapest;
    weir_error ignored; /* the first plan stands */
    solve_twice(&slower, LEAST_COST, unlimited, &cheapest, &ignored);
    if (cheapest.places && cheapest.cost <= or_so(plan->cost)) {
        cheapest.unproven = plan->unproven;
        plan_free(plan);
        plan_evaluate(&cheapest, asked, rate);
        *plan = cheapest;
    } else {
        plan_free(&cheapest);
    }
}

static weir_status blame_rate(const problem *problem, verdict *verdict, weir_error *error)
{
    TRY(solve(problem, MOST_RATE, unlimited, &verdict->plan, error));
    if (!verdict->plan.places) {
        blame(verdict, "route", NAN, NAN);
        verdict->message = explain_routes(problem);
        return WEIR_OK;
    }
    bottleneck most = plan_bottleneck(&verdict->plan, problem, true);
    if (contradicts(most.rate, problem->rate, false))
        return lost_precision(error);
    char *name = bottleneck_name(most, problem);
    blame(verdict, "rate", problem->rate, most.rate);
    verdict->message =
        new_text("the rate of %g a second cannot be met: the most is %s, limited by %s",
                 problem->rate, show_number(rounded(most.rate, floor)).text, name);
    economise(problem, fmin(most.rate, problem->rate), &verdict->plan);
    free(name);
    return WEIR_OK;
}

/* For when some plan is cheap enough. */
static weir_status blame_latency(const problem *problem, limits asked, verdict *verdict,
                                 weir_error *error)
{
    TRY(solve_twice(problem, LEAST_LATENCY, (limits){asked.cost, INFINITY}, &verdict->plan, error));
    if (!verdict->plan.places)
        return lost_precision(error);
    blame(verdict, "latency", asked.latency, verdict->plan.latency);
    verdict->message =
        new_text("the latency of %s cannot be met", show_duration(asked.latency).text);
    if (isfinite(asked.cost))
        append_text(&verdict->message, " at a cost of %g an hour", asked.cost);
    append_text(&verdict->message, ": the least is %s",
                show_duration(rounded(verdict->best, ceil)).text);
    if (isinf(asked.cost))
        return WEIR_OK;
    plan dearer;
    TRY(solve(problem, LEAST_COST, (limits){INFINITY, asked.latency}, &dearer, error));
    if (dearer.places)
        append_text(&verdict->message, "; meeting it costs %s",
                    show_number(rounded(dearer.cost, ceil)).text);
    else
        append_text(&verdict->message, "; no cost would meet it");
    plan_free(&dearer);
    return WEIR_OK;
}

weir_status decide(const problem *problem, goal goal, limits limits, verdict *verdict,
                   weir_error *error)
{
    if ((verdict->message = explain_stages(problem))) {
        blame(verdict, "stage", NAN, NAN);
        return WEIR_OK;
    }
    plan *plan = &verdict->plan;
    TRY(solve_twice(problem, goal, limits, plan, error));
    if (plan->places)
        return contradicts(plan_bottleneck(plan, problem, true).rate, problem->rate, true)
                   ? lost_precision(error)
                   : WEIR_OK;
    TRY(solve_twice(problem, LEAST_COST, unlimited, plan, error));
    if (!plan->places)
        return blame_rate(problem, verdict, error);
    if (plan->cost <= limits.cost) {
        plan_free(plan);
        return blame_latency(problem, limits, verdict, error);
    }
    blame(verdict, "cost", limits.cost, plan->cost);
    verdict->message =
        new_text("the cost of %g an hour cannot be met: the least for this rate is %s", limits.cost,
                 show_number(rounded(plan->cost, ceil)).text);
    return WEIR_OK;
}

void verdict_free(verdict *verdict)
{
    plan_free(&verdict->plan);
    free(verdict->message);
}
