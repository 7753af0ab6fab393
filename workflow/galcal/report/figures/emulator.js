// The forward passes of galcal.methods.emulator, for one point of the unit cube. A test keeps them equal.
const range = (length) => Array.from({ length }, (_, i) => i);
const clip = (value, low, high) => Math.min(high, Math.max(low, value));

function dot(a, b, length = a.length) {
  let sum = 0;
  for (let i = 0; i < length; i++) sum += a[i] * b[i];
  return sum;
}

// The row vector x times a matrix.
function times(x, matrix) {
  const out = new Array(matrix[0].length).fill(0);
  x.forEach((value, i) => matrix[i].forEach((weight, j) => (out[j] += value * weight)));
  return out;
}

function unpack({ shape, size, bytes }) {
  const text = atob(bytes), raw = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) raw[i] = text.charCodeAt(i);
  const nest = (flat, [length, ...rest]) => {
    const step = flat.length / length;
    return rest.length ? range(length).map((i) => nest(flat.subarray(i * step, (i + 1) * step), rest)) : flat;
  };
  return nest(new (size === 4 ? Float32Array : Float64Array)(raw.buffer), shape);
}

function cholesky(entry, size) {
  const lower = range(size).map((i) => new Float64Array(i + 1));
  lower.forEach((row, i) => {
    for (let j = 0; j < i; j++) row[j] = (entry(i, j) - dot(row, lower[j], j)) / lower[j][j];
    row[i] = Math.sqrt(entry(i, i) - dot(row, row, i));
  });
  return lower;
}

// One kernel of a Gaussian process: unit => the covariance with each run, and the variance that they leave.
function posterior(gp, g) {
  const warp = (u, i) => Math.log1p(gp.bends[g][i] * u) / Math.log1p(gp.bends[g][i]) - 0.5;
  const features = (unit) => times(Array.from(unit, warp), gp.matrices[g]);
  const kernel = (a, b) => {
    const r = Math.sqrt(5 * Math.abs(dot(a, a) + dot(b, b) - 2 * dot(a, b)));
    return (1 + r + (r * r) / 3) * Math.exp(-r) + gp.trends[g] * dot(a, b) + 1;
  };
  const runs = gp.unit.map(features);
  const lower = cholesky((i, j) => kernel(runs[i], runs[j]) + (i === j ? gp.noise[g][i] : 0), runs.length);
  return (unit) => {
    const z = features(unit), k = runs.map((run) => kernel(z, run)), white = [];
    lower.forEach((row, i) => white.push((k[i] - dot(row, white, i)) / row[i]));
    return { k, variance: Math.abs(kernel(z, z) - dot(white, white)), nugget: gp.nuggets[0][g] };
  };
}

function gaussianProcess([gp]) {
  const kernels = range(gp.trends.length).map((g) => posterior(gp, g));
  const bins = gp.observed.length, views = range(gp.centres.length / bins), groups = gp.edges.length - 1;
  const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  return (unit) => {
    // With cheap runs, a last coordinate of 1 asks for the full model.
    const at = kernels.map((kernel) => kernel(gp.nuggets.length > 1 ? [...unit, 1] : unit));
    const columns = range(groups).flatMap((g) =>
      range(gp.edges[g + 1] - gp.edges[g]).map((i) => {
        const value = at[g].k.reduce((sum, v, run) => sum + v * gp.weights[run][gp.edges[g] + i], 0);
        return { ...at[g], value: clip(value, -30, 30) };
      }),
    );
    const blended = range(bins).map((bin) => {
      const seen = views.map((view) => view * bins + bin).map((c) =>
        Math.asinh(gp.centres[c] + gp.compressions[c] * Math.sinh(columns[c].value) - gp.observed[bin]));
      const latent = average(seen), first = columns[bin];
      const slope = (gp.compressions[bin] * Math.cosh(first.value)) / Math.cosh(seen[0]);
      const spread = average(seen.map((value) => (value - latent) ** 2));
      return { latent, variance: gp.amplitudes[bin] * slope ** 2 * (first.variance + first.nugget) + spread };
    });
    const overall = Math.log(0.1 + average(blended.map(({ latent }) => Math.min(3, Math.abs(latent)))));
    const levels = at.slice(groups).map(({ variance, nugget }) => nugget + (variance * nugget) / (variance + nugget));
    const mean = [], sigma = [];
    blended.forEach(({ latent, variance }, bin) => {
      const bounded = clip(latent, -3, 3), terms = [1, Math.log(variance), bounded, Math.abs(bounded), overall];
      const error = Math.min(2, Math.exp(dot(terms, gp.error_model[bin]))), middle = Math.min(latent, gp.ceiling[bin]);
      const logY = (value) => gp.observed[bin] + Math.sinh(value);
      const apart = Math.max(1e-4, (logY(middle + error) - Math.max(gp.floor[bin], logY(middle - error))) / 2);
      mean.push(logY(middle));
      sigma.push(Math.sqrt(levels.reduce((sum, level, i) => sum + level * gp.levels[i][bin] ** 2, apart ** 2)));
    });
    return { mean, sigma };
  };
}

function network(recipe, net, unit) {
  const dense = (x, name) => times(x, net[`weights_${name}`]).map((v, j) => v + net[`bias_${name}`][j]);
  const standardise = (x) => x.map((v, i) => (v - net.centre[i]) / net.spread[i]);
  const silu = (v) => v / (1 + Math.exp(-v));
  const last = Object.keys(net).filter((name) => /^weights_\d+$/.test(name)).length - 1;
  const logY = (hidden) => dense(hidden, last).map((v, bin) => Math.min(v, net.ceiling[bin]));
  if (recipe === "madar") {
    const hidden = range(last).reduce((x, i) => dense(x, i).map((v) => Math.max(v, 0.3 * v)), standardise(unit));
    const mean = logY(hidden);
    return { mean, error: mean.map(() => 1) };
  }
  let hidden = dense(standardise([...unit, ...unit.map((u, i) => Math.log(u + net.offset[i]))]), 0);
  for (let i = 1; i < last; i += 2) {
    const both = dense(hidden, i), width = both.length / 2;
    const change = dense(range(width).map((j) => silu(both[j]) * both[width + j]), i + 1);
    hidden = hidden.map((v, j) => v + change[j]);
  }
  const logError = dense(dense(hidden, "error_0").map(silu), "error_1");
  return { mean: logY(hidden), error: logError.map((v) => Math.exp(clip(v, -9, 2))) };
}

// Returns unit => {mean, sigma}, in log10 y and dex.
function emulator(recipe, packed) {
  const members = packed.map((member) => Object.fromEntries(Object.entries(member).map(([k, v]) => [k, unpack(v)])));
  if (recipe === "gp") return gaussianProcess(members);
  return (unit) => {
    const outputs = members.map((net) => network(recipe, net, unit));
    const average = (key) => outputs[0][key].map((_, bin) => outputs.reduce((sum, o) => sum + o[key][bin], 0) / outputs.length);
    return { mean: average("mean"), sigma: average("error").map((v, bin) => v * members[0].error_factor[bin]) };
  };
}
