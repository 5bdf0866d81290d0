// The price of each bond with half-yearly coupons, from a curve of zero rates and its own spread.
function (coupon, payments, spread, curve) {
    const i = this.thread.x;
    let price = 0;
    for (let k = 1; k <= payments[i]; k++) {
        const cash = k === payments[i] ? 100 + coupon[i] / 2 : coupon[i] / 2;
        price += cash * Math.exp(-(curve[k - 1] + spread[i]) * k / 2);
    }
    return price;
}
