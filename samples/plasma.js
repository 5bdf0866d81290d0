// Two streams of electrons that pass through each other and break up, by particle-in-cell in one dimension.
// It returns how many electrons there are at each position and speed.
//     gpucl run samples/plasma.js 256 1000000 -o phase.npy
function (cells, count) {
    // Time is in units of one over the plasma frequency. This wavelength is the one that grows fastest.
    const speed = 1, wavenumber = Math.sqrt(3 / 8) / speed, growthRate = Math.sqrt(1 / 8);
    const length = 2 * Math.PI / wavenumber, dx = length / cells, dt = 0.1;
    if (count % 2) throw new Error("the two streams need an even number of electrons");
    const perElectron = (formula, settings) => gpu.createKernel(formula, { output: [count], bounds: "wrap", ...settings });

    // Each electron is shared between the two nearest points of the grid.
    const shares = x => ({ left: Math.floor(x / dx), right: x / dx - Math.floor(x / dx) });
    const deposit = perElectron(function (x) {
        const { left, right } = shares(x[this.thread.x]);
        this.scatter.density[left] += (1 - right) * cells / count;
        this.scatter.density[left + 1] += right * cells / count;
    }, { scatter: { density: [cells] } });

    // Gauss's law, dE/dx = 1 - density, for each wave. The ions cancel the mean.
    const gauss = gpu.createKernel(function (waves) {
        const i = this.thread.x, k = wavenumber * (2 * i < cells ? i : i - cells);
        return Complex.mul(waves[i], { re: 0, im: i === 0 || 2 * i === cells ? 0 : 1 / k });
    }, { output: [cells] });
    const push = perElectron(function (x, v, field) {
        const i = this.thread.x, { left, right } = shares(x[i]);
        const faster = v[i] - dt * ((1 - right) * field[left].re + right * field[left + 1].re);
        return { x: (x[i] + dt * faster + length) % length, v: faster };
    });
    const meanSpeed = perElectron(v => v[this.thread.x] / count, { reduce: "sum" });
    const phaseSpace = perElectron(function (x, v) {
        this.scatter.counts[(v[this.thread.x] / (6 * speed) + 0.5) * cells][x[this.thread.x] / dx]++;
    }, { scatter: { counts: [cells, cells] }, type: { counts: "int32" }, bounds: "clamp" });

    let { x, v } = perElectron(function () {
        const even = ((this.thread.x >> 1) + 0.5) * 2 * length / count;
        return { x: even + 1e-3 * Math.sin(wavenumber * even), v: this.thread.x % 2 ? speed : -speed };
    })();
    function advance(time) {
        let waves;
        for (let step = 0; step < Math.round(time / dt); step++) {
            waves = gauss(gpu.fft(deposit(x).density));
            ({ x, v } = push(x, v, gpu.ifft(waves)));
        }
        return Complex.abs(waves[1]);
    }

    const early = advance(12), late = advance(4), measured = Math.log(late / early) / 4;
    console.log(`the wave grows at a rate of ${measured.toFixed(3)}, and theory says ${growthRate.toFixed(3)}`);
    console.assert(Math.abs(measured / growthRate - 1) < 0.1, "the wave must grow as theory says");
    advance(10);
    console.assert(Math.abs(meanSpeed(v)) < 1e-3, "momentum must be conserved");
    return phaseSpace(x, v).counts;
}
