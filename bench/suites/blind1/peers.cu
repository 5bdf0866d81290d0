// For the kernels that pytorch.py launches, in blocks of 256 threads.
#define EACH(i, n) for (int i = X; i < (n); i += gridDim.x * blockDim.x)
#define SHARE(i, n) for (int i = threadIdx.x; i < (n); i += blockDim.x)
struct Sum { template <class T> __device__ T operator()(T a, T b) const { return a + b; } };
struct Most { template <class T> __device__ T operator()(T a, T b) const { return a > b ? a : b; } };

// The first thread of the warp gets the result.
template <class T, class Op> __device__ T over_warp(T value, Op op) {
    for (int step = 16; step > 0; step /= 2) value = op(value, __shfl_down_sync(0xffffffffu, value, step));
    return value;
}
// Stores the result of the whole block.
template <class T, class Op> __device__ void over_block(T value, Op op, T *to) {
    __shared__ T warps[8];
    value = over_warp(value, op);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int i = 1; i < 8; i++) value = op(value, warps[i]);
        *to = value;
    }
    __syncthreads();
}

KERNEL dense_layer(In inputs, In weights, In bias, Out out, int n, int m, int d) {
    CELL(m, n);
    float sum = bias[x];
    for (int k = 0; k < d; k++) sum += inputs[y * d + k] * weights[x * d + k];
    out[y * m + x] = sum;
}

KERNEL column_deviation(In table, Out out, int n, int d) {
    CELL(d, 1);
    float mean = 0, squares = 0;
    for (int i = 0; i < n; i++) mean += table[i * d + x];
    mean /= n;
    for (int i = 0; i < n; i++) squares += (table[i * d + x] - mean) * (table[i * d + x] - mean);
    out[x] = sqrtf(squares / (n - 1));
}

KERNEL hotspot_3d(In t, In power, float gain, float ambient, Out out, int d, int h, int w) {
    CELL(w, h);
    int i = (Z * h + y) * w + x;
    out[i] = 0.48f * t[i] + 0.11f * (t[x ? i - 1 : i] + t[x < w - 1 ? i + 1 : i])
           + 0.09f * (t[y ? i - w : i] + t[y < h - 1 ? i + w : i])
           + 0.04f * (t[Z ? i - h * w : i] + t[Z < d - 1 ? i + h * w : i]) + gain * power[i] + 0.04f * ambient;
}

KERNEL nearest_centre(In points, In centres, Out out, int n, int k, int d) {
    CELL(n, 1);
    int best = 0;
    float shortest = 1e30f;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int f = 0; f < d; f++) {
            float difference = points[x * d + f] - centres[c * d + f];
            distance += difference * difference;
        }
        if (distance < shortest) shortest = distance, best = c;
    }
    out[x] = best;
}

