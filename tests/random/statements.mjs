/**
 * Declarations, branches, jumps and helper functions.
 * @import {List, Scope} from "./scope.mjs"
 * @import {Tree, ValueType} from "./tree.mjs"
 */
import { times } from "./dice.mjs";
import { assertion, scatterUpdate } from "./effects.mjs";
import { assignment, condition, constant, expression, helperCall } from "./expressions.mjs";
import { newArray } from "./inputs.mjs";
import { accumulation, anyLoop } from "./loops.mjs";
import { declareCopy, methodStatement, rowsOf } from "./methods.mjs";
import { subscriptOf, visibleViews } from "./reads.mjs";
import { declareMembers, isRecord } from "./records.mjs";
import { inner, newName, recent } from "./scope.mjs";
import { binary, block, list, slots, statement, tree, whole } from "./tree.mjs";

const TYPED_ARRAYS = {
    whole: [
        "Int8Array",
        "Uint8Array",
        "Uint8ClampedArray",
        "Int16Array",
        "Uint16Array",
        "Int32Array",
        "Uint32Array",
    ],
    real: ["Float32Array", "Float64Array"],
};

/** @param {Scope} scope @returns {ValueType} */
const elementType = ({ dice, draft }) =>
    dice.pick(draft.hasRecords && dice.chance(0.45) ? ["pair", "body"] : ["whole", "real"]);

/** @param {Scope} scope @returns {ValueType} */
const anyType = (scope) => (scope.dice.chance(0.14) ? "bool" : elementType(scope));

/** @param {Scope} scope @param {ValueType} type */
export function declareVariable(scope, type = anyType(scope)) {
    const { dice } = scope;
    const name = newName(scope, "v");
    const keyword = dice.pick(["let", "let", "let", "var", "const"]);
    const value = expression(scope, type, dice.between(1, 3));
    const declares = [name];
    const mayBeUnset = type === "real" && keyword !== "const" && dice.chance(0.06);
    const declaration = mayBeUnset
        ? statement(`if (#1) { var ${name} = #0; }`, [value, condition(scope, 1)], {
              checked: `var ${name} = ${name} ?? NaN; if (#1) ${name} = #0;`,
              declares,
          })
        : statement(`${keyword} ${name} = #0;`, [value], { declares });
    scope.variables.push({ name, type, isMutable: keyword !== "const" });
    return declaration;
}

/** @param {Scope} scope @param {ValueType} type @param {number[]} shape @returns {Tree} */
export const listLiteral = (scope, type, [extent, ...rest]) =>
    list(
        times(extent, () => (rest.length > 0 ? listLiteral(scope, type, rest) : expression(scope, type, 1))),
    );

/** @param {Scope} scope */
export function declareList(scope) {
    const { dice } = scope;
    const name = newName(scope, "t");
    const type = elementType(scope);
    const shape = dice.chance(0.2)
        ? [dice.between(1, 3), dice.between(2, 3)]
        : [dice.pick([2, 3, 3, 4, 4, 9, 37])];
    const isRow = shape.length === 1;
    const typed = TYPED_ARRAYS[type === "whole" ? type : "real"];
    const value = dice.choose([
        [shape[0] < 9 && 4, () => listLiteral(scope, type, shape)],
        [isRow && 1, () => tree("other", `Array(${shape}).fill(#0)`, [expression(scope, type, 1)])],
        [
            isRow && 1,
            () => tree("other", `Array.from({length: ${shape}}, () => #0)`, [expression(scope, type, 1)]),
        ],
        [isRow && !isRecord(type) && 1, () => tree("other", `new ${dice.pick(typed)}(${shape})`)],
    ]);
    scope.lists.push({ name, type, shape, isMutable: true, isTyped: value.template.startsWith("new") });
    return statement(`let ${name} = #0;`, [value], { declares: [name] });
}

/** @param {List} a @param {List} b */
const isAlike = (a, b) => a.type === b.type && `${a.shape}` === `${b.shape}` && !a.isTyped && !b.isTyped;

/** A second name for a local array, for a row of it, or for one of two. @param {Scope} scope */
export function declareAlias(scope) {
    const name = newName(scope, "t");
    const first = recent(scope, scope.lists);
    const second = scope.lists.find((other) => other !== first && other.isMutable && isAlike(first, other));
    const declares = [name];
    if (first.shape.length > 1 && scope.dice.chance(0.7)) {
        const row = subscriptOf(scope, first, 0, 1);
        const checked = `let ${name} = ${first.name}[$.slot(#0, ${first.shape[0]})];`;
        scope.lists.push({ ...first, name, shape: first.shape.slice(1) });
        return statement(`let ${name} = ${first.name}[#0];`, [row], { checked, declares });
    }
    const choice = second && first.isMutable ? [condition(scope, 1)] : [];
    const value = choice.length > 0 ? `(#0) ? ${first.name} : ${second?.name}` : first.name;
    scope.lists.push({ ...first, name });
    return statement(`let ${name} = ${value};`, choice, { declares });
}

