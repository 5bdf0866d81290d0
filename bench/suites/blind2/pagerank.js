// One round of PageRank. Each page gathers from the pages that link to it.
function (starts, sources, rank, degree, damping) {
    const page = this.thread.x;
    let sum = 0;
    for (let link = starts[page]; link < starts[page + 1]; link++) {
        const source = sources[link];
        sum += rank[source] / degree[source];
    }
    return (1 - damping) / rank.length + damping * sum;
}
