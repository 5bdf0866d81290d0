KERNEL jacobi(In u, In q, Out out, int h, int w) {
    CELL(w, h);
    const int i = y * w + x;
    out[i] = 0.25f * (u[i - (x > 0)] + u[i + (x < w - 1)] + u[y ? i - w : i] + u[y < h - 1 ? i + w : i] + q[i]);
}

KERNEL wave(In u, In previous, In courant, Out out, int d, int h, int w) {
    CELL(w, h);
    const int z = blockIdx.z, i = (z * h + y) * w + x;
    const float weight[5] = {-205.f / 72, 8.f / 5, -1.f / 5, 8.f / 315, -1.f / 560};
    float sum = 3 * weight[0] * u[i];
#pragma unroll
    for (int r = 1; r <= 4; r++)
        sum += weight[r] * ((x >= r ? u[i - r] : 0) + (x + r < w ? u[i + r] : 0) +
                            (y >= r ? u[i - r * w] : 0) + (y + r < h ? u[i + r * w] : 0) +
                            (z >= r ? u[i - r * h * w] : 0) + (z + r < d ? u[i + r * h * w] : 0));
    out[i] = 2 * u[i] - previous[i] + courant[i] * sum;
}

KERNEL fdtd(In ex, In ey, In hz, In signal, Out new_ex, Out new_ey, Out new_hz, int t, int h, int w) {
    CELL(w, h);
    const int i = y * w + x;
    const float here = hz[i];
    const float left = ex[i] - 0.5f * (here - hz[i - (x > 0)]), right = x + 1 < w ? ex[i + 1] - 0.5f * (hz[i + 1] - here) : 0;
    const float up = y ? ey[i] - 0.5f * (here - hz[i - w]) : signal[t];
    const float down = y + 1 < h ? ey[i + w] - 0.5f * (hz[i + w] - here) : 0;
    new_ex[i] = left, new_ey[i] = up, new_hz[i] = here - 0.7f * (right - left + down - up);
}

KERNEL collide_and_push(In f, ARRAY(const bool) solid, float omega, Out out, int h, int w) {
    CELL(w, h);
    const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    const bool wall = solid[y * w + x];
    float g[9], rho = 0, ux = 0, uy = 0;
#pragma unroll
    for (int i = 0; i < 9; i++) g[i] = f[(i * h + y) * w + x], rho += g[i], ux += cx[i] * g[i], uy += cy[i] * g[i];
    ux /= rho, uy /= rho;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        const float along = cx[i] * ux + cy[i] * uy, weight = i == 0 ? 4.f / 9 : i < 5 ? 1.f / 9 : 1.f / 36;
        const float settled = weight * rho * (1 + 3 * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
        out[(i * h + wrap(y + cy[i], h)) * w + wrap(x + cx[i], w)] = wall ? g[opposite[i]] : g[i] + omega * (settled - g[i]);
    }
}

KERNEL luminance(ARRAY(const uchar4) rgb, ARRAY(float4) grey, int n) { /* four pixels at a time */
    CELL(n, 1);
    const uchar4 r = rgb[x], g = rgb[n + x], b = rgb[2 * n + x];
#define GREY(k) (0.299f * r.k + 0.587f * g.k + 0.114f * b.k) * (1.f / 255)
    grey[x] = make_float4(GREY(x), GREY(y), GREY(z), GREY(w));
}
KERNEL gradients(In grey, ARRAY(float2) out, int h, int w) {
    CELL(w, h);
    const float *a = grey + inside(y - 1, h) * w, *b = grey + y * w, *c = grey + inside(y + 1, h) * w;
    const int l = inside(x - 1, w), r = inside(x + 1, w);
    out[y * w + x] = make_float2((a[r] - a[l] + 2 * (b[r] - b[l]) + c[r] - c[l]) / 8,
                                 (c[l] - a[l] + 2 * (c[x] - a[x]) + c[r] - a[r]) / 8);
}
KERNEL response(ARRAY(const float2) gradient, Out out, int h, int w) {
    CELL(w, h);
    float xx = 0, yy = 0, xy = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            const float2 g = gradient[inside(y + dy, h) * w + inside(x + dx, w)];
            xx += g.x * g.x, yy += g.y * g.y, xy += g.x * g.y;
        }
    out[y * w + x] = xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy);
}

/* rr and pq have a slot for each iteration. The new direction is made where the Laplacian needs it. */
KERNEL cg_direction(In64 r, In64 old, Out64 p, Out64 q, In64 rr, double *pq, int s, int h, int w) {
    const int x = X, y = Y, i = y * w + x;
    double term = 0;
    if (x < w && y < h) {
        const double beta = s ? rr[s] / rr[s - 1] : 0;
#define P(within, at) (within ? r[at] + beta * old[at] : 0)
        const double here = P(true, i);
        const double applied = 4 * here - P(x > 0, i - 1) - P(x < w - 1, i + 1) - P(y > 0, i - w) - P(y < h - 1, i + w);
        p[i] = here, q[i] = applied, term = here * applied;
    }
    accumulate(pq + s, term);
}
KERNEL cg_update(Out64 u, Out64 r, In64 p, In64 q, double *rr, In64 pq, int s, int n) {
    const int i = X;
    double left = 0;
    if (i < n) {
        const double alpha = rr[s] / pq[s];
        u[i] += alpha * p[i], left = r[i] -= alpha * q[i];
    }
    accumulate(rr + s + 1, left * left);
}

