// A Gaussian kernel estimate of the density of some samples, at each point of a grid.
function (grid, samples, bandwidth) {
    let sum = 0;
    for (const sample of samples) {
        const u = (grid[this.thread.x] - sample) / bandwidth;
        sum += Math.exp(-0.5 * u * u);
    }
    return sum / (samples.length * bandwidth * Math.sqrt(2 * Math.PI));
}
