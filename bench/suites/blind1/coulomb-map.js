// The electric potential on the plane z = 0, from atoms held as [x, y, z, charge].
function (atoms, spacing) {
    const x = this.thread.x * spacing, y = this.thread.y * spacing;
    let potential = 0;
    for (const atom of atoms) {
        const dx = x - atom[0], dy = y - atom[1], dz = atom[2];
        potential += atom[3] / Math.sqrt(dx * dx + dy * dy + dz * dz);
    }
    return potential;
}
