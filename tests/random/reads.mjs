/**
 * Subscripts, and reads of inputs and local arrays.
 * @import {Axis, List, Scope, View} from "./scope.mjs"
 * @import {Tree, ValueType} from "./tree.mjs"
 * @typedef {{node: Tree, low: number, high: number}} Subscript
 */
import { product, times } from "./dice.mjs";
import { expression, quotient } from "./expressions.mjs";
import { newArray, visibleInputs } from "./inputs.mjs";
import { recent } from "./scope.mjs";
import { UNARY, binary, call, conditional, slots, tree, whole } from "./tree.mjs";

const LARGEST_ARRAY = 60000;

/** @param {Axis} axis @returns {Subscript} */
const along = ({ name, low, high }) => ({ node: tree("whole", name), low, high });

/** @param {number} value @returns {Subscript} */
const fixed = (value) => ({ node: whole(value), low: value, high: value });

/** @param {Subscript} a @param {"+" | "-" | "*"} operator @param {Subscript} b @returns {Subscript} */
function combine(a, operator, b) {
    const apply = (/** @type {number} */ x, /** @type {number} */ y) =>
        operator === "+" ? x + y : operator === "-" ? x - y : x * y;
    const corners = [a.low, a.high].flatMap((x) => [apply(x, b.low), apply(x, b.high)]);
    const node = binary("whole", a.node, operator, b.node);
    return { node, low: Math.min(...corners), high: Math.max(...corners) };
}

/** A subscript that follows `axis`. @param {Scope} scope @param {Axis} axis @returns {Subscript} */
export function affine(scope, axis) {
    const { dice } = scope;
    const main = along(axis);
    const other = recent(scope, scope.axes);
    const isShort = other.high - other.low < 8;
    const row = fixed(other.high + dice.pick([1, 1, 2]));
    const half = { low: Math.floor(axis.low / 2), high: Math.floor(axis.high / 2) };
    return dice.choose([
        [14, () => main],
        [4, () => combine(main, dice.pick(["+", "-"]), fixed(dice.between(1, 2)))],
        [isShort ? 4 : 0.5, () => combine(main, dice.pick(["+", "+", "-"]), along(other))],
        [1, () => combine(combine(main, "*", fixed(dice.between(2, 3))), "+", fixed(dice.between(0, 1)))],
        [1, () => combine(fixed(axis.high), "-", main)],
        [1, () => combine(combine(main, "*", row), "+", along(other))],
        [0.5, () => ({ node: binary("whole", main.node, ">>", whole(1)), ...half })],
        [0.5, () => ({ node: call("whole", "Math.floor", quotient(main.node, whole(2))), ...half })],
        [1, () => fixed(dice.between(0, 2))],
    ]);
}

/** @param {Scope} scope @param {number} depth @returns {Subscript} */
function anySubscript(scope, depth) {
    const { dice } = scope;
    if (depth <= 0 || dice.chance(0.4)) return affine(scope, recent(scope, scope.axes));
    const part = () => expression(scope, "whole", depth - 1);
    const node = dice.choose([
        [6, part],
        [1, () => expression(scope, "real", depth - 1)],
        [1, () => quotient(part(), whole(dice.between(2, 5)))],
    ]);
    return { node, low: -Infinity, high: Infinity };
}

/**
 * Brings a subscript into range as a user might.
 * @param {Scope} scope @param {Subscript} subscript @param {Tree} length @param {number} extent
 */
function confined({ dice }, { node, low }, length, extent) {
    const last = binary("whole", length, "-", whole(1));
    const rest = (/** @type {Tree} */ value) => binary("whole", value, "%", length);
    const mask = whole(2 ** Math.floor(Math.log2(extent)) - 1);
    const clamped = () => call("whole", "Math.min", call("whole", "Math.max", node, whole(0)), last);
    const isAffine = Number.isFinite(low);
    return dice.choose([
        [isAffine && 3, clamped],
        [isAffine && 2, () => rest(binary("whole", low < -extent ? rest(node) : node, "+", length))],
        [1, () => rest(binary("whole", node, ">>>", whole(0)))],
        [1, () => binary("whole", node, "&", mask)],
    ]);
}

/** @param {Subscript} subscript @param {number} extent */
const fits = ({ low, high }, extent) => low >= 0 && high < extent;

/** @param {Scope} scope @param {View | List} array @param {number} axis */
const lengthOf = ({ dice }, array, axis) =>
    dice.chance(0.5)
        ? whole(array.shape[axis])
        : tree("whole", `${array.name}${"[0]".repeat(axis)}.length`, [], { checked: `${array.shape[axis]}` });

/**
 * A subscript that is in range, unless the kernel is careless.
 * @param {Scope} scope @param {View | List} array @param {number} axis @param {number} depth
 */
