// Softened gravity between all pairs, by drift, kick and drift. Arrays are [body][3]. It gives the velocities.
const SOFTENING = 0.01;

function (position, velocity, mass, dt, steps) {
    const n = mass.length;
    const acceleration = gpu.createKernel(function (position, mass) {
        const [x, y, z] = position[this.thread.x];
        let ax = 0, ay = 0, az = 0;
        for (let j = 0; j < n; j++) {
            const dx = position[j][0] - x, dy = position[j][1] - y, dz = position[j][2] - z;
            const inverse = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
            const pull = mass[j] * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        return [ax, ay, az];
    }, { output: [n] });
    const advance = gpu.createKernel(function (a, rate, dt) {
        const { x, y } = this.thread;
        return a[y][x] + dt * rate[y][x];
    }, { output: [3, n] });

    for (let s = 0; s < steps; s++) {
        position = advance(position, velocity, dt / 2);
        velocity = advance(velocity, acceleration(position, mass), dt);
        position = advance(position, velocity, dt / 2);
    }
    return velocity;
}
