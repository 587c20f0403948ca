// The ratios that `vmcost ab` or `vmcost compare` found, with their intervals.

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
  const index = ['worse', 'better', 'same'].indexOf(verdict);
  return index >= 0 ? seriesLook(index, verdict) : { ...seriesLook(3, verdict), colour: themeColour('muted') };
}

/** @param {HTMLElement} body @param {Ratio[]} ratios */
function drawRatios(body, ratios) {
  const drawable = ratios.flatMap(({ ratio }) => ratio || []).filter(({ value }) => value > 0 && value < 1e300);
  const axis = axisFor('candidate ÷ baseline', 'factor', [0.9, 1.1, ...extentOf(drawable)], 1);
  /** @type {Band[]} */
  const bands = [...groupBy(ratios, (ratio) => ratio.name)].map(([label, own]) => ({
    label,
    entries: own.flatMap(({ metric, verdict, ratio }) => {
      if (!ratio) {
        return [];
      }
      // A change to or from zero stands at the edge.
      const value = Math.min(Math.max(ratio.value, Number(axis.min)), Number(axis.max));
      return [{ look: verdictLook(verdict), measure: { ...ratio, value, text: `${metric} ${ratio.text}` } }];
    }),
  })).filter((band) => band.entries.length > 0);
  if (bands.length > 0) {
    body.append(legend(bands.flatMap((band) => band.entries.map((entry) => entry.look))));
    dotPlot(body, bands, axis, { plugins: [parityLine] });
  }
  const rows = ratios.map(({ name, metric, verdict, ratio, note: why }) => element('tr', {}, [
    element('td', { class: 'name' }, breakable(name)),
    ...[metric, ratio ? withRange(ratio) : 'none', verdict, why].map((text) => element('td', {}, [text])),
  ]));
  const table = proseTable('Ratios', ['Case', 'Metric', 'Ratio', 'Verdict', 'Note'], rows);
  const summary = element('summary', {}, ['As a table, with the cases that have no ratio']);
  body.append(element('details', bands.length > 0 ? {} : { open: '' }, [summary, table]));
}

function addComparisonSection() {
  const comparisons = report.comparisons.filter((comparison) => comparison.ratios.length > 0);
  if (comparisons.length === 0) {
    return;
  }
  const section = addSection('comparisons', 'A/B comparisons');
  comparisons.forEach(({ file, ratios, notes }, i) => addFigure(section, {
    id: `comparison-${i}`,
    title: file,
    caption: 'Verdicts and intervals are those of the command that wrote the file. ' +
      'An interval that crosses the upright line does not show a difference.',
  }, (body, choose) => {
    const pair = choose('Sides', groupBy(ratios, (ratio) => ratio.sides));
    drawRatios(body, choosePage(choose, [...groupBy(pair, (ratio) => ratio.name).values()]).flat());
    body.append(...notes.map(note));
  }));
}
