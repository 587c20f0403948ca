// The axes of plots. Figures arrive formatted; only the ticks, which Chart.js chooses, are spelled here.

/** @type {Record<string, [number, string][]>} */
const tickUnits = {
  ns: [[1, ' ns'], [1e3, ' us'], [1e6, ' ms'], [1e9, ' s']],
  bytes: [[1, ' B'], [2 ** 10, ' KiB'], [2 ** 20, ' MiB'], [2 ** 30, ' GiB'], [2 ** 40, ' TiB']],
  ratio: [[0.01, '%']],
  factor: [[1, '×']],
  count: [[1, ''], [1e3, 'k'], [1e6, 'M'], [1e9, 'G'], [1e12, 'T']],
};

/** @param {number} value @param {Unit} unit */
function tickText(value, unit) {
  if (unit === 'factor' && value > 0 && value < 1) {
    return `÷${Number((1 / value).toPrecision(3))}`;
  }
  const [amount, per] = unit.split('/');
  const steps = tickUnits[amount] || tickUnits.count;
  const [[scale, suffix]] = steps.filter(([least], i) => i === 0 || Math.abs(value) >= least).slice(-1);
  return value === 0 ? '0' : `${Number((value / scale).toPrecision(4))}${suffix}${per ? '/s' : ''}`;
}

/** @param {import('chart.js').Scale} scale */
function tickRoom(scale) {
  return scale.isHorizontal() ? Math.min(scale.chart.width / 75, 10) : 7;
}

/**
 * Round values along a log scale, as fine as there is room for.
 * @param {number} min
 * @param {number} max
 * @param {number} room
 */
function logTicks(min, max, room) {
  /** @type {number[]} */
  const decades = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); ++power) {
    decades.push(10 ** power);
  }
  const choices = [[1, 1.1, 1.25, 1.5, 2, 3, 5, 7, 8, 9], [1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map((steps) =>
    decades.flatMap((decade) => steps.map((step) => step * decade)).filter((tick) => tick >= min && tick <= max));
  return choices.find((ticks) => ticks.length <= room) || choices[choices.length - 1];
}

/**
 * The same for ratios, where the ticks below 1 mirror those above it.
 * @param {import('chart.js').Scale} scale
 */
function factorTicks(scale) {
  const { min, max } = scale;
  const reach = Math.max(max, 1 / min);
  const above = logTicks(1, reach, tickRoom(scale) * Math.log(reach) / Math.log(max / min) + 0.5);
  return distinct([...above.map((tick) => 1 / tick).reverse(), ...above]).filter((tick) => tick >= min && tick <= max);
}

/**
 * Sizes are round at powers of two and their multiples.
 * @param {import('chart.js').Scale} scale
 * @param {boolean | undefined} isLog
 */
function byteTicks(scale, isLog) {
  const [least, most] = [scale.min, scale.max].map((end) => (isLog ? Math.log2(end) : end));
  const step = 2 ** Math.max(0, Math.ceil(Math.log2((most - least) / tickRoom(scale))));
  const [first, last] = [Math.ceil(least / step), Math.floor(most / step)];
  return Array.from({ length: last - first + 1 }, (_, i) => (isLog ? 2 ** ((first + i) * step) : (first + i) * step));
}

/** @param {import('chart.js').Scale} scale @param {Axis} axis */
function roundTicks(scale, { unit, log }) {
  if (unit === 'bytes') {
    return byteTicks(scale, log);
  }
  if (!log) {
    return scale.ticks.map(({ value }) => value);
  }
  return unit === 'factor' ? factorTicks(scale) : logTicks(scale.min, scale.max, tickRoom(scale));
}

/**
 * An axis that holds `values`: logarithmic if they are all positive and span more than `span`, else from zero.
 * @param {string} title
 * @param {Unit} unit
 * @param {number[]} values
 * @param {number} span
 * @returns {Axis}
 */
function axisFor(title, unit, values, span = 30) {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  if (least > 0 && most >= least * span) {
    const margin = Math.max(1.15, (most / least) ** 0.06);
    return { title, unit, log: true, min: least / margin, max: most * margin };
  }
  return { title, unit, min: least < 0 ? undefined : 0, holds: [Math.min(least, 0), most] };
}

/**
 * The values that an axis must hold to show these measures.
 * @param {{value: number, low?: number, high?: number}[]} measures
 */
function extentOf(measures) {
  // A wild interval runs off the plot, so that it cannot squeeze everything else into a corner.
  return measures.flatMap(({ value, low = value, high = value }) =>
    (value > 0 ? [Math.max(low, value / 3), Math.min(high, value * 3)] : [value]));
}

/**
 * Chart.js's options for an axis.
 * @param {Axis} axis
 * @param {number[]} [ticks] Where the ticks are, if not at round values.
 */
function scaleOptions(axis, ticks) {
  const colour = themeColour('muted');
  const [least, most] = axis.holds || [0, 0];
  return {
    type: axis.log ? 'logarithmic' : 'linear',
    min: axis.min,
    max: axis.max,
    // Chart.js knows the marks, but not their intervals.
    ...(most > least && { suggestedMin: least, suggestedMax: most }),
    title: { display: true, text: axis.log ? `${axis.title}, log scale` : axis.title, color: colour },
    grid: { color: themeColour('line'), drawBorder: false },
    ticks: {
      color: colour,
      maxRotation: 0,
      autoSkipPadding: 12,
      maxTicksLimit: axis.log || ticks ? 12 : 7,
      includeBounds: false,
      callback: (/** @type {number} */ value) => tickText(value, axis.unit),
    },
    afterBuildTicks: (/** @type {import('chart.js').Scale} */ scale) => {
      scale.ticks = (ticks || roundTicks(scale, axis)).map((value) => ({ value }));
    },
  };
}
