/* What the kernels of moved loops share. A work-item has one column, which is an iteration of the
 * innermost parallel loop, of one row, which is an iteration of all the others. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define OFFLOAD_COLUMN ((long)get_global_id(0))
#define OFFLOAD_ROW ((long)(get_global_id(2) * get_global_size(1) + get_global_id(1)))

/* A buffer holds only the part of an array that is used, so its element 0 may lie anywhere. */
#define OFFLOAD_AT(type, buffer, bytes) ((global type *)((global char *)(buffer) + (bytes)))

/* The host code has checked that arrays do not overlap. NVIDIA's compilers are not told, since they
 * then get some loops wrong. */
#if ON_CPU
#define OFFLOAD_APART restrict
#else
#define OFFLOAD_APART
#endif

/* OpenCL lets these two be a little off for floats, so that (int)(6.0f / 3) could be 1. */
static float offload_divide(float a, float b)
{
#if NVIDIA_ARCHITECTURE
    asm("div.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a / b;
#endif
}

static float offload_sqrt(float a)
{
#if NVIDIA_ARCHITECTURE
    asm("sqrt.rn.f32 %0, %0;" : "+f"(a));
    return a;
#else
    return sqrt(a);
#endif
}
