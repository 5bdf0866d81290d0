/**
 * Expressions whose value every back end has to give exactly.
 * @import {Scope} from "./scope.mjs"
 * @import {Tree, ValueType} from "./tree.mjs"
 */
import { times } from "./dice.mjs";
import { newNumber, realValue, visibleInputs, wholeValue } from "./inputs.mjs";
import { methodValue, rowsOf } from "./methods.mjs";
import { listElement, readInput } from "./reads.mjs";
import { isRecord, member, record } from "./records.mjs";
import { recent } from "./scope.mjs";
import { ASSIGNMENT, COMMA, UNARY, levelOf } from "./tree.mjs";
import { asReal, binary, call, conditional, literal, tree, whole } from "./tree.mjs";

const NUMBER_TESTS = ["isNaN", "isFinite", "Number.isNaN", "Number.isFinite", "Number.isInteger"];
const BITWISE = ["&", "|", "^", "<<", ">>", ">>>"];

/**
 * The quotient of two wholes, for a place that makes it whole. A whole has no -0.
 * @param {Tree} a @param {Tree} b
 */
export const quotient = (a, b) =>
    tree("other", "<@0 / @1", [a, b], { level: levelOf("/"), checked: "<@0 / (0 + @1)" });

/** @param {Scope} scope @param {ValueType} type */
export function constant(scope, type) {
    if (type === "bool") return tree(type, scope.dice.pick(["true", "false"]));
    return literal(type, type === "whole" ? wholeValue(scope) : realValue(scope));
}

/** @param {Scope} scope @param {ValueType} type */
function numberInput(scope, type) {
    const numbers = visibleInputs(scope).filter((input) => input.type === type && input.shape.length === 0);
    const isNew = numbers.length === 0 || (numbers.length < 3 && scope.dice.chance(0.4));
    return tree(type, (isNew ? newNumber(scope, type) : scope.dice.pick(numbers)).name);
}

/** @param {Scope} scope @param {ValueType} type @returns {Tree} */
function leaf(scope, type) {
    const { dice } = scope;
    const variables = scope.variables.filter((variable) => variable.type === type);
    return dice.choose([
        [2, () => constant(scope, type)],
        [1, () => numberInput(scope, type)],
        [variables.length > 0 && 7, () => tree(type, recent(scope, variables).name)],
        [type === "whole" && 3, () => tree(type, recent(scope, scope.axes).name)],
        [type === "whole" && 0.3, () => tree(type, `this.output.${dice.pick(["x", "x", "y", "z"])}`)],
        [type === "real" && 0.5, () => asReal(tree("whole", recent(scope, scope.axes).name))],
        [type === "bool" && 4, () => comparison(scope, 1)],
    ]);
}

/** @param {Scope} scope @param {number} depth */
export const number = (scope, depth) => expression(scope, scope.dice.pick(["whole", "real"]), depth);

/** @param {Scope} scope @param {number} depth */
function comparison(scope, depth) {
    const { dice } = scope;
    const operator = dice.pick(["<", "<", "<=", ">", ">", ">=", "==", "===", "!=", "!=="]);
    const axis = recent(scope, scope.axes);
    const mark = dice.pick([axis.low, axis.low + 1, axis.high, dice.between(axis.low, axis.high)]);
    if (dice.chance(0.25)) return binary("bool", tree("whole", axis.name), operator, whole(mark));
    return binary("bool", number(scope, depth - 1), operator, number(scope, depth - 1));
}

/** Anything, for its truth. @param {Scope} scope @param {number} depth */
export const condition = (scope, depth) =>
    scope.dice.chance(0.85) ? expression(scope, "bool", depth) : number(scope, depth);

/** @param {Scope} scope @param {number} depth @returns {Tree} */
function boolOperation(scope, depth) {
    const { dice } = scope;
    const part = () => expression(scope, "bool", depth - 1);
    return dice.choose([
        [7, () => comparison(scope, depth)],
        [2, () => binary("bool", part(), dice.pick(["&&", "||", "&&", "||", "==", "!="]), part())],
        [0.7, () => call("bool", dice.pick(NUMBER_TESTS), number(scope, depth - 1))],
        [1, () => tree("bool", "!@0", [condition(scope, depth - 1)], { level: UNARY })],
    ]);
}

