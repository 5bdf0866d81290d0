/**
 * Whole kernels, with their settings, inputs and outputs.
 * @import {Aim} from "./aims.mjs"
 * @import {Input} from "./inputs.mjs"
 * @import {Output} from "./outputs.mjs"
 * @import {Scope, Settings} from "./scope.mjs"
 * @import {Tree} from "./tree.mjs"
 *
 * @typedef {object} Kernel
 * @property {number} seed
 * @property {Settings} settings
 * @property {Tree} root two blocks: what stands before the kernel, and its body
 * @property {Input[]} inputs
 * @property {Output[]} outputs
 * @property {number} runs
 * @property {string} [mark] of the transform that it aims at
 */
import { Dice, product, times } from "./dice.mjs";
import { scatterUpdate } from "./effects.mjs";
import { constant, expression } from "./expressions.mjs";
import { MOST_RUNS, anyBounds } from "./inputs.mjs";
import { accumulation } from "./loops.mjs";
import { anyScatters, helperOutputs, newOutput, returnedOutputs } from "./outputs.mjs";
import { listElement } from "./reads.mjs";
import { contents } from "./records.mjs";
import { inner, newName } from "./scope.mjs";
import {
    declareAlias,
    declareHelper,
    declareList,
    declareVariable,
    finalReturn,
    statements,
} from "./statements.mjs";
import { asReal, binary, block, list, print, statement, tree, whole } from "./tree.mjs";

/** Loop iterations over all cells: as many as node evaluates in a few milliseconds. */
const ITERATIONS = { general: 4000, numeric: 100000 };

/** @param {Dice} dice @param {boolean} isNumeric @returns {number[]} */
function anyExtent(dice, isNumeric) {
    const tile = () => dice.pick([16, 32, 64, 128]) + dice.pick([-1, 0, 1, 3, 7]);
    return dice.choose([
        [2, () => [dice.between(1, 9)]],
        [3, () => [dice.between(17, 150)]],
        [3, () => [dice.between(1, 70), dice.between(1, 7)]],
        [1, () => [dice.between(1, 37), dice.between(1, 4), dice.between(1, 3)]],
        [isNumeric ? 2 : 0.3, () => [dice.between(250, 5000)]],
        [isNumeric ? 9 : 0.3, () => [tile(), tile()]],
        [isNumeric && 2, () => [dice.between(130, 600), dice.between(9, 30)]],
        [isNumeric && 1, () => [dice.between(1, 5), dice.between(30, 300)]],
        [isNumeric && 2, () => [tile(), dice.between(5, 35), dice.between(2, 5)]],
    ]);
}

/** @param {Dice} dice @param {boolean} isNumeric @returns {Settings} */
function anySettings(dice, isNumeric) {
    const precision = dice.chance(isNumeric ? 0.35 : 0.6) ? "double" : "single";
    const isStrict = dice.chance(isNumeric ? 0.3 : precision === "double" ? 0.9 : 0.6);
    return {
        extent: anyExtent(dice, isNumeric),
        precision,
        math: isStrict ? "strict" : "standard",
        bounds: dice.chance(0.25) ? ["error"] : anyBounds(dice, true),
        maxIterations: dice.chance(0.05) ? dice.pick([0, 3, 8, 100]) : -1,
    };
}

/**
 * A sum of the latest variables and more, so that little of the kernel is dead.
 * @param {Scope} scope @param {"whole" | "real"} type
 */
function summary(scope, type) {
    const { dice, draft } = scope;
    const named = scope.variables.slice(-5).map((variable) => tree(variable.type, variable.name));
    const elements = scope.lists
        .filter((local) => local.isMutable)
        .map((local) => listElement(scope, local, 0));
    const terms = [...named, ...elements]
        .flatMap(contents)
        .filter(() => dice.chance(0.85))
        .map((value) => {
            if (value.type === type) return value;
            if (value.type === "bool") return binary("whole", value, "|", whole(0));
            if (type === "whole") return binary("whole", binary("real", value, "*", whole(4)), "|", whole(0));
            return asReal(draft.isExact ? binary("whole", value, "%", whole(251)) : value);
        });
    const first = expression(scope, type, terms.length > 0 ? dice.between(0, 2) : dice.between(2, 4));
    // One NaN or huge term would hide the rest from a sum.
    const operators = type === "whole" && draft.wildness > 0 ? ["+", "^"] : ["+", "-"];
    return terms.reduce((a, b) => binary(type, a, dice.pick(operators), b), first);
}

/** @param {Scope} scope */
function declareTable(scope) {
    const name = newName(scope, "t");
    const type = scope.dice.pick(/** @type {const} */ (["whole", "real"]));
    const shape = [scope.dice.between(2, 9)];
    scope.lists.push({ name, type, shape, isMutable: false });
    return statement(`const ${name} = #0;`, [list(times(shape[0], () => constant(scope, type)))], {
        declares: [name],
    });
}

/** Leaves the edges early, so that their neighbours may be read unguarded. @param {Scope} scope */
function skipEdges(scope) {
    const skipped = scope.axes.filter((axis) => axis.high >= 4);
    if (skipped.length === 0) return [];
    const tests = skipped.map(({ name }) => `${name} < 1 || ${name} >= this.output.${name.at(-1)} - 1`);
    const exit = statement(`if (${tests.join(" || ")}) return #0;`, [scope.result(scope)]);
    scope.axes = scope.axes.map((axis) =>
        skipped.includes(axis) ? { ...axis, low: 1, high: axis.high - 1 } : axis,
    );
    return [exit];
}

