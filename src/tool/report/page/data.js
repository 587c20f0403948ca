// The page's data, and ways to pick from it.

/** @type {PageData} */
const report = JSON.parse(byId('data').textContent || '');

/** @type {Row[]} */
const allRows = report.rows.map((row) => ({ ...row, axes: new Map(row.axes), metrics: new Map(row.metrics) }));

const meanings = new Map(report.meanings);

/** @param {string} metric @returns {Meaning} */
function meaningOf(metric) {
  return meanings.get(metric) || { unit: 'count', summary: '', control: '' };
}

/** @param {string} metric */
function unitOf(metric) {
  return meaningOf(metric).unit;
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

/**
 * The rows for each value of an axis. Numbers rise, and other values keep their order.
 * @param {Row[]} rows
 * @param {string} axis
 */
function byAxis(rows, axis) {
  /** @param {Row} row */
  const place = (row) => (row.axes.get(axis) || { number: 0 }).number || 0;
  return groupBy([...rows].sort((a, b) => place(a) - place(b)), (row) => axisText(row, axis) || 'none');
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
 * Groups the rows that may share a plot, because they differ only in the plotted axes.
 * @param {Row[]} rows
 * @param {string[]} plotted
 */
function slices(rows, plotted) {
  const fixed = axesOf(rows).filter((axis) => !plotted.includes(axis));
  return groupBy(rows, (row) => describeAxes(row, fixed));
}

/**
 * The bands of a dot plot of one metric. A band whose rows lack the metric stays, empty, so that panels line up.
 * @param {Row[]} rows
 * @param {(row: Row) => string} labelOf
 * @param {string} metric
 * @param {string} part The metric that is its first part, for stacked bars.
 * @returns {Band[]}
 */
function bandsOf(rows, labelOf, metric, part = '') {
  return [...groupBy(rows, labelOf)].map(([label, group]) => ({
    label,
    entries: group.flatMap((row) => {
      const measure = row.metrics.get(metric);
      const first = row.metrics.get(part);
      return measure ? [{ look: runLook(row.run), measure: withFlags(measure, row), first }] : [];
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

/**
 * What the flags of these rows mean.
 * @param {Row[]} rows
 */
function flagNotes(rows) {
  const flags = new Set(rows.flatMap((row) => row.flags));
  return report.flags.filter(({ name }) => flags.has(name)).map(({ name, explanation }) =>
    element('p', { class: 'note' }, [element('span', { class: 'flag' }, [name]), ` ${explanation}`]));
}

/** @param {Measure} measure */
function withRange(measure) {
  return measure.range ? `${measure.text} (${measure.range})` : measure.text;
}
