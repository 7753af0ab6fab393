// From parameters to curves and scores, as galcal.problem does. Tests keep the two equal.
// Curves are "encoded": log10 y, or y / scale for linear data.
const total = (values) => values.reduce((sum, value) => sum + value, 0);

function toUnit({ range: [low, high], log, integer }, value) {
  const warp = log ? Math.log : (v) => v, half = integer ? 0.5 : 0;
  return (warp(value) - warp(low - half)) / (warp(high + half) - warp(low - half));
}

function fromUnit({ range: [low, high], log }, unit) {
  return clip(log ? low * (high / low) ** unit : low + unit * (high - low), low, high);
}

// The network of stand_in.py. Its own error is added to the emulator's.
function standIn([packed]) {
  const net = Object.fromEntries(Object.entries(packed).map(([name, array]) => [name, unpack(array)]));
  const layers = Object.keys(net).filter((name) => name.startsWith("weights_")).length, bins = net.miss.length;
  return (unit) => {
    let x = unit.map((u) => 4 * u - 2);
    for (let i = 0; i < layers; i++) {
      x = times(x, net[`weights_${i}`]).map((v, j) => v + net[`bias_${i}`][j]);
      if (i < layers - 1) x = x.map((v) => Math.max(v, 0));
    }
    x = x.map((v, j) => v * net.spread[j] + net.centre[j]);
    return { mean: x.slice(0, bins), sigma: x.slice(bins).map((v, j) => Math.hypot(Math.exp(v), net.miss[j])) };
  };
}

// The part of an array over all bins that belongs to each data set.
function byDataset(variant, values) {
  let start = 0;
  return variant.datasets.map((data) => values.slice(start, (start += data.x.length)));
}

function emulate(variant, values) {
  const { recipe, members } = variant.emulator, { region, objective: { floor, scale } } = variant;
  variant.predict ??= recipe === "stand-in" ? standIn(members) : emulator(recipe, members);
  const unit = variant.parameters.map((parameter, i) => clip(toUnit(parameter, values[i]), 0, 1));
  const { mean, sigma } = variant.predict(unit), scales = byDataset(variant, scale);
  const logY = byDataset(variant, mean.map((value, bin) => Math.max(value, floor[bin]))).flatMap((curve, i) => {
    const widths = variant.datasets[i].area_widths, unitY = scales[i][0];
    const area = widths && dot(curve.map((v) => (unitY ? v * unitY : 10 ** v)), widths);
    return area > 0 ? curve.map((v) => (unitY ? v / area : v - Math.log10(area))) : curve;
  });
  const inside = unit.every((u, i) => region.low[i] - 1e-9 <= u && u <= region.high[i] + 1e-9);
  const apart = ([point]) => total(point.map((u, i) => (u - unit[i]) ** 2));
  const [, fails] = variant.outcomes.reduce((a, b) => (apart(b) < apart(a) ? b : a), [[Infinity], false]);
  return { logY, sigma, fails, trusted: inside && !fails && total(sigma) / sigma.length <= (region.most_error ?? Infinity) };
}

// Each data set's error, the objective, and how far errors `sigma` in the curves could move it.
function score(variant, logY, sigma) {
  const { observed, floor, linear, unit, limit, bin_weights } = variant.objective;
  const distances = logY.map((raw, bin) => {
    const value = Math.max(raw, floor[bin]);
    const difference = linear[bin] ? 10 ** value - 10 ** observed[bin] : value - observed[bin];
    return difference * limit[bin] < 0 ? 0 : Math.abs(difference / unit[bin]);
  });
  const doubts = logY.map((value, bin) => ((sigma?.[bin] ?? 0) * (linear[bin] ? Math.LN10 * 10 ** value : 1)) / unit[bin]);
  const errors = byDataset(variant, distances).map((own) => total(own) / own.length);
  return { errors, objective: dot(distances, bin_weights), doubt: dot(doubts, bin_weights) };
}

// Cubic between the x and straight beyond, with the slopes of numpy.gradient.
function interpolator(allX, allY) {
  const kept = range(allX.length).filter((i) => !i || allX[i] > allX[i - 1]);
  const x = kept.map((i) => allX[i]), y = kept.map((i) => allY[i]), last = x.length - 1;
  const chord = (i) => (y[i + 1] - y[i]) / (x[i + 1] - x[i]);
  const slopes = x.map((at, i) => {
    if (last < 2) return chord(0);
    const j = clip(i - 1, 0, last - 2);
    return chord(j) + ((chord(j + 1) - chord(j)) / (x[j + 2] - x[j])) * (2 * at - x[j] - x[j + 1]);
  });
  return (at) => {
    const i = Math.max(0, x.findLastIndex((value) => value < at)), along = at - x[i];
    if (at <= x[0] || i === last) return y[i] + along * slopes[i];
    const step = x[i + 1] - x[i], [left, right] = [slopes[i], slopes[i + 1]];
    const bend = (3 * chord(i) - 2 * left - right) / step + (along * (left + right - 2 * chord(i))) / step ** 2;
    return y[i] + along * (left + along * bend);
  };
}

// Each data set's curve with its nuisance parameters applied, or null if it has none.
function asObserved(variant, logY, nuisance) {
  const [floors, scales] = [variant.objective.floor, variant.objective.scale].map((all) => byDataset(variant, all));
  const valueOf = (given) => (typeof given === "string" ? nuisance[variant.nuisance.findIndex((p) => p.name === given)] : given);
  return byDataset(variant, logY).map((curve, i) => {
    const data = variant.datasets[i], isLinear = scales[i][0] !== null;
    if (!Object.keys(data.nuisance).length) return null;
    const [offset, scatter, lift] = ["x_offset", "x_scatter", "y_offset"].map((kind) => valueOf(data.nuisance[kind]) ?? 0);
    if (offset || scatter) {
      const x = data.log_x ? data.x.map(Math.log10) : data.x, at = interpolator(x, curve);
      const [nodes, weights] = variant.scatter_nodes;
      curve = x.map((value) => {
        const found = nodes.map((node) => at(value - offset + scatter * node));
        return isLinear ? dot(found, weights) : Math.log10(dot(found.map((v) => 10 ** v), weights));
      });
    }
    return curve.map((value, bin) => Math.max(floors[i][bin], isLinear ? value * 10 ** lift : value + lift));
  });
}