/** @param {Scope} scope */
function numericBody(scope) {
    const { dice } = scope;
    const loopCount = dice.pick([0, 0, 1, 1, 1, 1, 2]);
    return [
        ...(dice.chance(0.15) ? skipEdges(scope) : []),
        ...times(dice.between(0, loopCount > 0 ? 1 : 3), () => declareVariable(scope, "real")),
        ...times(loopCount, () => accumulation(scope)).flat(),
        ...statements(scope, Number(dice.chance(0.15)), 1),
    ];
}

/** @param {Scope} scope */
const generalBody = (scope) => [
    declareVariable(scope, "whole"),
    declareVariable(scope, "real"),
    ...(scope.draft.hasRecords ? [declareVariable(scope, "pair"), declareVariable(scope, "body")] : []),
    ...(scope.dice.chance(scope.draft.hasMethods ? 0.8 : 0.2)
        ? [declareList(scope), declareAlias(scope)]
        : []),
    ...statements(scope, scope.dice.between(1, 6), scope.dice.between(1, 3)),
];

/**
 * What the kernel returns for these outputs.
 * @param {Scope} top @param {Scope} scope @param {Output[]} outputs
 */
function returnedValue(top, scope, outputs) {
    const values = outputs.map(({ element, width }) => {
        const make = () => (element.startsWith("complex") ? expression(scope, "pair", 2) : top.result(scope));
        return width ? list(times(width, make)) : make();
    });
    if (outputs.length === 0) return tree("other", "");
    if (outputs[0].key === "result") return values[0];
    return tree("other", `{${outputs.map(({ key }, i) => `${key}: #${i}`).join(", ")}}`, values);
}

/** @param {Dice} dice @param {Aim} [aim] @returns {Scope} */
function topScope(dice, aim) {
    const isNumeric = dice.chance(aim ? 1 : 0.4);
    const settings = {
        ...anySettings(dice, isNumeric),
        ...(aim && { extent: aim.extent(dice), maxIterations: -1 }),
    };
    const type = dice.chance(isNumeric ? 0.85 : 0.5) ? "real" : "whole";
    const draft = {
        settings,
        inputs: [],
        scatters: aim ? [] : anyScatters(dice, settings),
        nameCount: 0,
        isNumeric,
        isExact: settings.precision === "single" || settings.math === "standard",
        hasRecords: !isNumeric && dice.chance(0.4),
        hasMethods: !isNumeric && dice.chance(0.4),
        wildness: dice.pick(isNumeric ? [0, 0, 0, 0.05] : [0, 0.05, 0.15, 0.4]),
        carelessness: dice.chance(0.08) ? 0.3 : 0,
    };
    const axes = settings.extent.map((extent, i) => ({
        name: `this.thread.${"xyz"[i]}`,
        low: 0,
        high: extent - 1,
    }));
    const iterations = Math.min(
        5000,
        ITERATIONS[isNumeric ? "numeric" : "general"] / product(settings.extent),
    );
    const nothing = { variables: [], lists: [], views: [], helpers: [], jumps: [] };
    return {
        dice,
        draft,
        axes,
        iterations,
        seesArguments: false,
        result: (scope) => summary(scope, type),
        ...nothing,
    };
}

/** @param {number} seed @returns {Kernel} */
export function generate(seed) {
    const dice = new Dice(seed);
    const top = topScope(dice);
    const { settings, inputs, isNumeric, scatters } = top.draft;
    const before = [
        ...times(Number(dice.chance(0.15)), () => declareTable(top)),
        ...times(dice.pick([0, 0, 0, 1, 1, 2]), () => declareHelper(top, isNumeric ? 0 : 2)),
    ];
    const isReduced = dice.chance(0.2);
    const returned = returnedOutputs(top, isReduced);
    const scope = inner(top, { seesArguments: true, result: (at) => returnedValue(top, at, returned) });
    const body = [
        ...(isNumeric ? numericBody(scope) : generalBody(scope)),
        ...scatters.map((scatter) => scatterUpdate(scope, scatter)),
        finalReturn(scope),
    ];
    const root = tree("other", "", [block(before), block(body)]);
    const outputs = [...returned, ...scatters, ...helperOutputs(top, isReduced && returned.length > 0)];
    return { seed, settings, root, inputs, outputs, runs: dice.chance(0.1) ? MOST_RUNS : 1 };
}

/** @param {number} seed @param {Aim} aim @returns {Kernel} */
export function generateAimed(seed, aim) {
    const top = topScope(new Dice(seed), aim);
    const { settings, inputs } = top.draft;
    const root = tree("other", "", [block([]), block(aim.body(inner(top, { seesArguments: true })))]);
    const result = newOutput(top, "result", "returned", false, top.dice.chance(0.2));
    if (aim.isReduced) result.reduction = top.dice.pick(["sum", "min", "max"]);
    return {
        seed,
        settings,
        root,
        inputs,
        outputs: [{ ...result, width: aim.width ?? 0 }],
        runs: 1,
        mark: aim.mark,
    };
}

/**
 * The kernel's text, and the inputs and outputs that it still names.
 * @param {Kernel} kernel @param {boolean} isChecked
 */
export function spell(kernel, isChecked) {
    const [before, body] = kernel.root.children;
    const names = new Set(`${print(before, false)}${print(body, false)}`.match(/\b[a-z]\d+\b/g));
    const inputs = kernel.inputs.filter((input) => names.has(input.key));
    const outputs = kernel.outputs.filter(({ key, source }) => source !== "helper" || names.has(key));
    const parameters = inputs.filter((input) => input.name === input.key).map((input) => input.key);
    const helpers = before.children.map((child) => `${print(child, isChecked)}\n`).join("");
    const aim = kernel.mark ? `// aim: ${kernel.mark}\n` : "";
    const text = `${aim}${helpers}${isChecked ? "return " : ""}function (${parameters.join(", ")}) ${print(body, isChecked)}\n`;
    return { text, names, inputs, outputs };
}
