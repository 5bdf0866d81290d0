#define TORUS CELL(w, h); const int i = y * w + x, l = y * w + wrap(x - 1, w), r = y * w + wrap(x + 1, w), \
                                    up = wrap(y - 1, h) * w + x, down = wrap(y + 1, h) * w + x
KERNEL transport(In u, In v, float dt, Out new_u, Out new_v, int h, int w) {
    TORUS;
#define MOVED(a) a[i] + 0.5f * dt * (a[l] + a[r] + a[up] + a[down] - 4 * a[i] - u[i] * (a[r] - a[l]) - v[i] * (a[down] - a[up]))
    new_u[i] = MOVED(u), new_v[i] = MOVED(v);
}
KERNEL first_sweep(In u, In v, In p, Out source, Out out, int h, int w) {
    TORUS;
    const float divergence = u[r] - u[i] + v[down] - v[i];
    source[i] = divergence, out[i] = (p[l] + p[r] + p[up] + p[down] - divergence) / 4;
}
KERNEL sweep(In p, In source, Out out, int h, int w) {
    TORUS;
    out[i] = (p[l] + p[r] + p[up] + p[down] - source[i]) / 4;
}
KERNEL project(Out u, Out v, In p, int h, int w) {
    CELL(w, h);
    const int i = y * w + x;
    u[i] -= p[i] - p[y * w + wrap(x - 1, w)], v[i] -= p[i] - p[wrap(y - 1, h) * w + x];
}
KERNEL curl(In u, In v, Out out, int h, int w) {
    CELL(w, h);
    const int i = y * w + x;
    out[i] = v[i] - v[y * w + wrap(x - 1, w)] - (u[i] - u[wrap(y - 1, h) * w + x]);
}

/* Raises *top to the block's greatest value. Positive doubles are ordered as their bits are. */
__device__ void raise_to(double *top, double value) {
    __shared__ double warps[32];
    for (int gap = 16; gap; gap /= 2) value = fmax(value, __shfl_xor_sync(~0u, value, gap));
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int i = 1; i < blockDim.x / 32; i++) value = fmax(value, warps[i]);
    atomicMax((unsigned long long *)top, (unsigned long long)__double_as_longlong(value));
}
__device__ double wave_speed(double rho, double momentum, double energy) {
    const double volume = 1 / rho, u = momentum * volume;
    return fabs(u) + sqrt(1.4 * 0.4 * (energy * volume - 0.5 * u * u));
}
__device__ double half_slope(const double *a) {
    const double left = a[0] - a[-1], right = a[1] - a[0];
    return left * right <= 0 ? 0 : 0.5 * (fabs(left) < fabs(right) ? left : right);
}
KERNEL fastest(In64 q, double *speeds, int n) {
    const int i = min(X, n - 1);
    raise_to(speeds, wave_speed(q[i], q[n + i], q[2 * n + i]));
}
/* A block of 256 threads steps 252 cells, and finds their new fastest wave. Each thread makes its left face's flux. */
KERNEL euler(In64 q, Out64 out, double *speeds, int s, int n) {
    __shared__ double rho[256], u[256], p[256], flux[3][256];
    const int t = threadIdx.x, cell = (int)blockIdx.x * 252 + t - 2, i = inside(cell, n);
    double state[3] = {q[i], q[n + i], q[2 * n + i]}, speed = 0;
    rho[t] = state[0], u[t] = state[1] / state[0], p[t] = 0.4 * (state[2] - 0.5 * state[1] * u[t]);
    __syncthreads();
    if (t >= 2 && t < 255) {
#define LEFT(a) a[t - 1] + half_slope(a + t - 1)
#define RIGHT(a) a[t] - half_slope(a + t)
        const double rl = LEFT(rho), ul = LEFT(u), pl = LEFT(p), rr = RIGHT(rho), ur = RIGHT(u), pr = RIGHT(p);
        const double el = 2.5 * pl + 0.5 * rl * ul * ul, er = 2.5 * pr + 0.5 * rr * ur * ur;
        const double a = fmax(fabs(ul) + sqrt(1.4 * pl / rl), fabs(ur) + sqrt(1.4 * pr / rr));
        flux[0][t] = 0.5 * (rl * ul + rr * ur - a * (rr - rl));
        flux[1][t] = 0.5 * (rl * ul * ul + pl + rr * ur * ur + pr - a * (rr * ur - rl * ul));
        flux[2][t] = 0.5 * (ul * (el + pl) + ur * (er + pr) - a * (er - el));
    }
    __syncthreads();
    if (t >= 2 && t < 254 && cell < n) {
        const double dt = 0.4 / speeds[s];
#pragma unroll
        for (int k = 0; k < 3; k++) out[k * n + i] = state[k] -= dt * (flux[k][t + 1] - flux[k][t]);
        speed = wave_speed(state[0], state[1], state[2]);
    }
    raise_to(speeds + s + 1, speed);
}

