"use strict";
// Text from the program only ever becomes text nodes, never markup.

const report = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const MAX_ROWS = 200;
const LEFT = 72, RIGHT = 8, HEADING = 24, CURVE = 56, BANDS = 300, MIN_BAND = 28, ROW = 9;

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
const sizeOf = ({ bytes, dynamic }) => dynamic ? `dynamic: ${"? × ".repeat(dynamic.unknowns)}${inBytes(dynamic.factor)}` : inBytes(bytes);
const weightOf = ({ bytes, dynamic }) => dynamic ? dynamic.factor : bytes;
const totalOf = ({ bytes, num_dynamic }) => [(bytes || !num_dynamic) && inBytes(bytes), num_dynamic && `${num_dynamic} dynamic`].filter(Boolean).join(" + ");
const phrases = (...pairs) => pairs.filter(([, fact]) => fact).map((pair) => pair.join(" ")).join(", ");
const placeOf = (source, callers = source?.call_site) => !source ? "made by a pass"
  : phrases(["line", source.line], ["from", source.origin], ["called from", callers], ["in layer", source.layer]);
const quoted = (source, role = "") =>
  html("div", "", html("span", "soft", `${role} ${placeOf(source, source?.callers.join(" ← "))}`), source && html("pre", "", source.text));
const homeOf = (buffer) => html("span", `home ${buffer.home}`, buffer.offset === null ? buffer.home : `arena +${buffer.offset.toLocaleString("en")}`);
const typeOf = (buffer) => html("code", "", buffer.type ?? "all that the called function holds");
const more = (items) => items.length > MAX_ROWS && `and ${(items.length - MAX_ROWS).toLocaleString("en")} more, which a .json report lists`;

// The plot

class Plot {
  constructor(account, layout) {
    Object.assign(this, { account, layout, live: new Set(account.peak.live), shapes: new Map() });
    // One step for each time at which a buffer begins or ends.
    const times = [...new Set(account.buffers.flatMap(({ first, last }) => [first, last + 1]))].sort((a, b) => a - b);
    this.steps = new Map(times.map((time, step) => [time, step]));
    this.window = this.whole = [0, Math.max(times.length - 1, 1)];
    this.chosen = [...this.live].sort((a, b) => weightOf(account.buffers[b]) - weightOf(account.buffers[a]))[0];
  }

  x(step) {
    const [start, stop] = this.window;
    return LEFT + Math.min(Math.max((step - start) / (stop - start), 0), 1) * (this.width - LEFT - RIGHT);
  }

  bands() {
    const { buffers, arenas } = this.account;
    const band = (title, belongs, extent, isRows = false) => {
      const members = [...buffers.keys()].filter((number) => belongs(buffers[number]));
      extent ??= largest(members.map((number) => this.layout[number] + (buffers[number].bytes ?? 1)));
      return { title, members, extent: Math.max(extent, 1), isRows };
    };
    return [
      ...arenas.map((arena, number) => band(`Arena${arenas.length > 1 ? ` ${number}` : ""}, by offset`, (it) => it.arena === number, arena.bytes)),
      band("Outside any arena, packed for this picture", (it) => it.arena === null && !it.dynamic),
      band("Dynamic sizes, not to scale", (it) => it.dynamic, null, true),
    ].filter(({ members }) => members.length);
  }

  draw() {
    const plot = byId("plot"), bands = this.bands();
    const scale = BANDS / bands.reduce((sum, band) => sum + (band.isRows ? 0 : band.extent), 0);
    this.width = Math.max(plot.getBoundingClientRect().width, 320);
    plot.replaceChildren();
    let y = this.drawCurve(HEADING);
    for (const band of bands) {
      const height = band.isRows ? Math.min(band.extent * ROW, BANDS) : band.extent * scale;
      y = this.drawBand(band, y + HEADING, Math.max(height, MIN_BAND));
    }
    const step = this.steps.get(this.account.peak.time);
    if (this.live.size && step >= this.window[0] && step < this.window[1]) {
      const x = this.x(step + 0.5), isLate = x > this.width / 2;
      plot.append(
        svg("line", { class: "peak", x1: x, x2: x, y1: HEADING, y2: y + 18 }),
        svg("text", { class: "peak", x: x + (isLate ? -6 : 6), y: y + 16, "text-anchor": isLate ? "end" : "start" }, `peak, at ${this.account.peak.op}`),
      );
    }
    plot.append(svg("text", { x: LEFT - 8, y: y + 16, "text-anchor": "end" }, "time →"));
    plot.setAttribute("height", y + 22);
    this.choose(this.chosen);
  }

