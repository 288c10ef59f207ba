/* What the kernels of moved loops share. A work-item has one column, which is an iteration of the
 * innermost parallel loop, of one row, which is an iteration of all the others. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define OFFLOAD_COLUMN ((long)get_global_id(0))
#define OFFLOAD_ROW ((long)(get_global_id(2) * get_global_size(1) + get_global_id(1)))

/* A buffer holds only the part of an array that is used, so its element 0 may lie anywhere. */
#define OFFLOAD_AT(type, buffer, bytes) ((global type *)((global char *)(buffer) + (bytes)))
