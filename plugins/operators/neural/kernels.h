/* The OpenCL C that the operators are put together from. */
#ifndef NEURAL_KERNELS_H
#define NEURAL_KERNELS_H

#include "contract.cl.h"
#include "contract_cpu.cl.h"
#include "contract_gpu.cl.h"
#include "feed.cl.h"
#include "layer.cl.h"
#include "mask.cl.h"
#include "passage.cl.h"
#include "ports.cl.h"
#include "scores.cl.h"
#include "stage_gpu.cl.h"
#include "sums_gpu.cl.h"
#include "tensors.cl.h"
#include "vectors.cl.h"

#define PORT_KERNELS ports_cl passage_cl
#define NETWORK_KERNELS \
    PORT_KERNELS layer_cl vectors_cl tensors_cl contract_cl contract_cpu_cl stage_gpu_cl \
        sums_gpu_cl contract_gpu_cl

#endif
