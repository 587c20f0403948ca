// The table of all cases, which filters and sorts.

/** @param {Row} row @param {number} columns */
function detailRow(row, columns) {
  const metrics = [...row.metrics].map(([name, measure]) =>
    element('div', {}, [element('dt', {}, [name]), element('dd', {}, [withRange(measure)])]));
  const content = element('div', {}, [
    note(`From ${row.rounds} ${row.rounds === 1 ? 'repetition' : 'repetitions'}. To measure this row again:`),
    commandBlock(row.command),
    element('dl', {}, metrics),
    note(row.label && `Label: ${row.label}`),
  ]);
  return element('tr', { class: 'detail' }, [element('td', { colspan: String(columns) }, [content])]);
}

/** @param {Row} row @param {Column<Row>[]} columns */
function caseRow(row, columns) {
  /** @type {HTMLElement | undefined} */
  let detail;
  const opener = button(breakable(row.name), () => {
    if (detail) {
      detail.remove();
      detail = undefined;
    } else {
      detail = detailRow(row, columns.length);
      line.after(detail);
    }
    opener.setAttribute('aria-expanded', String(Boolean(detail)));
  }, { class: 'plain', 'aria-expanded': 'false' });
  const flags = row.flags.map((flag) => element('span', { class: 'flag' }, [flag]));
  const line = element('tr', { class: 'case' }, [
    element('th', { scope: 'row', class: 'name' }, [opener, ...flags]),
    element('td', {}, [report.runs[row.run].name]),
    ...columns.slice(2).map(({ heading }) => measureCell(row.metrics.get(heading))),
  ]);
  return line;
}

/**
 * Each row lists its most telling metrics first. Those get a column, and the rest are in its details.
 * @param {Row[]} rows
 * @returns {Column<Row>[]}
 */
function caseColumns(rows) {
  const metrics = distinct(rows.flatMap((row) => [...row.metrics.keys()].slice(0, 3))).slice(0, 4);
  return [{ heading: 'Case', key: (row) => row.name }, { heading: 'Run', key: (row) => row.run },
    ...metrics.map(metricColumn)];
}

/**
 * A word that ends in a digit does not match a longer number: `threads:1` is not `threads:128`.
 * @param {Row} row
 * @param {string[]} words In lower case.
 */
function hasWords(row, words) {
  const axes = describeAxes(row, [...row.axes.keys()]);
  const text = [row.name, axes, report.runs[row.run].name, ...row.flags].join(' ').toLowerCase();
  return words.every((word) => text.split(word).slice(1).some((rest) => !/\d\d/.test(word.slice(-1) + rest[0])));
}

function addCaseTable() {
  if (allRows.length === 0) {
    return;
  }
  const filter = element('input', { id: 'filter', type: 'search', placeholder: 'words of a case or run' });
  const count = element('p', { id: 'count', class: 'note', role: 'status' });
  const [table, fill] = sortingTable('Cases', caseRow);

  function show() {
    const words = filter.value.toLowerCase().match(/\S+/g) || [];
    const rows = [...groupBy(allRows.filter((row) => hasWords(row, words)), (row) => row.name).values()].flat();
    fill(rows, caseColumns(rows));
    count.textContent = `${rows.length} of ${allRows.length} rows match`;
  }

  filter.addEventListener('input', show);
  addSection('cases', 'All cases').append(element('div', { class: 'card' }, [
    note('Open a row for all its counters and the command that reproduces it. A heading sorts by its column.'),
    element('div', { class: 'controls' }, [element('label', {}, ['Filter', filter]), count]),
    table,
  ]));
  show();
}
