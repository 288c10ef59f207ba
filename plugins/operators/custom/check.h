/* Finding the faults in a user's code that would run on into the code around it. */
#ifndef CUSTOM_CHECK_H
#define CUSTOM_CHECK_H

typedef struct fault {
    const char *at; /* in the code; NULL if there is no fault */
    const char *what;
} fault;

fault find_fault(const char *code);
/* In a whole file: a function that calls itself, which crashes PoCL's compiler. */
fault find_recursion(const char *code);

#endif
