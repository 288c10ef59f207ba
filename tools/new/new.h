/* weir new: what its files share. */
#ifndef NEW_NEW_H
#define NEW_NEW_H

#include "../common/install.h"
#include "../common/terminal.h"

typedef struct request {
    const char *folder;
    const char *name;     /* the last part of the folder's path */
    const char *template; /* a role, or "device" */
    bool is_device;
} request;

/* name.c. WEIR_INVALID unless a plugin can have the name, and nothing installed has it. */
weir_status check_name(const request *request, weir_error *error);

/* folder.c. The folder appears whole or not at all. */
weir_status write_folder(const request *request, const install *install, weir_error *error);

#endif
