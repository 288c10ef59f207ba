/* What pixel and kernel share: their keys, and putting a user's code into a stage's source. */
#ifndef CUSTOM_CODE_H
#define CUSTOM_CODE_H

#include <weir/operator.h>

/* clang-format off */
#define CODE_PARAMS \
    {"param.", WEIR_FLOAT, "A number that the code knows by that name", .min = -3e38, .max = 3e38}, \
    {"channels", WEIR_CHOICE, "Those of the result", .choices = "color,same,gray,gray-alpha,rgb,rgba"}
/* clang-format on */

typedef struct user_code {
    const char *text;  /* with no carriage returns */
    const char *place; /* a #line directive for its first line */
    bool whole_file;   /* rather than statements, which leave by `goto weir_done` */
} user_code;

/* Appends the parameters and the code; or, if it is malformed, an #error at the guilty line. */
weir_status add_user_code(weir_stage *stage, const user_code *code, weir_error *error);

/* Makes every line ending "\n", in place. */
void unify_line_endings(char *text);
/* As the key `channels` says. */
void choose_channels(const weir_stage *stage, weir_shape *shape);

#endif