/* A thread of life or srad walks down this many rows, and reuses what it found in the last. */
enum { RUN = 8 };
KERNEL life(Bytes grid, ARRAY(unsigned char) out, int h, int w) {
    CELL(w, (h + RUN - 1) / RUN);
    const int l = wrap(x - 1, w), r = wrap(x + 1, w);
    int cells[RUN + 2], sums[RUN + 2];
#pragma unroll
    for (int k = 0; k < RUN + 2; k++) {
        const unsigned char *row = grid + wrap(y * RUN + k - 1, h) * w;
        cells[k] = row[x], sums[k] = row[l] + cells[k] + row[r];
    }
#pragma unroll
    for (int k = 1; k <= RUN; k++)
        if (y * RUN + k - 1 < h)
            out[(y * RUN + k - 1) * w + x] = ((sums[k - 1] + sums[k] + sums[k + 1] - cells[k]) | cells[k]) == 3;
}

KERNEL decompress(Bytes picture, Out out, double *moments, int h, int w) {
    const int x = X;
    float sum = 0, squares = 0;
    for (int y = Y * RUN; x < w && y < min(Y * RUN + RUN, h); y++) {
        const float value = out[y * w + x] = expf(picture[y * w + x] / 255.f);
        sum += value, squares += value * value;
    }
    accumulate(moments, sum), accumulate(moments + 1, squares);
}
/* Rearranged to need one division. */
__device__ float diffusivity(In a, float q0, int x, int y, int h, int w) {
    const int i = y * w + x;
    const float here = a[i], n = a[y ? i - w : i] - here, s = a[y + 1 < h ? i + w : i] - here;
    const float l = a[i - (x > 0)] - here, r = a[i + (x + 1 < w)] - here, bend = (n + s + l + r) / 4;
    const float top = (n * n + s * s + l * l + r * r) / 2 - bend * bend, bottom = (here + bend) * (here + bend);
    return fminf(q0 * (1 + q0) * bottom / (q0 * q0 * bottom + top), 1);
}
/* One pass a step, which also takes the next step's moments. */
KERNEL srad(In a, In64 moments, float lambda, Out out, double *next, int h, int w) {
    const int x = X, top = Y * RUN;
    float sum = 0, squares = 0;
    if (x < w && top < h) {
        const float q0 = moments[1] * h * w / (moments[0] * moments[0]) - 1;
        const int l = inside(x - 1, w), r = inside(x + 1, w);
        float c = diffusivity(a, q0, x, top, h, w);
        for (int y = top; y < min(top + RUN, h); y++) {
            const int down = inside(y + 1, h);
            const float below = diffusivity(a, q0, x, down, h, w), right = diffusivity(a, q0, r, y, h, w), here = a[y * w + x];
            const float flow = c * (a[inside(y - 1, h) * w + x] - here + (a[y * w + l] - here)) +
                               below * (a[down * w + x] - here) + right * (a[y * w + r] - here);
            const float value = out[y * w + x] = here + lambda / 4 * flow;
            sum += value, squares += value * value, c = below;
        }
    }
    accumulate(next, sum), accumulate(next + 1, squares);
}

/* A block of 64 x 4 threads blurs 56 x 32 cells by nine taps, down and then across. The blur then divides or
 * multiplies `other`. */