  drawFrame(title, top, height, extent) {
    const plot = byId("plot"), ticks = !extent ? [] : height > 120 ? [0, 0.25, 0.5, 0.75, 1] : [0, 1];
    plot.append(
      svg("text", { class: "title", x: LEFT, y: top - 7 }, title),
      svg("rect", { class: "band", x: LEFT, y: top, width: this.width - LEFT - RIGHT, height }),
    );
    for (const tick of ticks) {
      const y = top + height * (1 - tick);
      plot.append(
        svg("line", { class: "rule", x1: LEFT - 4, x2: this.width - RIGHT, y1: y, y2: y }),
        svg("text", { x: LEFT - 8, y: y + 4, "text-anchor": "end" }, inBytes(extent * tick)),
      );
    }
  }

  drawCurve(top) {
    const changes = new Array(this.steps.size).fill(0), bottom = top + CURVE, peak = this.account.peak.bytes;
    for (const { first, last, bytes } of this.account.buffers) {
      changes[this.steps.get(first)] += bytes ?? 0;
      changes[this.steps.get(last + 1)] -= bytes ?? 0;
    }
    let live = 0;
    const stairs = changes.map((change, step) => `H${this.x(step)}V${bottom - CURVE * (live += change) / (peak || 1)}`);
    this.drawFrame("Live bytes of static size", top, CURVE, peak);
    byId("plot").append(svg("path", { class: "curve", d: `M${LEFT},${bottom}${stairs.join("")}Z` }));
    return bottom;
  }

  drawBand({ title, members, extent, isRows }, top, height) {
    this.drawFrame(title, top, height, isRows ? 0 : extent);
    for (const number of members) {
      const buffer = this.account.buffers[number];
      const left = this.x(this.steps.get(buffer.first)), right = this.x(this.steps.get(buffer.last + 1));
      const tall = Math.max(height * (buffer.bytes ?? 1) / extent, 2);
      const shape = svg("rect", {
        class: `buffer ${buffer.home}${buffer.dynamic ? " dynamic" : ""}${this.live.has(number) ? " live" : ""}`,
        x: left, width: right - left, y: Math.max(top + height * (1 - this.layout[number] / extent) - tall, top), height: tall, rx: 1.5,
      }, svg("title", {}, `${sizeOf(buffer)}, ${placeOf(buffer.source)}`));
      shape.onpointerenter = () => this.describe(number);
      shape.onpointerleave = () => this.describe(this.chosen);
      shape.onclick = () => this.choose(number);
      this.shapes.set(number, shape);
      byId("plot").append(shape);
    }
    return top + height;
  }

  choose(number) {
    this.shapes.get(this.chosen)?.classList.remove("chosen");
    this.shapes.get(this.chosen = number)?.classList.add("chosen");
    this.describe(number);
  }

  reveal(number) {
    this.choose(number);
    byId("detail").scrollIntoView({ block: "nearest" });
  }

  describe(number) {
    const buffer = this.account.buffers[number];
    if (!buffer) return byId("detail").replaceChildren("This function has no buffers of its own.");
    const facts = [html("b", "", sizeOf(buffer)), typeOf(buffer), homeOf(buffer), html("span", "soft", buffer.note)];
    byId("detail").replaceChildren(html("div", "", ...facts), quoted(buffer.source));
  }

  zoom(window) {
    this.window = window;
    this.draw();
  }

  listen() {
    const plot = byId("plot"), brush = svg("rect", { class: "brush", height: "100%" });
    const xOf = (event) => Math.min(Math.max(event.clientX - plot.getBoundingClientRect().left, LEFT), this.width - RIGHT);
    const stepAt = (x) => this.window[0] + (x - LEFT) / (this.width - LEFT - RIGHT) * (this.window[1] - this.window[0]);
    let anchor = null;
    const dragged = (event) => anchor !== null && Math.abs(xOf(event) - anchor) > 5 && [anchor, xOf(event)].sort((a, b) => a - b);
    plot.onpointerdown = (event) => { anchor = xOf(event); };
    window.onpointermove = (event) => {
      const range = dragged(event);
      if (range) plot.append(filled(brush, { x: range[0], width: range[1] - range[0] }, []));
    };
    window.onpointerup = (event) => {
      const range = dragged(event);
      anchor = null;
      brush.remove();
      if (range) this.zoom([Math.floor(stepAt(range[0])), Math.ceil(stepAt(range[1]))]);
    };
    plot.ondblclick = () => this.zoom(this.whole);
    window.onresize = () => this.draw();
  }
}

