/**
 * Kernels of the shapes that each transform waits for, with random sizes, layouts and terms.
 * @import {Dice} from "./dice.mjs"
 * @import {Input} from "./inputs.mjs"
 * @import {Scope} from "./scope.mjs"
 * @import {Tree, ValueType} from "./tree.mjs"
 *
 * @typedef {object} Aim
 * @property {string} mark the words by which `gpucl translate` says that the transform was made
 * @property {string[]} devices the kinds that have it
 * @property {(dice: Dice) => number[]} extent
 * @property {(scope: Scope) => Tree[]} body
 * @property {boolean} [isReduced]
 * @property {number} [width] of the row that it returns
 */
import { times } from "./dice.mjs";
import { anyBounds, newArray } from "./inputs.mjs";
import { term } from "./loops.mjs";
import { inner } from "./scope.mjs";
import { binary, statement, tree } from "./tree.mjs";

const X = "this.thread.x";
const Y = "this.thread.y";
const Z = "this.thread.z";
const BOTH = ["cpu", "gpu"];
const ROW_LENGTH = 133;

/** @param {Input} array @param {string[]} subscripts */
const read = (array, ...subscripts) =>
    tree(array.type, `${array.name}[${subscripts.join("][")}]`, [], {
        checked: `$.read(${array.name}, ${subscripts.join(", ")})`,
    });

/**
 * A new array with an axis for each subscript, as long as it says.
 * @param {Scope} scope @param {[string, number][]} axes
 */
const readNew = (scope, ...axes) =>
    read(
        newArray(
            scope,
            "real",
            axes.map(([, length]) => length),
        ),
        ...axes.map(([subscript]) => subscript),
    );

/**
 * Subscripts below `limit`, and now and then one that is not.
 * @param {Scope} scope @param {number} length @param {number} limit
 */
function newSubscripts(scope, length, limit) {
    const { dice } = scope;
    const array = newArray(scope, "whole", [length]);
    const isFaulty = dice.chance(0.25);
    array.values = array.values.map(() => (isFaulty && dice.chance(0.02) ? 127 : dice.between(0, limit - 1)));
    return array;
}

/** Any term that may follow the counter `k`. @param {Scope} scope @param {number} length */
const termInLoop = (scope, length) =>
    term(inner(scope, { axes: [...scope.axes, { name: "k", low: 0, high: length - 1 }] }), "real");

/** @param {string} update in which the term is #0 @param {Tree} value */
const step = (update, value) => statement("#0;", [tree("real", update, [value])]);

/** @param {Scope} scope @param {number} length */
function productTerm(scope, length) {
    const [width, height] = scope.draft.settings.extent;
    const operand = (/** @type {[string, number]} */ axis) =>
        scope.dice.chance(0.5) ? readNew(scope, axis, ["k", length]) : readNew(scope, ["k", length], axis);
    return binary("real", operand([Y, height]), "*", operand([X, width]));
}

/** @param {string[]} heads of the loop, in which N is its length @returns {Aim["body"]} */
const product =
    (...heads) =>
    (scope) => {
        const { dice } = scope;
        const length = dice.between(17, 45);
        const head = dice.pick(heads).replaceAll("N", String(length));
        const products = times(dice.pick([1, 1, 2]), () => productTerm(scope, length));
        const addend = products.reduce((a, b) => binary("real", a, dice.pick(["+", "-"]), b));
        const table = newArray(scope, "real", [9]);
        const lookUp = read(table, "at");
        const ending = dice.chance(0.3) ? lookUp : term(scope, "real");
        const at = read(newSubscripts(scope, scope.draft.settings.extent[0], 9), X);
        return [
            statement(`let s = 0;\n${head} #0`, [step("s += #0", addend)]),
            statement("const at = #0;\nreturn #1;", [at, binary("real", tree("real", "s"), "+", ending)]),
        ];
    };

const wholeProduct = product("for (let k = 0; k < N; k++)");
const raggedProduct = product(
    `for (let k = 0; k <= Math.min(${Y}, N - 1); k++)`,
    `for (let k = 0; k < Math.min(${X}, ${Y}, N); k++)`,
);
const guardedProduct = product(
    `for (let k = 0; k < N; k++) if (k <= ${Y})`,
    `for (let k = 0; k < N; k++) if (k > ${X})`,
);
const lateProduct = product(`for (let k = ${Y}; k < N; k++)`);
const branchedProduct = product(`if (${X} <= ${Y}) for (let k = 0; k < N; k++)`);