KERNEL blur_and_apply(In a, In taps, In other, int divides, Out out, int h, int w) {
    __shared__ float tile[32][64];
    const int t = threadIdx.x, x = (int)blockIdx.x * 56 + t - 4, first = threadIdx.y * 8, top = blockIdx.y * 32 + first;
    float tap[9], column[16];
#pragma unroll
    for (int k = 0; k < 9; k++) tap[k] = taps[k];
#pragma unroll
    for (int j = 0; j < 16; j++) {
        const int y = top + j - 4;
        column[j] = x >= 0 && x < w && y >= 0 && y < h ? a[y * w + x] : 0;
    }
#pragma unroll
    for (int j = 0; j < 8; j++) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < 9; k++) sum += tap[k] * column[j + k];
        tile[first + j][t] = sum;
    }
    __syncthreads();
    if (t < 4 || t >= 60 || x >= w) return;
#pragma unroll
    for (int j = 0; j < 8; j++) {
        const int i = (top + j) * w + x;
        float sum = 0;
#pragma unroll
        for (int k = 0; k < 9; k++) sum += tap[k] * tile[first + j][t + k - 4];
        if (top + j < h) out[i] = divides ? other[i] / sum : other[i] * sum;
    }
}

/* A vector is normalised as the next product is made from it. `squares` has a slot for each iteration. */
KERNEL sparse_product(In64 values, Indices columns, In64 v, Out64 out, double *squares, int s, int n) {
    const int i = X;
    double sum = 0;
    if (i < n) {
#pragma unroll
        for (int k = 0; k < 7; k++) sum += values[k * n + i] * v[columns[k * n + i]];
        out[i] = sum *= s ? rsqrt(squares[s - 1]) : 1;
    }
    accumulate(squares + s, sum * sum);
}
KERNEL normalise(Out64 v, In64 squares, int s, int n) {
    CELL(n, 1);
    v[x] *= rsqrt(squares[s]);
}

/* A warp takes four samples at a time, of up to 64 features, and reads each once. */
KERNEL logistic_slope(In features, Bytes labels, In weights, double *slope, int n, int d) {
    __shared__ float parts[16][64];
    const int t = threadIdx.x, lane = t % 32, warps = gridDim.x * blockDim.x / 32;
    const bool has_low = lane < d, has_high = lane + 32 < d;
    const float low_weight = has_low ? weights[lane] : 0, high_weight = has_high ? weights[lane + 32] : 0;
    float low_sum = 0, high_sum = 0;
    for (int first = X / 32 * 4; first < n; first += 4 * warps) {
        float low[4], high[4], label[4];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            const int i = first + k;
            low[k] = i < n && has_low ? features[i * d + lane] : 0;
            high[k] = i < n && has_high ? features[i * d + lane + 32] : 0;
            label[k] = i < n ? labels[i] : 0;
        }
#pragma unroll
        for (int k = 0; k < 4; k++) {
            float score = low[k] * low_weight + high[k] * high_weight;
            for (int gap = 16; gap; gap /= 2) score += __shfl_xor_sync(~0u, score, gap);
            const float residual = 1 / (1 + expf(-score)) - label[k];
            low_sum += residual * low[k], high_sum += residual * high[k];
        }
    }
    parts[t / 32][lane] = low_sum, parts[t / 32][lane + 32] = high_sum;
    __syncthreads();
    if (t >= d) return;
    double sum = 0;
    for (int i = 0; i < blockDim.x / 32; i++) sum += parts[i][t];
    atomicAdd(slope + t, sum);
}
KERNEL descend(Out weights, In64 slope, float rate, int n, int d) {
    CELL(d, 1);
    weights[x] -= rate * (slope[x] / n + 0.01 * weights[x]);
}

