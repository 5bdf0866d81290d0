/**
 * The methods of local arrays and views.
 * @import {List, Scope, View} from "./scope.mjs"
 * @import {Tree, ValueType} from "./tree.mjs"
 */
import { expression } from "./expressions.mjs";
import { subscriptOf, visibleViews } from "./reads.mjs";
import { isRecord } from "./records.mjs";
import { inner, newName, recent } from "./scope.mjs";
import { statement, tree } from "./tree.mjs";

const LONGEST_ROW = 40;

/** @param {Scope} scope @returns {(View & Partial<List>)[]} */
export const rowsOf = (scope) =>
    [...visibleViews(scope), ...scope.lists].filter(
        ({ type, shape }) => type !== "bool" && shape.length === 1 && shape[0] <= LONGEST_ROW,
    );

/** @param {Tree["type"]} type @param {View} row @param {string} call @param {Tree[]} operands */
const method = (type, row, call, operands = []) =>
    tree(type, `${row.name}.${call}`, operands, { checked: `$.items(${row.name}).${call}` });

/**
 * An arrow function, which may change what it sees.
 * @param {Scope} outer @param {ValueType[]} types of its parameters @param {ValueType} type @param {number} depth
 */
function callback(outer, types, type, depth) {
    const scope = inner(outer, { helpers: outer.helpers.filter(() => outer.dice.chance(0.3)) });
    const parameters = types.map((own) => ({ name: newName(scope, "p"), type: own, isMutable: false }));
    const declares = parameters.map(({ name }) => name);
    scope.variables.push(...parameters.reverse());
    return tree("other", `(${declares.join(", ")}) => #0`, [expression(scope, type, depth)], { declares });
}

/** @param {Scope} scope @param {ValueType} type @param {number} depth @returns {Tree} */
export function methodValue(scope, type, depth) {
    const { dice } = scope;
    const row = recent(scope, rowsOf(scope));
    const test = () => [callback(scope, [row.type, "whole"], "bool", depth)];
    const fold = () => callback(scope, [type, row.type, "whole"], type, depth);
    const sought = () => [expression(scope, row.type, depth - 1), expression(scope, "whole", 0)];
    const search = `${type === "bool" ? "includes" : "indexOf"}(#0${dice.pick(["", ", #1"])})`;
    const place = () => [subscriptOf({ ...scope, draft: { ...scope.draft, carelessness: 0 } }, row, 0, 0)];
    const isAlike = row.type === type;
    return dice.choose([
        [2, () => method(type, row, "reduce(#0, #1)", [fold(), expression(scope, type, 0)])],
        [isAlike && 1, () => method(type, row, "reduce(#0)", [fold()])],
        [isAlike && 1, () => method(type, row, dice.pick(["at(#0)", "at(-1 - @0)"]), place())],
        [type === "bool" && 3, () => method(type, row, dice.pick(["some(#0)", "every(#0)"]), test())],
        [type === "whole" && 2, () => method(type, row, "findIndex(#0)", test())],
        [/whole|bool/.test(type) && !isRecord(row.type) && 2, () => method(type, row, search, sought())],
    ]);
}

/** A new local array, from another. @param {Scope} scope @param {ValueType} wanted its type, if it can be */
export function declareCopy(scope, wanted) {
    const { dice } = scope;
    const row = recent(scope, rowsOf(scope));
    const made = { ...row, name: newName(scope, "t"), isMutable: true };
    const mapper = () => [callback(scope, [row.type, "whole"], made.type, 2)];
    const value = dice.choose([
        [
            2,
            () => {
                made.type = row.isTyped ? row.type : wanted;
                return method("other", row, "map(#0)", mapper());
            },
        ],
        [
            1,
            () => {
                Object.assign(made, { type: wanted, isTyped: false });
                return tree("other", `Array.from(${row.name}, #0)`, mapper());
            },
        ],
        [
            2,
            () => {
                made.shape = [dice.between(1, row.shape[0])];
                const places = row.shape[0] - made.shape[0] + 1;
                const first = dice.pick([`${places - 1}`, `this.thread.x % ${places}`]);
                const limits = dice.pick([`${first}, ${first} + ${made.shape}`, `-${made.shape}`]);
                return method("other", row, `slice(${limits})`);
            },
        ],
    ]);
    scope.lists.push(made);
    return statement(`let ${made.name} = #0;`, [value], { declares: [made.name] });
}

/** Keys that many elements share, so that the order shows whether a sort is stable. */
const SORT_KEYS = { whole: "_ % 3", real: "Math.floor(_)", bool: "_", pair: "_.re", body: "_.count % 3" };

/** @param {Scope} scope @param {ValueType} type of what forEach's callback works out */
export function methodStatement(scope, type) {
    const row = recent(scope, rowsOf(scope));
    const order = ["a", "b"].map((name) => SORT_KEYS[row.type].replace("_", name)).join(" - ");
    const checked = `${row.name}.sort((a, b) => $.order(${order}))`;
    const isMutable = Number(row.isMutable ?? false);
    const change = scope.dice.choose([
        [1, () => method("other", row, "forEach(#0)", [callback(scope, [row.type, "whole"], type, 3)])],
        [isMutable, () => method("other", row, "reverse()")],
        [2 * isMutable, () => tree("other", `${row.name}.sort((a, b) => ${order})`, [], { checked })],
        [row.isTyped ? 2 : 0, () => method("other", row, "sort()")],
    ]);
    return statement("#0;", [change]);
}
