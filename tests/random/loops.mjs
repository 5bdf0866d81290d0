/**
 * Loops, all of which end: those with any body, and those that only accumulate.
 * @import {Axis, Scope} from "./scope.mjs"
 * @import {Tree, ValueType} from "./tree.mjs"
 *
 * @typedef {object} Form in whose templates the loop's parts count from 1
 * @property {string} head
 * @property {string} [first] a statement before the loop
 * @property {string} [last] one that ends its body, and which `continue` would skip
 * @property {string} [tail] what follows the body
 * @typedef {Form & {parts: Tree[], scope: Scope, name: string}} Header
 */
import { times } from "./dice.mjs";
import { condition, constant, expression } from "./expressions.mjs";
import { newNumber } from "./inputs.mjs";
import { readInput, visibleViews } from "./reads.mjs";
import { inner, newName, recent } from "./scope.mjs";
import { statements } from "./statements.mjs";
import { binary, block, call, levelOf, literal, statement, tree, whole } from "./tree.mjs";

/**
 * A bound of at most about `most`, spelt in some way.
 * @param {Scope} scope @param {number} most @returns {{node: Tree, high: number}}
 */
function bound(scope, most) {
    const { dice, draft } = scope;
    const axes = scope.axes.filter((axis) => axis.high <= most * 2 && axis.high > 0);
    const views = visibleViews(scope).filter((view) => view.shape[0] <= most);
    const mask = most > 7 ? 7 : 3;
    const ofAxis = (/** @type {Axis} */ axis) => ({ node: tree("whole", axis.name), high: axis.high });
    const ofView = (/** @type {typeof views[0]} */ view) => ({
        node: tree("whole", `${view.name}.length`),
        high: view.shape[0],
    });
    const nearly = () => Math.max(0, most - dice.pick([0, 0, 1, 3]));
    return dice.choose([
        [4, () => ({ node: whole(most), high: most })],
        [3, () => ({ node: tree("whole", newNumber(scope, "whole", nearly).name), high: most })],
        [views.length > 0 && 1.5, () => ofView(recent(scope, views))],
        [axes.length > 0 && 1, () => ofAxis(dice.pick(axes))],
        [
            draft.isNumeric ? 0.3 : 3,
            () => ({ node: binary("whole", expression(scope, "whole", 1), "&", whole(mask)), high: mask }),
        ],
    ]);
}

/** @param {Scope} outer @param {number} most @returns {Header} */
function countedHeader(outer, most) {
    const { dice } = outer;
    const i = newName(outer, "i");
    const { node, high } = bound(outer, most);
    const low = most <= 4 && dice.chance(0.5) ? -dice.between(1, 2) : dice.pick([0, 0, 0, 0, 0, 1]);
    const odd = outer.draft.isNumeric ? 0.1 : 1;
    const step = dice.pick([`${i}++`, `${i}++`, `++${i}`, `${i} += 1`, `${i} = ${i} + 1`]);
    const first = `let ${i} = ${low};`;
    const before = `let ${i} = ${low - 1};`;
    /** @type {Form} */
    const form = dice.choose([
        [10, () => ({ head: `for (${dice.pick(["let", "let", "var"])} ${i} = ${low}; ${i} < @1; ${step})` })],
        [1.5, () => ({ head: `for (${first} ${i} <= @1 - 1; ${step})` })],
        [1, () => ({ head: `for (${first} @1 > ${i}; ${i} += ${dice.between(2, 3)})` })],
        [1.5, () => ({ head: `for (let ${i} = @1 - 1; ${i} >= ${low}; ${i}--)` })],
        [1.5, () => ({ first, head: `while (${i} < @1)`, last: `${step};` })],
        [odd, () => ({ first: before, head: `while (++${i} < @1)` })],
        [odd, () => ({ first, head: "do", tail: ` while (++${i} < @1);` })],
        [2 * odd + 0.5, () => ({ head: `for (${first} ${i} < @1 && @2; ${step})` })],
    ]);
    const scope = inner(outer, { iterations: outer.iterations / Math.max(1, high - low) });
    scope.axes.push({ name: i, low, high: Math.max(low, high - 1) });
    return {
        ...form,
        parts: form.head.includes("@2") ? [node, condition(scope, 2)] : [node],
        scope,
        name: i,
    };
}

/** `for…of`, or a counter with a fraction. @param {Scope} outer @returns {Header} */
function valueHeader(outer) {
    const name = newName(outer, "v");
    const rows = [...outer.lists, ...visibleViews(outer)].filter(
        ({ shape }) => shape.length === 1 && shape[0] <= outer.iterations,
    );
    const row = rows.length > 0 && outer.dice.chance(0.8) ? recent(outer, rows) : undefined;
    const scope = inner(outer, { iterations: outer.iterations / (row?.shape[0] ?? 4) });
    scope.variables.push({ name, type: row?.type ?? "real", isMutable: false });
    const head = row
        ? `for (const ${name} of ${row.name})`
        : `for (let ${name} = -0.5; ${name} < 2; ${name} += 0.75)`;
    return { head, parts: [], scope, name };
}

