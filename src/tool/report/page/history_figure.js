// A series of runs over time, with its change points.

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
      changes.forEach(({ index }) =>
        ctx.fillRect(scales.x.getPixelForValue(index + 0.5) - 1, chartArea.top, 2, chartArea.height));
      ctx.restore();
    },
  };
}

/**
 * The level on either side of each change. Runs are numbered from 1.
 * @param {Series} series
 * @returns {Line}
 */
function levelLine({ changes, values }) {
  const marks = changes.flatMap(({ index, before, after, text }, i) => [
    ...(i === 0 ? [{ x: 1, y: before, tip: text }] : []),
    { x: index + 0.5, y: before, tip: text },
    { x: index + 0.5, y: after, tip: text },
    ...(i === changes.length - 1 ? [{ x: values.length, y: after, tip: text }] : []),
  ]);
  return { look: referenceLook('median between changes'), marks };
}

/** @param {HTMLElement} body @param {Track} track @param {Series} series */
function drawSeries(body, { runs }, series) {
  const { unit } = series;
  const marks = series.values.flatMap((y, i) =>
    (y === null ? [] : [{ x: i + 1, y, tip: `${tickText(y, unit)}, ${runs[i].name}, ${runs[i].date}` }]));
  const lines = [{ look: seriesLook(1, 'one run'), marks }, ...(series.changes.length > 0 ? [levelLine(series)] : [])];
  const step = Math.ceil(runs.length / 10);
  const [first, last] = [runs[0], runs[runs.length - 1]].map((run) => run.date.split(/[T ]/)[0]);
  body.append(legend(lines.map((line) => line.look)));
  linePlot(body, {
    lines,
    x: { title: first && last ? `run, ${first} to ${last}` : 'run', unit: 'count', min: 0.5, max: runs.length + 0.5 },
    xTicks: runs.map((_, i) => i + 1).filter((number) => number % step === 0),
    y: axisFor(series.title, unit, marks.map((mark) => mark.y)),
    plugins: [changeMarkers(series.changes)],
  });
  body.append(...series.changes.map(({ text }) => element('p', {}, [text])));
}

/**
 * Options for a menu, those with a change first and marked.
 * @template T
 * @param {Map<string, T>} options
 * @param {(option: T) => boolean} changed
 */
function changedFirst(options, changed) {
  const sorted = [...options].sort((a, b) => Number(changed(b[1])) - Number(changed(a[1])));
  return new Map(sorted.map(([name, option]) => [changed(option) ? `changed: ${name}` : name, option]));
}

/** @type {Draw<Track[]>} */
function drawHistory(body, choose, all) {
  const tracks = all.filter((track) => track.series.length > 0);
  if (tracks.length === 0) {
    return;
  }
  /** @param {Series[]} series */
  const anyChanged = (series) => series.some(({ changes }) => changes.length > 0);
  const ofTrack = choose('Runs', changedFirst(new Map(tracks.map(({ name, series }) => [name, series])), anyChanged));
  const ofCase = choose('Case', changedFirst(groupBy(ofTrack, ({ name }) => name), anyChanged));
  const [series] = choose('Metric', changedFirst(groupBy(ofCase, ({ metric }) => metric), anyChanged));
  drawSeries(body, tracks.filter((track) => track.series === ofTrack)[0], series);
}