template <bool largest> __device__ float over_row(float value) {
    __shared__ float warps[4];
    for (int gap = 16; gap; gap /= 2) {
        const float other = __shfl_xor_sync(~0u, value, gap);
        value = largest ? fmaxf(value, other) : value + other;
    }
    __syncthreads();
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
    __syncthreads();
    return largest ? fmaxf(fmaxf(warps[0], warps[1]), fmaxf(warps[2], warps[3])) : warps[0] + warps[1] + warps[2] + warps[3];
}
/* A block of 128 threads keeps a row of up to 2,048 in registers. */
KERNEL softmax_layer(In a, In gain, In bias, float weight, Out out, int w) {
#define EACH _Pragma("unroll") for (int j = 0, x = threadIdx.x; j < 16; j++, x += 128) if (x < w)
    float v[16], e[16], top = -1e30f, total = 0, sum = 0, squares = 0;
    a += blockIdx.x * w, out += blockIdx.x * w;
    EACH v[j] = a[x];
    EACH top = fmaxf(top, v[j]);
    top = over_row<true>(top);
    EACH total += e[j] = expf(v[j] - top);
    const float share = weight / over_row<false>(total);
    EACH sum += v[j] += share * e[j];
    const float mean = over_row<false>(sum) / w;
    EACH v[j] -= mean, squares += v[j] * v[j];
    const float factor = rsqrtf(over_row<false>(squares) / w + 1e-5f);
    EACH out[x] = v[j] * factor * gain[x] + bias[x];
}

/* Each lane has its own sums in shared memory, so that a warp's atomics never collide. */
enum { K = 16, D = 8 };
KERNEL assign_and_sum(ARRAY(const float4) points, In centres, double *sums, int n) {
    __shared__ float near[K * D], part[K * (D + 1)][32];
    const int t = threadIdx.x;
    for (int i = t; i < K * D; i += blockDim.x) near[i] = centres[i];
    for (int i = t; i < K * (D + 1) * 32; i += blockDim.x) part[i / 32][i % 32] = 0;
    __syncthreads();
    for (int j = X; j < n; j += gridDim.x * blockDim.x) {
        const float4 a = points[2 * j], b = points[2 * j + 1];
        const float point[D + 1] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, 1};
        float least = 1e30f;
        int best = 0;
#pragma unroll 4
        for (int c = 0; c < K; c++) {
            float distance = 0;
            for (int i = 0; i < D; i++) distance += (point[i] - near[c * D + i]) * (point[i] - near[c * D + i]);
            if (distance < least) least = distance, best = c;
        }
#pragma unroll
        for (int i = 0; i <= D; i++) atomicAdd(&part[best * (D + 1) + i][t % 32], point[i]);
    }
    __syncthreads();
    for (int i = t; i < K * (D + 1); i += blockDim.x) {
        double sum = 0;
        for (int lane = 0; lane < 32; lane++) sum += part[i][(lane + t) % 32];
        atomicAdd(sums + i, sum);
    }
}
KERNEL average(In64 sums, Out centres) {
    CELL(D, K);
    if (sums[y * (D + 1) + D] > 0) centres[y * D + x] = sums[y * (D + 1) + x] / sums[y * (D + 1) + D];
}

__device__ double at(In64 a, int x, int y, int n) { return x >= 0 && x < n && y >= 0 && y < n ? a[y * n + x] : 0; }
#define DEFECT(U, x, y) (f[(y) * n + x] + U(x - 1, y) + U(x + 1, y) + U(x, y - 1) + U(x, y + 1) - 4 * U(x, y))
#define STORED(x, y) at(u, x, y, n)
#define FIRST_SWEEP(x, y) (0.2 * at(f, x, y, n))
KERNEL smooth(In64 u, In64 f, Out64 out, int n) {
    CELL(n, n);
    out[y * n + x] = u[y * n + x] + 0.2 * DEFECT(STORED, x, y);
}
KERNEL smooth_zeros_twice(In64 f, Out64 out, int n) {
    CELL(n, n);
    out[y * n + x] = FIRST_SWEEP(x, y) + 0.2 * DEFECT(FIRST_SWEEP, x, y);
}
KERNEL restrict_residual(In64 u, In64 f, Out64 coarse, int n) {
    CELL(n / 2, n / 2);
    double sum = 0;
#pragma unroll
    for (int k = 0; k < 9; k++)
        sum += (k / 3 == 1 ? 1 : 0.5) * (k % 3 == 1 ? 1 : 0.5) * DEFECT(STORED, 2 * x + k % 3, 2 * y + k / 3);
    coarse[y * (n / 2) + x] = sum;
}
KERNEL correct(Out64 u, In64 e, int n) {
    CELL(n, n);
    const int left = (x - 1) >> 1, right = x >> 1, up = (y - 1) >> 1, down = y >> 1, m = n / 2;
    u[y * n + x] += 0.25 * (at(e, left, up, m) + at(e, right, up, m) + at(e, left, down, m) + at(e, right, down, m));
}

/* Members are independent, so each takes all its steps in registers. */
struct State { float a, b, c; };
__device__ State slope(State s, float rho) { return {10 * (s.b - s.a), s.a * (rho - s.c) - s.b, s.a * s.b - 8.f / 3 * s.c}; }
__device__ State advance(State s, State k, float dt) { return {s.a + dt * k.a, s.b + dt * k.b, s.c + dt * k.c}; }
KERNEL rk4(ARRAY(const State) state, In rhos, float dt, ARRAY(State) out, int n, int steps) {
    CELL(n, 1);
    State s = state[x];
    const float rho = rhos[x];
    for (int step = 0; step < steps; step++) {
        const State k1 = slope(s, rho), k2 = slope(advance(s, k1, dt / 2), rho);
        const State k3 = slope(advance(s, k2, dt / 2), rho), k4 = slope(advance(s, k3, dt), rho);
        s = advance(s, advance(advance(advance(k1, k2, 2), k3, 2), k4, 1), dt / 6);
    }
    out[x] = s;
}
