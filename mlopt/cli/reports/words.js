"use strict";
// What the plot and the sections share. Text from the program only ever becomes text nodes, never markup.

const report = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const MAX_ROWS = 200;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter((child) => child));
  return node;
}
const html = (tag, classes, ...children) => filled(document.createElement(tag), classes ? { class: classes } : {}, children);
const svg = (tag, attributes, ...children) => filled(document.createElementNS(byId("plot").namespaceURI, tag), attributes, children);
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);

// Words

const counted = (number, one, many = one + "s") => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

function inBytes(number) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(number, 1)) / 10), units.length - 1);
  return `${(number / 1024 ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}
const scaleOf = (amount) => amount.bytes_at_sample ?? amount.bytes; // Null if it cannot be drawn to scale.
const weightOf = (amount) => scaleOf(amount) ?? amount.dynamic.factor;
const isBounded = (amount) => (amount.bytes_at_bounds ?? null) !== null;
const formulaOf = ({ formula }) => formula && `${/ [+-] /.test(formula) ? `(${formula})` : formula}\u00a0B`.replaceAll(" * ", "·");

// A size is a number, and for a dynamic one, where that holds and the formula.
function sizeParts(amount) {
  const { dynamic, depends_on_data } = amount;
  if (!dynamic) return [inBytes(amount.bytes)];
  if (scaleOf(amount) === null) return [`dynamic: ${"? × ".repeat(dynamic.unknowns)}${inBytes(dynamic.factor)}`, depends_on_data && "depends on data"];
  return [inBytes(scaleOf(amount)), isBounded(amount) ? "at the bounds" : "at the sample", formulaOf(amount)];
}

function totalParts(total) {
  const { bytes, num_dynamic, num_without_formula, formula } = total, others = formula ? num_without_formula : num_dynamic;
  const sum = [(bytes || !num_dynamic) && inBytes(bytes), formulaOf(total), others && `${others} dynamic`].filter(Boolean).join(" + ");
  if (!num_dynamic || (scaleOf(total) === bytes && !isBounded(total))) return [sum];
  return [inBytes(scaleOf(total)), isBounded(total) ? "at the bounds" : "at the sample", (formula || num_without_formula) && sum];
}
const inWords = ([number, at, formula]) => [number, at].filter(Boolean).join(" ") + (formula ? ` (${formula})` : "");
const sizeOf = (amount) => inWords(sizeParts(amount));
const stacked = ([number, at, formula]) => html("div", "size", number, at && html("span", "soft", ` ${at}`), formula && html("code", "formula", formula));
const phrases = (...pairs) => pairs.filter(([, fact]) => fact).map((pair) => pair.join(" ")).join(", ");
const placeOf = (source, callers = source?.call_site) => !source ? "made by a pass"
  : phrases(["line", source.line], ["from", source.origin], ["called from", callers], ["in layer", source.layer]);
const quoted = (source, role = "") =>
  html("div", "", html("span", "soft", `${role} ${placeOf(source, source?.callers.join(" ← "))}`), source && html("pre", "", source.text));
const homeOf = (buffer) => html("span", `home ${buffer.home}`, buffer.offset === null ? buffer.home : `arena +${buffer.offset.toLocaleString("en")}`);
const typeOf = (buffer) => html("code", "", buffer.type ?? "all that the called function holds");
const more = (items) => items.length > MAX_ROWS && `and ${(items.length - MAX_ROWS).toLocaleString("en")} more, which a .json report lists`;
