/* The genetic search behind `weir tune` and `weir offload`: it finds the fastest of many ways to do
 * one thing, where each can only be measured, and measuring is noisy.
 *
 * A candidate is one byte, its allele, for each gene. The first one tried is the default, which
 * stays unless another clearly beats it. A search is used from one thread at a time. */
#ifndef WEIR_SEARCH_H
#define WEIR_SEARCH_H

#include <weir/types.h>

typedef struct weir_search weir_search;

typedef struct weir_search_trial {
    size_t size;
    const uint8_t *alleles;
    double seconds; /* its share of the budget, for what can be measured for any length of time */
    bool thorough;  /* its results matter most: it is the default, or has just reached the final */
} weir_search_trial;

/* Passed zeroed, with its size set. */
typedef struct weir_search_options {
    size_t size;
    size_t genes;
    size_t ordered; /* so many leading genes have neighbours that matter, and cross at one place */
    double budget;  /* seconds from weir_search_new; three final rounds are held in any case */
    void *user;
    /* Higher rates are better. WEIR_DROPPED rejects the candidate; other errors end the search. */
    weir_status (*measure)(void *user, const weir_search_trial *trial, double *rate,
                           weir_error *error);
    /* Makes one random change, with weir_search_pick. */
    void (*mutate)(void *user, weir_search *search, uint8_t *alleles);
    /* The rest is optional. Gives candidates that mean the same the same alleles. */
    void (*normalize)(void *user, uint8_t *alleles);
    /* How far it is from the default, which breaks ties; otherwise its alleles that are not 0. */
    size_t (*distance)(void *user, const uint8_t *alleles);
} weir_search_options;

/* Passed zeroed, with its size set. */
typedef struct weir_search_result {
    size_t size;
    const uint8_t *alleles;    /* the winner's; they last as long as the search */
    double rate, default_rate; /* in the last rounds between them */
    size_t candidates;         /* how many were tried */
} weir_search_result;

WEIR_API weir_status weir_search_new(const weir_search_options *options, weir_search **search,
                                     weir_error *error);
/* Adds a candidate to start from, and measures it unless it is known. `rate` gets its mean, which
 * is 0 if it was rejected. */
WEIR_API weir_status weir_search_try(weir_search *search, const uint8_t *alleles, double *rate,
                                     weir_error *error);
/* Breeds from what has been tried, and holds the final. */
WEIR_API weir_status weir_search_finish(weir_search *search, weir_search_result *result,
                                        weir_error *error);
/* A random number from 0 to `below` - 1. Every search gets the same series. */
WEIR_API size_t weir_search_pick(weir_search *search, size_t below);
WEIR_API void weir_search_free(weir_search *search);

#endif