/** `-0`, written out, is a real number. @param {Scope} scope @param {Tree} value */
const negation = ({ dice }, value) =>
    tree("whole", dice.chance(0.5) && value.template !== "0" ? "-@0" : "~@0", [value], { level: UNARY });

/** @param {Scope} scope @param {number} depth @returns {Tree} */
function wholeOperation(scope, depth) {
    const { dice } = scope;
    const part = () => expression(scope, "whole", depth - 1);
    const divisor = () => (dice.chance(0.7) ? whole(dice.pick([2, 3, 4, 7, 10, -3, 1000003])) : part());
    const ratio = () => quotient(part(), divisor());
    const bits = () => (dice.chance(0.8) ? part() : dice.chance(0.5) ? ratio() : condition(scope, depth - 1));
    const rounding = dice.pick(["Math.floor", "Math.ceil", "Math.trunc", "Math.round"]);
    return dice.choose([
        [9, () => binary("whole", part(), dice.pick(["+", "+", "-", "*"]), part())],
        [2, () => binary("whole", part(), "%", divisor())],
        [3, () => binary("whole", bits(), dice.pick(BITWISE), bits())],
        [0.7, () => binary("whole", expression(scope, "real", depth - 1), dice.pick(BITWISE), whole(0))],
        [1, () => negation(scope, part())],
        [1.5, () => call("whole", dice.pick(["Math.floor", "Math.ceil"]), ratio())],
        [1.5, () => call("whole", rounding, expression(scope, "real", depth - 1))],
        [0.5, () => call("whole", "Math.imul", bits(), bits())],
        [0.2, () => binary("whole", call("other", "Math.clz32", bits()), "|", whole(0))],
    ]);
}

/**
 * Whether a zero is negative depends on what gpucl found to be whole, so only some divisors may be zero.
 * @param {Scope} scope @param {number} depth
 */
function division(scope, depth) {
    const { dice, draft } = scope;
    const dividend = expression(scope, "real", depth - 1);
    if (draft.isExact && dice.chance(0.9))
        return binary("real", dividend, "/", literal("real", dice.pick([2, -2, 0.5])));
    if (dice.chance(0.3)) return asReal(quotient(dividend, asSmall(scope, depth - 1)));
    const divisor = expression(scope, "real", depth - 1);
    const guarded = dice.chance(0.7) ? binary("real", divisor, "||", literal("real", 0.5)) : divisor;
    return tree("real", "<@0 / @1", [dividend, guarded], {
        level: levelOf("/"),
        checked: "<@0 / $.divisor(#1)",
    });
}

/**
 * A whole that a real can take without rounding, where that matters.
 * @param {Scope} scope @param {number} depth
 */
function asSmall(scope, depth) {
    const value = expression(scope, "whole", depth);
    const { isExact, wildness } = scope.draft;
    const small = isExact && (wildness > 0 || depth > 1) ? binary("whole", value, "%", whole(13)) : value;
    return { ...small, checked: `$.real((${small.checked ?? small.template}))` };
}

/** @param {Scope} scope @param {number} depth @returns {Tree} */
function realOperation(scope, depth) {
    const { dice, draft } = scope;
    const part = () => expression(scope, "real", depth - 1);
    const unary = dice.pick(["Math.fround", "Math.sign", "Math.floor", "Math.round"]);
    const hasRoots = !draft.isExact && draft.settings.math === "strict";
    return dice.choose([
        [12, () => binary("real", part(), dice.pick(["+", "+", "-", "*", "*"]), part())],
        [1.5, () => division(scope, depth)],
        [0.5, () => binary("real", part(), "%", dice.chance(0.7) ? literal("real", 1.5) : part())],
        [draft.isNumeric ? 0.5 : 2.5, () => asReal(asSmall(scope, depth - 1))],
        [0.4, () => binary("real", expression(scope, "bool", depth - 1), dice.pick(["+", "*"]), part())],
        [0.7, () => tree("real", dice.pick(["-@0", "-@0", "+@0"]), [part()], { level: UNARY })],
        [0.7, () => call("real", unary, part())],
        [hasRoots && 0.7, () => call("real", "Math.sqrt", call("real", "Math.abs", part()))],
    ]);
}

