// Buffers over time and address.

const LEFT = 72, RIGHT = 8, HEADING = 24, CURVE = 56, BANDS = 300, MIN_BAND = 28, ROW = 9;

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
      extent ??= largest(members.map((number) => this.layout[number] + (scaleOf(buffers[number]) ?? 1)));
      return { title, members, extent: Math.max(extent, 1), isRows };
    };
    return [
      ...arenas.map((arena, number) => band(`Arena${arenas.length > 1 ? ` ${number}` : ""}, by offset`, (it) => it.arena === number, (arena.sample ?? arena).bytes)),
      band("Outside any arena, packed for this picture", (it) => it.arena === null && scaleOf(it) !== null),
      band("Sizes that only the run can tell, not to scale", (it) => scaleOf(it) === null, null, true),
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
    const changes = new Array(this.steps.size).fill(0), bottom = top + CURVE, peak = scaleOf(this.account.peak);
    for (const buffer of this.account.buffers) {
      changes[this.steps.get(buffer.first)] += scaleOf(buffer) ?? 0;
      changes[this.steps.get(buffer.last + 1)] -= scaleOf(buffer) ?? 0;
    }
    let live = 0;
    const stairs = changes.map((change, step) => `H${this.x(step)}V${bottom - CURVE * (live += change) / (peak || 1)}`);
    this.drawFrame(`Live bytes of ${this.account.sample ? "known" : "static"} size`, top, CURVE, peak);
    byId("plot").append(svg("path", { class: "curve", d: `M${LEFT},${bottom}${stairs.join("")}Z` }));
    return bottom;
  }

  drawBand({ title, members, extent, isRows }, top, height) {
    this.drawFrame(title, top, height, isRows ? 0 : extent);
    for (const number of members) {
      const buffer = this.account.buffers[number];
      const left = this.x(this.steps.get(buffer.first)), right = this.x(this.steps.get(buffer.last + 1));
      const tall = Math.max(height * (scaleOf(buffer) ?? 1) / extent, 2);
      const shape = svg("rect", {
        class: `buffer ${buffer.home}${scaleOf(buffer) === null ? " dynamic" : ""}${this.live.has(number) ? " live" : ""}`,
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
