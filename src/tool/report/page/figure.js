// The frame around a plot: its title, its menus, and drawing it again when they or the theme change.

/** @type {(() => void)[]} */
const figureDrawers = [];

function redrawFigures() {
  figureDrawers.forEach((draw) => draw());
}

/** Labels are wrapped for one width. A phone's address bar changes only the height, and must not redraw anything. */
function redrawOnNewWidth() {
  let width = document.body.clientWidth;
  let timer = 0;
  addEventListener('resize', () => {
    if (document.body.clientWidth !== width) {
      width = document.body.clientWidth;
      clearTimeout(timer);
      timer = setTimeout(redrawFigures, 200);
    }
  });
}

/**
 * The name of the option that holds the earliest of `items`; else the first name.
 * @param {Map<string, unknown>} options
 * @param {unknown[]} items
 */
function optionHolding(options, items) {
  const holders = new Map([...options].reverse().flatMap(([name, option]) =>
    [option].flat(2).map((item) => /** @type {[unknown, string]} */ ([item, name]))));
  return holders.get(items.find((item) => holders.has(item))) || [...options.keys()][0];
}

/**
 * A menu of one option is shown as text.
 * @param {string} label
 * @param {string[]} names
 * @param {(name: string) => void} onChange
 */
function makeMenu(label, names, onChange) {
  if (names.length === 1) {
    return note(names[0] && `${label}: ${names[0]}`);
  }
  const select = element('select', {}, names.map((name) => element('option', { value: name }, [name])));
  select.addEventListener('change', () => onChange(select.value));
  // A menu cuts a long name short, so where one may not fit, the choice is spelled out below it.
  const isLong = names.some((name) => name.length > 30);
  return element('label', {}, [label, select, ...(isLong ? [element('output', { 'aria-hidden': 'true' })] : [])]);
}

/**
 * A figure that draws nothing is hidden.
 * @param {HTMLElement} figure
 * @param {string} id
 * @param {(body: HTMLElement, choose: Choose) => void} draw
 */
function addFigure(figure, id, draw) {
  const controls = element('div', { class: 'controls' });
  const body = element('div');
  figure.id = document.getElementById(id) ? `${id}-${figureDrawers.length}` : id;
  figure.append(controls, body);

  /** @type {Map<string, string>} */
  const chosen = new Map();
  // What each menu offers, in their order.
  /** @type {string[]} */
  const offers = [];
  let asked = 0;

  /** @type {Choose} */
  function choose(label, options, preferred = []) {
    const names = [...options.keys()];
    const kept = chosen.get(label);
    const name = kept !== undefined && options.has(kept) ? kept : optionHolding(options, preferred);
    // A menu whose options are the same is left in place, so that it keeps the keyboard's focus.
    const offer = JSON.stringify([label, names]);
    if (offers[asked] !== offer || !controls.children[asked]) {
      offers[asked] = offer;
      const made = makeMenu(label, names, (picked) => {
        chosen.set(label, picked);
        redraw();
      });
      const old = controls.children[asked];
      controls.insertBefore(made, old || null);
      if (old) {
        old.remove();
      }
    }
    const menu = controls.children[asked++];
    menu.querySelectorAll('select').forEach((select) => (select.value = name));
    menu.querySelectorAll('output').forEach((output) => output.replaceChildren(...breakable(name)));
    return [...options.values()][names.indexOf(name)];
  }

  function redraw() {
    // Holding the height keeps the page from jumping while the figure is empty.
    body.style.minHeight = `${body.offsetHeight}px`;
    for (const canvas of body.querySelectorAll('canvas')) {
      /** @type {Plot} */ (Chart.getChart(canvas)).destroy();
    }
    body.replaceChildren();
    asked = 0;
    draw(body, choose);
    [...controls.children].slice(asked).forEach((menu) => menu.remove());
    body.style.minHeight = '';
    figure.hidden = body.children.length === 0;
  }

  figureDrawers.push(redraw);
}

/**
 * Options that stand for themselves.
 * @param {string[]} names
 */
function plainOptions(names) {
  return new Map(names.map((name) => [name, name]));
}

/**
 * Offers a menu for each axis that is not plotted, and returns rows that differ only in those that are.
 * @param {Choose} choose
 * @param {Row[]} rows
 * @param {string[]} plotted
 * @param {Row[]} cited The menus open on these, or else on the slice that has most rows.
 */
function chooseSlice(choose, rows, plotted, cited = []) {
  const ranked = [...cited, ...[...slices(rows, plotted).values()].sort((a, b) => b.length - a.length).flat()];
  return axesOf(rows).filter((axis) => !plotted.includes(axis))
    .reduce((left, axis) => choose(axis, byAxis(left, axis), ranked), rows);
}

/**
 * Lets the reader page through more items than one plot can hold.
 * @template T
 * @param {Choose} choose
 * @param {T[]} items
 */
function choosePage(choose, items) {
  const pageSize = 30;
  /** @type {Map<string, T[]>} */
  const pages = new Map();
  for (let start = 0; start < items.length; start += pageSize) {
    const page = items.slice(start, start + pageSize);
    pages.set(`${start + 1} to ${start + page.length} of ${items.length}`, page);
  }
  return pages.size > 1 ? choose('Showing', pages) : items;
}

/**
 * Panels side by side, or one above the other on a phone.
 * @param {HTMLElement} parent
 * @param {string[]} titles
 */
function addPanels(parent, titles) {
  const panels = titles.map((title) => element('div', {}, [element('h4', {}, [title])]));
  parent.append(element('div', { class: 'panels' }, panels));
  return panels;
}
