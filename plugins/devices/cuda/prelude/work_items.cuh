/* Where a work-item is, local memory, barriers and atomics. */

#define __OPENCL_VERSION__ 120
#define __OPENCL_C_VERSION__ 120
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define __ENDIAN_LITTLE__ 1
#define cl_khr_fp64 1

#define reqd_work_group_size(x, y, z) launch_bounds((x) * (y) * (z))

/* All zero, unless the grid is too large for one launch. Then, along each dimension: how many
 * groups come before those of this launch, and how many are not in it. */
extern "C" {
__constant__ struct {
    uint before[3], others[3];
} weir_slice;
}

#define WEIR_ALONG(place, beyond) \
    (dimension == 0 ? place.x : dimension == 1 ? place.y : dimension == 2 ? place.z : beyond)
#define WEIR_SLICED(field) (dimension == 1 || dimension == 2 ? weir_slice.field[dimension] : 0)

WEIR_INLINE uint get_work_dim()
{
    return 3;
}
WEIR_INLINE size_t get_global_offset(uint)
{
    return 0;
}
WEIR_INLINE size_t get_local_id(uint dimension)
{
    return WEIR_ALONG(threadIdx, 0);
}
WEIR_INLINE size_t get_local_size(uint dimension)
{
    return WEIR_ALONG(blockDim, 1);
}
WEIR_INLINE size_t get_group_id(uint dimension)
{
    return WEIR_ALONG(blockIdx, 0) + WEIR_SLICED(before);
}
WEIR_INLINE size_t get_num_groups(uint dimension)
{
    return WEIR_ALONG(gridDim, 1) + WEIR_SLICED(others);
}

WEIR_INLINE size_t get_global_id(uint dimension)
{
    return get_group_id(dimension) * get_local_size(dimension) + get_local_id(dimension);
}

WEIR_INLINE size_t get_global_size(uint dimension)
{
    return get_num_groups(dimension) * get_local_size(dimension);
}

/* A kernel's parameter arrives as an offset into the local memory that the launch asked for. */
template <class Pointer> WEIR_INLINE void weir_place_local(Pointer &parameter)
{
    extern __shared__ __attribute__((aligned(128))) char weir_local_memory[];
    parameter = (Pointer)(weir_local_memory + (size_t)parameter);
}

/* What a cast to size_t gives in OpenCL, where local memory has addresses of its own. */
struct weir_address {
    size_t number;
    WEIR_INLINE weir_address(size_t number) : number(number)
    {
    }
    template <class T>
    WEIR_INLINE weir_address(T *pointer)
        : number(__isShared(pointer) ? __cvta_generic_to_shared(pointer) : (size_t)pointer)
    {
    }
    WEIR_INLINE operator size_t() const
    {
        return number;
    }
};

typedef uint cl_mem_fence_flags;
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

WEIR_INLINE void barrier(cl_mem_fence_flags)
{
    __syncthreads();
}

WEIR_INLINE void mem_fence(cl_mem_fence_flags flags)
{
    if (flags & CLK_GLOBAL_MEM_FENCE)
        __threadfence();
    else
        __threadfence_block();
}

#define read_mem_fence mem_fence
#define write_mem_fence mem_fence

#define WEIR_ATOMIC_AS(name, call, ...) \
    template <class T> WEIR_INLINE T name(volatile T *at, ##__VA_ARGS__) \
    { \
        return call; \
    }
#define WEIR_ATOMIC(name, ...) \
    WEIR_ATOMIC_AS(atomic_##name, __VA_ARGS__); \
    WEIR_ATOMIC_AS(atom_##name, __VA_ARGS__)
#define WEIR_ATOMIC_UPDATE(name, function) \
    WEIR_ATOMIC(name, function((T *)at, value), weir_same<T> value)
WEIR_ATOMIC_UPDATE(add, atomicAdd);
WEIR_ATOMIC_UPDATE(sub, atomicSub);
WEIR_ATOMIC_UPDATE(xchg, atomicExch);
WEIR_ATOMIC_UPDATE(min, atomicMin);
WEIR_ATOMIC_UPDATE(max, atomicMax);
WEIR_ATOMIC_UPDATE(and, atomicAnd);
WEIR_ATOMIC_UPDATE(or, atomicOr);
WEIR_ATOMIC_UPDATE(xor, atomicXor);
WEIR_ATOMIC(inc, atomicAdd((T *)at, T(1)));
WEIR_ATOMIC(dec, atomicSub((T *)at, T(1)));
WEIR_ATOMIC(cmpxchg, atomicCAS((T *)at, expected, value), weir_same<T> expected,
            weir_same<T> value);
