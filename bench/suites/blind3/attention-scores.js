// For each head of attention, the queries times the transposed keys, scaled.
function (queries, keys) {
    const key = this.thread.x, query = this.thread.y, head = this.thread.z;
    const d = keys[0][0].length;
    let sum = 0;
    for (let i = 0; i < d; i++) sum += queries[head][query][i] * keys[head][key][i];
    return sum / Math.sqrt(d);
}
