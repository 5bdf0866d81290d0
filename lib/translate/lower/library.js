// The built-in functions that are written in the dialect. Each is inlined as a helper is, and a fault in one
// is blamed on its call. A name is its owner's, "$" and its own. library.c has those that start with "$".

function global$isNaN(value) {
    const number = +value;
    return number !== number;
}

function global$isFinite(value) {
    return Math.abs(value) < Infinity;
}

const Number$EPSILON = 2 ** -52;
const Number$MAX_SAFE_INTEGER = 2 ** 53 - 1;
const Number$MIN_SAFE_INTEGER = 1 - 2 ** 53;
const Number$MAX_VALUE = 1.7976931348623157e308;
const Number$MIN_VALUE = 5e-324;
const Number$POSITIVE_INFINITY = Infinity;
const Number$NEGATIVE_INFINITY = -Infinity;
const Number$NaN = NaN;

function Number$isNaN(value) {
    return $isNumber(value) && global$isNaN($number(value));
}

function Number$isFinite(value) {
    return $isNumber(value) && global$isFinite($number(value));
}

// A quotient of whole numbers is floored and ceiled exactly, where its own value would be rounded.
function Number$isInteger(value) {
    return Number$isFinite(value) && Math.floor($number(value)) === Math.ceil($number(value));
}

function Number$isSafeInteger(value) {
    return Number$isInteger(value) && Math.abs($number(value)) < 2 ** 53;
}

// Complex numbers. The parts are reals, so that their zeros have signs.

function complex(re, im) {
    return { re, im };
}

function hasMinusSign(number) {
    return number < 0 || (number === 0 && 1 / number < 0);
}

function Complex$add(a, b) {
    return complex($re(a) + $re(b), $im(a) + $im(b));
}

function Complex$sub(a, b) {
    return complex($re(a) - $re(b), $im(a) - $im(b));
}

function Complex$mul(a, b) {
    return complex($re(a) * $re(b) - $im(a) * $im(b), $re(a) * $im(b) + $im(a) * $re(b));
}

// Smith's method, which squares nothing and so does not overflow. A divisor of 0 divides each part.
function Complex$div(a, b) {
    const isWide = Math.abs($re(b)) >= Math.abs($im(b));
    const large = isWide ? $re(b) : $im(b), small = isWide ? $im(b) : $re(b);
    const along = isWide ? $re(a) : $im(a), across = isWide ? $im(a) : $re(a);
    if (large === 0 && small === 0) return complex($re(a) / 0, $im(a) / 0);
    const ratio = small / large, scale = large + small * ratio;
    const im = isWide ? across - along * ratio : along * ratio - across;
    return complex((along + across * ratio) / scale, im / scale);
}

function Complex$neg(a) {
    return complex(-$re(a), -$im(a));
}

function Complex$conj(a) {
    return complex($re(a), -$im(a));
}

function Complex$abs(a) {
    return Math.hypot($re(a), $im(a));
}

function Complex$arg(a) {
    return Math.atan2($im(a), $re(a));
}

function Complex$polar(r, angle) {
    return complex(r * Math.cos(angle), r * Math.sin(angle));
}

function Complex$exp(a) {
    const size = Math.exp($re(a)), angle = size === 0 && !global$isFinite($im(a)) ? 0 : $im(a);
    return complex(size * Math.cos(angle), angle === 0 ? angle : size * Math.sin(angle));
}

// Near the unit circle, the logarithm of a rounded size would have few right digits.
function Complex$log(a) {
    const re = Math.abs($re(a)), im = Math.abs($im(a)), large = Math.max(re, im), small = Math.min(re, im);
    const size = large > 0.5 && large < 2 ? Math.log1p((large - 1) * (large + 1) + small * small) / 2
                                          : Math.log(Complex$abs(a));
    return complex(size, Complex$arg(a));
}

function Complex$sqrt(a) {
    if (Math.abs($im(a)) === Infinity) return complex(Infinity, $im(a));
    const large = Math.sqrt(Complex$abs(a) / 2 + Math.abs($re(a)) / 2);
    const small = large === 0 ? large : Math.abs($im(a)) / (2 * large), im = $re(a) >= 0 ? small : large;
    return complex($re(a) >= 0 ? large : small, hasMinusSign($im(a)) ? -im : im);
}

// Arrays.

function toWhole(value) {
    const whole = Math.trunc(value);
    return whole === whole ? whole : 0;
}

