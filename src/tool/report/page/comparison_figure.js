// The ratios and rankings that `vmcost ab` or `vmcost compare` found. See comparison_plots.cpp.

/**
 * The line on which the two sides are equal.
 * @type {PlotPlugin}
 */
const parityLine = {
  id: 'parityLine',
  beforeDatasetsDraw({ ctx, chartArea, scales }) {
    ctx.save();
    ctx.fillStyle = themeColour('muted');
    ctx.fillRect(scales.x.getPixelForValue(1) - 0.75, chartArea.top, 1.5, chartArea.height);
    ctx.restore();
  },
};

/** @param {string} verdict @returns {Look} */
function verdictLook(verdict) {
  const index = ['worse', 'better', 'same', 'changed'].indexOf(verdict);
  return index >= 0 ? seriesLook(index, verdict) : { ...seriesLook(4, verdict), colour: themeColour('muted') };
}

/** @type {Draw<Ratio[]>} */
function drawRatios(body, choose, all) {
  const pair = choose('Sides', groupBy(all, ({ sides }) => sides));
  const verdicts = groupBy(pair, ({ verdict }) => verdict);
  const chosen = choose('Verdict', verdicts.size > 1 ? new Map([['any', pair], ...verdicts]) : verdicts);
  const cases = choosePage(choose, [...groupBy(chosen, ({ name }) => name)]);
  const drawable = cases.flatMap(([, own]) => own).filter(({ value }) => value > 0 && value < 1e300);
  const axis = axisFor('candidate ÷ baseline', 'factor', [0.9, 1.1, ...extentOf(drawable)], 1);
  const bands = cases.map(([label, own]) => ({
    label,
    entries: own.map((ratio) => {
      // A change to or from zero stands at the edge.
      const value = Math.min(Math.max(ratio.value, Number(axis.min)), Number(axis.max));
      const size = drawable.includes(ratio) ? tickText(Number(ratio.value.toPrecision(3)), 'factor') : 'off the scale';
      return { look: verdictLook(ratio.verdict), measure: { ...ratio, value, text: `${ratio.metric} ${size}` } };
    }),
  }));
  body.append(legend(bands.flatMap((band) => band.entries.map((entry) => entry.look))));
  dotPlot(body, bands, axis, { plugins: [parityLine] });
}

/**
 * Each side has a line of its own in each panel, so that the closest rivals stay apart.
 * @type {Draw<Ranking[]>}
 */
function drawRankings(body, choose, all) {
  const rankings = choose('Case', groupBy(all, ({ name }) => name));
  const labels = distinct(rankings.flatMap(({ sides }) => sides.map(({ label }) => label)));
  addPanels(body, rankings.map(({ metric }) => metric)).forEach((panel, i) => {
    const { metric, unit, sides } = rankings[i];
    const bands = labels.map((label, index) => ({
      label,
      entries: sides.filter((side) => side.label === label).map(({ value, text, place }) =>
        ({ look: seriesLook(index, label), measure: { value, text: `${text}, place ${place}` } })),
    }));
    const axis = axisFor(metric, unit, sides.map(({ value }) => value).filter((value) => value !== 0), 1.01);
    dotPlot(panel, bands, axis);
  });
}
