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

KERNEL syr2k(In64 a, In64 b, In64 c, double alpha, double beta, Out64 out, int n, int m) {
    CELL(n, n);
    double value = c[y * n + x], sum = 0;
    if (x <= y) {
        for (int k = 0; k < m; k++) sum += a[y * m + k] * b[x * m + k] + b[y * m + k] * a[x * m + k];
        value = alpha * sum + beta * value;
    }
    out[y * n + x] = value;
}

KERNEL gradient(In design, In residuals, Out out, int n, int d) {
    CELL(d, 1);
    float sum = 0;
    for (int i = 0; i < n; i++) sum += design[i * d + x] * residuals[i];
    out[x] = 2 * sum / n;
}

KERNEL acoustic_wave(In now, In before, In courant2, Out out, int d, int h, int w) {
    CELL(w, h);
    const float c[5] = {-205.0f / 72, 1.6f, -0.2f, 8.0f / 315, -1.0f / 560};
    int plane = h * w, i = Z * plane + y * w + x;
    float value = 0;
    if (x >= 4 && y >= 4 && Z >= 4 && x < w - 4 && y < h - 4 && Z < d - 4) {
        float laplacian = 3 * c[0] * now[i];
#pragma unroll
        for (int r = 1; r <= 4; r++)
            laplacian += c[r] * (now[i - r] + now[i + r] + now[i - r * w] + now[i + r * w] + now[i - r * plane] + now[i + r * plane]);
        value = 2 * now[i] - before[i] + courant2[i] * laplacian;
    }
    out[i] = value;
}

KERNEL disparity(Bytes left, Bytes right, Out out, int h, int w, int shifts) {
    CELL(w, h);
    int best = 0, lowest = 1 << 30;
    for (int shift = 0; shift < shifts; shift++) {
        int cost = 0;
        for (int i = 0; i < 5; i++)
            for (int j = 0; j < 5; j++)
                cost += abs(left[(y + i) * (w + 4) + x + j] - right[(y + i) * (w + 3 + shifts) + x + j + shift]);
        if (cost < lowest) lowest = cost, best = shift;
    }
    out[y * w + x] = best;
}

// A block takes one atom at a time. There are at most 256 bins.
KERNEL pair_distances(In position, float box, ARRAY(int) counts, int n, int bins) {
    __shared__ int own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    float scale = 2 * bins / box;
    for (int i = blockIdx.x; i < n; i += gridDim.x)
        SHARE(j, i) {
            float r2 = 0;
            for (int axis = 0; axis < 3; axis++) {
                float d = fabsf(position[3 * i + axis] - position[3 * j + axis]);
                d = fminf(d, box - d);
                r2 += d * d;
            }
            int shell = sqrtf(r2) * scale;
            if (shell < bins) atomicAdd(&own[shell], 1);
        }
    __syncthreads();
    SHARE(i, bins) atomicAdd(&counts[i], own[i]);
}

// One thread for each number. There are at most 1024 sums.
KERNEL cluster_sums(In points, Indices labels, Out sums, int n, int k, int d) {
    __shared__ float own[1024];
    SHARE(i, k * d) own[i] = 0;
    __syncthreads();
    EACH(i, n * d) atomicAdd(&own[labels[i / d] * d + i % d], points[i]);
    __syncthreads();
    SHARE(i, k * d) atomicAdd(&sums[i], own[i]);
}

KERNEL logistic_loss(In features, Bytes labels, In weights, Out partial, int n, int d) {
    float sum = 0;
    EACH(i, n) {
        float score = 0;
        for (int j = 0; j < d; j++) score += features[i * d + j] * weights[j];
        sum += logf(1 + expf(labels[i] ? -score : score));
    }
    over_block(sum, Sum(), partial + blockIdx.x);
}

// The lower corner is negated, so that all six numbers are maxima.
KERNEL bounding_box(In centres, In radii, Out partial, int n) {
    float far[6] = {-1e30f, -1e30f, -1e30f, -1e30f, -1e30f, -1e30f};
    EACH(i, n)
        for (int axis = 0; axis < 3; axis++) {
            far[axis] = fmaxf(far[axis], radii[i] - centres[3 * i + axis]);
            far[axis + 3] = fmaxf(far[axis + 3], radii[i] + centres[3 * i + axis]);
        }
#pragma unroll
    for (int k = 0; k < 6; k++) over_block(far[k], Most(), partial + k * gridDim.x + blockIdx.x);
}

