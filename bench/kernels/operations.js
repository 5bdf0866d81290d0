// With reduce: "argmin".
function element(values) {
    return values[this.thread.x];
}

// With the scatter output `rho`.
function deposit(cells, charges) {
    this.scatter.rho[cells[this.thread.x]] += charges[this.thread.x];
}
