// The z-scores of a table, from each column's mean and standard deviation.
function (table, mean, deviation) {
    const row = this.thread.y, column = this.thread.x;
    return (table[row][column] - mean[column]) / deviation[column];
}
