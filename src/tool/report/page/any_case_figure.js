// Any metric of any benchmark. For a file that is not vmcost's, this is the plot.

/**
 * The axes along which every one of these rows lies on a curve. The last axis of a name comes first, because that is
 * where Google Benchmark puts the number of threads.
 * @param {Row[]} rows
 */
function sweptAxes(rows) {
  const isOneQuestion = rows.every((row) => row.question === rows[0].question);
  return (isOneQuestion ? varyingAxes(rows).reverse() : []).filter((axis) => {
    const lengths = [...slices(rows, [axis]).values()].map((slice) => sweepLength(slice, axis));
    return lengths.every((length) => length > 1) || lengths.filter((length) => length > 2).length > lengths.length / 2;
  });
}

function addAnyCaseSection() {
  if (allRows.length === 0) {
    return;
  }
  const benchmarks = [...groupBy(allRows, (row) => row.question)];
  if (benchmarks.length > 1) {
    const isListFirst = !document.querySelector('article figure') &&
      benchmarks.every(([, rows]) => sweptAxes(rows).length === 0);
    benchmarks.splice(isListFirst ? 0 : benchmarks.length, 0, ['all benchmarks', allRows]);
  }
  const figure = element('figure', { class: 'card' });
  addSection('explore', 'Any benchmark').append(figure);
  addFigure(figure, 'any-case', (body, choose) => {
    const all = choose('Benchmark', new Map(benchmarks));
    const metrics = distinct(all.flatMap((row) => [...row.metrics.keys()]));
    if (metrics.length === 0) {
      body.append(note('This benchmark has no figure.'));
      return;
    }
    // Some programs round a time to 0. A metric that has a figure for every row is the better one to open on.
    const whole = metrics.filter((name) => all.every((row) => (row.metrics.get(name) || { value: 0 }).value !== 0));
    const metric = choose('Metric', plainOptions(metrics), whole.filter((name) => unitOf(name) === 'ns'));
    const measured = all.filter((row) => row.metrics.has(metric));
    const axes = sweptAxes(measured);
    const axis = axes.length > 0 ? choose('Against', plainOptions(axes).set('nothing: list the cases', '')) : '';
    const rows = axis ? chooseSlice(choose, measured, [axis]) :
      choosePage(choose, [...groupBy(measured, (row) => row.name).values()]).flat();
    if (axis) {
      const curves = [...groupBy(rows, (row) => row.run)].map(([run, points]) => ({ points, look: runLook(run) }));
      sweepPlot(body, curves, axis, metric);
    } else {
      const bands = bandsOf(rows, (row) => row.name, metric);
      body.append(runLegend(rows));
      dotPlot(body, bands, bandAxis(metric, bands));
    }
    body.append(note(meaningOf(metric).summary && `${metric} is ${meaningOf(metric).summary}.`), ...flagNotes(rows));
  });
}
