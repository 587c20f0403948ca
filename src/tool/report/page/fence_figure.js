// What each fence costs its caller and the threads that it interrupts.

function addFenceSection() {
  const costs = rowsOf('fence/cost');
  if (costs.length === 0) {
    return;
  }
  addFigure(addSection('fences', 'Fences'), {
    id: 'fence-cost',
    title: 'The cost of one fence',
    caption: 'A local fence orders only its own thread. The others reach every thread of the process.',
  }, (body, choose) => {
    const rows = choose('Case', slices(costs, ['method']));
    /** @param {Row} row */
    const timeOf = (row) => (row.metrics.get('real_time') || { value: 0 }).value;
    rows.sort((a, b) => a.run - b.run || timeOf(a) - timeOf(b));
    /** @param {Row} row */
    const labelOf = (row) => axisText(row, 'method');
    const lanes = [...groupBy(rows, labelOf).values()].map((group) => group.length);
    const [caller, peer] = ['real_time', 'peer_cost_ns'].map((metric) => bandsOf(rows, labelOf, metric));
    const hasPeers = bandExtent(peer).length > 0;
    body.append(runLegend(rows));
    const panels = addPanels(body, hasPeers ? ['The caller waits', 'Each peer loses'] : ['The caller waits']);
    dotPlot(panels[0], caller, axisFor('time a fence', 'ns', bandExtent(caller), 1), { lanes });
    if (hasPeers) {
      // A peer can lose nothing, which a log scale shows at its left edge.
      const losses = bandExtent(peer).filter((value) => value > 0);
      dotPlot(panels[1], peer, axisFor('time a fence', 'ns', losses, 1), { lanes });
    }
  });
}