/** @type {Aim["body"]} */
function stencil(scope) {
    const { dice, draft } = scope;
    const places = [X, Y, Z].slice(0, draft.settings.extent.length).reverse();
    const grid = newArray(scope, "real", [...draft.settings.extent].reverse());
    const shifted = (/** @type {number[]} */ steps) =>
        read(grid, ...places.map((place, i) => `${place} + ${steps[i]}`));
    const column = [-1, 0, 1].map((along) => shifted([along, 0, 0]));
    const others = times(dice.between(2, 6), () => shifted(times(3, () => dice.between(-2, 2))));
    draft.settings.bounds = anyBounds(dice, false);
    const sum = [...column, ...others].reduce((a, b) => binary("real", a, dice.pick(["+", "-"]), b));
    return [statement("return #0;", [sum])];
}

/** @type {Aim["body"]} */
function transposition(scope) {
    const [width, height] = scope.draft.settings.extent;
    return [
        statement("return #0;", [
            binary("real", readNew(scope, [X, width], [Y, height]), "+", term(scope, "real")),
        ]),
    ];
}

/** @param {number} least @param {number} most iterations @returns {Aim["body"]} */
const reduction = (least, most) => (scope) => {
    const { dice, draft } = scope;
    const length = dice.between(least, most);
    const element = readNew(scope, [X, draft.settings.extent[0]], ["k", length]);
    const loop = `for (let k = 0; k < ${length}; k++)`;
    const search = `if (v ${dice.pick(["<", "<=", ">", ">="])} s) { s = v; at = k; }`;
    return dice.pick([
        [
            statement(`let s = 0;\n${loop} #0\nreturn s;`, [
                step("s += #0", binary("real", element, "+", termInLoop(scope, length))),
            ]),
        ],
        [
            statement(`let s = 0.5, at = -1;\n${loop} { const v = #0; ${search} }\nreturn 4 * at + s;`, [
                element,
            ]),
        ],
        [
            statement(`let s = 0, t = 0;\n${loop} s = Math.max(s, #0);\n${loop} #1\nreturn t;`, [
                element,
                step("t += s - @0", element),
            ]),
        ],
    ]);
};

/** @type {Aim["body"]} */
function sparseRows(scope) {
    const [rows] = scope.draft.settings.extent;
    const ends = times(2, () => read(newSubscripts(scope, rows, 100), X));
    const vector = newArray(scope, "real", [30]);
    const update = step("s += #0", binary("real", readNew(scope, ["k", 6000]), "*", read(vector, "at")));
    const column = read(newSubscripts(scope, 6000, 30), "k");
    scope.draft.settings.bounds = ["error"];
    return [
        statement("let s = 0;\nfor (let k = #0; k < @1; k++) { const at = #2; #3 }\nreturn s;", [
            ...ends,
            column,
            update,
        ]),
    ];
}

/** @type {Aim["body"]} */
function correlation(scope) {
    const length = scope.dice.between(400, 700);
    const series = newArray(scope, "real", [length]);
    const update = step("s += #0", binary("real", read(series, "k"), "*", read(series, `k + ${X}`)));
    return [statement(`let s = 0;\nfor (let k = 0; k < ${length} - ${X}; k++) #0\nreturn s;`, [update])];
}

/** The extent is a multiple of 30. @type {Aim["body"]} */
function numberedGrid(scope) {
    const [size] = scope.draft.settings.extent;
    const width = scope.dice.pick([30, size / 30]);
    const grid = newArray(scope, "real", [size]);
    const sum = binary("real", read(grid, `row * ${width} + column - 1`), "-", read(grid, `${X} - ${width}`));
    const place = `const row = Math.floor(${X} / ${width}), column = ${X} % ${width};`;
    return [
        statement(`${place}\nif (row === 0 || column === 0) return #0;\nreturn #1;`, [
            term(scope, "real"),
            sum,
        ]),
    ];
}

/** @type {Aim["body"]} */
function denseRows(scope) {
    const [width, height] = scope.draft.settings.extent;
    const operands = times(2, () => readNew(scope, [Y, height], [X, width]));
    return [statement("return #0;", [binary("real", operands[0], "*", operands[1])])];
}

