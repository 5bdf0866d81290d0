/* Goes between peers.cuh and the peers.cu of each suite of programs, whose launches.py has the loops. */
__device__ int wrap(int i, int n) { return i < 0 ? i + n : i >= n ? i - n : i; }

/* Adds the whole block's values to *total, with one atomic. */
__device__ void accumulate(double *total, double value) {
    __shared__ double warps[32];
    const int t = threadIdx.y * blockDim.x + threadIdx.x, count = blockDim.x * blockDim.y / 32;
    for (int gap = 16; gap; gap /= 2) value += __shfl_xor_sync(~0u, value, gap);
    __syncthreads();
    if (t % 32 == 0) warps[t / 32] = value;
    __syncthreads();
    if (t > 0) return;
    for (int i = 1; i < count; i++) value += warps[i];
    atomicAdd(total, value);
}
