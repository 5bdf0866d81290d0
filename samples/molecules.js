// Lennard-Jones atoms in a periodic square, with cell lists. It returns their positions, and the energy of each.
//     gpucl run samples/molecules.js 128 1000 -o atoms.npy
function (perSide, steps) {
    const count = perSide * perSide, spacing = 1.2, side = perSide * spacing, cutoff = 2.5, dt = 0.004;
    const cells = Math.floor(side / cutoff);
    if (cells < 3) throw new Error("the square must be three cutoffs wide: give it at least 7 atoms a side");
    const perAtom = (formula, settings) => gpu.createKernel(formula, { output: [count], ...settings });

    const cellAlong = position => Math.min(Math.floor(position * cells / side), cells - 1);
    const nearestImage = d => d - side * Math.round(d / side);

    // Adds atom b's force on atom a, and half their energy. Both fall smoothly to 0 at the cutoff.
    function addPair(total, a, b) {
        const dx = nearestImage(a[0] - b[0]), dy = nearestImage(a[1] - b[1]), r = Math.sqrt(dx * dx + dy * dy);
        if (r >= cutoff) return;
        const energy = r => 4 * (r ** -12 - r ** -6), push = r => 24 * (2 * r ** -13 - r ** -7);
        total.x += (push(r) - push(cutoff)) * dx / r;
        total.y += (push(r) - push(cutoff)) * dy / r;
        total.energy += (energy(r) - energy(cutoff) + (r - cutoff) * push(cutoff)) / 2;
    }

    const findCells = perAtom(function (positions) {
        const [x, y] = positions[this.thread.x], cell = cellAlong(y) * cells + cellAlong(x);
        this.scatter.counts[cell]++;
        return cell;
    }, { scatter: { counts: [cells * cells] }, type: { result: "int32", counts: "int32" } });
    const fromNeighbours = perAtom(function (positions, order, counts, ends) {
        const own = positions[this.thread.x], total = { x: 0, y: 0, energy: 0 };
        for (let dy = -1; dy <= 1; dy++) {
            for (let dx = -1; dx <= 1; dx++) {
                const cell = (cellAlong(own[1]) + dy + cells) % cells * cells + (cellAlong(own[0]) + dx + cells) % cells;
                for (let k = ends[cell] - counts[cell]; k < ends[cell]; k++)
                    if (order[k] !== this.thread.x) addPair(total, own, positions[order[k]]);
            }
        }
        return { force: [total.x, total.y], energy: total.energy };
    });
    function interact(positions) {
        const { result: cellOfAtom, counts } = findCells(positions);
        return fromNeighbours(positions, gpu.argsort(cellOfAtom), counts, gpu.cumsum(counts));
    }

    const kick = perAtom((velocities, force) => [0, 1].map(k => velocities[this.thread.x][k] + dt / 2 * force[this.thread.x][k]));
    const drift = perAtom((positions, velocities) => [0, 1].map(k => {
        const moved = positions[this.thread.x][k] + dt * velocities[this.thread.x][k];
        return moved < 0 ? moved + side : moved % side;
    }));
    const meanEnergy = perAtom(function (velocities, energy) {
        const [u, v] = velocities[this.thread.x];
        return ((u * u + v * v) / 2 + energy[this.thread.x]) / count;
    }, { reduce: "sum" });
    const missedForce = perAtom(function (positions, force) {
        const i = this.thread.x, total = { x: 0, y: 0, energy: 0 };
        for (let j = 0; j < count; j++)
            if (j !== i) addPair(total, positions[i], positions[j]);
        return Math.hypot(total.x - force[i][0], total.y - force[i][1]);
    }, { reduce: "max" });

    let { positions, velocities } = perAtom(() => ({
        positions: [(this.thread.x % perSide + 0.5) * spacing, (Math.floor(this.thread.x / perSide) + 0.5) * spacing],
        velocities: [3 * Math.random() - 1.5, 3 * Math.random() - 1.5],
    }))();
    let { force, energy } = interact(positions);
    const before = meanEnergy(velocities, energy);
    for (let step = 0; step < steps; step++) {
        velocities = kick(velocities, force);
        positions = drift(positions, velocities);
        ({ force, energy } = interact(positions));
        velocities = kick(velocities, force);
    }
    const after = meanEnergy(velocities, energy);

    console.log(`the energy of an atom went from ${before.toFixed(4)} to ${after.toFixed(4)}`);
    console.assert(Math.abs(after - before) < 0.005, "the energy must be conserved");
    console.assert(missedForce(positions, force) < 0.01, "the cell lists must find every pair");
    return { result: positions, energy };
}
