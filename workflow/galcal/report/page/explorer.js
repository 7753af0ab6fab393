// The explorer's controls. It shows either a real run, or the emulator at the sliders' values.
const variants = JSON.parse(document.getElementById("explorer-data").textContent);
const byId = (id) => document.getElementById(id);
let current, state;

// `symbol` and `prior` are markup in which users' text is already escaped.
function slider(parameter, enabled, change) {
  const label = add(byId("sliders"), "label"), name = add(label, "span");
  name.innerHTML = parameter.symbol;
  if (parameter.named) add(name, "small", {}, ` ${parameter.name}`);
  const [low, high] = parameter.range, scale = parameter.integer ? { min: low, max: high, step: 1 } : { min: 0, max: 1, step: "any" };
  const shown = add(label, "b", { "aria-hidden": true }), input = add(label, "input", { type: "range", autocomplete: "off", ...scale });
  add(label, "small").innerHTML = `Prior: ${parameter.prior}`;
  input.disabled = !enabled;
  input.oninput = () => change(parameter.integer ? +input.value : fromUnit(parameter, +input.value));
  const digits = clip(4 + Math.floor(Math.log10(Math.max(-low, high) / (high - low))), 4, 12);
  return (value) => {
    if (value !== null) input.value = parameter.integer ? value : clip(toUnit(parameter, value), 0, 1) || 0;
    shown.textContent = value === null ? "–" : parameter.integer ? value : figures(value, digits);
    input.setAttribute("aria-valuetext", shown.textContent);
  };
}

function statusOf(variant, { run, trusted, fails, objective, doubt }) {
  if (run) {
    const rank = variant.runs.indexOf(run);
    const name = rank < 0 ? variant.fiducial_name : rank ? `Number ${rank + 1} by objective` : "The best fit";
    return `${name}, a real run: objective ${figures(objective)}.${rank ? "" : variant.best_remark}`;
  }
  if (trusted) return `Emulated, not a real run: objective ${figures(objective)} ± ${figures(doubt, 1)}.`;
  if (fails) return "Outside the region where the model runs: it has failed near here, so no score is given.";
  return `Outside the region where the emulator has passed its test, so no score is given. ${variant.withheld.sensitivity}`;
}

// `run` is a real one, or null to emulate `values`.
function show({ run, values, nuisance }) {
  const { variant } = current, curves = run ? { logY: run.log_y, trusted: true } : emulate(variant, values);
  state = { run, values, nuisance, ...curves, ...score(variant, curves.logY, curves.sigma) };
  state.observed = asObserved(variant, state.logY, nuisance);
  const [logY, sigma] = [state.logY, state.sigma].map((all) => all && byDataset(variant, all));
  current.panels.forEach((move, i) => move(logY[i], sigma?.[i], state.observed[i], state.trusted ? ` error ${figures(state.errors[i])}` : ""));
  [...values, ...nuisance].forEach((value, i) => current.sliders[i](value));
  if (variant.runs.includes(run)) byId("rank").value = variant.runs.indexOf(run) + 1;
  byId("explorer").classList.toggle("untrusted", !state.trusted);
  byId("status").textContent = statusOf(variant, state);
}

const showRun = (run) => show({ run, values: run.values, nuisance: current.variant.best_nuisance });

function noteOn({ emulator, withheld, datasets }) {
  const stood = emulator?.misses && `A small network stands in here for the emulator, which is too large for this page. It differs from it by ${figures(emulator.misses.near, 2)} dex near the posterior and ${figures(emulator.misses.anywhere, 2)} dex over the prior, and the shading includes that.`;
  return [
    emulator ? "Move a slider to see emulated curves, shaded by the emulator's 1σ error." : `Only real runs are shown, since the emulator has not passed its test. ${withheld.explorer}`,
    stood,
    datasets.some((data) => Object.keys(data.nuisance).length) && "Dotted lines include the nuisance parameters, which the objective leaves out.",
    "Triangles point to curves beyond the axes.",
  ].filter(Boolean).join(" ");
}

function choose(variant) {
  for (const id of ["panels", "sliders"]) byId(id).replaceChildren();
  const [scale, floor, limit] = ["scale", "floor", "limit"].map((name) => byDataset(variant, variant.objective[name]));
  // The fiducial model may lie outside the ranges, or lack a parameter.
  const inRange = (value, i) => clip(value ?? variant.runs[0].values[i], ...variant.parameters[i].range);
  const moveModel = (i) => (value) => show({ ...state, run: null, values: state.values.map(inRange).with(i, value) });
  const moveNuisance = (i) => (value) => show({ ...state, nuisance: state.nuisance.with(i, value) });
  current = {
    variant,
    panels: variant.datasets.map((data, i) => panel(byId("panels"), data, { scale: scale[i], floor: floor[i], limit: limit[i] })),
    sliders: [
      ...variant.parameters.map((parameter, i) => slider(parameter, variant.emulator, moveModel(i))),
      ...variant.nuisance.map((parameter, i) => slider(parameter, true, moveNuisance(i))),
    ],
  };
  byId("fiducial").hidden = !variant.fiducial;
  byId("rank").max = variant.runs.length;
  byId("note").textContent = noteOn(variant);
  showRun(variant.runs[0]);
}

variants.forEach((variant, value) => add(byId("variant"), "option", { value }, variant.label));
byId("variant").onchange = () => choose(variants[byId("variant").value]);
byId("rank").oninput = () => showRun(current.variant.runs[byId("rank").value - 1]);
byId("best").onclick = () => showRun(current.variant.runs[0]);
byId("fiducial").onclick = () => showRun(current.variant.fiducial);
choose(variants[0]);
// After Back, a browser may put old values into the controls.
addEventListener("pageshow", () => setTimeout(() => {
  byId("variant").value = variants.indexOf(current.variant);
  show(state);
}));
