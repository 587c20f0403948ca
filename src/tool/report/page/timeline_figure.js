// The bystander's latency across one call, with a panel for each run.

/** @param {Row} row */
function traceOf(row) {
  return /** @type {Trace} */ (row.trace);
}

/**
 * A staircase with a step for each bin in which the bystander was seen.
 * @param {Row} row
 * @param {'latency_ns' | 'idle_latency_ns'} which
 * @param {Look} look
 * @param {Line['style']} style
 * @returns {Line}
 */
function traceLine(row, which, look, style = {}) {
  const trace = traceOf(row);
  const width = trace.span_ns / trace[which].length;
  const marks = trace[which].flatMap((y, i) =>
    (y > 0 ? [i, i + 1].map((edge) => ({ x: edge * width, y, tip: `${look.name}: ${tickText(y, 'ns')}` })) : []));
  return { look, marks, style: { pointRadius: 0, ...style } };
}

/** @param {Row} row @param {string} name @param {boolean} isBaseline @returns {Line[]} */
function timelineLines(row, name, isBaseline) {
  if (!isBaseline) {
    return [traceLine(row, 'latency_ns', { name, colour: themeColour('ink'), shape: 'line', glyph: '━' })];
  }
  const look = { ...runLook(row.run), name, glyph: '▇' };
  return [traceLine(row, 'latency_ns', look, { fill: 'start', backgroundColor: `${look.colour}38`, order: 1 }),
    traceLine(row, 'idle_latency_ns', referenceLook('idle control'))];
}

/** @type {DrawTopic} */
function drawTimeline(body, choose, plot, all, cited) {
  const traced = all.filter((row) => row.trace);
  if (traced.length === 0) {
    return;
  }
  const variants = chooseVariants(choose, plot, chooseSlice(choose, traced, [variedAxis(plot)], cited));
  const drawn = variants.flatMap(([name, own], i) =>
    own.map((row) => ({ row, name, lines: timelineLines(row, name, i === 0) })));
  /** @param {typeof drawn} some */
  const marksOf = (some) => some.flatMap(({ lines }) => lines.flatMap((line) => line.marks));
  /** @param {typeof drawn} some */
  const endOf = (some) => Math.max(0, ...marksOf(some).map((mark) => mark.x));
  /** @param {typeof drawn} some */
  const isTooShort = (some) => endOf(some) < endOf(drawn) / 25;
  const y = axisFor('latency', 'ns', marksOf(drawn).map((mark) => mark.y), 1);
  const runs = [...groupBy(drawn, ({ row }) => row.run)].sort((a, b) => a[0] - b[0]);
  addPanels(body, runs.map(([run]) => report.runs[run].name)).forEach((panel, i) => {
    const [, own] = runs[i];
    const lines = own.flatMap((one) => one.lines);
    const max = endOf(isTooShort(own) ? own : drawn);
    if (marksOf(own).length > 0) {
      panel.append(legend(lines.map((line) => line.look)));
      linePlot(panel, { lines, x: { title: 'time since the call began', unit: 'ns', min: 0, max }, y, height: 240 });
      panel.append(note(isTooShort(own) ? 'This panel has a time scale of its own.' : ''));
    }
    panel.append(...own.filter((one) => isTooShort([one]) || marksOf([one]).length === 0).map(({ row, name }) =>
      note(`With ${name} there is little to see: the call was over after ${tickText(traceOf(row).span_ns, 'ns')}.`)));
    panel.append(...flagNotes(own.map(({ row }) => row)));
  });
}
