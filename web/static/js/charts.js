// Draws every element that names a chart in data-chart, from the JSON in its data-values.
// Colours are the style sheet's variables, so charts follow dark mode and print without redrawing.
(() => {
  "use strict";

  const seriesCount = 10;
  const series = (index) => (index < 0 ? "var(--muted)" : `var(--series-${index % seriesCount})`);
  const toneColour = (tone) => `var(--${{ neutral: "muted", info: "accent" }[tone] ?? tone})`;
  const tint = (tone) => `var(--${tone}-tint)`;
  const halo = { stroke: "var(--surface)", strokeWidth: 4 };
  const dashed = { stroke: "var(--text)", strokeDasharray: "4 3" };
  const grid = { stroke: "var(--line)", strokeOpacity: 1 };
  const axis = { color: "var(--muted)", tickSize: 0, tickPadding: 8, labelArrow: false };
  const signed = d3.format("+,~f");
  const ticksFor = (width) => Math.max(3, Math.floor(width / 110));

  // axes are the usual frame of a line chart.
  function axes(xLabel, yLabel, x = {}, y = {}) {
    return [
      Plot.gridY({ ...grid, ticks: 5 }),
      Plot.axisX({ ...axis, label: xLabel, labelAnchor: "center", ...x }),
      Plot.axisY({ ...axis, label: yLabel, ticks: 5, ...y }),
    ];
  }
  const lineChart = { height: 250, marginTop: 28, marginLeft: 44, marginBottom: 42, marginRight: 16 };

  // Each chart takes its values, its width and its element, and returns Plot's options.
  const charts = {
    forest({ rows, label, prefix, suffix }, width) {
      const narrow = width < 640; // then names and verdicts go above each interval, not beside it
      const named = rows.some((row) => row.variant); // then a segment's name stands over its first variant
      const firsts = rows.filter((row, i) => row.name !== rows[i - 1]?.name || row.pooled !== rows[i - 1].pooled);
      const step = narrow ? (named ? 84 : 64) : 46;
      const y = (row) => rows.indexOf(row);
      const leftText = { y, frameAnchor: "left", dx: narrow ? -18 : -188, fill: "var(--text)", textOverflow: "ellipsis" };
      const drawn = rows.filter((row) => row.low !== null);
      const colour = (row) => toneColour(row.tone);
      const withCents = (text) => (prefix ? text.replace(/\.\d$/, "$&0") : text);
      const format = (x) => (x === 0 ? "0" : withCents(signed(x)).replace(/^./, (sign) => sign + prefix) + suffix);
      const beside = narrow ? { dy: named ? -16 : -19, ...halo } : {};
      return {
        height: rows.length * step + 72,
        marginTop: 26,
        marginBottom: 46,
        marginLeft: narrow ? 20 : 190,
        marginRight: narrow ? 20 : 150,
        x: { domain: d3.extent([0, ...drawn.flatMap((row) => [row.low, row.high, row.estimate, row.breakEven])]), nice: true, inset: 8 },
        y: { domain: [rows.length - 0.5, -0.5], axis: null },
        marks: [
          Plot.rect(drawn, { x1: "breakEven", y1: (row) => y(row) - 0.5, y2: (row) => y(row) + 0.5, x2: 1e9, clip: true, fill: tint("good"), fillOpacity: 0.07 }),
          Plot.gridX({ ...grid, ticks: ticksFor(width - 200) }),
          Plot.ruleX([0], { stroke: "var(--line-strong)" }),
          Plot.ruleY(firsts.slice(1).filter((row) => row.pooled || named), { y: (row) => y(row) - 0.5, stroke: "var(--line-strong)" }),
          Plot.ruleX(drawn, { x: "breakEven", y1: (row) => y(row) - 0.5, y2: (row) => y(row) + 0.5, ...dashed }),
          Plot.text(drawn.slice(0, 1), { x: "breakEven", frameAnchor: "top", dy: -19, text: () => "Break-even", fontWeight: 600 }),
          Plot.ruleY(drawn, { y, x1: "low", x2: "high", stroke: (row) => tint(row.tone), strokeWidth: 10, strokeOpacity: 0.6 }),
          Plot.dot(drawn, { y, x: "estimate", fill: colour, r: 5.5, symbol: (row) => (row.pooled ? "diamond2" : "circle"), stroke: "var(--surface)", title: "summary" }),
          Plot.text(named ? firsts : [], { ...leftText, text: "name", fontSize: 12, fontWeight: 650, lineWidth: narrow ? 26 : 14.5, ...halo, dy: narrow ? -32 : -13 }),
          Plot.text(rows, { ...leftText, text: named ? "variant" : "name", fontSize: 14, fontWeight: named ? 400 : 550, lineWidth: 12.5, dy: named ? 3 : 0, ...beside }),
          Plot.text(rows, { y, text: "verdict", frameAnchor: "right", dx: narrow ? 18 : 148, fontSize: 13, fontWeight: 600, fill: colour, ...beside }),
          Plot.axisX({ ...axis, label, labelAnchor: "center", tickFormat: format, ticks: ticksFor(width - 200) }),
        ],
      };
    },

    power({ curves, power }, width) {
      const percent = d3.format(".0%");
      const edge = d3.max(curves, (curve) => curve.points.at(-1)[0]);
      const labels = spread(curves, "chance", Math.min(0.12, 1 / curves.length));
      return {
        ...lineChart,
        height: Math.max(200, 70 + 16 * curves.length),
        marginRight: 116,
        y: { domain: [0, 1] },
        marks: [
          axes("True lift (pt)", "Chance of “roll out”", { ticks: ticksFor(width) + 2 }, { tickFormat: percent }),
          Plot.ruleY([power], { ...dashed, strokeOpacity: 0.6 }),
          curves.map((curve) => Plot.line(curve.points, { stroke: series(curve.series), strokeWidth: 2, curve: "monotone-x" })),
          Plot.dot(curves, { x: "expected", y: "chance", fill: (curve) => series(curve.series), r: 4.5, stroke: "var(--surface)" }),
          Plot.link(labels, { x1: "expected", y1: "chance", x2: edge, y2: "place", stroke: (curve) => series(curve.series), strokeDasharray: "1 3" }),
          Plot.text(labels, { x: edge, y: "place", text: "name", textAnchor: "start", dx: 6, fill: "var(--text)", lineWidth: 9, textOverflow: "ellipsis" }),
        ],
      };
    },

    projection({ points, centres }) {
      const symbols = ["circle", "square", "triangle", "diamond", "cross", "star", "wye"];
      return {
        height: 300,
        margin: 1,
        inset: 16,
        axis: null,
        marks: [
          Plot.frame({ stroke: "var(--line)", rx: 8 }),
          Plot.dot(points, { x: "0", y: "1", r: 2.2, fill: (p) => series(p[2]), fillOpacity: 0.6, symbol: (p) => symbols.at(p[2] % symbols.length) }),
          Plot.text(centres, { x: "x", y: "y", text: "name", fontSize: 14, fontWeight: 650, fill: "var(--text)", ...halo, strokeWidth: 6 }),
        ],
      };
    },

    byK({ lines, chosen, label }) {
      const ks = [...new Set(lines.flatMap((line) => line.points.map(([k]) => k)))];
      return {
        ...lineChart,
        x: { inset: 12 },
        y: { zero: true, nice: true },
        marks: [
          axes("Number of segments", label, { ticks: ks, tickFormat: "d" }, { tickFormat: (v) => d3.format(Math.abs(v) < 1000 ? "~f" : "~s")(v) }),
          Plot.ruleX([chosen], { stroke: "var(--accent)", strokeWidth: 26, strokeOpacity: 0.1 }),
          lines.map(({ name, points, reference }, i) => {
            const colour = reference ? "var(--muted)" : "var(--accent)";
            return [
              Plot.line(points, { stroke: colour, strokeWidth: 2, strokeDasharray: reference ? "4 3" : null, marker: reference ? null : "circle" }),
              name ? Plot.text([`${name} ${reference ? "- - -" : "—●—"}`], { frameAnchor: "top-right", dy: 16 * i - 26, fill: colour, ...halo }) : null,
            ];
          }),
        ],
      };
    },

    gainCurve({ points, share, label }, width) {
      return {
        ...lineChart,
        y: { nice: true },
        marks: [
          axes("Share of customers given an offer", label, { ticks: ticksFor(width) + 2, tickFormat: ".0%" }, { tickFormat: "~s" }),
          Plot.ruleY([0], { stroke: "var(--line-strong)" }),
          Plot.ruleX([share], { stroke: "var(--line-strong)" }),
          Plot.text([share], { x: (x) => x, frameAnchor: "bottom", dy: -4, dx: share > 0.5 ? -6 : 6, textAnchor: share > 0.5 ? "end" : "start", text: () => "These segments", fill: "var(--muted)", ...halo }),
          Plot.areaY(points, { x: "0", y1: "2", y2: "3", fill: "var(--accent)", fillOpacity: 0.12 }),
          Plot.line([points[0], points.at(-1)], { x: "0", y: "1", ...dashed, strokeWidth: 1 }),
          Plot.line(points, { x: "0", y: "1", stroke: "var(--accent)", strokeWidth: 2 }),
        ],
      };
    },

    importance(features) {
      return {
        height: 28 * features.length + 8,
        marginTop: 4,
        marginBottom: 4,
        marginLeft: 150,
        marginRight: 44,
        x: { axis: null },
        y: { domain: features.map((feature) => feature.column) },
        marks: [
          Plot.axisY({ ...axis, label: null, color: "var(--text)", lineWidth: 11, textOverflow: "ellipsis" }),
          Plot.barX(features, { x: "share", y: "column", fill: "var(--accent)", insetTop: 3, insetBottom: 3, rx: 3 }),
          Plot.text(features, { x: "share", y: "column", text: (feature) => d3.format(".0%")(feature.share), textAnchor: "start", dx: 6 }),
        ],
      };
    },

    flow({ links }) {
      const gap = 0.25 / new Set(links.map((link) => link.to)).size;
      const left = stackEnds(links, (link) => link.from, gap);
      const origin = d3.rollup(links, (own) => d3.sum(own, (l) => l.share * left.tops.get(l)) / d3.sum(own, (l) => l.share), (link) => link.to);
      const right = stackEnds(d3.sort(links, (link) => origin.get(link.to)), (link) => link.to, gap); // in the order that crosses least
      const bands = links.flatMap((link) => [{ link, x: 0, top: left.tops.get(link) }, { link, x: 1, top: right.tops.get(link) }]);
      const middle = (node) => (node.top + node.bottom) / 2;
      return {
        height: 300,
        marginLeft: 110,
        marginRight: 110,
        x: { axis: null },
        y: { axis: null, reverse: true },
        marks: [
          Plot.areaY(bands, { x: "x", y1: "top", y2: (b) => b.top + b.link.share, z: (b) => links.indexOf(b.link), fill: (b) => series(b.link.series), fillOpacity: 0.35, curve: "bump-x" }),
          Plot.ruleX(left.nodes, { x: 0, y1: "top", y2: "bottom", stroke: (node) => series(node.series), strokeWidth: 8 }),
          Plot.ruleX(right.nodes, { x: 1, y1: "top", y2: "bottom", stroke: "var(--muted)", strokeWidth: 8 }),
          Plot.text(left.nodes, { x: 0, y: middle, text: "name", textAnchor: "end", dx: -10, lineWidth: 8, textOverflow: "ellipsis" }),
          Plot.text(right.nodes, { x: 1, y: middle, text: "name", textAnchor: "start", dx: 10, lineWidth: 8, textOverflow: "ellipsis" }),
        ],
      };
    },

    dendrogram({ nodes, cuts, branches, segments }, _, element) {
      const slider = element.closest("section").querySelector("input[type=range]");
      const cut = cuts.find(({ k }) => k === slider.valueAsNumber) ?? cuts[0];
      const own = cut.k === branches; // the cut that the segments came from, before any were merged
      const colours = own ? colourSegments(nodes) : colourBranches(nodes, cut.height);
      const label = own && segments < branches ? `${branches} branches, merged into ${segments}` : `${cut.k} segments`;
      const merges = nodes.filter((node) => node.left >= 0);
      const limbs = merges.flatMap((node) => [nodes[node.left], nodes[node.right]].map((child) => ({ child, top: node.height, parent: node })));
      slider.closest("label").querySelector("output").textContent = cut.k;
      slider.oninput = () => draw(element);
      element.onpointerdown = element.onpointermove = (event) => {
        if (event.buttons !== 1) return;
        const height = element.plot.scale("y").invert(event.clientY - element.getBoundingClientRect().top);
        slider.value = d3.least(cuts, (c) => Math.abs(c.height - height)).k;
        draw(element);
      };
      return {
        ...lineChart,
        height: 300,
        marginBottom: 12,
        x: { axis: null, inset: 10 },
        y: { type: "sqrt", zero: true, nice: true }, // or the last join would flatten all the others
        marks: [
          Plot.axisY({ ...axis, label: "Distance at which groups join", ticks: 5 }),
          Plot.ruleY(merges, { y: "height", x1: (n) => nodes[n.left].x, x2: (n) => nodes[n.right].x, stroke: (n) => colours.get(n), strokeWidth: 1.5 }),
          Plot.ruleX(limbs, { x: (l) => l.child.x, y1: (l) => (l.child.left < 0 ? 0 : l.child.height), y2: "top", stroke: (l) => colours.get(l.child), strokeWidth: 1.5, title: (l) => `${l.child.size.toLocaleString("en")} customers` }),
          Plot.ruleY([cut.height], dashed),
          Plot.text([cut], { y: "height", frameAnchor: "right", dy: -10, text: () => label, fontWeight: 600, fill: "var(--text)", ...halo }),
        ],
      };
    },

    kDistance({ distances, eps }) {
      return {
        ...lineChart,
        y: { zero: true, nice: true },
        marks: [
          axes("Customers, from the most crowded to the most isolated", "Distance to neighbours", { tickFormat: d3.format(".0%"), ticks: 5 }),
          Plot.lineY(distances, { x: (_, i) => i / Math.max(1, distances.length - 1), stroke: "var(--accent)", strokeWidth: 2 }),
          Plot.ruleY([eps], dashed),
          Plot.text([eps], { y: (d) => d, frameAnchor: "left", dy: -10, dx: 4, text: () => "Neighbourhood radius (eps)", fill: "var(--text)", ...halo }),
        ],
      };
    },
  };

  // spread gives each item a place near its value, at least gap from the next, so that labels do not collide.
  function spread(items, key, gap) {
    let ceiling = Infinity;
    return d3.sort(items, (item) => -item[key]).map((item, i) => {
      ceiling = Math.max(Math.min(item[key], ceiling - gap), (items.length - 1 - i) * gap + gap / 2);
      return { ...item, place: ceiling };
    });
  }

  // stackEnds lays out one side of a flow: a bar for each value of `side`, and where on it each link starts.
  function stackEnds(links, side, gap) {
    const tops = new Map();
    let y = 0;
    const nodes = d3.groups(links, side).map(([name, own]) => {
      const top = y;
      for (const link of own) {
        tops.set(link, y);
        y += link.share;
      }
      y += gap;
      return { name, top, bottom: y - gap, series: own[0].series };
    });
    return { nodes, tops };
  }

  function colourSegments(nodes) {
    return new Map(nodes.map((node) => [node, node.segment < 0 ? "var(--line-strong)" : series(node.segment)]));
  }

  // colourBranches gives each group below the cut one colour, the largest group first, as segments have them.
  function colourBranches(nodes, height) {
    const colours = new Map(nodes.map((node) => [node, "var(--line-strong)"]));
    const children = (node) => (node.left < 0 ? [] : [nodes[node.left], nodes[node.right]]);
    const groups = (node) => (node.left < 0 || node.height <= height ? [node] : children(node).flatMap(groups));
    const paint = (node, colour) => {
      colours.set(node, colour);
      children(node).forEach((child) => paint(child, colour));
    };
    d3.sort(groups(nodes.at(-1)), (node) => -node.size).forEach((node, i) => paint(node, series(i)));
    return colours;
  }

  function draw(element) {
    const width = element.clientWidth;
    if (!width) return;
    const options = charts[element.dataset.chart](JSON.parse(element.dataset.values), width, element);
    const plot = Plot.plot({ width, figure: false, ...options });
    plot.querySelector("style").remove(); // the content security policy would block it; results.css stands in
    plot.setAttribute("aria-hidden", "true"); // the element has a label, and the chart has a table
    element.plot = plot;
    element.replaceChildren(plot);
  }

  const resized = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (!target.isConnected) resized.unobserve(target);
      else if (target.clientWidth !== Number(target.plot?.getAttribute("width"))) requestAnimationFrame(() => draw(target));
    }
  });

  function drawAll(root) {
    for (const element of root.querySelectorAll("[data-chart]")) {
      if (element.plot) continue;
      draw(element);
      resized.observe(element);
    }
  }

  drawAll(document);
  document.addEventListener("htmx:afterSwap", () => drawAll(document));
})();
