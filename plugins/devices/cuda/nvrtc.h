/* NVRTC, NVIDIA's compiler, which is loaded when it is first needed. */
#ifndef NVRTC_H
#define NVRTC_H

#include <pthread.h>

#include <weir/types.h>

typedef struct nvrtc_program *nvrtc_program;

enum {
    NVRTC_SUCCESS = 0,
    NVRTC_OUT_OF_MEMORY = 1,
    NVRTC_COMPILATION_FAILED = 6,
};

/* The result, the name and the parameters. */
#define EACH_NVRTC_FUNCTION(F) \
    F(int, nvrtcVersion, int *major, int *minor) \
    F(int, nvrtcGetNumSupportedArchs, int *count) \
    F(int, nvrtcGetSupportedArchs, int *architectures) \
    F(const char *, nvrtcGetErrorString, int code) \
    F(int, nvrtcCreateProgram, nvrtc_program *program, const char *source, const char *name, \
      int header_count, const char *const *headers, const char *const *header_names) \
    F(int, nvrtcDestroyProgram, nvrtc_program *program) \
    F(int, nvrtcCompileProgram, nvrtc_program program, int count, const char *const *options) \
    F(int, nvrtcGetProgramLogSize, nvrtc_program program, size_t *size) \
    F(int, nvrtcGetProgramLog, nvrtc_program program, char *log) \
    F(int, nvrtcGetCUBINSize, nvrtc_program program, size_t *size) \
    F(int, nvrtcGetCUBIN, nvrtc_program program, char *cubin) \
    F(int, nvrtcGetPTXSize, nvrtc_program program, size_t *size) \
    F(int, nvrtcGetPTX, nvrtc_program program, char *ptx)

typedef struct libnvrtc {
#define POINTER(result, name, ...) result (*name)(__VA_ARGS__);
    EACH_NVRTC_FUNCTION(POINTER)
#undef POINTER
    int version; /* such as 1204 */
    int target;  /* the newest architecture that it knows and the card can run; 0 until loaded */
} libnvrtc;

/* For one card. */
typedef struct compiler {
    int architecture, driver_major;
    pthread_mutex_t lock; /* of loading */
    libnvrtc library;
} compiler;

/* libnvrtc.c. Finds one that suits the card, and the major version of CUDA that the driver has. */
weir_status nvrtc_load(libnvrtc *library, int architecture, int driver_major, weir_error *error);

/* compiler.c. The caller frees the image. */
void compiler_init(compiler *compiler, int architecture, int driver_major);
void compiler_destroy(compiler *compiler);
weir_status compiler_run(compiler *compiler, const char *source, char **image, size_t *size,
                         weir_error *error);

/* log.c. WEIR_INVALID, with the log of a failed build. */
weir_status nvrtc_build_log(const libnvrtc *library, nvrtc_program program, weir_error *error);

#endif
