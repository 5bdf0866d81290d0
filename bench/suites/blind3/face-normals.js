// The unit normal of each triangle of a mesh.
function minus(a, b) {
    return [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
}

function cross(a, b) {
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

function (vertices, faces) {
    const [a, b, c] = faces[this.thread.x];
    const [x, y, z] = cross(minus(vertices[b], vertices[a]), minus(vertices[c], vertices[a]));
    const length = Math.sqrt(x * x + y * y + z * z);
    return [x / length, y / length, z / length];
}
