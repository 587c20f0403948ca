// The plots that the topics declare. See findings/topic.hpp.

/** @param {DrawTopic} draw @returns {Draw<TopicPlot>} */
function topicDrawer(draw) {
  return (body, choose, plot) => {
    const rowsAt = (/** @type {number[]} */ indices) => indices.map((index) => allRows[index]);
    draw(body, choose, plot, rowsAt(plot.rows), rowsAt(plot.cited));
  };
}

/** @param {TopicPlot} plot @param {Row[]} rows */
function measuredPanels({ panels }, rows) {
  return panels.filter(({ metric }) => rows.some((row) => row.metrics.has(metric)));
}

/** @param {TopicPlot} plot */
function variedAxis(plot) {
  return plot.baseline.split(':')[0];
}

/**
 * The rows of the plot's baseline, and of the one other variant that the reader puts beside it.
 * @param {Choose} choose
 * @param {TopicPlot} plot
 * @param {Row[]} rows
 * @returns {[string, Row[]][]}
 */
function chooseVariants(choose, plot, rows) {
  const [axis, value] = plot.baseline.split(':');
  const variants = byAxis(rows, axis);
  const baseline = variants.get(value) || [];
  variants.delete(value);
  const other = variants.size > 0 ? choose(baseline.length > 0 ? `Beside ${value}` : axis, variants) : [];
  return [[value, baseline], [other.length > 0 ? axisText(other[0], axis) : '', other]];
}

/** @type {DrawTopic} */
function drawBands(body, choose, plot, all, cited) {
  const rows = chooseSlice(choose, all.filter((row) => measuredPanels(plot, [row]).length > 0), plot.axes, cited);
  if (rows.length === 0) {
    return;
  }
  const named = plot.axes.filter((axis, i) => i === 0 || varyingAxes(rows).includes(axis));
  /** @param {Row} row */
  const labelOf = (row) => describeAxes(row, named);
  const lanes = [...groupBy(rows, labelOf).values()].map((group) => group.length);
  const panels = measuredPanels(plot, rows);
  body.append(runLegend(rows));
  addPanels(body, panels.map(({ title }) => title)).forEach((panel, i) => {
    const { metric, first_part: part } = panels[i];
    const bands = bandsOf(rows, labelOf, metric, part);
    if (part) {
      const axis = { title: metric, unit: unitOf(metric), min: 0, max: Math.max(...bandExtent(bands)) * 1.25 };
      bandPlot(panel, bands, axis, stackedBars, { lanes });
    } else {
      dotPlot(panel, bands, bandAxis(metric, bands), { lanes });
    }
  });
  body.append(...flagNotes(rows));
}

/** @type {DrawTopic} */
function drawCurves(body, choose, plot, all, cited) {
  const [axis] = plot.axes;
  const plotted = [axis, variedAxis(plot)];
  const swept = [...slices(all, plotted).values()].filter((slice) => sweepLength(slice, axis) > 1).flat();
  if (measuredPanels(plot, swept).length === 0) {
    return;
  }
  const variants = chooseVariants(choose, plot, chooseSlice(choose, swept, plotted, cited));
  const curves = variants.flatMap(([variant, own], i) => [...groupBy(own, (row) => row.run)].map(([run, points]) => {
    const look = runLook(run);
    return { points, look: { ...look, name: `${look.name}, ${variant}`, ...(i > 0 && { dash: [7, 4], glyph: '╍╍' }) } };
  }));
  const shown = variants.flatMap(([, own]) => own);
  const panels = measuredPanels(plot, shown);
  addPanels(body, panels.map(({ title }) => title)).forEach((panel, i) =>
    sweepPlot(panel, curves, axis, panels[i].metric));
  body.append(...flagNotes(shown));
}

/** @type {DrawTopic} */
function drawSteps(body, choose, { axes: [step], panels: [{ title, metric }] }, all, cited) {
  const nameAt = (/** @type {number} */ place) => metric.replace('#', String(place));
  const rows = chooseSlice(choose, all.filter((row) => row.metrics.has(nameAt(1))), [], cited);
  const lines = rows.map((row) => {
    const look = runLook(row.run);
    /** @type {Mark[]} */
    const marks = [];
    for (let measure; (measure = row.metrics.get(nameAt(marks.length + 1)));) {
      marks.push({ ...measure, x: marks.length + 1, y: measure.value, tip: `${look.name}: ${withRange(measure)}` });
    }
    return { look, marks };
  });
  if (lines.length > 0) {
    const xTicks = lines[0].marks.map(({ x }) => x);
    const y = axisFor(title, unitOf(nameAt(1)), lines.flatMap(({ marks }) => marks.map((mark) => mark.y)));
    body.append(runLegend(rows));
    linePlot(body, { lines, x: { title: step, unit: 'count', min: 0.5, max: xTicks.length + 0.5 }, xTicks, y });
  }
}