KERNEL speckle(In image, float q0, Out out, int h, int w) {
    CELL(w, h);
    int i = y * w + x;
    float here = image[i], north = image[y ? i - w : i] - here, south = image[y < h - 1 ? i + w : i] - here;
    float west = image[x ? i - 1 : i] - here, east = image[x < w - 1 ? i + 1 : i] - here;
    float inverse = 1 / here, laplacian = (north + south + west + east) * inverse, mean = 1 + 0.25f * laplacian;
    float gradient2 = (north * north + south * south + west * west + east * east) * inverse * inverse;
    float q = (0.5f * gradient2 - laplacian * laplacian / 16) / (mean * mean);
    out[i] = fminf(fmaxf(1 / (1 + (q - q0) / (q0 * (1 + q0))), 0), 1);
}

KERNEL doitgen(In a, In basis, Out out, int r, int q, int p) {
    CELL(p, q);
    float sum = 0;
    for (int s = 0; s < p; s++) sum += a[(Z * q + y) * p + s] * basis[s * p + x];
    out[(Z * q + y) * p + x] = sum;
}

KERNEL dilate(Bytes image, Out out, int h, int w) {
    CELL(w, h);
    int brightest = 0;
#pragma unroll
    for (int dy = -3; dy <= 3; dy++)
#pragma unroll
        for (int dx = -3; dx <= 3; dx++)
            if (dx * dx + dy * dy <= 9 && y + dy >= 0 && y + dy < h && x + dx >= 0 && x + dx < w)
                brightest = max(brightest, (int)image[(y + dy) * w + x + dx]);
    out[y * w + x] = brightest;
}

__device__ float unit(float value) { return fminf(fmaxf(value * (1.0f / 255), 0), 1); }
KERNEL yuv_to_rgb(Bytes luma, Bytes blue, Bytes red, Out out, int h, int w) {
    CELL(w, h);
    int i = y * w + x, coarse = y / 2 * (w / 2) + x / 2;
    float l = 1.164f * (luma[i] - 16), u = blue[coarse] - 128, v = red[coarse] - 128;
    out[3 * i] = unit(l + 1.596f * v), out[3 * i + 1] = unit(l - 0.392f * u - 0.813f * v), out[3 * i + 2] = unit(l + 2.017f * u);
}

KERNEL bond_price(In64 coupon, Indices payments, In64 spread, In64 curve, Out64 out, int n, int longest) {
    CELL(n, 1);
    double annuity = 0, discount = 0;
    for (int k = 1, count = payments[x]; k <= count; k++) annuity += discount = exp(-0.5 * k * (curve[k - 1] + spread[x]));
    out[x] = 0.5 * coupon[x] * annuity + 100 * discount;
}

KERNEL pagerank(Indices starts, Indices sources, In rank, Indices degree, float damping, Out out, int n) {
    CELL(n, 1);
    float sum = 0;
    for (int link = starts[x], end = starts[x + 1]; link < end; link++) sum += rank[sources[link]] / degree[sources[link]];
    out[x] = (1 - damping) / n + damping * sum;
}

KERNEL vortex_blobs(In px, In py, In strength, float core, ARRAY(float2) out, int n) {
    CELL(n, 1);
    float u = 0, v = 0;
    for (int j = 0; j < n; j++) {
        float dx = px[x] - px[j], dy = py[x] - py[j], factor = strength[j] / (dx * dx + dy * dy + core * core);
        u -= factor * dy, v += factor * dx;
    }
    out[x] = make_float2(u * 0.15915494f, v * 0.15915494f);
}

KERNEL shallow_water(In h, In hu, In hv, float ratio, Out depth, Out mx, Out my, int rows, int columns) {
    CELL(columns, rows);
    int i = y * columns + x, w = x ? i - 1 : i + columns - 1, e = x + 1 < columns ? i + 1 : i - x;
    int s = (y ? y - 1 : rows - 1) * columns + x, n = y + 1 < rows ? i + columns : x;
    float k = ratio / 2, uw = hu[w] / h[w], ue = hu[e] / h[e], vs = hv[s] / h[s], vn = hv[n] / h[n];
    depth[i] = 0.25f * (h[w] + h[e] + h[s] + h[n]) - k * (hu[e] - hu[w] + hv[n] - hv[s]);
    mx[i] = 0.25f * (hu[w] + hu[e] + hu[s] + hu[n])
          - k * (hu[e] * ue - hu[w] * uw + 4.905f * (h[e] * h[e] - h[w] * h[w]) + hu[n] * vn - hu[s] * vs);
    my[i] = 0.25f * (hv[w] + hv[e] + hv[s] + hv[n])
          - k * (hv[e] * ue - hv[w] * uw + 4.905f * (h[n] * h[n] - h[s] * h[s]) + hv[n] * vn - hv[s] * vs);
}

