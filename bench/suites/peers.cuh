/* Goes before each suite's peers.cu, which has one plain thread-per-cell kernel for each of its kernels, with
 * the parameters of its peers.c. */
#define KERNEL extern "C" __global__ void
#define X (int)(blockIdx.x * blockDim.x + threadIdx.x)
#define Y (int)(blockIdx.y * blockDim.y + threadIdx.y)
#define Z (int)blockIdx.z
#define CELL(width, height) const int x = X, y = Y; if (x >= width || y >= height) return
#define ARRAY(type) type *__restrict__
typedef ARRAY(const float) In;
typedef ARRAY(float) Out;
typedef ARRAY(const double) In64;
typedef ARRAY(double) Out64;
typedef ARRAY(const int) Indices;

__device__ int inside(int i, int n) { return max(0, min(i, n - 1)); }
typedef ARRAY(const unsigned char) Bytes;
