// Data assimilation in double precision. Each row of `state` is a Lorenz-96 ring, which takes one Runge-Kutta step a
// cycle. A square-root Kalman filter then draws the members towards an observation of each site.
const FORCING = 8, NOISE = 4, INFLATION = 1.05;

function (state, observations, dt) {
    const members = state.length, n = state[0].length, output = [n, members];
    const tendency = gpu.createKernel(function (a) {
        const { x, y } = this.thread;
        return (a[y][x + 1] - a[y][x - 2]) * a[y][x - 1] - a[y][x] + FORCING;
    }, { output, bounds: "wrap" });
    const stage = gpu.createKernel(function (a, k, span) {
        const { x, y } = this.thread;
        return a[y][x] + span * k[y][x];
    }, { output });
    const combine = gpu.createKernel(function (a, k1, k2, k3, k4) {
        const { x, y } = this.thread;
        return a[y][x] + dt / 6 * (k1[y][x] + 2 * k2[y][x] + 2 * k3[y][x] + k4[y][x]);
    }, { output });
    const means = gpu.createKernel(function (a) {
        let sum = 0;
        for (let m = 0; m < members; m++) sum += a[m][this.thread.x];
        return sum / members;
    }, { output: [n] });
    const variances = gpu.createKernel(function (a, mean) {
        const x = this.thread.x;
        let sum = 0;
        for (let m = 0; m < members; m++) sum += (a[m][x] - mean[x]) ** 2;
        return sum / (members - 1);
    }, { output: [n] });
    const gains = gpu.createKernel(function (variance) {
        return variance[this.thread.x] / (variance[this.thread.x] + NOISE);
    }, { output: [n] });
    const analyse = gpu.createKernel(function (a, mean, gain, observed) {
        const { x, y } = this.thread;
        const centre = mean[x] + gain[x] * (observed[x] - mean[x]);
        return centre + INFLATION * Math.sqrt(1 - gain[x]) * (a[y][x] - mean[x]);
    }, { output });

    for (let s = 0; s < observations.length; s++) {
        const k1 = tendency(state);
        const k2 = tendency(stage(state, k1, dt / 2));
        const k3 = tendency(stage(state, k2, dt / 2));
        const k4 = tendency(stage(state, k3, dt));
        const forecast = combine(state, k1, k2, k3, k4), mean = means(forecast);
        state = analyse(forecast, mean, gains(variances(forecast, mean)), observations[s]);
    }
    return state;
}