/**
 * Points a local array's name at a new array or at another, or swaps two.
 * @param {Scope} scope @param {List} target
 */
function rebind(scope, target) {
    const { dice } = scope;
    const others = scope.lists.filter(
        (other) => other !== target && other.isMutable && isAlike(target, other),
    );
    const [name, other] = [target.name, dice.pick(others)?.name];
    const fresh = () => listLiteral(scope, target.type, target.shape);
    return dice.choose([
        [2, () => statement(`${name} = #0;`, [fresh()])],
        [others.length > 0 && 2, () => statement(`${other} = ${name}; ${name} = #0;`, [fresh()])],
        [others.length > 0 && 2, () => statement(`${name} = ${other};`)],
        [others.length > 0 && 1, () => statement(`[${name}, ${other}] = [${other}, ${name}];`)],
    ]);
}

/** @param {Scope} scope @param {import("./scope.mjs").View} view */
function declareView(scope, view) {
    const name = newName(scope, "w");
    const row = subscriptOf(scope, view, 0, 1);
    scope.views.push({ name, type: view.type, shape: view.shape.slice(1), axes: view.axes?.slice(1) });
    const checked = `const ${name} = $.view(${view.name}, #0);`;
    return statement(`const ${name} = ${view.name}[#0];`, [row], { checked, declares: [name] });
}

/** Assigns two variables at once. @param {Scope} scope */
function destructuring(scope) {
    const targets = scope.dice.shuffled(scope.variables.filter((variable) => variable.isMutable)).slice(0, 2);
    const values = targets.map((target) => expression(scope, target.type, 1));
    return statement(`[${targets.map((target) => target.name).join(", ")}] = [${slots(values)}];`, values);
}

/** @param {Scope} scope @param {number} depth */
const body = (scope, depth) => block(statements(inner(scope), scope.dice.between(1, 3), depth - 1));

/** @param {Scope} scope @param {number} depth */
function branch(scope, depth) {
    const parts = [condition(scope, 2), body(scope, depth)];
    if (scope.dice.chance(0.5)) return statement("if (#0) #1", parts);
    return statement("if (#0) #1 else #2", [...parts, body(scope, depth)]);
}

/** @param {Scope} outer @param {number} depth */
function switchStatement(outer, depth) {
    const { dice } = outer;
    const scope = inner(outer, { jumps: [...outer.jumps, "break"] });
    const cases = dice
        .shuffled(["case 0", "case 1", "case 2", "case -1", "default"])
        .slice(0, dice.between(2, 4));
    const lines = cases.map((name, i) => `${name}: #${i + 1}${dice.chance(0.7) ? " break;" : ""}`);
    const subject = binary("whole", expression(outer, "whole", 2), "%", whole(4));
    return statement(`switch (#0) {\n${lines.join("\n")}\n}`, [
        subject,
        ...cases.map(() => body(scope, depth - 1)),
    ]);
}

/** @param {Scope} outer @param {number} depth */
function labelledBlock(outer, depth) {
    const label = newName(outer, "l");
    const scope = inner(outer, { jumps: [...outer.jumps, `break ${label}`] });
    return statement(`${label}: #0`, [body(scope, depth)], { declares: [label] });
}

/** @param {Scope} scope */
function jump(scope) {
    const test = condition(scope, 2);
    if (scope.jumps.length > 0 && scope.dice.chance(0.8))
        return statement(`if (#0) ${scope.dice.pick(scope.jumps)};`, [test]);
    return statement("if (#0) return #1;", [test, scope.result(scope)]);
}

/**
 * Adds a parameter to a helper's scope. Returns its name, and a maker of its arguments.
 * @param {Scope} scope @param {boolean} isLast @returns {[string, (caller: Scope) => Tree]}
 */
function addParameter(scope, isLast) {
    const { dice } = scope;
    const name = newName(scope, "p");
    const kind = dice.pick(["number", "number", "number", "number", "list", "view"]);
    const type = kind === "number" ? anyType(scope) : elementType(scope);
    if (kind === "number") {
        scope.variables.push({ name, type, isMutable: true });
        return [name, (caller) => expression(caller, type, 1)];
    }
    const own = { name, type, shape: [dice.between(3, 4)], isMutable: true };
    if (kind === "view" && type !== "body") {
        scope.views.push({ name, type, shape: own.shape });
        return [name, (caller) => tree("other", newArray(caller, type, own.shape).name)];
    }
    scope.lists.push(own);
    if (isLast && dice.chance(0.5))
        return [`...${name}`, (caller) => tree("other", "...#0", [listLiteral(caller, type, own.shape)])];
    return [
        name,
        (caller) => {
            const held = caller.lists.filter((other) => other.isMutable && isAlike(own, other));
            return held.length > 0
                ? tree("other", dice.pick(held).name)
                : listLiteral(caller, type, own.shape);
        },
    ];
}