// Changes since a baseline. A sum of amounts is a list of factors, by the number of unknowns.

function factorsOf({ bytes, dynamic }) {
  const factors = [bytes];
  for (const { factor, unknowns } of dynamic) factors[unknowns] = factor;
  return Array.from(factors, (factor) => factor ?? 0);
}
const termOf = (factor, unknowns) => "? × ".repeat(unknowns) + inBytes(Math.abs(factor));
const sumOf = (sum) => factorsOf(sum).map((factor, unknowns) => factor && termOf(factor, unknowns)).filter(Boolean).join(" + ") || "0 B";

function growthOf({ before, after }) {
  const old = factorsOf(before), now = factorsOf(after);
  const terms = (old.length > now.length ? old : now).map((_, unknowns) => (now[unknowns] ?? 0) - (old[unknowns] ?? 0));
  return terms.flatMap((term, unknowns) => term ? [html("span", term > 0 ? "grew" : "shrank", (term > 0 ? "+" : "−") + termOf(term, unknowns))] : []);
}

function showChanges(comparison, account, plot) {
  byId("comparison").hidden = !comparison;
  if (!comparison) return;
  const cell = (change) => {
    const growth = growthOf(change);
    return html("td", "", ...growth, growth.length && html("small", "", `${sumOf(change.before)} → ${sumOf(change.after)}`));
  };
  const rows = comparison.lines.slice(0, MAX_ROWS).map((line) => {
    const layers = line.layers.length > 3 ? [...line.layers.slice(0, 2), `${line.layers.length - 2} more`] : line.layers;
    const detail = layers.length ? html("small", "", `in layer ${layers.join(", ")}`) : line.label.startsWith("input line") && html("code", "soft", line.text);
    const row = html("tr", "", cell(line.peak), cell(line.buffers), cell(line.copied), html("td", "", html("div", "", line.label), detail));
    const biggest = [...line.buffer_numbers].sort((a, b) => weightOf(account.buffers[b]) - weightOf(account.buffers[a]))[0];
    if (biggest !== undefined) row.onclick = () => plot.reveal(biggest);
    return row;
  });
  fillTable("changed-lines", ["At the peak", "All buffers", "Copied", "Source"], rows, comparison.lines);
  if (!rows.length) byId("changed-lines").replaceChildren(html("caption", "", "No line grew or shrank."));
  byId("baseline").textContent = `since ${report.baseline.input}${comparison.is_new ? ", which lacks this function" : ""}`;
  const gone = report.baseline.functions.filter((it) => it.function === null).map((it) => `@${it.name} (peak ${sumOf(it.peak.before)})`);
  byId("gone").textContent = gone.length ? `Only in the baseline: ${gone.join(", ")}` : "";
}

// The rest of the page

function fillTable(id, titles, rows, items) {
  const heading = html("tr", "", ...titles.map((title) => html("th", "", title)));
  byId(id).replaceChildren(heading, ...rows, ...more(items) ? [html("caption", "soft", more(items))] : []);
}

function showFigures({ peak, allocations, copied, arenas, footprint_bytes, results_in_arguments }, comparison) {
  const figure = (title, value, note, change) => {
    const [known, dynamic] = value.split(" + ");
    const amount = html("b", "", known, dynamic && html("span", "", ` + ${dynamic}`));
    return html("div", "figure", html("span", "soft", title), amount, html("small", "", note), change && html("div", "", ...growthOf(change)));
  };
  byId("figures").replaceChildren(
    figure("Peak", totalOf(peak), `${counted(peak.live.length, "buffer")} live`, comparison?.peak),
    ...arenas.map((it) => figure("Arena", inBytes(it.bytes), `gap ${inBytes(it.gap_bytes)}, ${(it.bytes / (it.peak_bytes || 1)).toFixed(3)}× its peak`, arenas.length === 1 && comparison?.arena)),
    ...arenas.length ? [figure("Footprint", inBytes(footprint_bytes), "static sizes, arenas in full", comparison?.footprint)] : [],
    figure("Allocated", totalOf(allocations), counted(allocations.count, "allocation")),
    figure("Copied", totalOf(copied), counted(copied.count, "copy", "copies"), comparison?.copied),
    ...results_in_arguments.map((it) => figure(`Result ${it.result}`, sizeOf(it), `leaves in argument ${it.argument}`)),
  );
}

