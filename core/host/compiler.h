/* The host's C compiler, set up for plugins. No shell is involved. */
#ifndef HOST_COMPILER_H
#define HOST_COMPILER_H

#include "base/hash.h"

typedef struct word_list {
    char **words;
    size_t count;
} word_list;

typedef struct compiler {
    char *program;         /* where PATH led */
    word_list first, last; /* the arguments that go round those of each call */
    hash identity;         /* changes whenever it may make other code of the same files */
} compiler;

/* Starts no process. Free it whatever the result. */
weir_status compiler_find(const weir_engine *engine, compiler *compiler, weir_error *error);
void compiler_free(compiler *compiler);

/* `arguments` ends with NULL. What it prints goes to the file `log`. WEIR_INVALID says that it ran
 * and did not make `product`; the message is then what it printed. */
weir_status compiler_run(const compiler *compiler, const char *const *arguments,
                         const char *product, const char *log, weir_error *error);

/* For the caller to free; NULL if it printed nothing. */
char *compiler_said(const char *log);

/* Takes over `word`, and treats NULL as out of memory. */
bool words_add(word_list *list, char *word);
void words_free(word_list *list);
/* The files after the colon, in a rule for make as the compiler's -M options write one. */
weir_status read_prerequisites(const char *path, word_list *files, weir_error *error);

#endif
