// A metric against a numeric axis, such as size or threads.

/**
 * @param {Row[]} rows They differ only in `axis`.
 * @param {string} axis
 * @param {string} metric
 * @param {Look} look
 * @returns {Line}
 */
function sweepLine(rows, axis, metric, look) {
  const marks = rows.flatMap((row) => {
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
 * @param {HTMLElement} parent
 * @param {Line[]} lines
 * @param {Row[]} rows
 * @param {string} axis The rows and the axis that the lines were made from.
 * @param {string} title
 * @param {Unit} unit What is measured.
 */
function sweepPlot(parent, lines, rows, axis, title, unit) {
  const marks = lines.flatMap((line) => line.marks);
  const places = distinct(marks.map((mark) => mark.x)).sort((a, b) => a - b);
  const [axisUnit = 'count'] = rows.flatMap((row) => (row.axes.get(axis) || { unit: undefined }).unit || []);
  parent.append(legend(lines.map((line) => line.look)));
  linePlot(parent, {
    lines,
    x: axisFor(axis, axisUnit, places, 1),
    xTicks: places,
    y: axisFor(title, unit, extentOf(marks.map(({ y, low, high }) => ({ value: y, low, high, text: '' })))),
  });
  const flags = distinct(rows.flatMap((row) => row.flags));
  parent.append(note(flags.length > 0 ? `A hollow mark: ${flags.join(', or ')}.` : ''));
}

/**
 * The number of values that `axis` takes.
 * @param {Row[]} rows
 * @param {string} axis
 */
function sweepLength(rows, axis) {
  const numbers = rows.map((row) => (row.axes.get(axis) || { number: undefined }).number);
  return numbers.includes(undefined) ? 0 : distinct(numbers).length;
}
