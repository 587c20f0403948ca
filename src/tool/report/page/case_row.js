// One row of the table of cases, and the details that open below it.

/** @param {Measure | undefined} measure */
function measureCell(measure) {
  const parts = measure ? [measure.text, element('small', {}, [measure.range || ''])] : [];
  return element('td', { class: 'number' }, parts);
}

/** @param {Row} row @param {number} columns */
function detailRow(row, columns) {
  const metrics = [...row.metrics].map(([name, measure]) =>
    element('div', {}, [element('dt', {}, [name]), element('dd', {}, [withRange(measure)])]));
  const content = element('div', {}, [
    note(`From ${row.rounds} ${row.rounds === 1 ? 'repetition' : 'repetitions'}. To measure this row again:`),
    element('pre', {}, [element('code', {}, [row.command])]),
    element('dl', {}, metrics),
    note(row.label && `Label: ${row.label}`),
  ]);
  return element('tr', { class: 'detail' }, [element('td', { colspan: String(columns) }, [content])]);
}

/** @param {Row} row @param {string[]} metrics */
function caseRow(row, metrics) {
  /** @type {HTMLElement | undefined} */
  let detail;
  const opener = button(breakable(row.name), () => {
    if (detail) {
      detail.remove();
      detail = undefined;
    } else {
      detail = detailRow(row, metrics.length + 2);
      line.after(detail);
    }
    opener.setAttribute('aria-expanded', String(Boolean(detail)));
  }, { class: 'plain', 'aria-expanded': 'false' });
  const flags = row.flags.map((flag) => element('span', { class: 'flag' }, [flag]));
  const line = element('tr', { class: 'case' }, [
    element('th', { scope: 'row', class: 'name' }, [opener, ...flags]),
    element('td', {}, [report.runs[row.run].name]),
    ...metrics.map((metric) => measureCell(row.metrics.get(metric))),
  ]);
  return line;
}
