// What was not measured, and where the rest was.

function addAbsenceTable() {
  if (report.absences.length === 0) {
    return;
  }
  const alike = groupBy(report.absences, ({ name, status, reason }) => JSON.stringify([name, status, reason]));
  const rows = [...alike.values()].map((same) => element('tr', {}, [
    element('td', { class: 'name' }, breakable(same[0].name)),
    element('td', {}, [same.map(({ run }) => report.runs[run].name).join(', ')]),
    element('td', {}, [`${same[0].status}: ${same[0].reason}`]),
  ]));
  addSection('not-measured', 'Not measured').append(
    element('div', { class: 'card' }, [proseTable('Skipped and failed cases', ['Case', 'Run', 'Why'], rows)]));
}

function addEnvironmentTable() {
  const runs = report.runs.filter(({ environment }) => environment.length > 0);
  const environments = runs.map((run) => new Map(run.environment));
  if (environments.length === 0) {
    return;
  }
  const rows = distinct(environments.flatMap((environment) => [...environment.keys()])).map((key) => {
    const values = environments.map((environment) => environment.get(key) || '');
    const differs = distinct(values).length > 1;
    const cells = differs ? values.map((value) => element('td', {}, [value])) :
      [element('td', { colspan: String(values.length) }, [values[0]])];
    return element('tr', { class: differs ? 'differs' : '' }, [element('th', { scope: 'row' }, [key]), ...cells]);
  });
  const table = proseTable('Environment', ['Setting', ...runs.map((run) => run.name)], rows);
  addSection('environment', 'Environment').append(element('div', { class: 'card' }, [table]));
}
