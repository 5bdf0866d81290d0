// The gradient of a least-squares fit: the transpose of a tall matrix times the residuals.
function (design, residuals) {
    let sum = 0;
    for (let i = 0; i < residuals.length; i++) sum += design[i][this.thread.x] * residuals[i];
    return 2 * sum / residuals.length;
}
