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

function gaussianProcess([gp]) {
  const expand = (latent) => Math.sinh(latent);
  const groups = range(gp.trends.length).map((g) => {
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
      const variance = Math.abs(kernel(z, z) - dot(white, white)) + Math.min(...gp.noise[g]);
      const bins = range(gp.edges[g + 1] - gp.edges[g]).map((i) => i + gp.edges[g]);
      return bins.map((bin) => ({ variance, latent: k.reduce((sum, v, i) => sum + v * gp.weights[i][bin], 0) }));
    };
  });
  return (unit) => {
    const bins = groups.flatMap((group) => group(unit)), mean = [], sigma = [];
    const overall = Math.log(0.1 + bins.reduce((sum, b) => sum + Math.min(3, Math.abs(b.latent)), 0) / bins.length);
    bins.forEach(({ latent, variance }, bin) => {
      const bounded = clip(latent, -3, 3), terms = [1, Math.log(variance), bounded, Math.abs(bounded), overall];
      const error = Math.min(2, Math.exp(dot(terms, gp.error_model[bin]))), middle = Math.min(latent, gp.ceiling[bin]);
      const logY = (value) => gp.observed[bin] + expand(value);
      mean.push(logY(middle));
      sigma.push(Math.max(1e-4, (logY(middle + error) - Math.max(gp.floor[bin], logY(middle - error))) / 2));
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
