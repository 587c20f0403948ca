// The page's data, and ways to pick from it.

/** @type {PageData} */
const report = JSON.parse(byId('data').textContent || '');

/** @type {Row[]} */
const allRows = report.rows.map((row) => ({ ...row, axes: new Map(row.axes), metrics: new Map(row.metrics) }));

const metricUnits = new Map(report.units);

/** @param {string} metric */
function unitOf(metric) {
  return metricUnits.get(metric) || 'count';
}

/**
 * The rows that a finding rests on.
 * @param {Element} link One of its links.
 */
function citedRows(link) {
  const indices = (/** @type {HTMLElement} */ (link.parentElement).dataset.rows || '').match(/\d+/g) || [];
  return indices.map((index) => allRows[Number(index)]);
}

/** @param {string} question */
function rowsOf(question) {
  return allRows.filter((row) => row.question === question);
}

/** @param {Row} row @param {string} axis */
function axisText(row, axis) {
  const value = row.axes.get(axis);
  return value ? value.text : '';
}

/**
 * @template T
 * @param {T[]} items
 */
function distinct(items) {
  return [...new Set(items)];
}

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) || [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}

/** @param {Row[]} rows */
function axesOf(rows) {
  return distinct(rows.flatMap((row) => [...row.axes.keys()]));
}

/** @param {Row[]} rows */
function varyingAxes(rows) {
  return axesOf(rows).filter((axis) => rows.some((row) => axisText(row, axis) !== axisText(rows[0], axis)));
}

/** @param {Row} row @param {string[]} axes */
function describeAxes(row, axes) {
  return axes.filter((axis) => row.axes.has(axis)).map((axis) => `${axis}:${axisText(row, axis)}`).join('  ');
}

/**
 * Groups the rows that may share a plot, because they differ only in the plotted axes. The fullest group is first.
 * @param {Row[]} rows
 * @param {string[]} plotted
 */
function slices(rows, plotted) {
  const fixed = axesOf(rows).filter((axis) => !plotted.includes(axis));
  return new Map([...groupBy(rows, (row) => describeAxes(row, fixed))].sort((a, b) => b[1].length - a[1].length));
}

/**
 * The bands of a dot plot of one metric. A band whose rows lack the metric stays, empty, so that panels line up.
 * @param {Row[]} rows
 * @param {(row: Row) => string} labelOf
 * @param {string} metric
 * @returns {Band[]}
 */
function bandsOf(rows, labelOf, metric) {
  return [...groupBy(rows, labelOf)].map(([label, group]) => ({
    label,
    entries: group.flatMap((row) => {
      const measure = row.metrics.get(metric);
      return measure ? [{ look: runLook(row.run), measure: withFlags(measure, row) }] : [];
    }),
  }));
}

/**
 * A figure is never shown without what casts doubt on it.
 * @param {Measure} measure
 * @param {Row} row
 */
function withFlags(measure, row) {
  return { ...measure, text: [measure.text, ...row.flags].join(', ') };
}

/** @param {Measure} measure */
function withRange(measure) {
  return measure.range ? `${measure.text} (${measure.range})` : measure.text;
}
