// Pretouch and the first write after it, stacked.

/**
 * A solid bar for the pretouch, then a pale one up to the total, which carries the interval.
 * @param {Band['entries'][0]} entry
 * @param {number} y
 * @returns {Line[]}
 */
function stackedBars({ look, measure: total, first = total }, y) {
  const bar = { showLine: true, pointRadius: 0, borderWidth: 9 };
  const tip = `${look.name}: pretouch ${withRange(first)}, with the first write ${withRange(total)}`;
  const split = Math.min(first.value, total.value);
  const end = { ...total, x: total.value, y, tip };
  return [
    { look: { ...look, colour: themeColour('ink') }, marks: [end], style: { pointRadius: 0 } },
    { look, marks: [{ x: 0, y, tip }, { x: split, y, tip }], style: bar },
    { look: { ...look, colour: `${look.colour}55` }, marks: [{ x: split, y, tip }, { x: end.x, y, tip }], style: bar },
  ];
}

/** @param {Row[]} rows @returns {Band[]} */
function pretouchBands(rows) {
  /** @param {Row} row */
  const labelOf = (row) => {
    const threads = axisText(row, 'threads');
    return threads === '1' ? axisText(row, 'method') : `${axisText(row, 'method')}, ${threads} threads`;
  };
  const pretouches = bandsOf(rows, labelOf, 'real_time');
  return bandsOf(rows, labelOf, 'total_ns').map(({ label, entries }, i) => ({
    label,
    entries: entries.map((entry, lane) => ({ ...entry, first: pretouches[i].entries[lane].measure })),
  }));
}

function addPretouchSection() {
  const timed = rowsOf('pretouch/touch').filter((row) => row.metrics.has('real_time') && row.metrics.has('total_ns'));
  if (timed.length === 0) {
    return;
  }
  addFigure(addSection('pretouch', 'Pretouch'), {
    id: 'pretouch-cost',
    title: 'Pretouch, and the first write after it',
    caption: 'Solid: the pretouch. Pale: writing to every page afterwards. ' +
      'A method that backs nothing looks quick, and leaves the faults to that write.',
  }, (body, choose) => {
    const rows = choose('Case', slices(timed, ['method', 'threads', 'pages']));
    const longest = Math.max(...bandExtent(pretouchBands(rows)));
    /** @type {Axis} */
    const axis = { title: 'pretouch and first write', unit: 'ns', min: 0, max: longest * 1.25 };
    const byPages = [...groupBy(rows, (row) => axisText(row, 'pages'))];
    body.append(legend(distinct(rows.map((row) => row.run)).map((run) => ({ ...runLook(run), glyph: '▇' }))));
    addPanels(body, byPages.map(([pages]) => `${pages} pages`)).forEach((panel, i) =>
      bandPlot(panel, pretouchBands(byPages[i][1]), axis, stackedBars, {}));
  });
}
