// The sliders and panels of the report. Users' text is only ever set as text content.
const variants = JSON.parse(document.getElementById("explorer-data").textContent);
const byId = (id) => document.getElementById(id);
const WIDTH = 330, HEIGHT = 270, LEFT = 50, RIGHT = 10, TOP = 24, BOTTOM = 40;
let current, values;

function add(parent, tag, attributes = {}, text = "") {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const element = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function toUnit({ range: [low, high], log }, value) {
  return log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
}

function fromUnit({ range: [low, high], log }, unit) {
  return log ? low * (high / low) ** unit : low + unit * (high - low);
}

// log10 y, its error in dex and the objective, at parameter values given by name.
function evaluate(variant, parameters) {
  variant.predict ??= emulator(variant.recipe, variant.members);
  const { observed, floor, linear, unit, bin_weights } = variant.objective;
  const { mean, sigma } = variant.predict(variant.parameters.map((p) => toUnit(p, parameters[p.name])));
  const logY = mean.map((value, bin) => Math.max(value, floor[bin]));
  const residual = (value, bin) => (linear[bin] ? 10 ** value - 10 ** observed[bin] : value - observed[bin]) / unit[bin];
  const distances = logY.map((value, bin) => Math.abs(residual(value, bin)));
  return { logY, sigma, distances, objective: dot(distances, bin_weights) };
}

function ticks(low, high) {
  const rough = (high - low) / 5, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough), found = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) found.push(+(n * step).toPrecision(10));
  return found;
}

// Draws the axes and data, and returns the function that moves the model.
function panel(data) {
  const svg = add(byId("panels"), "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img" });
  const x = data.log_x ? data.x.map(Math.log10) : data.x, y = data.observed.map(Math.log10);
  const pad = (x.at(-1) - x[0]) / 25 || 1, x0 = x[0] - pad, x1 = x.at(-1) + pad;
  const y0 = Math.min(...y) - 0.7, y1 = Math.max(...y) + 0.7, base = HEIGHT - BOTTOM;
  const across = (v) => LEFT + ((data.reversed ? x1 - v : v - x0) / (x1 - x0)) * (WIDTH - LEFT - RIGHT);
  const up = (v) => TOP + Math.min(1, Math.max(0, (y1 - v) / (y1 - y0))) * (base - TOP);
  const centred = { "text-anchor": "middle" }, middle = (LEFT + WIDTH - RIGHT) / 2;
  const band = add(svg, "polygon", { fill: "#0072b2", opacity: 0.22 });
  const line = add(svg, "polyline", { fill: "none", stroke: "#0072b2", "stroke-width": 2 });
  add(svg, "rect", { x: LEFT, y: TOP, width: WIDTH - LEFT - RIGHT, height: base - TOP, fill: "none", stroke: "#444" });
  for (const v of ticks(x0, x1)) add(svg, "text", { x: across(v), y: base + 14, ...centred }, v);
  for (const v of ticks(y0, y1)) add(svg, "text", { x: LEFT - 4, y: up(v) + 4, "text-anchor": "end" }, v);
  add(svg, "text", { x: middle, y: HEIGHT - 8, ...centred }, (data.log_x ? "log10 " : "") + data.x_unit);
  add(svg, "text", { transform: `translate(14 ${(TOP + base) / 2}) rotate(-90)`, ...centred }, `log10 ${data.y_unit}`);
  x.forEach((v, i) => {
    const [y1, y2] = [data.observed_low[i], data.observed_high[i]].map((end) => up(Math.log10(end)));
    if (data.observed_high[i]) add(svg, "line", { x1: across(v), x2: across(v), y1, y2, stroke: "black" });
    add(svg, "circle", { cx: across(v), cy: up(y[i]), r: 2.5 });
  });
  const title = add(svg, "text", { x: middle, y: 16, ...centred, "font-weight": 600 });
  return (logY, sigma, distances) => {
    const curve = (sign) => x.map((v, i) => `${across(v)},${up(logY[i] + sign * sigma[i])}`);
    line.setAttribute("points", curve(0).join(" "));
    band.setAttribute("points", [...curve(1), ...curve(-1).reverse()].join(" "));
    title.textContent = `${data.name}: error ${(distances.reduce((a, b) => a + b) / x.length).toFixed(3)}`;
  };
}

function slider(parameter) {
  const label = add(byId("sliders"), "label");
  add(label, "span", {}, (parameter.label ?? parameter.name) + (parameter.unit && ` [${parameter.unit}]`));
  const shown = add(label, "output"), input = add(label, "input", { type: "range", min: 0, max: 1, step: "any" });
  input.oninput = () => show({ ...values, [parameter.name]: fromUnit(parameter, +input.value) });
  return (value) => {
    input.value = toUnit(parameter, value);
    shown.textContent = +value.toPrecision(4);
  };
}

function show(parameters) {
  values = parameters;
  const { logY, sigma, distances, objective } = evaluate(current.variant, values);
  let start = 0;
  current.variant.datasets.forEach((data, i) => {
    current.panels[i](...[logY, sigma, distances].map((all) => all.slice(start, start + data.x.length)));
    start += data.x.length;
  });
  current.variant.parameters.forEach((parameter, i) => current.sliders[i](values[parameter.name]));
  byId("objective").textContent = objective.toFixed(4);
}

function choose(variant) {
  byId("panels").replaceChildren();
  byId("sliders").replaceChildren();
  current = { variant, panels: variant.datasets.map(panel), sliders: variant.parameters.map(slider) };
  byId("fiducial").hidden = !variant.fiducial;
  show(variant.best);
}

variants.forEach((variant, value) => add(byId("variant"), "option", { value }, variant.label));
byId("variant").onchange = (event) => choose(variants[event.target.value]);
byId("best").onclick = () => show(current.variant.best);
byId("fiducial").onclick = () => show(current.variant.fiducial);
choose(variants[0]);
