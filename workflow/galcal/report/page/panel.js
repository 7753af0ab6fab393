// One data set's panel in the explorer. Users' text is only ever set as text content.
const WIDTH = 330, HEIGHT = 262, LEFT = 58, RIGHT = 10, TOP = 8, BOTTOM = 42;
let panelsMade = 0;

function add(parent, tag, attributes = {}, text = "") {
  const drawn = tag === "svg" || parent instanceof SVGElement;
  const element = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// Text with lowered and raised pieces, from mathtext.py.
function addRuns(parent, runs) {
  let height = 0;
  for (const [place, text] of runs) {
    const next = { _: 3, "^": -4, "": 0 }[place];
    if (parent instanceof SVGElement) add(parent, "tspan", { dy: next - height, class: place && "script" }, text);
    else add(parent, { _: "sub", "^": "sup", "": "span" }[place], {}, text);
    height = next;
  }
}

const raised = (power) => [...String(power)].map((char) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[char] ?? "⁻").join("");

function figures(value, digits = 3) {
  const [mantissa, power] = value.toExponential(digits - 1).split("e").map(Number);
  const text = power < -3 || power > 5 ? `${mantissa} × 10${raised(power)}` : String(+value.toPrecision(digits));
  return text.replace("-", "−");
}

// [position, text] of round values. On a logarithmic axis the positions are log10.
function ticks(low, high, log) {
  if (log && high - low < 2) {
    const values = high - low < 0.8 ? ticks(10 ** low, 10 ** high).map(([value]) => value)
      : range(4).flatMap((i) => [1, 3].map((factor) => factor * 10 ** (Math.floor(low) + i)));
    return values.map((v) => [Math.log10(v), figures(v, 6).replaceAll(" ", "")]).filter(([v]) => low <= v && v <= high);
  }
  const rough = Math.max((high - low) / 5, log ? 1 : 0), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough), found = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) found.push(n * step);
  return found.map((v) => [v, log ? `10${raised(v)}` : figures(v, 8).replaceAll(" ", "")]);
}

// Draws the axes and data, and returns the function that moves the model.
function panel(parent, data, { scale, floor, limit }) {
  const figure = add(parent, "figure"), caption = add(figure, "figcaption");
  addRuns(add(caption, "b"), data.title);
  const error = add(caption, "span");
  const svg = add(figure, "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${data.name}: data and model` });
  const shown = (y) => (data.log_y ? Math.log10(Math.max(y, 1e-300)) : y);
  const decoded = (value) => shown(scale[0] === null ? 10 ** value : value * scale[0]);
  const x = data.log_x ? data.x.map(Math.log10) : data.x, y = data.observed.map(shown);
  const pad = (x.at(-1) - x[0]) / 25 || 1, x0 = x[0] - pad, x1 = x.at(-1) + pad;
  const [least, most] = [Math.min(...y), Math.max(...y)];
  const margin = data.log_y ? 0.7 : 0.5 * (most - least || Math.abs(most) || 1);
  const y0 = !data.log_y && least >= 0 ? Math.max(0, least - margin) : least - margin, y1 = most + margin;
  const base = HEIGHT - BOTTOM, middle = (LEFT + WIDTH - RIGHT) / 2, centred = { "text-anchor": "middle" };
  const across = (v) => LEFT + ((data.reversed ? x1 - v : v - x0) / (x1 - x0)) * (WIDTH - LEFT - RIGHT);
  const up = (v) => clip(TOP + ((y1 - v) / (y1 - y0)) * (base - TOP), -1e4, 1e4);
  const frame = { x: LEFT, y: TOP, width: WIDTH - LEFT - RIGHT, height: base - TOP }, id = `frame${panelsMade++}`;
  add(add(svg, "clipPath", { id }), "rect", frame);
  const inside = add(svg, "g", { "clip-path": `url(#${id})` });
  const [band, line, moved, beyond] = ["band", "model", "moved", "beyond"].map((kind) => add(inside, "path", { class: kind }));
  add(svg, "rect", { ...frame, class: "ink" });
  for (const [v, text] of ticks(x0, x1, data.log_x)) {
    add(svg, "text", { x: across(v), y: base + 14, ...centred }, text);
    add(svg, "path", { d: `M${across(v)},${base}v-4`, class: "ink" });
  }
  for (const [v, text] of ticks(y0, y1, data.log_y)) {
    add(svg, "text", { x: LEFT - 4, y: up(v) + 4, "text-anchor": "end" }, text);
    add(svg, "path", { d: `M${LEFT},${up(v)}h4`, class: "ink" });
  }
  addRuns(add(svg, "text", { x: middle, y: HEIGHT - 10, ...centred }), data.x_label);
  addRuns(add(svg, "text", { transform: `translate(13 ${(TOP + base) / 2}) rotate(-90)`, ...centred }), data.y_label);
  x.forEach((v, i) => {
    const [px, py, side] = [across(v), up(y[i]), limit[i]], ends = [data.observed_low[i], data.observed_high[i]];
    if (side) return add(inside, "path", { class: "ink limit", d: `M${px - 3},${py}h6h-3v${14 * side}m-3,${-4 * side}l3,${4 * side}l3,${-4 * side}` });
    if (ends[1] !== null) add(inside, "path", { class: "ink", d: `M${px},${up(shown(ends[0]))}V${up(shown(ends[1]))}` });
    add(inside, "circle", { cx: px, cy: py, r: x.length < 60 ? 2.5 : 1.2 });
  });

  // An empty bin breaks the line. A lone point becomes a short dash.
  const trace = (curve) => curve.map((value, i) => {
    const isEmpty = (j) => !(curve[j] > floor[j] + 1e-6), at = `${across(x[i])},${up(decoded(value))}`;
    return isEmpty(i) ? "" : !isEmpty(i - 1) ? `L${at}` : isEmpty(i + 1) ? `M${at}m-5,0h10` : `M${at}`;
  }).join("");
  return (curve, sigma, observed, text) => {
    const edge = (sign) => curve.map((value, i) => `${across(x[i])},${up(decoded(value + sign * sigma[i]))}`);
    const pointer = (value, i) => {
      const height = up(decoded(value)), side = Math.sign(height - clip(height, TOP, base));
      return side ? `M${across(x[i])},${side > 0 ? base : TOP}l-3,${-6 * side}h6z` : "";
    };
    line.setAttribute("d", trace(curve));
    moved.setAttribute("d", observed ? trace(observed) : "");
    band.setAttribute("d", sigma ? `M${[...edge(1), ...edge(-1).reverse()].join("L")}z` : "");
    beyond.setAttribute("d", curve.map(pointer).join(""));
    error.textContent = text;
  };
}
