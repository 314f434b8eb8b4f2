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
  const { input, sample } = report.baseline;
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
  byId("baseline").textContent = `${counted(comparison.lines.length, "line")} since ${input}${comparison.is_new ? ", which lacks this function" : ""}${sample ? `, with dynamic sizes at the ${sample}` : ""}`;
  const gone = report.baseline.functions.filter((it) => it.function === null).map((it) => `@${it.name} (peak ${sumOf(it.peak.before)})`);
  byId("gone").textContent = gone.length ? `Only in the baseline: ${gone.join(", ")}` : "";
}

// The rest of the page

function fillTable(id, titles, rows, items) {
  const heading = html("tr", "", ...titles.map((title) => html("th", "", title)));
  byId(id).replaceChildren(heading, ...rows, ...more(items) ? [html("caption", "soft", more(items))] : []);
}

function showFigures({ peak, sample, allocations, copied, arenas, footprint_bytes, results_in_arguments }, comparison) {
  const figure = (title, [number, at, formula], note, change) => {
    const [known, ...dynamic] = number.split(" + "), rest = dynamic.map((term) => ` + ${term}`).join("");
    const details = [formula && html("code", "formula", formula), html("small", "", note), change && html("div", "", ...growthOf(change))];
    return html("div", "figure", html("span", "soft", at ? `${title} ${at}` : title), html("b", "", known, rest && html("span", "", rest)), ...details);
  };
  const arena = (it) => {
    const { bytes, peak_bytes, gap_bytes } = it.sample ?? it, gap = `gap ${inBytes(gap_bytes)}, ${(bytes / (peak_bytes || 1)).toFixed(3)}× its peak`;
    return figure("Arena", [inBytes(bytes), it.sample && "at the sample", formulaOf(it)], gap, arenas.length === 1 && comparison?.arena);
  };
  const footprint = [inBytes(footprint_bytes), sample && (sample.is_bounded ? "at the bounds" : "at the sample")];
  byId("figures").replaceChildren(
    figure("Peak", totalParts(peak), `${counted(peak.live.length, "buffer")} live`, comparison?.peak),
    ...arenas.map(arena),
    ...arenas.length ? [figure("Footprint", footprint, `${sample ? "known" : "static"} sizes, arenas in full`, comparison?.footprint)] : [],
    figure("Allocated", totalParts(allocations), counted(allocations.count, "allocation")),
    figure("Copied", totalParts(copied), counted(copied.count, "copy", "copies"), comparison?.copied),
    ...results_in_arguments.map((it) => figure(`Result ${it.result}`, sizeParts(it), `leaves in argument ${it.argument}`)),
  );
  const dimensions = sample?.dimensions ?? [], sizes = dimensions.map(({ name, size, bound }) => `${name} ${bound === null ? "=" : "≤"} ${size}`).join(", ");
  const isFree = dimensions.some(({ bound }) => bound === null);
  byId("sample").textContent = !sizes ? "" : isFree ? `The sample: ${sizes}. To have the worst case, give bounds with --bound-arguments.` : `The bounds: ${sizes}.`;
}

function showLive({ peak, buffers }, plot) {
  const live = [...peak.live].sort((a, b) => weightOf(buffers[b]) - weightOf(buffers[a]));
  const rows = live.slice(0, MAX_ROWS).map((number) => {
    const buffer = buffers[number], share = scaleOf(buffer) && html("span", `share ${buffer.home}`);
    if (share) share.style.width = `${100 * scaleOf(buffer) / scaleOf(peak)}%`;
    const cells = [homeOf(buffer), stacked(sizeParts(buffer)), share, typeOf(buffer), placeOf(buffer.source)];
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
    const known = copies.filter((it) => scaleOf(it) !== null), dynamic = known.filter((it) => it.dynamic), others = copies.length - known.length;
    const at = !dynamic.length ? "" : dynamic.every(isBounded) ? " at the bounds" : " at the sample";
    const size = !known.length ? "dynamic size" : inBytes(known.reduce((sum, it) => sum + scaleOf(it), 0)) + at + (others ? ` + ${others} dynamic` : "");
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

// Where a function has a sample, its peak and footprint are shown there.
for (const account of report.functions.filter((it) => it.sample)) {
  Object.assign(account, { peak: account.sample.peak, footprint_bytes: account.sample.footprint_bytes });
}
const order = [...report.functions.keys()].sort((a, b) => report.functions[b].footprint_bytes - report.functions[a].footprint_bytes);
for (const number of order) {
  const { name, peak } = report.functions[number];
  byId("functions").add(new Option(`@${name}: ${totalParts(peak)[0]}`, number));
}
byId("input").textContent = report.input;
byId("functions").hidden = order.length < 2;
byId("functions").onchange = (event) => show(event.target.value);
if (order.length) show(order[0]);
else byId("report").replaceChildren("The program has no function with a body.");
