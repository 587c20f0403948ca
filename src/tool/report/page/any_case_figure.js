// Any metric of any benchmark. For a file that is not vmcost's, this is the plot.

/** Where a benchmark has one of these, it is the answer, and the time is not. */
const tellingMetrics = ['stall_max_ns', 'violations', 'lost_updates', 'held_bytes'];

/** @param {HTMLElement} body @param {Row[]} rows @param {string} axis @param {string} metric */
function drawSweep(body, rows, axis, metric) {
  const others = varyingAxes(rows).filter((name) => name !== axis);
  const groups = [...groupBy(rows, (row) => `${report.runs[row.run].name}  ${describeAxes(row, others)}`.trim())];
  const lines = groups.map(([name, own], i) =>
    sweepLine(own, axis, metric, others.length === 0 ? runLook(own[0].run) : seriesLook(i, name)));
  sweepPlot(body, lines, rows, axis, metric, unitOf(metric));
}

/**
 * An axis along which these rows make a few curves, if there is one.
 * @param {Row[]} rows
 */
function sweptAxis(rows) {
  const mostLines = 7;
  return varyingAxes(rows).find((axis) => {
    const curves = [...slices(rows, [axis]).values()].flatMap((slice) => [...groupBy(slice, (r) => r.run).values()]);
    return curves.length <= mostLines && curves.every((curve) => sweepLength(curve, axis) >= 3);
  });
}

function addAnyCaseSection() {
  if (allRows.length === 0) {
    return;
  }
  const plottedAbove = ['release/stall', 'pretouch/touch', 'fence/cost'];
  const questions = [...groupBy(allRows, (row) => row.question)];
  questions.sort((a, b) => Number(plottedAbove.includes(a[0])) - Number(plottedAbove.includes(b[0])));
  const everything = /** @type {[string, Row[]]} */ (['all', allRows]);
  const isForeign = !questions.some(([question]) => /^(release|pretouch|fence|handshake)\//.test(question));
  const benchmarks = new Map(isForeign && questions.length > 1 ? [everything, ...questions] : questions);

  addFigure(addSection('explore', 'Any benchmark'), {
    id: 'any-case',
    title: 'Choose a benchmark and a metric',
    caption: 'Every time and counter in these results.',
  }, (body, choose) => {
    const all = choose('Benchmark', benchmarks);
    const metrics = distinct(all.flatMap((row) => [...row.metrics.keys()]));
    metrics.sort((a, b) => Number(tellingMetrics.includes(b)) - Number(tellingMetrics.includes(a)));
    const metric = choose('Metric', plainOptions(metrics.length > 0 ? metrics : ['real_time']));
    const rows = all.filter((row) => row.metrics.has(metric));
    const isOneQuestion = rows.every((row) => row.question === rows[0].question);
    const axis = isOneQuestion ? sweptAxis(rows) : undefined;
    if (axis || rows.length === 0) {
      choosePage(choose, [rows]);
      drawSweep(body, rows, axis || '', metric);
      return;
    }
    const varying = varyingAxes(rows);
    const cases = [...groupBy(rows, (row) => row.name).values()];
    const page = choosePage(choose, cases).flat();
    const bands = bandsOf(page, (row) => (!isForeign && describeAxes(row, varying)) || row.name, metric);
    body.append(runLegend(page));
    dotPlot(body, bands, axisFor(metric, unitOf(metric), bandExtent(bands)));
  });
}
