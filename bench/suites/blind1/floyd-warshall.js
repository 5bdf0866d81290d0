// One round of Floyd and Warshall's shortest paths: those that may now pass through node k.
function (distance, k) {
    const i = this.thread.y, j = this.thread.x;
    const through = distance[i][k] + distance[k][j];
    return through < distance[i][j] ? through : distance[i][j];
}
