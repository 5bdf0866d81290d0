// One generation of Conway's Life on a torus. Only `plain` relies on wrapped subscripts.
function plain(grid) {
    const { x, y } = this.thread;
    let count = 0;
    for (let j = -1; j <= 1; j++)
        for (let i = -1; i <= 1; i++)
            if (i !== 0 || j !== 0) count += grid[y + j][x + i];
    return count === 3 || (count === 2 && grid[y][x] === 1) ? 1 : 0;
}

function modulo(grid) {
    const { x, y } = this.thread, { x: w, y: h } = this.output;
    let count = -grid[y][x];
    for (let j = -1; j <= 1; j++)
        for (let i = -1; i <= 1; i++) count += grid[(y + j + h) % h][(x + i + w) % w];
    if (grid[y][x]) return count === 2 || count === 3 ? 1 : 0;
    return count === 3 ? 1 : 0;
}

function edgeTests(grid) {
    const { x, y } = this.thread, { x: w, y: h } = this.output;
    const left = x === 0 ? w - 1 : x - 1, right = x === w - 1 ? 0 : x + 1;
    const below = grid[y === 0 ? h - 1 : y - 1], row = grid[y], above = grid[y === h - 1 ? 0 : y + 1];
    const three = (cells) => cells[left] + cells[x] + cells[right];
    return ((three(below) + row[left] + row[right] + three(above)) | row[x]) === 3 ? 1 : 0;
}
