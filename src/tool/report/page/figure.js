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
 * Offers a menu and returns what is chosen in it. A menu of one option is shown as text.
 * @typedef {<T>(label: string, options: Map<string, T>) => T} Choose
 */

/**
 * The option that holds most of a finding's rows, so that a plot opens on what the finding speaks of; else the first.
 * @param {Map<string, unknown>} options
 * @param {Row[]} evidence
 */
function mostCited(options, evidence) {
  const counts = [...options.values()].map((option) =>
    (Array.isArray(option) ? evidence.filter((row) => option.includes(row)).length : 0));
  return [...options.keys()][counts.indexOf(counts.reduce((a, b) => Math.max(a, b), 0))];
}

/**
 * @param {HTMLElement} section
 * @param {{id: string, title: string, caption: string}} heading
 * @param {(body: HTMLElement, choose: Choose) => void} draw
 */
function addFigure(section, { id, title, caption }, draw) {
  const controls = element('div', { class: 'controls' });
  const body = element('div');
  const heading = element('figcaption', {}, [element('h3', {}, [title]), note(caption)]);
  section.append(element('figure', { id, class: 'card' }, [heading, controls, body]));

  /** @type {Map<string, string>} */
  const chosen = new Map();
  /** @type {Map<string, {menu: HTMLElement, options: string}>} */
  const menus = new Map();

  const links = [...document.querySelectorAll(`#findings a[href="#${id}"]`)];
  let evidence = links.length > 0 ? citedRows(links[0]) : [];

  /** @param {string} label @param {string[]} names */
  function makeMenu(label, names) {
    if (names.length === 1) {
      return note(names[0] && `${label}: ${names[0]}`);
    }
    const select = element('select', {}, names.map((name) => element('option', { value: name }, [name])));
    select.value = chosen.get(label) || names[0];
    select.addEventListener('change', () => {
      chosen.set(label, select.value);
      redraw();
    });
    return element('label', {}, [label, select]);
  }

  /** @type {Choose} */
  function choose(label, options) {
    const names = [...options.keys()];
    const kept = chosen.get(label);
    const name = kept !== undefined && options.has(kept) ? kept : mostCited(options, evidence);
    chosen.set(label, name);
    // A menu whose options are the same is left in place, so that it keeps the keyboard's focus.
    const old = menus.get(label);
    if (!old || old.options !== JSON.stringify(names)) {
      const menu = makeMenu(label, names);
      if (old) {
        old.menu.replaceWith(menu);
      } else {
        controls.append(menu);
      }
      menus.set(label, { menu, options: JSON.stringify(names) });
    }
    return [...options.values()][names.indexOf(name)];
  }

  function redraw() {
    // Holding the height keeps the page from jumping while the figure is empty.
    body.style.minHeight = `${body.offsetHeight}px`;
    for (const canvas of body.querySelectorAll('canvas')) {
      /** @type {Plot} */ (Chart.getChart(canvas)).destroy();
    }
    body.replaceChildren();
    draw(body, choose);
    body.style.minHeight = '';
  }

  links.forEach((link) => link.addEventListener('click', () => {
    evidence = citedRows(link);
    chosen.clear();
    menus.clear();
    controls.replaceChildren();
    redraw();
  }));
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
    pages.set(items.length > pageSize ? `${start + 1} to ${start + page.length} of ${items.length}` : '', page);
  }
  return choose('Showing', pages);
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
