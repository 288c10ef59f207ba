/* Reductions. Each work-item has a result of its own, a work-group of 64 joins those in a tree, and
 * the host joins the groups'. */
#define OFFLOAD_GROUP 64
#define OFFLOAD_OWN (get_local_id(1) * get_local_size(0) + get_local_id(0))
#define OFFLOAD_GROUP_NUMBER \
    ((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0))

/* `joined` is an expression of a_ and b_. It ends with a barrier, since PoCL 3.1 miscompiles a
 * branch after the last one. */
#define OFFLOAD_REDUCE(type, value, joined, shared, result) \
    shared[OFFLOAD_OWN] = value; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    for (uint apart_ = OFFLOAD_GROUP / 2; apart_; apart_ /= 2) { \
        if (OFFLOAD_OWN < apart_) { \
            type a_ = shared[OFFLOAD_OWN], b_ = shared[OFFLOAD_OWN + apart_]; \
            shared[OFFLOAD_OWN] = joined; \
        } \
        barrier(CLK_LOCAL_MEM_FENCE); \
    } \
    if (OFFLOAD_OWN == 0) \
        *(global type *)(result) = shared[0]; \
    barrier(CLK_LOCAL_MEM_FENCE)