/** @param {Header} header @param {Tree[]} body @param {string} label */
function assemble({ first, head, last, tail = "", parts, name }, body, label = "") {
    const start = `${first ? `${first}\n` : ""}${label && `${label}: `}${head}`;
    const inside = last ? `{\n#0\n${last}\n}` : "#0";
    return statement(`${start} ${inside}${tail}`, [block(body), ...parts], {
        checked: `{ let iterations = 0; ${start} { $.iteration(++iterations); ${inside} }${tail} }`,
        declares: [name, label],
        level: levelOf("-"),
    });
}

/** @param {Scope} outer @param {number} depth */
export function anyLoop(outer, depth) {
    const { dice } = outer;
    const most = dice.between(1, Math.max(1, Math.min(dice.pick([4, 9, 20]), Math.floor(outer.iterations))));
    const header = dice.chance(0.85) ? countedHeader(outer, most) : valueHeader(outer);
    const label = dice.chance(0.3) ? newName(outer, "l") : "";
    const own = header.last ? ["break"] : ["break", "continue"];
    const labelled = [
        ...outer.jumps.filter((jump) => jump.includes(" ")),
        ...(label ? own.map((jump) => `${jump} ${label}`) : []),
    ];
    header.scope.jumps = [...own, ...labelled];
    return assemble(header, statements(header.scope, dice.between(1, 3), depth - 1), label);
}

/** @param {Scope} scope @param {ValueType} type */
export function term(scope, type) {
    const read = () => readInput(scope, type, 0);
    return scope.dice.choose([
        [4, () => binary(type, read(), "*", read())],
        [1, () => call(type, "Math.abs", binary(type, read(), "-", read()))],
        [1, read],
        [3, () => expression(scope, type, scope.dice.between(2, 3))],
    ]);
}

/** A total's first value, and a maker of its updates. @param {Scope} outer */
function newTotal(outer) {
    const { dice } = outer;
    const name = newName(outer, "s");
    const type = dice.chance(0.8) ? "real" : "whole";
    const [template, start] = dice.choose([
        [
            8,
            () => [
                dice.pick([`${name} += #0`, `${name} += #0`, `${name} -= #0`, `${name} = @0 + ${name}`]),
                0,
            ],
        ],
        [1, () => [`${name} = Math.min(${name}, #0)`, type === "real" ? Infinity : 1000]],
        [1, () => [`${name} = Math.max(#0, ${name})`, type === "real" ? -Infinity : -1000]],
        [type === "whole" && 2, () => [`${name} ${dice.pick(["^", "|"])}= #0`, 0]],
    ]);
    const first = dice.chance(0.8) ? literal(type, Number(start)) : constant(outer, type);
    const update = (/** @type {Scope} */ scope) => {
        const change = tree(type, String(template), [term(scope, type)], { level: levelOf("+") });
        const parts = [change, ...(dice.chance(0.12) ? [condition(scope, 2)] : [])];
        return statement(parts.length > 1 ? "if (#1) #0;" : "#0;", parts);
    };
    return {
        variable: { name, type: /** @type {ValueType} */ (type), isMutable: true },
        declaration: statement(`let ${name} = #0;`, [first], { declares: [name] }),
        update,
    };
}

/** Totals over one loop or a nest of two: products, convolutions, norms. @param {Scope} outer */
export function accumulation(outer) {
    const { dice } = outer;
    const totals = times(dice.pick([1, 1, 1, 2, 3]), () => newTotal(outer));
    const affordable = Math.max(2, Math.floor(outer.iterations));
    const isNest = dice.chance(0.3);
    const most = () => (isNest ? dice.between(2, 4) : dice.between(Math.ceil(affordable / 3), affordable));
    // A loop that ignores an axis can be run once for all the cells along it.
    const ignored = outer.axes.length > 1 && dice.chance(0.15) ? dice.pick(outer.axes) : undefined;
    const sealed = {
        axes: outer.axes.filter((axis) => axis !== ignored),
        variables: ignored ? [] : outer.variables,
    };
    const header = countedHeader(inner(outer, sealed), most());
    const nested = isNest ? countedHeader(header.scope, most()) : undefined;
    const updates = totals.map((total) => total.update((nested ?? header).scope));
    outer.variables.push(...totals.map((total) => total.variable));
    return [
        ...totals.map((total) => total.declaration),
        assemble(header, nested ? [assemble(nested, updates)] : updates),
    ];
}
