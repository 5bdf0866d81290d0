// A Lennard-Jones crystal in double precision: velocity Verlet, with Berendsen's thermostat. It gives the velocities.
// `neighbours` is [slot][atom], and an empty slot holds -1.
const CUTOFF = 1.75, TEMPERATURE = 0.2, COUPLING = 0.05;

function (position, velocity, neighbours, dt, steps) {
    const n = position.length;
    const forces = gpu.createKernel(function (r) {
        const i = this.thread.x;
        let fx = 0, fy = 0, fz = 0;
        for (let k = 0; k < neighbours.length; k++) {
            const j = neighbours[k][i];
            if (j < 0) continue;
            const dx = r[i][0] - r[j][0], dy = r[i][1] - r[j][1], dz = r[i][2] - r[j][2];
            const squared = dx * dx + dy * dy + dz * dz;
            if (squared >= CUTOFF * CUTOFF) continue;
            const inverse2 = 1 / squared, inverse6 = inverse2 ** 3;
            const push = 48 * inverse2 * inverse6 * (inverse6 - 0.5);
            fx += push * dx;
            fy += push * dy;
            fz += push * dz;
        }
        return [fx, fy, fz];
    }, { output: [n] });
    const kick = gpu.createKernel(function (v, f) {
        const { x: axis, y: i } = this.thread;
        return v[i][axis] + dt / 2 * f[i][axis];
    }, { output: [3, n] });
    const drift = gpu.createKernel(function (r, v) {
        const { x: axis, y: i } = this.thread;
        return r[i][axis] + dt * v[i][axis];
    }, { output: [3, n] });
    const kineticEnergy = gpu.createKernel(function (v) {
        const i = this.thread.x;
        return (v[i][0] ** 2 + v[i][1] ** 2 + v[i][2] ** 2) / 2;
    }, { output: [n], reduce: "sum" });
    const thermostat = gpu.createKernel(function (v, energy) {
        const { x: axis, y: i } = this.thread;
        const temperature = energy / (1.5 * n);
        return v[i][axis] * Math.sqrt(1 + COUPLING * (TEMPERATURE / temperature - 1));
    }, { output: [3, n] });

    let force = forces(position);
    for (let s = 0; s < steps; s++) {
        velocity = kick(velocity, force);
        position = drift(position, velocity);
        force = forces(position);
        velocity = kick(velocity, force);
        velocity = thermostat(velocity, kineticEnergy(velocity));
    }
    return velocity;
}
