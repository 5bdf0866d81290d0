/**
 * A kernel as a tree of templates. It prints twice: as the source that gpucl is given, and as JavaScript in
 * which `$` (see cell.mjs) applies the dialect's departures.
 *
 * In a template, #n is child n in a place that takes any expression but a comma. An operand is @n, which
 * is bracketed unless it binds more tightly than the node, or <@n for the left one, which may bind as tightly.
 *
 * A "whole" expression is whole by the dialect's rules. A "real" one may be, but need not. Pairs and bodies
 * are records.
 * @typedef {"whole" | "real" | "bool" | "pair" | "body"} ValueType
 * @typedef {object} Tree
 * @property {ValueType | "statement" | "block" | "other"} type
 * @property {string} template
 * @property {Tree[]} children
 * @property {string} [checked] the template for evaluation, if it differs
 * @property {number} [level] precedence; by default the tightest
 * @property {string[]} [declares]
 */

export const COMMA = 0;
export const ASSIGNMENT = 1;
export const CONDITIONAL = 2;
export const UNARY = 13;
const TIGHTEST = 14;

const BINARY_LEVELS = ["||", "&&", "|", "^", "&", "== != === !==", "< <= > >=", "<< >> >>>", "+ -", "* / %"];

/** @param {string} operator */
export const levelOf = (operator) =>
    CONDITIONAL + 1 + BINARY_LEVELS.findIndex((row) => row.split(" ").includes(operator));

/**
 * @param {Tree["type"]} type @param {string} template @param {Tree[]} children @param {Partial<Tree>} more
 * @returns {Tree}
 */
export const tree = (type, template, children = [], more = {}) => ({ type, template, children, ...more });

/** @param {string} template @param {Tree[]} children @param {Partial<Tree>} more */
export const statement = (template, children = [], more = {}) => tree("statement", template, children, more);

/** @param {Tree[]} statements */
export const block = (statements) => tree("block", "", statements);

/** @param {ValueType} type @param {number} value */
export const literal = (type, value) => tree(type, String(value), [], value < 0 ? { level: UNARY } : {});

/** @param {number} value */
export const whole = (value) => literal("whole", value);

/** @param {ValueType} type @param {Tree} left @param {string} operator @param {Tree} right */
export const binary = (type, left, operator, right) =>
    tree(type, `<@0 ${operator} @1`, [left, right], { level: levelOf(operator) });

/** @param {ValueType} type @param {Tree} condition @param {Tree} yes @param {Tree} no */
export const conditional = (type, condition, yes, no) =>
    tree(type, "@0 ? #1 : #2", [condition, yes, no], { level: CONDITIONAL });

/** @param {unknown[]} items */
export const slots = (items) => items.map((_, index) => `#${index}`).join(", ");

/** @param {Tree["type"]} type @param {string} name @param {Tree[]} operands */
export const call = (type, name, ...operands) => tree(type, `${name}(${slots(operands)})`, operands);

/** @param {Tree[]} items */
export const list = (items) => tree("other", `[${slots(items)}]`, items);

/** Marks a value as flowing where a real may. @param {Tree} value */
export const asReal = (value) =>
    value.type === "real" ? value : tree("real", "<@0", [value], { level: value.level });

/** @param {Tree} node @param {boolean} isChecked @returns {string} */
export function print(node, isChecked) {
    if (node.type === "block") {
        const lines = node.children.map((child) => `\n${print(child, isChecked)}`).join("");
        return `{${lines.replaceAll("\n", "\n    ")}\n}`;
    }
    const template = (isChecked && node.checked) || node.template;
    const level = node.level ?? TIGHTEST;
    const text = template.replace(/(#|<@|@)(\d+)/g, (_, slot, index) => {
        const child = node.children[index];
        const loosest = slot === "#" ? ASSIGNMENT : slot === "@" ? level + 1 : level;
        const inner = print(child, isChecked);
        return (child.level ?? TIGHTEST) < loosest ? `(${inner})` : inner;
    });
    return isChecked && node.type === "real" ? `$.real((${text}))` : text;
}

/** The node and all below it, parents first. @param {Tree} node @returns {Tree[]} */
export const descendants = (node) => [node, ...node.children.flatMap(descendants)];