// A place from 0 to the length. A negative one counts from the end.
function placeIn(array, given) {
    const place = toWhole(given);
    return place < 0 ? Math.max(place + array.length, 0) : Math.min(place, array.length);
}

function Array$from(source, f = value => value) {
    const made = $empty(undefined, source.length);
    for (let i = 0; i < made.length; i++) made[i] = f($isArray(source) ? source[i] : undefined, i);
    return $filled(made);
}

function array$at(array, given) {
    const place = toWhole(given);
    return array[place < 0 ? place + array.length : place];
}

function array$every(array, f) {
    for (let i = 0; i < array.length; i++) if (!f(array[i], i, array)) return false;
    return true;
}

function array$findIndex(array, f) {
    for (let i = 0; i < array.length; i++) if (f(array[i], i, array)) return i;
    return -1;
}

function array$forEach(array, f) {
    for (let i = 0; i < array.length; i++) f(array[i], i, array);
}

function array$includes(array, wanted, start = 0) {
    for (let i = placeIn(array, start); i < array.length; i++) {
        const item = array[i];
        if (item === wanted || (item !== item && wanted !== wanted)) return true;
    }
    return false;
}

function array$indexOf(array, wanted, start = 0) {
    for (let i = placeIn(array, start); i < array.length; i++) if (array[i] === wanted) return i;
    return -1;
}

function array$map(array, f) {
    const made = $empty(array, array.length);
    for (let i = 0; i < made.length; i++) made[i] = f(array[i], i, array);
    return $filled(made);
}

function array$reduce(array, f, ...initial) {
    if (initial.length === 0 && array.length === 0)
        throw new Error("an empty array is reduced with no initial value");
    let total = initial.length ? initial[0] : array[0];
    for (let i = initial.length ? 0 : 1; i < array.length; i++) total = f(total, array[i], i, array);
    return total;
}

function array$reverse(array) {
    $requireLocal(array);
    for (let i = 0; i < Math.floor(array.length / 2); i++)
        [array[i], array[array.length - 1 - i]] = [array[array.length - 1 - i], array[i]];
    return array;
}

function array$slice(array, start = 0, end = array.length) {
    const first = placeIn(array, start), length = Math.max(placeIn(array, end) - first, 0);
    const made = $emptySlice(array, length, start, end);
    if (length !== made.length)
        throw new Error(`this slice has ${length} elements, but its length must be the same for every cell`);
    for (let i = 0; i < made.length; i++) made[i] = array[first + i];
    return $filled(made);
}

function array$some(array, f) {
    for (let i = 0; i < array.length; i++) if (f(array[i], i, array)) return true;
    return false;
}

// A typed array's own order, in which -0 is before 0 and NaN is last.
function numberFollows(a, b) {
    return a > b || (a !== a && b === b) || (a === 0 && b === 0 && 1 / a > 1 / b);
}

function orderPairs(array, first, follows) {
    for (let i = first; i + 1 < array.length; i += 2) {
        const a = array[i], b = array[i + 1], swaps = follows(a, b);
        array[i] = swaps ? b : a;
        array[i + 1] = swaps ? a : b;
    }
}

function mergeRuns(array, spare, run, follows) {
    for (let i = 0; i < array.length; i++) spare[i] = array[i];
    for (let first = 0; first < array.length; first += 2 * run) {
        const middle = Math.min(first + run, array.length), end = Math.min(middle + run, array.length);
        let left = first, right = middle;
        for (let i = first; i < end; i++) {
            const a = spare[Math.min(left, array.length - 1)], b = spare[Math.min(right, array.length - 1)];
            const takesRight = right < end && (left === middle || follows(a, b));
            array[i] = takesRight ? b : a;
            if (takesRight) right++;
            else left++;
        }
    }
}

// Both ways are stable. The first has only fixed subscripts, so a short array stays in registers.
function array$sort(array, ...compare) {
    $requireLocal(array);
    if (compare.length === 0) $requireTyped(array);
    const follows = (a, b) => compare.length ? compare[0](a, b) > 0 : numberFollows(a, b);
    if (array.length <= 16) {
        for (let round = 0; round < Math.ceil(array.length / 2); round++) {
            orderPairs(array, 0, follows);
            orderPairs(array, 1, follows);
        }
    } else {
        const spare = $empty(undefined, array.length);
        for (let run = 1; run < array.length; run *= 2) mergeRuns(array, spare, run, follows);
    }
    return array;
}
