// The diffusion coefficient of speckle-reducing anisotropic diffusion (SRAD).
function (image, q0) {
    const { x, y } = this.thread;
    const here = image[y][x];
    const north = image[Math.max(y - 1, 0)][x] - here, south = image[Math.min(y + 1, this.output.y - 1)][x] - here;
    const west = image[y][Math.max(x - 1, 0)] - here, east = image[y][Math.min(x + 1, this.output.x - 1)] - here;
    const gradient2 = (north * north + south * south + west * west + east * east) / (here * here);
    const laplacian = (north + south + west + east) / here;
    const q = (0.5 * gradient2 - laplacian * laplacian / 16) / (1 + 0.25 * laplacian) ** 2;
    const c = 1 / (1 + (q - q0) / (q0 * (1 + q0)));
    return Math.min(Math.max(c, 0), 1);
}
