// Releasing memory: stall against size, and what each strategy trades for what.

/** @param {HTMLElement} section @param {Row[]} watched The rows that have a bystander. */
function addStallBySizeFigure(section, watched) {
  const groups = [...slices(watched, ['size', 'strategy'])];
  groups.sort((a, b) => sweepLength(b[1], 'size') - sweepLength(a[1], 'size'));
  addFigure(section, {
    id: 'stall-by-size',
    title: 'Stall against size',
    caption: 'The bystander\'s longest stall, by the size that each thread releases.',
  }, (body, choose) => {
    const rows = choose('Case', new Map(groups));
    const byStrategy = groupBy(rows, (row) => axisText(row, 'strategy'));
    const strategy = choose('Strategy', plainOptions([...byStrategy.keys()]));
    const shown = byStrategy.get(strategy) || [];
    const runs = [...groupBy(shown, (row) => row.run)];
    const lines = runs.map(([run, own]) => sweepLine(own, 'size', 'stall_max_ns', runLook(run)));
    const [firstRun, firstRows] = runs[0];
    const control = referenceLook(`idle control (${report.runs[firstRun].name})`);
    lines.push(sweepLine(firstRows, 'size', 'idle_stall_max_ns', control));
    sweepPlot(body, lines, shown, 'size', 'longest stall', 'ns');
    if (sweepLength(shown, 'size') < 2) {
      body.append(note('Only one size was measured. For a curve, run with --set size=16MiB,64MiB,256MiB,1GiB.'));
    }
  });
}

/** @param {HTMLElement} section @param {Row[]} stallRows */
function addTradeFigure(section, stallRows) {
  addFigure(section, {
    id: 'trade',
    title: 'Caller\'s time, stall and memory kept',
    caption: 'Further left is better in each panel. A quick release that keeps the memory has only put the work off.',
  }, (body, choose) => {
    const rows = choose('Case', slices(stallRows, ['source', 'strategy']));
    /** @param {Row} row */
    const labelOf = (row) => `${axisText(row, 'source')}, ${axisText(row, 'strategy')}`;
    const lanes = [...groupBy(rows, labelOf).values()].map((group) => group.length);
    const [times, stalls] = ['real_time', 'stall_max_ns'].map((metric) => bandsOf(rows, labelOf, metric));
    const kept = bandsOf(rows.map((row) => ({ ...row, flags: [] })), labelOf, 'kept_ratio');
    /** @type {[string, Band[], Axis][]} */
    const panels = [
      ['The caller waits', times, axisFor('time in the call', 'ns', bandExtent(times))],
      ['The bystander stalls', stalls, axisFor('longest stall', 'ns', bandExtent(stalls))],
      ['The process keeps', kept, { title: 'share still resident', unit: 'ratio', min: -0.03, max: 1.03 }],
    ];
    const measured = panels.filter(([, bands]) => bandExtent(bands).length > 0);
    body.append(runLegend(rows));
    addPanels(body, measured.map(([title]) => title)).forEach((panel, i) =>
      dotPlot(panel, measured[i][1], measured[i][2], { lanes }));
  });
}

function addReleaseSection() {
  const rows = rowsOf('release/stall');
  if (rows.length === 0) {
    return;
  }
  const section = addSection('release', 'Releasing memory');
  const watched = rows.filter((row) => row.metrics.has('stall_max_ns'));
  addTimelineFigure(section, rows);
  addTradeFigure(section, rows);
  if (watched.length > 0) {
    addStallBySizeFigure(section, watched);
  }
}