KERNEL first_drift(In position, In velocity, In mass, float dt, ARRAY(float4) bodies, int n) {
    CELL(n, 1);
#define DRIFTED(k) position[3 * x + k] + dt / 2 * velocity[3 * x + k]
    bodies[x] = make_float4(DRIFTED(0), DRIFTED(1), DRIFTED(2), mass[x]);
}
/* Bodies pass through shared memory. Each kick is followed at once by both of the next two drifts. */
KERNEL kick_and_drift(ARRAY(const float4) bodies, Out velocity, float dt, ARRAY(float4) out, int n) {
    __shared__ float4 tile[512];
    const int i = X;
    const float4 own = bodies[min(i, n - 1)];
    float ax = 0, ay = 0, az = 0;
    for (int first = 0; first < n; first += 512) {
        __syncthreads();
        for (int j = threadIdx.x; j < 512; j += blockDim.x) tile[j] = first + j < n ? bodies[first + j] : make_float4(0, 0, 0, 0);
        __syncthreads();
#pragma unroll 16
        for (int j = 0; j < 512; j++) {
            const float4 other = tile[j];
            const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            const float inverse = rsqrtf(0.01f + dx * dx + dy * dy + dz * dz), pull = other.w * inverse * inverse * inverse;
            ax += pull * dx, ay += pull * dy, az += pull * dz;
        }
    }
    if (i >= n) return;
    float *v = velocity + 3 * i;
    v[0] += dt * ax, v[1] += dt * ay, v[2] += dt * az;
    out[i] = make_float4(own.x + dt * v[0], own.y + dt * v[1], own.z + dt * v[2], own.w);
}

/* out = base + dt * (the heating of t) */
KERNEL conduct(In64 base, In64 t, In64 k, double dt, Out64 out, int d, int h, int w) {
    CELL(w, h);
    const int z = Z, i = (z * h + y) * w + x;
#define FROM(within, step) (k[within ? i + step : i] + k[i]) * (t[within ? i + step : i] - t[i])
    out[i] = base[i] + dt / 2 * (FROM(x > 0, -1) + FROM(x + 1 < w, 1) + FROM(y > 0, -w) + FROM(y + 1 < h, w) +
                                 FROM(z > 0, -h * w) + FROM(z + 1 < d, h * w));
}

/* Both passes have a thread for each coarse cell. The finest level is bytes, and the others are floats. */
template <class T> __device__ void shrink(ARRAY(const T) fine, Out coarse, int h, int w) {
    CELL((w + 1) / 2, (h + 1) / 2);
    const int a = inside(2 * x - 2, w), b = inside(2 * x - 1, w), c = inside(2 * x + 1, w), d = inside(2 * x + 2, w);
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 5; k++) {
        const T *row = fine + inside(2 * y + k - 2, h) * w;
        sum += (k == 2 ? 6 : k % 2 ? 4 : 1) * (row[a] + row[d] + 4 * (row[b] + row[c]) + 6 * row[2 * x]);
    }
    coarse[y * ((w + 1) / 2) + x] = sum / 256;
}
template <class T> __device__ void rebuild(ARRAY(const T) fine, In coarse, In base, ARRAY(T) out, int h, int w) {
    const int rows = (h + 1) / 2, m = (w + 1) / 2;
    CELL(m, rows);
#pragma unroll
    for (int k = 0; k < 4; k++) {
        const int right = min(x + k % 2, m - 1), down = min(y + k / 2, rows - 1), i = (2 * y + k / 2) * w + 2 * x + k % 2;
        if (2 * x + k % 2 >= w || 2 * y + k / 2 >= h) continue;
#define EXPANDED(a) (a[y * m + x] + a[y * m + right] + a[down * m + x] + a[down * m + right]) / 4
        const float detail = fine[i] - EXPANDED(coarse), value = EXPANDED(base) + 64 * detail / (32 + fabsf(detail));
        out[i] = sizeof(T) == 1 ? fminf(fmaxf(value, 0), 255) + 0.5f : value;
    }
}
KERNEL shrink_bytes(Bytes fine, Out coarse, int h, int w) { shrink<unsigned char>(fine, coarse, h, w); }
KERNEL shrink_floats(In fine, Out coarse, int h, int w) { shrink<float>(fine, coarse, h, w); }
KERNEL rebuild_bytes(Bytes fine, In coarse, In base, ARRAY(unsigned char) out, int h, int w) {
    rebuild<unsigned char>(fine, coarse, base, out, h, w);
}
KERNEL rebuild_floats(In fine, In coarse, In base, Out out, int h, int w) { rebuild<float>(fine, coarse, base, out, h, w); }
