// Plots with a band for each case. A band's label stands above its marks, so that long names fit a phone.

const lineHeight = 15;
const entryHeight = 17;
const axisHeight = 56;
/** How far, in pixels, a figure may stand from its mark. */
const nearEnough = 20;

function labelFont() {
  return `12px ${Chart.defaults.font.family}`;
}

/**
 * A label's lines, broken after spaces and slashes. Only a word that could fill a phone's line is cut.
 * @param {string} label
 * @param {number} width
 */
function wrapLabel(label, width) {
  const ruler = /** @type {CanvasRenderingContext2D} */ (element('canvas').getContext('2d'));
  ruler.font = labelFont();
  const lines = [''];
  for (const piece of label.match(/[^ /]{1,40}[ /]*|[ /]+/gu) || []) {
    const last = lines.length - 1;
    if (lines[last] === '' || ruler.measureText((lines[last] + piece).trim()).width <= width) {
      lines[last] += piece;
    } else {
      lines.push(piece);
    }
  }
  return lines;
}

/**
 * Each band's label, and where the band, its marks and the next band begin, in pixels from the top.
 * @param {Band[]} bands
 * @param {number[]} lanes
 * @param {number} width
 */
function layOutBands(bands, lanes, width) {
  let end = 0;
  return bands.map((band, i) => {
    const lines = wrapLabel(band.label, width);
    const top = end;
    const marks = top + lines.length * lineHeight + 5;
    end = marks + Math.max(lanes[i], 1) * entryHeight + 6;
    return { lines, top, marks, end };
  });
}

/** @param {ReturnType<typeof layOutBands>} layout @returns {PlotPlugin} */
function bandLabels(layout) {
  return {
    id: 'bandLabels',
    beforeDatasetsDraw({ ctx, chartArea, scales }) {
      ctx.save();
      ctx.font = labelFont();
      ctx.textBaseline = 'middle';
      for (const { lines, top, marks } of layout) {
        const y = scales.y.getPixelForValue(top);
        ctx.fillStyle = themeColour('wash');
        ctx.fillRect(chartArea.left, y, chartArea.width, marks - top - 2);
        ctx.fillStyle = themeColour('ink');
        lines.forEach((line, i) => ctx.fillText(line, chartArea.left + 6, y + 2 + (i + 0.5) * lineHeight));
      }
      ctx.restore();
    },
  };
}

/**
 * Writes each mark's figure beside it, on whichever side has room. Beside a wide interval it stands above the line.
 * @type {PlotPlugin}
 */
const figureLabels = {
  id: 'figureLabels',
  afterDatasetDraw({ ctx, chartArea, scales, data }, { index, meta }) {
    ctx.save();
    ctx.font = `11px ${Chart.defaults.font.family}`;
    ctx.textBaseline = 'middle';
    ctx.fillStyle = themeColour('muted');
    // A halo keeps the figure legible over grid lines and intervals.
    ctx.strokeStyle = themeColour('card');
    ctx.lineWidth = 3;
    ctx.lineJoin = 'round';
    /** @param {number} value */
    const pixel = (value) => scales.x.getPixelForValue(Math.min(Math.max(value, scales.x.min), scales.x.max));
    /** @type {(Mark & {text?: string})[]} */ (data.datasets[index].data).forEach((mark, i) => {
      const { x, low = x, high = x, text = '' } = mark;
      const width = ctx.measureText(text).width;
      const beside = [Math.max(high, x), Math.min(low, x)].map((end, side) => {
        const isNear = Math.abs(pixel(end) - pixel(x)) <= nearEnough;
        const left = pixel(isNear ? end : x) + (side === 0 ? 8 : -8 - width);
        return { left, y: meta.data[i].y - (isNear ? 0 : 7) };
      });
      const fitting = beside.filter(({ left }) => left >= chartArea.left && left + width <= chartArea.right);
      const centred = Math.max(chartArea.left, Math.min(pixel(x) - width / 2, chartArea.right - width));
      const { left, y } = fitting[0] || { left: centred, y: meta.data[i].y - 9 };
      ctx.strokeText(text, left, y);
      ctx.fillText(text, left, y);
    });
    ctx.restore();
  },
};

/**
 * @param {HTMLElement} parent
 * @param {Band[]} bands
 * @param {Axis} axis
 * @param {(entry: Band['entries'][0], y: number) => Line[]} linesOf How one entry is drawn at height `y`.
 * @param {{lanes?: number[], plugins?: PlotPlugin[]}} options `lanes` is each band's room, if not its entries.
 */
function bandPlot(parent, bands, axis, linesOf, { lanes = bands.map((band) => band.entries.length), plugins = [] }) {
  const margins = 60;
  const layout = layOutBands(bands, lanes, parent.clientWidth - margins);
  const height = Math.max(0, ...layout.map((band) => band.end));
  const spoken = bands.map(({ label, entries }) =>
    `${label}: ${entries.map(({ look, measure }) => `${look.name} ${measure.text}`).join(', ')}`);
  drawPlot(parent, {
    description: `${axis.title}. ${spoken.join('; ')}`,
    height: height + axisHeight,
    lines: bands.flatMap((band, i) =>
      band.entries.flatMap((entry, lane) => linesOf(entry, layout[i].marks + (lane + 0.65) * entryHeight))),
    x: scaleOptions(axis),
    y: { type: 'linear', display: false, reverse: true, min: 0, max: height },
    plugins: [...plugins, bandLabels(layout), intervals('x'), figureLabels],
  });
}

/** @param {Band[]} bands */
function bandExtent(bands) {
  return extentOf(bands.flatMap((band) => band.entries.map((entry) => entry.measure)));
}

/** @param {string} metric @param {Band[]} bands @returns {Axis} */
function bandAxis(metric, bands) {
  const [unit, extent] = [unitOf(metric), bandExtent(bands)];
  if (unit === 'ratio' && extent.every((share) => share > -0.03 && share < 1.1)) {
    return { title: metric, unit, min: -0.03, max: 1.1 };
  }
  // A log scale shows a zero at its left edge.
  return axisFor(metric, unit, extent.filter((value) => value !== 0));
}

/**
 * A dot for each figure, on a line as long as its interval.
 * @param {HTMLElement} parent
 * @param {Band[]} bands
 * @param {Axis} axis
 * @param {{lanes?: number[], plugins?: PlotPlugin[]}} options
 */
function dotPlot(parent, bands, axis, options = {}) {
  bandPlot(parent, bands, axis, ({ look, measure }, y) => {
    const mark = { ...measure, x: measure.value, y, tip: `${look.name}: ${withRange(measure)}` };
    return [{ look, marks: [mark] }];
  }, options);
}

/**
 * A solid bar for the first part, then a pale one up to the total, which carries the interval.
 * @param {Band['entries'][0]} entry
 * @param {number} y
 * @returns {Line[]}
 */
function stackedBars({ look, measure: total, first = total }, y) {
  const bar = { showLine: true, pointRadius: 0, borderWidth: 9 };
  const tip = `${look.name}: ${withRange(first)} of ${withRange(total)}`;
  const split = Math.min(first.value, total.value);
  const end = { ...total, x: total.value, y, tip };
  return [
    { look: { ...look, colour: themeColour('ink') }, marks: [end], style: { pointRadius: 0 } },
    { look, marks: [{ x: 0, y, tip }, { x: split, y, tip }], style: bar },
    { look: { ...look, colour: `${look.colour}55` }, marks: [{ x: split, y, tip }, { x: end.x, y, tip }], style: bar },
  ];
}
