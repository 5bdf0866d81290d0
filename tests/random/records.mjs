/**
 * Records of two kinds: a pair, which is a complex number, and a body, which holds one.
 * @import {Scope} from "./scope.mjs"
 * @import {Tree, ValueType} from "./tree.mjs"
 */
import { condition, expression, helperCall, assignment } from "./expressions.mjs";
import { methodValue, rowsOf } from "./methods.mjs";
import { listElement, readInput } from "./reads.mjs";
import { newName, recent } from "./scope.mjs";
import { call, conditional, statement, tree } from "./tree.mjs";

/** @type {Partial<Record<ValueType, Record<string, ValueType>>>} */
const MEMBERS = {
    pair: { re: "real", im: "real" },
    body: { count: "whole", isOn: "bool", z: "pair" },
};

/** @param {ValueType} type */
export const isRecord = (type) => type in MEMBERS;

/** @param {ValueType} type */
const membersOf = (type) => Object.entries(MEMBERS[type] ?? {});

/** Every number and boolean within a value. @param {Tree} value @returns {Tree[]} */
export function contents(value) {
    const type = /** @type {ValueType} */ (value.type);
    if (!isRecord(type)) return [value];
    return membersOf(type).flatMap(([key, inner]) => contents(tree(inner, `<@0.${key}`, [value])));
}

/**
 * A member of some record, to read or assign.
 * @param {Scope} scope @param {ValueType} type @param {number} depth
 */
export function member(scope, type, depth) {
    const owner = type === "real" ? "pair" : "body";
    const [key] = scope.dice.pick(membersOf(owner).filter(([, inner]) => inner === type));
    return tree(type, `<@0.${key}`, [expression(scope, owner, depth)]);
}

/**
 * A literal, which may start as a copy.
 * @param {Scope} scope @param {ValueType} type @param {number} depth
 */
function recordLiteral(scope, type, depth) {
    const { dice } = scope;
    const copied = depth > 0 && dice.chance(0.3) ? [expression(scope, type, depth - 1)] : [];
    const given = dice.shuffled(membersOf(type)).slice(copied.length > 0 ? dice.between(1, 2) : 0);
    const items = [...copied.map(() => "...#0"), ...given.map(([key], i) => `${key}: #${i + copied.length}`)];
    const values = given.map(([, inner]) => expression(scope, inner, depth - 1));
    return tree(type, `({${items.join(", ")}})`, [...copied, ...values]);
}

/** Only those that need not round. @param {Scope} scope @param {number} depth */
function complexOperation(scope, depth) {
    const name = scope.dice.pick(["add", "sub", "mul", "mul", "neg", "conj"]);
    const part = () => expression(scope, scope.dice.chance(0.8) ? "pair" : "real", depth - 1);
    const node = call("pair", `Complex.${name}`, part(), ...(/neg|conj/.test(name) ? [] : [part()]));
    return { ...node, checked: `$.${node.template}` };
}

/** @param {Scope} scope @param {ValueType} type @param {number} depth @returns {Tree} */
export function record(scope, type, depth) {
    const isOfType = (/** @type {{type: ValueType}} */ item) => item.type === type;
    const [variables, lists, helpers] = [
        scope.variables.filter(isOfType),
        scope.lists.filter(isOfType),
        scope.helpers.filter(isOfType),
    ];
    const part = () => record(scope, type, depth - 1);
    const nests = Number(depth > 0);
    const isPair = Number(type === "pair");
    return scope.dice.choose([
        [2, () => recordLiteral(scope, type, depth)],
        [variables.length > 0 && 9, () => tree(type, recent(scope, variables).name)],
        [lists.length > 0 && 5, () => listElement(scope, recent(scope, lists), depth - 1)],
        [isPair && scope.variables.some((item) => item.type === "body") && 3, () => member(scope, type, 0)],
        [helpers.length > 0 && 4 * nests, () => helperCall(scope, recent(scope, helpers))],
        [2 * nests, () => conditional(type, condition(scope, depth - 1), part(), part())],
        [0.3 * nests, () => assignment(scope, type, depth)],
        [rowsOf(scope).length > 0 && 0.5 * nests, () => methodValue(scope, type, depth)],
        [2 * nests * isPair, () => complexOperation(scope, depth)],
        [nests * isPair, () => readInput(scope, type, depth - 1)],
    ]);
}

/** Takes a record apart into new variables. @param {Scope} scope */
export function declareMembers(scope) {
    const type = scope.dice.pick(/** @type {const} */ (["pair", "body"]));
    const source = record(scope, type, 1);
    const named = membersOf(type).map(([key, inner]) => ({ key, type: inner, name: newName(scope, "v") }));
    scope.variables.push(...named.map(({ name, type: inner }) => ({ name, type: inner, isMutable: true })));
    return statement(`let {${named.map(({ key, name }) => `${key}: ${name}`).join(", ")}} = #0;`, [source], {
        declares: named.map(({ name }) => name),
    });
}
