// A wave packet that circles in a harmonic trap, by the split-step Fourier method. It returns the wave function.
//     gpucl run samples/schroedinger.js 256 1000 -o psi.npy
function (n, steps) {
    const output = [n, n], side = 16, radius = 2, time = 5, dt = time / steps, area = (side / n) ** 2;
    const position = i => (i - n / 2) * side / n;
    const wavenumber = i => 2 * Math.PI / side * (2 * i < n ? i : i - n);

    // The ground state, moved aside and set going, keeps its shape and follows the classical orbit.
    function packet(x, y, t) {
        const cx = radius * Math.cos(t), cy = radius * Math.sin(t);
        const height = Math.exp(-((x - cx) ** 2 + (y - cy) ** 2) / 2) / Math.sqrt(Math.PI);
        return Complex.polar(height, cx * y - cy * x - t);
    }

    // The potential and the kinetic energy are each half a square: of the position, and of the wavenumber.
    const turn = (coordinate, duration) => gpu.createKernel(function (psi) {
        const { x, y } = this.thread, energy = (coordinate(x) ** 2 + coordinate(y) ** 2) / 2;
        return Complex.mul(psi[y][x], Complex.polar(1, -energy * duration));
    }, { output });
    const halfPotential = turn(position, dt / 2), kinetic = turn(wavenumber, dt);
    const measure = gpu.createKernel(function (psi) {
        const { x, y } = this.thread, exact = packet(position(x), position(y), time);
        return { norm: Complex.abs(psi[y][x]) ** 2 * area, overlap: Complex.mul(Complex.conj(exact), Complex.mul(psi[y][x], area)) };
    }, { output, reduce: { norm: "sum", overlap: "sum" } });

    let psi = gpu.createKernel(() => packet(position(this.thread.x), position(this.thread.y), 0), { output })();
    for (let step = 0; step < steps; step++)
        psi = halfPotential(gpu.ifft(kinetic(gpu.fft(halfPotential(psi), [0, 1])), [0, 1]));

    const { norm, overlap } = measure(psi), error = Complex.abs(Complex.sub(overlap, 1));
    console.log(`the norm is ${norm.toFixed(4)}, and the overlap with the exact solution is off by ${error.toExponential(1)}`);
    console.assert(Math.abs(norm - 1) < 1e-3, "probability must be conserved");
    console.assert(error < 0.01, "the packet must follow the exact solution, phase and all");
    return psi;
}