KERNEL kernel_density(In grid, In samples, float bandwidth, Out out, int m, int n) {
    CELL(m, 1);
    float scale = -0.5f / (bandwidth * bandwidth), sum = 0;
    for (int i = 0; i < n; i++) sum += expf(scale * (grid[x] - samples[i]) * (grid[x] - samples[i]));
    out[x] = sum / (n * bandwidth * 2.5066283f);
}

KERNEL mri_q(In voxels, In k, In magnitude, ARRAY(float2) out, int n, int m) {
    CELL(n, 1);
    float px = voxels[3 * x], py = voxels[3 * x + 1], pz = voxels[3 * x + 2], real = 0, imaginary = 0;
    for (int j = 0; j < m; j++) {
        float sine, cosine;
        sincosf(6.2831853f * (k[3 * j] * px + k[3 * j + 1] * py + k[3 * j + 2] * pz), &sine, &cosine);
        real += magnitude[j] * cosine, imaginary += magnitude[j] * sine;
    }
    out[x] = make_float2(real, imaginary);
}

KERNEL chebyshev(In64 points, In64 coefficients, Out64 out, int n, int terms) {
    CELL(n, 1);
    double t = points[x], b1 = 0, b2 = 0;
    for (int k = terms - 1; k > 0; k--) {
        double b = coefficients[k] - b2 + 2 * t * b1;
        b2 = b1, b1 = b;
    }
    out[x] = coefficients[0] + t * b1 - b2;
}

__device__ float blend(float a, float b, float t) { return a + t * (b - a); }
__device__ float face(const float *p, int side, float fx, float fy) {
    return blend(blend(p[0], p[1], fx), blend(p[side], p[side + 1], fx), fy);
}
KERNEL trilinear(In field, In position, Out out, int n, int side) {
    CELL(n, 1);
    float px = position[3 * x], py = position[3 * x + 1], pz = position[3 * x + 2];
    int i = px, j = py, k = pz;
    const float *corner = field + (k * side + j) * side + i;
    out[x] = blend(face(corner, side, px - i, py - j), face(corner + side * side, side, px - i, py - j), pz - k);
}

KERNEL elimination(In64 a, Out64 out, int n, int k) {
    CELL(n, n);
    double value = a[y * n + x];
    if (y > k && x >= k) value -= a[y * n + k] / a[k * n + k] * a[k * n + x];
    out[y * n + x] = value;
}

KERNEL rolling_volatility(In returns, Out out, int assets, int days, int window) {
    CELL(days, assets);
    const float *series = returns + y * (days + window - 1) + x;
    float sum = 0, squares = 0;
    for (int day = 0; day < window; day++) sum += series[day], squares += series[day] * series[day];
    out[y * days + x] = sqrtf(252 * (squares - sum * sum / window) / (window - 1));
}

__device__ float weno_weight(float ideal, float curve, float slope) {
    float rough = 1e-6f + 13.0f / 12 * curve * curve + 0.25f * slope * slope;
    return ideal / (rough * rough);
}
KERNEL weno(In u, Out out, int n) {
    CELL(n, 1);
    float a = u[x], b = u[x + 1], c = u[x + 2], d = u[x + 3], e = u[x + 4];
    float w0 = weno_weight(0.1f, a - 2 * b + c, a - 4 * b + 3 * c), w1 = weno_weight(0.6f, b - 2 * c + d, b - d);
    float w2 = weno_weight(0.3f, c - 2 * d + e, 3 * c - 4 * d + e);
    out[x] = (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
}

KERNEL kepler(In64 mean_anomaly, In64 eccentricity, Out64 out, int n) {
    CELL(n, 1);
    double m = mean_anomaly[x], e = eccentricity[x], anomaly = m + e * sin(m);
    for (int pass = 0; pass < 30; pass++) {
        double sine, cosine;
        sincos(anomaly, &sine, &cosine);
        double step = (anomaly - e * sine - m) / (1 - e * cosine);
        anomaly -= step;
        if (fabs(step) < 1e-10) break;
    }
    out[x] = anomaly;
}

KERNEL swap_axes(In volume, Out out, int a, int b, int c) {
    CELL(a, b);
    out[(Z * b + y) * a + x] = volume[(x * b + y) * c + Z];
}
