// Plots with a band for each case. A band's label stands above its marks, so that long names fit a phone.

const labelHeight = 20;
const entryHeight = 13;
const axisHeight = 56;

/**
 * Where each band begins, in pixels from the top; the last entry is where they end.
 * @param {number[]} lanes
 */
function bandTops(lanes) {
  const tops = [0];
  lanes.forEach((count, i) => tops.push(tops[i] + labelHeight + Math.max(count, 1) * entryHeight + 6));
  return tops;
}

/**
 * `text` without as much of its middle as it takes to fit.
 * @param {CanvasRenderingContext2D} ctx
 * @param {string} text
 * @param {number} width
 */
function shortened(ctx, text, width) {
  const letters = [...text];
  let shown = text;
  for (let kept = Math.min(letters.length >> 1, 120); kept > 3 && ctx.measureText(shown).width > width; --kept) {
    shown = `${letters.slice(0, kept).join('')}…${letters.slice(-kept).join('')}`;
  }
  return shown;
}

/** @param {Band[]} bands @param {number[]} tops @returns {PlotPlugin} */
function bandLabels(bands, tops) {
  return {
    id: 'bandLabels',
    beforeDatasetsDraw({ ctx, chartArea, scales }) {
      ctx.save();
      ctx.font = `12px ${Chart.defaults.font.family}`;
      ctx.textBaseline = 'middle';
      bands.forEach((band, i) => {
        const top = scales.y.getPixelForValue(tops[i]);
        ctx.fillStyle = themeColour('wash');
        ctx.fillRect(chartArea.left, top, chartArea.width, labelHeight - 2);
        ctx.fillStyle = themeColour('ink');
        ctx.fillText(shortened(ctx, band.label, chartArea.width - 12), chartArea.left + 6, top + labelHeight / 2);
      });
      ctx.restore();
    },
  };
}

/**
 * Writes each mark's figure beside it, on whichever side has room.
 * @type {PlotPlugin}
 */
const figureLabels = {
  id: 'figureLabels',
  afterDatasetDraw({ ctx, chartArea, scales, data }, { index, meta }) {
    ctx.save();
    ctx.font = `11px ${Chart.defaults.font.family}`;
    ctx.textBaseline = 'middle';
    ctx.fillStyle = themeColour('muted');
    /** @param {number} value */
    const pixel = (value) => scales.x.getPixelForValue(Math.min(Math.max(value, scales.x.min), scales.x.max));
    /** @type {(Mark & {text?: string})[]} */ (data.datasets[index].data).forEach((mark, i) => {
      const { x, low = x, high = x, text = '' } = mark;
      const width = ctx.measureText(text).width;
      const places = [pixel(Math.max(high, x)) + 8, pixel(Math.min(low, x)) - 8 - width];
      const place = places.find((left) => left >= chartArea.left && left + width <= chartArea.right);
      if (place !== undefined) {
        ctx.fillText(text, place, meta.data[i].y);
      }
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
  const tops = bandTops(lanes);
  const spoken = bands.map(({ label, entries }) =>
    `${label}: ${entries.map(({ look, measure }) => `${look.name} ${measure.text}`).join(', ')}`);
  drawPlot(parent, {
    description: `${axis.title}. ${spoken.join('; ')}`,
    height: tops[bands.length] + axisHeight,
    lines: bands.flatMap((band, i) =>
      band.entries.flatMap((entry, lane) => linesOf(entry, tops[i] + labelHeight + (lane + 0.6) * entryHeight))),
    x: scaleOptions(axis),
    y: { type: 'linear', display: false, reverse: true, min: 0, max: tops[bands.length] },
    plugins: [...plugins, bandLabels(bands, tops), intervals('x'), figureLabels],
  });
}

/** @param {Band[]} bands */
function bandExtent(bands) {
  return extentOf(bands.flatMap((band) => band.entries.map((entry) => entry.measure)));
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
