// Conway's Game of Life on a torus, in bytes.
function (grid, steps) {
    const output = [grid[0].length, grid.length];
    const neighbours = gpu.createKernel(function (grid) {
        const { x, y } = this.thread;
        let count = 0;
        for (let dy = -1; dy <= 1; dy++)
            for (let dx = -1; dx <= 1; dx++)
                if (dx !== 0 || dy !== 0) count += grid[y + dy][x + dx];
        return count;
    }, { output, bounds: "wrap", type: "uint8" });
    const rule = gpu.createKernel(function (grid, count) {
        const { x, y } = this.thread;
        return count[y][x] === 3 || (count[y][x] === 2 && grid[y][x] === 1) ? 1 : 0;
    }, { output, type: "uint8" });

    for (let s = 0; s < steps; s++) grid = rule(grid, neighbours(grid));
    return grid;
}