function showLive({ peak, buffers }, plot) {
  const live = [...peak.live].sort((a, b) => weightOf(buffers[b]) - weightOf(buffers[a]));
  const rows = live.slice(0, MAX_ROWS).map((number) => {
    const buffer = buffers[number], share = buffer.bytes && html("span", `share ${buffer.home}`);
    if (share) share.style.width = `${100 * buffer.bytes / peak.bytes}%`;
    const cells = [homeOf(buffer), sizeOf(buffer), share, typeOf(buffer), placeOf(buffer.source)];
    const row = html("tr", "", ...cells.map((cell) => html("td", "", cell)));
    row.onclick = () => plot.reveal(number);
    return row;
  });
  fillTable("live", ["Where", "Bytes", "Share", "Type", "Source"], rows, live);
  byId("peak-place").textContent = live.length ? `${peak.op}, ${placeOf(peak.source)}` : "";
}

function showCauses({ causes }) {
  const showCopy = (copy) => {
    const spans = Object.entries(copy.spans).map(([role, source]) => quoted(source, `${role} at`));
    const runs = copy.runs === 1 ? "" : copy.runs === null ? " on each trip of a loop" : ` over ${counted(copy.runs, "trip")}`;
    return html("div", "", html("b", "", sizeOf(copy)), " of ", typeOf(copy), runs, ...spans.length ? spans : [quoted(copy.source)]);
  };
  const showCause = ({ why, remedy, declined, copies }) => {
    const total = { bytes: copies.reduce((sum, it) => sum + it.bytes, 0), num_dynamic: copies.filter((it) => it.dynamic).length };
    const size = total.num_dynamic === copies.length ? "dynamic size" : totalOf(total);
    const summary = html("summary", "", html("b", "", `${counted(copies.length, "copy", "copies")} of ${size}: `), why);
    const advice = [["Remedy: ", remedy], ["Tried: ", declined]].map(([label, text]) => text && html("div", "", html("b", "", label), text));
    return html("details", "", summary, ...advice, ...copies.slice(0, MAX_ROWS).map(showCopy), html("div", "soft", more(copies)));
  };
  byId("causes").replaceChildren(...causes.length ? causes.map(showCause) : ["This function copies nothing."]);
}

function showFitting({ fitting }) {
  byId("fitting").hidden = !fitting;
  if (!fitting) return;
  const { before, after, is_planned, changes } = fitting, work = 100 * (after.work - before.work) / (before.work || 1);
  const sizes = `footprint from ${inBytes(before.bytes)} to ${inBytes(after.bytes)}${is_planned ? "" : ", by estimate"}`;
  byId("saving").textContent = `${sizes}; arithmetic ${work < 0 ? "" : "+"}${work.toFixed(1)}%`;
  const showChange = (it) => html("div", "", html("b", "", `${inBytes(it.bytes)}: `), it.what, quoted(it.source));
  const showKind = (kind) => {
    const members = changes.filter((it) => it.kind === kind);
    const summary = html("summary", "", html("b", "", `${counted(members.length, kind === "tiled" ? "chain" : "tensor")} ${kind}`), `, up to ${inBytes(members[0].bytes)}`);
    return html("details", "", summary, ...members.slice(0, MAX_ROWS).map(showChange), html("div", "soft", more(members)));
  };
  const kinds = [...new Set(changes.map((it) => it.kind))];
  byId("fitting-steps").replaceChildren(...kinds.length ? kinds.map(showKind) : ["Nothing was fused or tiled."]);
}

function show(number) {
  const account = report.functions[number], plot = new Plot(account, report.layouts[number]);
  byId("name").textContent = `@${account.name}`;
  document.title = `Memory of @${account.name}`;
  const comparison = report.baseline?.functions[number];
  showFigures(account, comparison);
  showChanges(comparison, account, plot);
  showLive(account, plot);
  showFitting(account);
  showCauses(account);
  plot.draw();
  plot.listen();
}

const order = [...report.functions.keys()].sort((a, b) => report.functions[b].footprint_bytes - report.functions[a].footprint_bytes);
for (const number of order) {
  const { name, peak } = report.functions[number];
  byId("functions").add(new Option(`@${name}: ${totalOf(peak)}`, number));
}
byId("input").textContent = report.input;
byId("functions").hidden = order.length < 2;
byId("functions").onchange = (event) => show(event.target.value);
if (order.length) show(order[0]);
else byId("report").replaceChildren("The program has no function with a body.");