/** @type {Aim["body"]} */
const longRow = (scope) => [
    statement(
        `const r = new Array(${ROW_LENGTH}).fill(0);\nfor (let k = 0; k < ${ROW_LENGTH}; k++) r[k] = #0;\nreturn r;`,
        [termInLoop(scope, ROW_LENGTH)],
    ),
];

/** @type {Aim["body"]} */
function insertionSort(scope) {
    const count = scope.dice.between(3, 7);
    const fill = `const r = new Array(${count}).fill(0);\nfor (let k = 0; k < ${count}; k++) r[k] = #0;`;
    const insert =
        "const v = r[i]; let j = i - 1; while (j >= 0 && r[j] > v) { r[j + 1] = r[j]; j--; } r[j + 1] = v;";
    const sort = `for (let i = 1; i < ${count}; i++) { ${insert} }`;
    const element = readNew(scope, [`${X} + k`, scope.draft.settings.extent[0] + count]);
    return [statement(`${fill}\n${sort}\nreturn r[${scope.dice.between(0, count - 1)}];`, [element])];
}

/** @type {Aim["body"]} */
function hash(scope) {
    const [width] = scope.draft.settings.extent;
    const array = newArray(scope, "real", [width]);
    array.values = array.values.map((value) => value * 2 ** scope.dice.pick([0, 0, 0, 0, 10, 23, 27]));
    scope.draft.settings.math = "strict";
    const factors = times(2, () => scope.dice.between(2 ** 20, 2 ** 30));
    return [
        statement(`return ((Math.floor(#0) * ${factors[0]} + ${X} * ${factors[1]}) | 0) >> 12;`, [
            read(array, X),
        ]),
    ];
}

/** @param {[number, number][]} ranges for each axis @returns {Aim["extent"]} */
const between =
    (...ranges) =>
    (dice) =>
        ranges.map(([low, high]) => dice.between(low, high));
const square = between([33, 70], [33, 70]);
const grid = between([140, 200], [36, 50]);

/** @type {Aim[]} */
export const AIMS = [
    { mark: "packed panels", devices: ["cpu"], extent: square, body: wholeProduct },
    { mark: "local tiles", devices: ["gpu"], extent: square, body: wholeProduct },
    { mark: "matrix units", devices: ["gpu"], extent: square, body: wholeProduct },
    { mark: "ragged end", devices: BOTH, extent: square, body: raggedProduct },
    { mark: "guard's edge", devices: BOTH, extent: square, body: guardedProduct },
    { mark: "common start", devices: BOTH, extent: square, body: lateProduct },
    { mark: "out of its branch", devices: BOTH, extent: square, body: branchedProduct },
    { mark: "transposed tiles", devices: ["gpu"], extent: square, body: transposition },
    { mark: "halo tiles", devices: ["gpu"], extent: grid, body: stencil },
    { mark: "sliding window", devices: ["gpu"], extent: grid, body: stencil },
    { mark: "cells of z", devices: ["gpu"], extent: between([35, 70], [9, 14], [9, 14]), body: stencil },
    { mark: "non-temporal", devices: ["cpu"], extent: between([2100, 2300], [6, 9]), body: stencil },
    { mark: "split loop", devices: BOTH, extent: between([3, 70]), body: reduction(60, 600) },
    { mark: "loop unrolled", devices: BOTH, extent: between([20, 90]), body: reduction(17, 45) },
    { mark: "into scratch", devices: BOTH, extent: between([1, 5]), body: reduction(2000, 6000) },
    { mark: "failures deferred", devices: ["gpu"], extent: between([130, 400]), body: sparseRows },
    { mark: "split inner loop", devices: ["cpu"], extent: between([130, 400]), body: sparseRows },
    { mark: "common iterations", devices: BOTH, extent: between([20, 90]), body: correlation },
    { mark: "axis split", devices: BOTH, extent: (dice) => [30 * dice.between(17, 60)], body: numberedGrid },
    { mark: "axes joined", devices: BOTH, extent: between([2, 9], [200, 900]), body: denseRows },
    { mark: "row made cells", devices: BOTH, extent: between([5, 60]), body: longRow, width: ROW_LENGTH },
    {
        mark: "columns reduced",
        devices: BOTH,
        extent: between([70, 400]),
        body: longRow,
        width: ROW_LENGTH,
        isReduced: true,
    },
    { mark: "early exits unrolled", devices: BOTH, extent: between([30, 300]), body: insertionSort },
    { mark: "low bits", devices: BOTH, extent: between([30, 300]), body: hash },
];
