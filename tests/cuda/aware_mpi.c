/* Preloaded, this makes Open MPI claim to be CUDA-aware. With the stand-in for the driver it is,
 * since those cards' memory is the host's. */

__attribute__((visibility("default"))) int MPIX_Query_cuda_support(void);

int MPIX_Query_cuda_support(void)
{
    return 1;
}