KERNEL luma_histogram(Bytes image, ARRAY(int) counts, int n) {
    __shared__ int own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    EACH(i, n) atomicAdd(&own[(77 * image[3 * i] + 150 * image[3 * i + 1] + 29 * image[3 * i + 2]) >> 8], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

KERNEL charge_deposit(In px, In py, In charge, Out grid, int n, int side) {
    EACH(i, n) atomicAdd(&grid[(int)py[i] * side + (int)px[i]], charge[i]);
}

KERNEL chi_square(In t, In measured, In sigma, float a, float b, float c, Out partial, int n) {
    float sum = 0;
    EACH(i, n) {
        float residual = (measured[i] - (a + (b + c * t[i]) * t[i])) / sigma[i];
        sum += residual * residual;
    }
    over_block(sum, Sum(), partial + blockIdx.x);
}

KERNEL fastest_wave(In64 density, In64 mx, In64 my, In64 energy, Out64 partial, int n) {
    double fastest = 0;
    EACH(i, n) {
        double volume = 1 / density[i], u = fabs(mx[i] * volume), v = fabs(my[i] * volume);
        double pressure = 0.4 * (energy[i] - 0.5 * density[i] * (u * u + v * v));
        fastest = fmax(fastest, fmax(u, v) + sqrt(1.4 * pressure * volume));
    }
    over_block(fastest, Most(), partial + blockIdx.x);
}

KERNEL gesummv(In64 a, In64 b, In64 v, double alpha, double beta, Out64 out, int n) {
    CELL(n, 1);
    double first = 0, second = 0;
    for (int j = 0; j < n; j++) first += a[x * n + j] * v[j], second += b[x * n + j] * v[j];
    out[x] = alpha * first + beta * second;
}

KERNEL pathfinder(Indices previous, Indices wall, Out out, int n) {
    CELL(n, 1);
    out[x] = wall[x] + min(previous[x], min(previous[max(x - 1, 0)], previous[min(x + 1, n - 1)]));
}

KERNEL filter_7x7(In image, In weights, Out out, int h, int w) {
    CELL(w, h);
    float sum = 0;
    for (int i = -3; i <= 3; i++)
        for (int j = -3; j <= 3; j++)
            if (y + i >= 0 && y + i < h && x + j >= 0 && x + j < w)
                sum += image[(y + i) * w + x + j] * weights[(i + 3) * 7 + j + 3];
    out[y * w + x] = sum;
}

KERNEL bilateral(In image, float sigma_space, float sigma_value, Out out, int h, int w) {
    CELL(w, h);
    float space = -0.5f / (sigma_space * sigma_space), range = -0.5f / (sigma_value * sigma_value);
    float centre = image[y * w + x], sum = 0, total = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) {
            float value = image[inside(y + dy, h) * w + inside(x + dx, w)], step = value - centre;
            float weight = expf((dx * dx + dy * dy) * space + step * step * range);
            sum += weight * value, total += weight;
        }
    out[y * w + x] = sum / total;
}

// The size of the tree is fixed when the program is built.
KERNEL american_put(In spot, In strike, In years, In volatility, float rate, Out out, int n, int unused) {
    CELL(n, 1);
    const int steps = 50;
    float dt = years[x] / steps, up = expf(volatility[x] * sqrtf(dt)), down = 1 / up, growth = expf(rate * dt);
    float p = (growth - down) / (up - down), rise = p / growth, fall = (1 - p) / growth, k = strike[x];
    float value[steps + 1], lowest = spot[x] * powf(down, (float)steps), price = lowest;
    for (int j = 0; j <= steps; j++) value[j] = fmaxf(k - price, 0), price *= up * up;
    for (int level = steps - 1; level >= 0; level--) {
        price = lowest *= up;
        for (int j = 0; j <= level; j++)
            value[j] = fmaxf(rise * value[j + 1] + fall * value[j], k - price), price *= up * up;
    }
    out[x] = value[0];
}

KERNEL ellpack(Indices columns, In values, In v, Out out, int n, int width) {
    CELL(n, 1);
    float sum = 0;
    for (int slot = 0; slot < width; slot++) sum += values[slot * n + x] * v[columns[slot * n + x]];
    out[x] = sum;
}

KERNEL coulomb_map(ARRAY(const float4) atoms, float spacing, Out out, int h, int w, int n) {
    CELL(w, h);
    float potential = 0;
    for (int i = 0; i < n; i++) {
        float4 atom = atoms[i];
        float dx = x * spacing - atom.x, dy = y * spacing - atom.y;
        potential += atom.w * rsqrtf(dx * dx + dy * dy + atom.z * atom.z);
    }
    out[y * w + x] = potential;
}

__device__ double rusanov(double left, double right) {
    return 0.25 * (left * left + right * right) - 0.5 * fmax(fabs(left), fabs(right)) * (right - left);
}
KERNEL burgers(In64 u, double courant, Out64 out, int n) {
    CELL(n, 1);
    out[x] = u[x] - courant * (rusanov(u[x], u[x + 1 < n ? x + 1 : 0]) - rusanov(u[x ? x - 1 : n - 1], u[x]));
}

KERNEL fir(In signal, In weights, Out out, int n, int taps) {
    CELL(n, 1);
    float sum = 0;
    for (int k = 0; k < taps; k++) sum += weights[k] * signal[x + k];
    out[x] = sum;
}

KERNEL floyd_warshall(Indices distance, Out out, int n, int k) {
    CELL(n, n);
    out[y * n + x] = min(distance[y * n + x], distance[y * n + k] + distance[k * n + x]);
}

KERNEL haversine(In latitudes, In longitudes, float latitude, float longitude, Out out, int n) {
    CELL(n, 1);
    const float degree = 0.017453293f;
    float north = sinf((latitudes[x] - latitude) * (degree / 2)), east = sinf((longitudes[x] - longitude) * (degree / 2));
    out[x] = 2 * 6371 * asinf(sqrtf(north * north + cosf(latitude * degree) * cosf(latitudes[x] * degree) * east * east));
}

KERNEL max_pool(In input, Out out, int c, int h, int w) {
    CELL(w, h);
    const float *corner = input + (Z * (2 * h + 1) + 2 * y) * (2 * w + 1) + 2 * x;
    float best = corner[0];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) best = fmaxf(best, corner[i * (2 * w + 1) + j]);
    out[(Z * h + y) * w + x] = best;
}

