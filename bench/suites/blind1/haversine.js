// The distance in km over the globe from one place to each of many.
function radians(degrees) {
    return degrees * Math.PI / 180;
}

function (latitudes, longitudes, latitude, longitude) {
    const i = this.thread.x;
    const a = Math.sin(radians(latitudes[i] - latitude) / 2) ** 2
            + Math.cos(radians(latitude)) * Math.cos(radians(latitudes[i]))
            * Math.sin(radians(longitudes[i] - longitude) / 2) ** 2;
    return 2 * 6371 * Math.asin(Math.sqrt(a));
}