export function subscriptOf(scope, array, axis, depth) {
    const { dice, draft } = scope;
    const extent = array.shape[axis];
    const subscript = dice.chance(0.3) ? fixed(dice.between(0, extent - 1)) : anySubscript(scope, depth);
    if (fits(subscript, extent) || dice.chance(draft.carelessness)) return subscript.node;
    return confined(scope, subscript, lengthOf(scope, array, axis), extent);
}

/**
 * Reads `view`, guarding in some way what may be out of range.
 * @param {Scope} scope @param {View} view @param {Subscript[]} subscripts
 */
function guardedRead(scope, view, subscripts) {
    const { dice, draft } = scope;
    const isBare = dice.chance(draft.settings.bounds.includes("error") ? draft.carelessness : 0.7);
    /** @type {Tree[]} */
    const tests = [];
    const nodes = subscripts.map((subscript, axis) => {
        if (isBare || fits(subscript, view.shape[axis])) return subscript.node;
        const length = lengthOf(scope, view, axis);
        if (dice.chance(0.5)) return confined(scope, subscript, length, view.shape[axis]);
        if (subscript.low < 0) tests.push(binary("bool", subscript.node, ">=", whole(0)));
        if (subscript.high >= view.shape[axis]) tests.push(binary("bool", subscript.node, "<", length));
        return subscript.node;
    });
    const template = view.name + nodes.map((_, axis) => `[#${axis}]`).join("");
    const read = tree(view.type, template, nodes, { checked: `$.read(${view.name}, ${slots(nodes)})` });
    if (tests.length === 0) return read;
    const isInside = tests.reduce((a, b) => binary("bool", a, "&&", b));
    return conditional(view.type, isInside, read, expression(scope, view.type, 0));
}

/** @param {Scope} scope @returns {View[]} */
export const visibleViews = (scope) => [
    ...visibleInputs(scope).filter((input) => input.shape.length > 0),
    ...scope.views,
];

/**
 * A new array, about as large as the subscripts that first read it.
 * @param {Scope} scope @param {ValueType} type @returns {Tree}
 */
function readNewArray(scope, type) {
    const { dice } = scope;
    const moving = scope.axes.filter((axis) => axis.high > axis.low || dice.chance(0.2));
    const innermost = scope.axes.slice(-1);
    const others = dice.shuffled(moving.filter((axis) => axis !== innermost[0]));
    const candidates = dice.chance(0.75) || others.length === 0 ? [...innermost, ...others] : others;
    const axes = dice.shuffled(candidates.slice(0, dice.pick([1, 2, 2, 2, 3])));
    if (dice.chance(0.6)) axes.sort((a, b) => Number(a.name.endsWith("x")) - Number(b.name.endsWith("x")));
    const subscripts = axes.map((axis) => affine(scope, axis));
    const shape = subscripts.map(({ high }, i) =>
        Math.max(1, 1 + (dice.chance(0.7) ? high : axes[i].high) + dice.pick([0, 0, 0, 0, 2])),
    );
    if (product(shape) > LARGEST_ARRAY) return expression(scope, type, 0);
    return guardedRead(scope, newArray(scope, type, shape, axes), subscripts);
}

/** @param {Scope} scope @param {View} view @param {number} depth */
function readAnywhere(scope, view, depth) {
    if (view.shape.length === 3 && view.type !== "pair" && scope.dice.chance(0.3)) {
        const size = product(view.shape);
        const place = confined(scope, anySubscript(scope, depth), whole(size), size);
        return tree(view.type, `+${view.name}[#0]`, [place], {
            checked: `$.readFlat(${view.name}, #0)`,
            level: UNARY,
        });
    }
    return guardedRead(
        scope,
        view,
        times(view.shape.length, () => anySubscript(scope, depth)),
    );
}

/**
 * An element of an input.
 * @param {Scope} scope @param {ValueType} type @param {number} depth @returns {Tree}
 */
export function readInput(scope, type, depth) {
    const views = visibleViews(scope).filter((view) => view.type === type);
    const followed = views.filter((view) => view.axes?.every((axis) => scope.axes.includes(axis)));
    const neighbour = () => {
        const view = recent(scope, followed);
        return guardedRead(
            scope,
            view,
            (view.axes ?? []).map((axis) => affine(scope, axis)),
        );
    };
    return scope.dice.choose([
        [scope.draft.inputs.length < 8 ? 3 : 0.1, () => readNewArray(scope, type)],
        [followed.length > 0 && 3, neighbour],
        [
            views.length > 0 && (scope.draft.isNumeric ? 0.2 : 4),
            () => readAnywhere(scope, recent(scope, views), depth),
        ],
    ]);
}

/**
 * An element of a local array, to read or assign.
 * @param {Scope} scope @param {List} list @param {number} depth
 */
export function listElement(scope, list, depth) {
    const nodes = list.shape.map((_, axis) => subscriptOf(scope, list, axis, depth));
    const template = list.name + nodes.map((_, axis) => `[#${axis}]`).join("");
    const checked = list.name + list.shape.map((extent, axis) => `[$.slot(#${axis}, ${extent})]`).join("");
    return tree(list.type, template, nodes, { checked });
}
