// One thread for each cell. A kernel takes the workload's arguments, its outputs, then the sizes.
typedef const float *__restrict__ input;
typedef float *__restrict__ output;

__device__ int cell_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int cell_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ int clamped(int i, int length) { return min(max(i, 0), length - 1); }

__device__ float cdf(float d)
{
    float t = 1 / (1 + 0.2316419f * fabsf(d));
    float inner = 1.781477937f + t * (-1.821255978f + t * 1.330274429f);
    float beyond = 0.39894228f * expf(-0.5f * d * d) * t * (0.31938153f + t * (-0.356563782f + t * inner));
    return d > 0 ? 1 - beyond : beyond;
}

template <typename T> __device__ void multiply(const T *a, const T *b, T *result, int n)
{
    int x = cell_x(), y = cell_y();
    if (x >= n || y >= n)
        return;
    T sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    result[y * n + x] = sum;
}

extern "C" {

__global__ void axpy(float a, input x, input y, output result, int n)
{
    int i = cell_x();
    if (i < n)
        result[i] = a * x[i] + y[i];
}

__global__ void map(input a, input b, input c, output result, output added, output divided, int n)
{
    int i = cell_x();
    if (i >= n)
        return;
    float total = a[i] + b[i];
    result[i] = divided[i] = total / c[i];
    added[i] = total;
}

__global__ void black_scholes(input spot, input strike, input years, float rate, float sigma, output call,
                              output put, int n)
{
    int i = cell_x();
    if (i >= n)
        return;
    float width = sigma * sqrtf(years[i]), present = strike[i] * expf(-rate * years[i]);
    float d = (logf(spot[i] / strike[i]) + (rate + 0.5f * sigma * sigma) * years[i]) / width;
    float price = spot[i] * cdf(d) - present * cdf(d - width);
    put[i] = price - spot[i] + present;
    call[i] = price;
}

__global__ void matmul(input a, input b, output result, int n) { multiply(a, b, result, n); }

__global__ void matmul_f64(const double *a, const double *b, double *__restrict__ result, int n)
{
    multiply(a, b, result, n);
}

__global__ void matvec(input a, input v, output result, int h, int w)
{
    int row = cell_x();
    if (row >= h)
        return;
    float sum = 0;
    for (int k = 0; k < w; k++)
        sum += a[row * w + k] * v[k];
    result[row] = sum;
}

__global__ void transpose(input a, output result, int h, int w)
{
    int x = cell_x(), y = cell_y();
    if (x < w && y < h)
        result[y * w + x] = a[x * h + y];
}

__global__ void heat(input u, float rate, output result, int h, int w)
{
    int x = cell_x(), y = cell_y(), i = y * w + x;
    if (x >= w || y >= h)
        return;
    float vertical = u[y > 0 ? i - w : i] + u[y < h - 1 ? i + w : i];
    result[i] = u[i] + rate * (vertical + u[i - (x > 0)] + u[i + (x < w - 1)] - 4 * u[i]);
}

__global__ void blur(input picture, input weights, output result, int h, int w)
{
    int x = cell_x(), y = cell_y();
    if (x >= w || y >= h)
        return;
    float sum = 0;
    for (int j = -3; j <= 3; j++)
        for (int i = -3; i <= 3; i++)
            sum += weights[(j + 3) * 7 + i + 3] * picture[clamped(y + j, h) * w + clamped(x + i, w)];
    result[y * w + x] = sum;
}

__global__ void life(const unsigned char *__restrict__ grid, output result, int h, int w)
{
    int x = cell_x(), y = cell_y();
    if (x >= w || y >= h)
        return;
    const int rows[] = {y == 0 ? h - 1 : y - 1, y, y == h - 1 ? 0 : y + 1};
    const int columns[] = {x == 0 ? w - 1 : x - 1, x, x == w - 1 ? 0 : x + 1};
    int self = grid[y * w + x], count = -self;
    for (int row : rows)
        for (int column : columns)
            count += grid[row * w + column];
    result[y * w + x] = (count | self) == 3;
}

__global__ void nbody(input p, input mass, float softening, output result, int n)
{
    int me = cell_x();
    if (me >= n)
        return;
    float ax = 0, ay = 0, az = 0;
    for (int k = 0; k < n; k++) {
        float dx = p[3 * k] - p[3 * me], dy = p[3 * k + 1] - p[3 * me + 1], dz = p[3 * k + 2] - p[3 * me + 2];
        float near = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
        float weight = mass[k] * near * near * near;
        ax += weight * dx;
        ay += weight * dy;
        az += weight * dz;
    }
    result[3 * me] = ax;
    result[3 * me + 1] = ay;
    result[3 * me + 2] = az;
}

__global__ void mandelbrot(float x0, float y0, float side, output result, int n, int limit)
{
    int x = cell_x(), y = cell_y(), count = 0;
    if (x >= n || y >= n)
        return;
    float a = x0 + side * x / n, b = y0 + side * y / n, re = 0, im = 0;
    while (count < limit && re * re + im * im <= 4) {
        float squared = re * re - im * im;
        im = 2 * re * im + b;
        re = squared + a;
        count++;
    }
    result[y * n + x] = count;
}

__global__ void distance(input a, input b, output result, int n, int d)
{
    int x = cell_x(), y = cell_y();
    if (x >= n || y >= n)
        return;
    float sum = 0;
    for (int k = 0; k < d; k++)
        sum += fabsf(a[y * d + k] - b[x * d + k]);
    result[y * n + x] = sum;
}
}
