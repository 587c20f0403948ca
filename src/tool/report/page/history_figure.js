// Series of runs over time, with their changes.

/**
 * Marks the gap before the first run of each new level.
 * @param {Change[]} changes
 * @returns {PlotPlugin}
 */
function changeMarkers(changes) {
  return {
    id: 'changeMarkers',
    beforeDatasetsDraw({ ctx, chartArea, scales }) {
      ctx.save();
      ctx.fillStyle = themeColour('alert');
      changes.filter((change) => !change.is_creep).forEach(({ run }) =>
        ctx.fillRect(scales.x.getPixelForValue(run + 0.5) - 1, chartArea.top, 2, chartArea.height));
      ctx.restore();
    },
  };
}

/**
 * Runs are numbered from 1.
 * @param {HTMLElement} body
 * @param {HistoryData} data
 * @param {Series} series
 */
function drawSeries(body, data, series) {
  const runs = data.runs[series.track];
  const marks = series.runs.map((run, i) => {
    const tips = series.changes.filter((change) => change.run === run).map(({ text }) => text);
    const y = series.values[i];
    return { x: run + 1, y, tip: [tickText(y, series.unit), runs[run].name, runs[run].date, ...tips].join(', ') };
  });
  const step = Math.ceil(runs.length / 10);
  const [first, last] = [runs[0], runs[runs.length - 1]].map((run) => run.date.split(/[T ]/)[0]);
  const lines = [{ look: seriesLook(1, `${series.name}, ${series.track}`), marks }];
  body.append(legend(lines.map((line) => line.look)));
  linePlot(body, {
    lines,
    x: { title: first && last ? `run, ${first} to ${last}` : 'run', unit: 'count', min: 0.5, max: runs.length + 0.5 },
    xTicks: runs.map((_, i) => i + 1).filter((number) => number % step === 0),
    y: axisFor(series.metric, series.unit, series.values),
    plugins: [changeMarkers(series.changes)],
  });
}

/** @param {HTMLElement} body @param {Choose} choose @param {HistoryData} data */
function drawHistory(body, choose, data) {
  let shown = data.series;
  if (data.has_menu) {
    shown = choose('Runs', groupBy(shown, ({ track }) => track));
    shown = choose('Case', groupBy(shown, ({ name }) => name));
    shown = choose('Metric', groupBy(shown, ({ metric }) => metric));
  }
  shown.forEach((series) => drawSeries(body, data, series));
}
