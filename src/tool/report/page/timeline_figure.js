// The bystander's latency across one release.

/**
 * A staircase with a step for each bin in which the bystander was seen.
 * @param {Trace} trace
 * @param {number[]} latencies
 * @param {Look} look
 * @returns {Line}
 */
function traceLine(trace, latencies, look) {
  const width = trace.span_ns / latencies.length;
  const marks = latencies.flatMap((y, i) =>
    (y > 0 ? [i, i + 1].map((edge) => ({ x: edge * width, y, tip: `${look.name}: ${tickText(y, 'ns')}` })) : []));
  return { look, marks, style: { pointRadius: 0 } };
}

/** @param {Row[]} rows Of one run. @param {string} remedy @returns {Line[]} */
function timelineLines(rows, remedy) {
  return rows.flatMap((row) => {
    const trace = /** @type {Trace} */ (row.trace);
    const strategy = axisText(row, 'strategy');
    if (strategy === remedy) {
      const look = { ...referenceLook(`with ${remedy}`), colour: themeColour('ink'), glyph: '━', dash: [] };
      return [traceLine(trace, trace.latency_ns, look)];
    }
    if (strategy !== 'direct') {
      return [];
    }
    const direct = traceLine(trace, trace.latency_ns, { ...runLook(row.run), name: 'direct', glyph: '▇' });
    const filled = { ...direct.style, fill: 'start', backgroundColor: `${direct.look.colour}38`, order: 1 };
    return [{ ...direct, style: filled }, traceLine(trace, trace.idle_latency_ns, referenceLook('idle control'))];
  });
}

/** @param {HTMLElement} section @param {Row[]} stallRows */
function addTimelineFigure(section, stallRows) {
  const traced = stallRows.filter((row) => row.trace);
  if (traced.length === 0) {
    return;
  }
  addFigure(section, {
    id: 'timeline',
    title: 'What another thread feels during a release',
    caption: 'The longest operation of a bystander thread at each moment, in the sample with the median stall. ' +
      'A plateau as wide as it is high is one operation, blocked throughout.',
  }, (body, choose) => {
    const rows = choose('Case', slices(traced, ['strategy']));
    const remedies = distinct(rows.map((row) => axisText(row, 'strategy'))).filter((name) => name !== 'direct');
    remedies.sort((a, b) => Number(b === 'purge_first') - Number(a === 'purge_first'));
    const remedy = choose('Beside', plainOptions(remedies.length > 0 ? remedies : ['']));

    const runs = [...groupBy(rows, (row) => row.run)].map(([run, own]) => ({ run, lines: timelineLines(own, remedy) }));
    const marks = runs.flatMap(({ lines }) => lines.flatMap((line) => line.marks));
    const end = Math.max(0, ...marks.map((mark) => mark.x));
    /** @type {Axis} */
    const x = { title: 'time since the release began', unit: 'ns', min: 0, max: end };
    const y = axisFor('latency', 'ns', marks.map((mark) => mark.y), 1);
    addPanels(body, runs.map(({ run }) => report.runs[run].name)).forEach((panel, i) => {
      panel.append(legend(runs[i].lines.map((line) => line.look)));
      linePlot(panel, { lines: runs[i].lines, x, y, height: 240 });
    });
  });
}