/** A function, which sees and may change whatever `outer` has. @param {Scope} outer @param {number} depth */
export function declareHelper(outer, depth) {
    const { dice } = outer;
    const name = newName(outer, "f");
    const type = anyType(outer);
    const result = (/** @type {Scope} */ scope) => expression(scope, type, 2);
    const scope = inner(outer, {
        jumps: [],
        result,
        iterations: Math.min(outer.iterations, 6),
        helpers: outer.helpers.slice(-1),
    });
    const count = dice.between(0, 3);
    const parameters = times(count, (index) => addParameter(scope, index === count - 1));
    const names = parameters.map(([parameter]) => parameter);
    const last = scope.variables.find((variable) => variable.name === names.at(-1));
    const fallback = last && !isRecord(last.type) && dice.chance(0.25) ? [constant(outer, last.type)] : [];
    const head = `(${names.join(", ")}${fallback.length > 0 ? " = #1" : ""})`;
    const lines = statements(scope, dice.between(0, outer.draft.isNumeric ? 1 : 3), depth);
    const template = dice.pick([
        `function ${name}${head} #0`,
        `const ${name} = ${head} => #0;`,
        `const ${name} = function ${head} #0;`,
    ]);
    const parts = [block([...lines, finalReturn(scope)]), ...fallback];
    outer.helpers.push({
        name,
        type,
        parameters: parameters.map(([, make]) => make),
        required: names.length - fallback.length,
    });
    return statement(template, parts, {
        checked: `const ${name} = $.helper("${name}", ${head} => #0);`,
        declares: [name, ...names.map((parameter) => parameter.replace("...", ""))],
    });
}

/** It is not a "statement", so that shrinking keeps it. @param {Scope} scope */
export const finalReturn = (scope) => tree("other", "return #0;", [scope.result(scope)]);

/** @param {Scope} scope @param {number} depth @returns {Tree | Tree[]} */
function anyStatement(scope, depth) {
    const { dice, draft } = scope;
    const hasRows = draft.hasMethods && rowsOf(scope).length > 0;
    const small = scope.lists.filter((local) => local.isMutable && !local.isTyped && local.shape[0] < 9);
    const nests = Number(depth > 0);
    const tables = visibleViews(scope).filter((view) => view.shape.length > 1);
    /** @type {[number | false, () => Tree | Tree[]][]} */
    const choices = [
        [3, () => declareVariable(scope)],
        [7, () => statement("#0;", [assignment(scope, anyType(scope), dice.between(2, 3))])],
        [1, () => declareList(scope)],
        [scope.lists.length > 0 && 0.8, () => declareAlias(scope)],
        [small.length > 0 && 2, () => rebind(scope, recent(scope, small))],
        [tables.length > 0 && 0.5, () => declareView(scope, recent(scope, tables))],
        [scope.variables.some((variable) => variable.isMutable) && 0.4, () => destructuring(scope)],
        [
            scope.helpers.length > 0 && 0.7,
            () => statement("#0;", [helperCall(scope, recent(scope, scope.helpers))]),
        ],
        [scope.jumps.length > 0 ? 2.5 : 0.7, () => jump(scope)],
        [draft.hasRecords && 0.5, () => declareMembers(scope)],
        [hasRows && 2, () => declareCopy(scope, elementType(scope))],
        [hasRows && 2, () => methodStatement(scope, anyType(scope))],
        [draft.scatters.length > 0 && 3, () => scatterUpdate(scope, dice.pick(draft.scatters))],
        [0.3, () => assertion(scope)],
        [3 * nests, () => branch(scope, depth)],
        [3 * nests, () => anyLoop(scope, depth)],
        [0.5 * nests, () => accumulation(scope)],
        [0.7 * nests, () => switchStatement(scope, depth)],
        [0.3 * nests, () => labelledBlock(scope, depth)],
        [0.7 * nests, () => declareHelper(scope, depth - 1)],
    ];
    return dice.choose(choices);
}

/** @param {Scope} scope @param {number} count @param {number} depth @returns {Tree[]} */
export const statements = (scope, count, depth) => times(count, () => anyStatement(scope, depth)).flat();
