/* Preloaded, this makes Open MPI claim to be CUDA-aware. With the stand-in for the driver it is,
 * since those cards' memory is the host's. The host's memory then seems to be a driver's, which no
 * other process can read. */
#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int MPIX_Query_cuda_support(void);

int MPIX_Query_cuda_support(void)
{
    return 1;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED ssize_t process_vm_readv(pid_t process, const struct iovec *to, unsigned long to_count,
                                  const struct iovec *from, unsigned long from_count,
                                  unsigned long flags)
{
    if (process != getpid())
        return syscall(SYS_process_vm_readv, process, to, to_count, from, from_count, flags);
    errno = EFAULT;
    return -1;
}
