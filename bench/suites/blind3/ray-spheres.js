// The first sphere that each pixel's ray meets, or -1. The eye is at the origin. A sphere is [x, y, z, radius].
function (spheres) {
    const u = (this.thread.x - this.output.x / 2) / this.output.y;
    const v = (this.thread.y - this.output.y / 2) / this.output.y;
    const length = Math.sqrt(u * u + v * v + 1);
    const dx = u / length, dy = v / length, dz = 1 / length;
    let nearest = Infinity, hit = -1;
    for (let i = 0; i < spheres.length; i++) {
        const [x, y, z, r] = spheres[i];
        const b = x * dx + y * dy + z * dz;
        const discriminant = b * b - (x * x + y * y + z * z - r * r);
        if (discriminant < 0) continue;
        const t = b - Math.sqrt(discriminant);
        if (t > 0 && t < nearest) {
            nearest = t;
            hit = i;
        }
    }
    return hit;
}
