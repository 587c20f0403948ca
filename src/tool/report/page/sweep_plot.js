// A metric against a numeric axis, such as a size.

/**
 * @param {Curve} curve
 * @param {string} axis
 * @param {string} metric
 * @returns {Line}
 */
function sweepLine({ points, look }, axis, metric) {
  const marks = points.flatMap((row) => {
    const [place, measure] = [row.axes.get(axis), row.metrics.get(metric)];
    if (!place || place.number === undefined || !measure) {
      return [];
    }
    const tip = `${look.name} at ${place.text}: ${withRange(withFlags(measure, row))}`;
    return [{ ...measure, x: place.number, y: measure.value, tip, flagged: row.flags.length > 0 }];
  });
  return { look, marks: marks.sort((a, b) => a.x - b.x) };
}

/**
 * Draws the curves, and the first one's control if the metric has one.
 * @param {HTMLElement} parent
 * @param {Curve[]} curves
 * @param {string} axis
 * @param {string} metric
 */
function sweepPlot(parent, curves, axis, metric) {
  const [{ points, look }] = curves;
  const control = { points, look: referenceLook(`idle control (${look.name})`) };
  const lines = [...curves.map((curve) => sweepLine(curve, axis, metric)),
    sweepLine(control, axis, meaningOf(metric).control)].filter((line) => line.marks.length > 0);
  const marks = lines.flatMap((line) => line.marks);
  const places = distinct(marks.map((mark) => mark.x)).sort((a, b) => a - b);
  const { unit = 'count' } = points[0].axes.get(axis) || {};
  parent.append(legend(lines.map((line) => line.look)));
  linePlot(parent, {
    lines,
    x: axisFor(axis, unit, places, 1),
    xTicks: places,
    y: axisFor(metric, unitOf(metric), extentOf(marks.map(({ y, low, high }) => ({ value: y, low, high })))),
  });
  parent.append(note(marks.some((mark) => mark.flagged) ? 'A hollow mark has one of the flags below.' : ''));
}

/**
 * The number of values that `axis` takes, or 0 if one of them is no number.
 * @param {Row[]} rows
 * @param {string} axis
 */
function sweepLength(rows, axis) {
  const numbers = rows.map((row) => (row.axes.get(axis) || { number: undefined }).number);
  return numbers.includes(undefined) ? 0 : distinct(numbers).length;
}
