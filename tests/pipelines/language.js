// The JavaScript that a pipeline's host runs. Both gpucl and node call `main`, and every check must hold in each.
// gpucl takes this for a pipeline because it names `gpu`.
const unused = () => gpu;

let checks = 0;
function same(got, want) {
    if (String(got) !== want) throw new Error(`check ${checks}: got ${got}, not ${want}`);
    checks++;
}

function numbers() {
    same([0.1 + 0.2, 1e21, 1e20, 1e-6, 1e-7, -1.5e-9, 2 ** 53 + 2, -0, 1 / 0, 0 / 0],
        "0.30000000000000004,1e+21,100000000000000000000,0.000001,1e-7,-1.5e-9,9007199254740994,0,Infinity,NaN");
    same([-7 % 3, 7.5 % -2, (-8) ** 0.5, 1 ** Infinity, ~5.9, -1 >>> 28, 1 << 33, -9 >> 1, 2 ** 32 + 5 | 0, 6 ^ 3, 6 & 3],
        "-1,1.5,NaN,NaN,-6,15,2,-5,5,5,2");
    same([(2.5).toFixed(), (1.005).toFixed(2), (-0.0004).toFixed(3), (99.96).toFixed(1), (0.06).toFixed(1), (1e21).toFixed(2)],
        "3,1.00,-0.000,100.0,0.1,1e+21");
    same([(12345).toExponential(2), (0).toExponential(1), (0.00015).toExponential(), (999.9).toPrecision(3), (0.000012345).toPrecision(2), (5).toPrecision(3)],
        "1.23e+4,0.0e+0,1.5e-4,1.00e+3,0.000012,5.00");
    same([Math.max(), Math.min(2, NaN), Math.round(-2.5), Math.hypot(-3), Math.hypot(2, 3, 6), Math.imul(2 ** 31 - 1, 3), Math.clz32(9), Math.fround(0.1), Math.sign(-4), Math.PI],
        "-Infinity,NaN,-2,3,7,2147483645,28,0.10000000149011612,-1,3.141592653589793");
    same([isNaN(undefined), Number.isNaN(undefined), Number.isInteger(5), isFinite(1 / 0), Number.EPSILON, Number(true)],
        "true,false,true,false,2.220446049250313e-16,1");
    same([true == 1, true === 1, "a" < "b", undefined ?? 4, 0 ?? 4, 0 || 5, 3 && 0, !"", void 1, +true], "true,false,true,4,0,5,0,true,,1");
}

function strings() {
    same(`a${1 + 1}b${`c${{ k: "}" }.k}`}\`\${`, "a2bc}`${");
    same(["\x41\u0042\u{43}\'", "\ud83d\ude00".length, "π".length, 'a\
b', 1 + "2" + 3, "" + [1, [2, 3]] + {}], "ABC',2,1,ab,123,1,2,3[object Object]");
    same([String(7).padStart(4, "0"), "ab".padEnd(5, "xy"), "long".padStart(2), [1, undefined, 2].join("-")], "0007,abxyx,long,1--2");
}

function control() {
    const log = [];
    outer: for (let i = 0; i < 4; i++) {
        for (const j of [0, 1, 2]) {
            if (j > i) continue outer;
            if (i === 3) break outer;
            log.push(10 * i + j);
        }
    }
    block: { if (log.length) break block; log.push(-1); }
    let n = 0;
    do n++; while (n < 0);
    for (const key of ["b", "z", "a"]) {
        switch (key) {
            case "a": log.push("A");
            default: log.push("D");
            case "b": log.push("B"); break;
            case "c": log.push("C");
        }
    }
    same([log, n], "0,10,11,20,21,22,B,D,B,A,D,B,1");
}

function closures() {
    const perIteration = [], shared = [];
    for (let i = 0; i < 3; i++) perIteration.push(() => i++);
    for (var j = 0; j < 3; j++) shared.push(() => j);
    for (const v of [7, 8]) shared.push(() => () => v);
    same([perIteration.map(f => f()), perIteration[1](), shared[0](), shared[3]()(), shared[4]()(), hoisted(), later], "0,1,2,2,3,7,8,3,");
    function hoisted() { return j; }
    var later = 1;
    const factorial = function self(n) { return n ? n * self(n - 1) : 1; };
    const isEven = n => n === 0 || isOdd(n - 1), isOdd = n => n !== 0 && isEven(n - 1);
    same([factorial(10), isEven(201), ((a, b = a + 1, [c, ...d] = [b, 5, 6]) => [c, d.length])(1)], "3628800,false,2,2");
    const tail = (first, ...rest) => () => `${first}:${rest.join("+")}`;
    same([tail()(), tail(1)(), tail(1, ...[2, 3])()], "undefined:,1:,1:2+3");
}

function objects() {
    const a = 1, base = { a, "b c": 2, 3: 4, ["d" + a]: { e: 5 } }, copy = { ...base, a: 9 };
    copy.d1.e += 1;
    copy.f ??= 7;
    const { a: first, d1: { e }, missing = 8 } = base;
    let x = 1, y = 2;
    [x, y] = [y, x];
    ({ f: copy["b c"] } = copy);
    same([first, e, missing, base[3], base.f, copy.a, copy["b c"], x, y, base === copy, base.d1 === copy.d1], "1,6,8,4,,9,7,2,1,false,true");
    same(Object.entries({ p: 1, q: 2 }).map(([key, value]) => key + value), "p1,q2");
}

function lists() {
    const list = [3, 1, 2];
    list[list.length] = 10;
    same([list.push(...[5, 6]), list.pop(), list.shift(), list.at(-1), list.slice(1, -1), list.indexOf(10), [NaN].includes(NaN)], "6,6,3,5,2,10,2,true");
    same([list.filter(v => v & 1), list.reduce((s, v, i) => s + v * i), list.some(v => v > 9), list.every(v => v > 1), list.find(v => v > 2), list.findIndex(v => v > 99)],
        "1,5,38,true,false,10,-1");
    same([[2, "a"], [1, "b"], [2, "c"], [0, "d"], [1, "e"]].sort((p, q) => p[0] - q[0]).map(p => p[1]).reverse(), "c,a,e,b,d");
    same([Array(4).fill(1).fill(2, -2), Array.from({ length: 3 }, (_, i) => i * i), [...list, ...[]], Math.max(...list)], "1,1,2,2,0,1,4,1,2,10,5,10");
    const bytes = new Uint8Array([255, 256, -1.5, 7]);
    bytes[0]++;
    same([bytes.sort(), new Float32Array([0.1]), bytes.map(v => v * 2)], "0,0,7,255,0.10000000149011612,0,0,14,254");
}

function corners() {
    const made = [];
    for (let i = 0, first = () => i; i < 2; i++) made["push"](first(), ++i);
    same([made.join(undefined), "a".padEnd(2, undefined), Math.cbrt(27)], "0,1,a ,3");
}

// Enough garbage in cycles to start a search for them, while live ones must survive it.
function cycles() {
    const kept = { count: 0 };
    kept.self = kept;
    for (let i = 0; i < 60000; i++) {
        const ring = { kept };
        ring.next = [ring, () => ring];
        ring.next[1]().kept.self.count++;
    }
    same(kept.self.count, "60000");
}

function main() {
    [numbers, strings, control, closures, objects, lists, corners, cycles].forEach(part => part());
    console.log(`${checks} checks hold`);
}
