/* What plugin.c and rehearsal.c know of the function. weir offload writes its own in place of this
 * one, which is for a function that takes RGB and one number. */
#define ENTRY_NAME "example"
#define ENTRY_SAMPLE WEIR_U8
#define ENTRY_IN_PLACE 0
#define ENTRY_CHANNELS_IN 3 /* 0 for any number, and as many out */
#define ENTRY_CHANNELS_OUT 3
#define ENTRY_KEYS {"amount", WEIR_FLOAT, "The function's amount", .fallback = "1"},
#define ENTRY_VALUES 1,

void offload_entry(void *in, void *out, int width, int height, int channels, const double *keys);
