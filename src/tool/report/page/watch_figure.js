// What `vmcost watch` saw in a program: a timeline of its stalls and slow calls.

/** @typedef {{kind: string, x: number, y: number, tip: string}} StallMark */

/** @param {HTMLElement} body @param {Choose} choose @param {{elapsed_ns: number, marks: StallMark[]}} data */
function drawStalls(body, choose, { elapsed_ns: elapsed, marks }) {
  const kinds = groupBy(marks, ({ kind }) => kind);
  const shown = kinds.size > 1 ? choose('Kind', new Map([['everything', marks], ...kinds])) : marks;
  const lines = [...kinds].flatMap(([kind, ofKind], index) => {
    // On a busy machine these are the most, and they say nothing of the program.
    const isNoise = kind === 'wait for a CPU';
    return shown !== marks && shown !== ofKind ? [] : [{
      look: { ...seriesLook(index, kind), ...(isNoise && { colour: themeColour('muted') }) },
      marks: ofKind.map(({ x, y, tip }) => ({ x, y, low: 0, high: y, tip })),
      style: { showLine: false, pointRadius: isNoise ? 1.5 : 4 },
    }];
  });
  const end = marks.reduce((last, { x, y }) => Math.max(last, x + y), elapsed);
  body.append(legend(lines.map((line) => line.look)));
  linePlot(body, {
    lines,
    x: { title: 'time since the command started', unit: 'ns', min: 0, max: end },
    y: axisFor('length', 'ns', shown.map(({ y }) => y), 100),
    height: 260,
  });
}