KERNEL lattice_boltzmann(In grid, float omega, Out out, int h, int w) {
    CELL(w, h);
    const int ex[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, ey[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const int columns[3] = {x ? x - 1 : w - 1, x, x + 1 < w ? x + 1 : 0}, rows[3] = {y ? y - 1 : h - 1, y, y + 1 < h ? y + 1 : 0};
    float f[9], rho = 0, ux = 0, uy = 0;
#pragma unroll
    for (int q = 0; q < 9; q++) {
        f[q] = grid[(rows[1 - ey[q]] * w + columns[1 - ex[q]]) * 9 + q];
        rho += f[q], ux += ex[q] * f[q], uy += ey[q] * f[q];
    }
    ux /= rho, uy /= rho;
    float rest = 1 - 1.5f * (ux * ux + uy * uy);
#pragma unroll
    for (int q = 0; q < 9; q++) {
        float weight = q == 0 ? 4.0f / 9 : q < 5 ? 1.0f / 9 : 1.0f / 36, along = ex[q] * ux + ey[q] * uy;
        out[(y * w + x) * 9 + q] = f[q] + omega * (weight * rho * (rest + along * (3 + 4.5f * along)) - f[q]);
    }
}

KERNEL autocovariance(In64 series, Out64 out, int n, int lags) {
    CELL(lags, 1);
    double sum = 0;
    for (int t = 0; t < n - x; t++) sum += series[t] * series[t + x];
    out[x] = sum / n;
}
// One block for each lag.
KERNEL autocovariance_blocks(In64 series, Out64 out, int n) {
    int lag = blockIdx.x;
    double sum = 0;
    SHARE(t, n - lag) sum += series[t] * series[t + lag];
    over_block(sum / n, Sum(), out + lag);
}

KERNEL standardise(In table, In mean, In deviation, Out out, int n, int d) {
    CELL(d, n);
    out[y * d + x] = (table[y * d + x] - mean[x]) / deviation[x];
}

KERNEL back_projection(In sinogram, In cosines, In sines, Out out, int n, int views, int bins) {
    CELL(n, n);
    float px = x - 0.5f * (n - 1), py = y - 0.5f * (n - 1), middle = 0.5f * (bins - 1), sum = 0;
    for (int view = 0; view < views; view++) {
        float t = px * cosines[view] + py * sines[view] + middle;
        int bin = t;
        const float *p = sinogram + view * bins + bin;
        sum += p[0] + (t - bin) * (p[1] - p[0]);
    }
    out[y * n + x] = sum * 3.14159265f / views;
}

KERNEL hamming(Indices a, Indices b, Out out, int n, int m, int words) {
    CELL(m, n);
    int distance = 0;
    for (int k = 0; k < words; k++) distance += __popc(a[y * words + k] ^ b[x * words + k]);
    out[y * m + x] = distance;
}