/** What `type` can be assigned to here. @param {Scope} scope @param {ValueType} type @param {number} depth */
function targets(scope, type, depth) {
    const isTarget = (/** @type {{type: string, isMutable: boolean}} */ item) =>
        item.type === type && item.isMutable;
    const hasMember = scope.draft.hasRecords && type !== "body";
    return [
        ...times(hasMember ? 2 : 0, () => () => member(scope, type, depth)),
        ...scope.lists.filter(isTarget).map((list) => () => listElement(scope, list, depth)),
        ...scope.variables.filter(isTarget).map(
            ({ name }) =>
                () =>
                    tree(type, name),
        ),
    ];
}

/**
 * An assignment of any form, or else any expression.
 * @param {Scope} scope @param {ValueType} type @param {number} depth @returns {Tree}
 */
export function assignment(scope, type, depth) {
    const { dice } = scope;
    const makers = targets(scope, type, depth - 1);
    if (makers.length === 0) return expression(scope, type, depth - 1);
    const target = { ...dice.pick(makers)(), type: /** @type {const} */ ("other") };
    if (/whole|real/.test(type) && dice.chance(0.15))
        return tree(type, dice.pick(["#0++", "#0--", "++#0", "--#0"]), [target], { level: UNARY });
    const operators = {
        whole: ["", "", "+", "+", "+", "-", "*", "%", dice.pick(BITWISE), dice.pick(BITWISE), "||"],
        real: ["", "", "+", "+", "+", "-", "*"],
        bool: ["", "", "&&", "||"],
        pair: [""],
        body: [""],
    };
    const template = `#0 ${dice.pick(operators[type])}= #1`;
    return tree(type, template, [target, expression(scope, type, depth - 1)], { level: ASSIGNMENT });
}

/** @param {Scope} scope @param {ValueType} type @param {number} depth @returns {Tree} */
export function expression(scope, type, depth) {
    if (isRecord(type)) return record(scope, type, depth);
    if (depth <= 0) return leaf(scope, type);
    const { dice, draft } = scope;
    const part = () => expression(scope, type, depth - 1);
    const odd = draft.isNumeric ? 0.15 : 1;
    const lists = scope.lists.filter((list) => list.type === type);
    const helpers = scope.helpers.filter((helper) => helper.type === type);
    const operation = type === "whole" ? wholeOperation : type === "real" ? realOperation : boolOperation;
    const extreme = dice.pick(["Math.min", "Math.max"]);
    return dice.choose([
        [depth === 1 ? 5 * odd : 12, () => operation(scope, depth)],
        [2, () => leaf(scope, type)],
        [
            type === "bool" ? 0.5 : draft.isNumeric && depth === 1 ? 12 : 3,
            () => readInput(scope, type, depth - 1),
        ],
        [lists.length > 0 && 3, () => listElement(scope, recent(scope, lists), depth - 1)],
        [helpers.length > 0 && 2.5, () => helperCall(scope, recent(scope, helpers))],
        [draft.hasRecords && 4, () => member(scope, type, depth - 1)],
        [draft.hasMethods && rowsOf(scope).length > 0 && 1, () => methodValue(scope, type, depth - 1)],
        [1.5 * odd, () => conditional(type, condition(scope, depth - 1), part(), part())],
        [0.5 * odd, () => binary(type, part(), dice.pick(["&&", "||"]), part())],
        [0.6 * odd, () => assignment(scope, type, depth)],
        [
            0.2 * odd,
            () => tree(type, "@0, @1", [assignment(scope, "whole", depth), part()], { level: COMMA }),
        ],
        [type !== "bool" && 1, () => call(type, extreme, ...times(dice.pick([2, 2, 2, 3]), part))],
        [type !== "bool" && 0.5, () => call(type, "Math.abs", part())],
    ]);
}

/** @param {Scope} scope @param {import("./scope.mjs").Helper} helper */
export function helperCall(scope, helper) {
    const given = helper.parameters.slice(0, scope.dice.between(helper.required, helper.parameters.length));
    // Calls within the arguments would multiply the inlined size.
    const plain = { ...scope, helpers: scope.helpers.filter(() => scope.dice.chance(0.2)) };
    return call(helper.type, helper.name, ...given.map((make) => make(plain)));
}
