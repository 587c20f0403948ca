// Builds elements. Text only ever becomes text nodes, so nothing in a result file is read as markup.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, children = []) {
  const made = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  children.forEach((child) => made.append(child));
  return made;
}

/** @param {(Node | string)[]} children @param {() => void} action @param {Record<string, string>} attributes */
function button(children, action, attributes = {}) {
  const made = element('button', { type: 'button', ...attributes }, children);
  made.addEventListener('click', action);
  return made;
}

/** @param {string} text */
function note(text) {
  return element('p', { class: 'note' }, [text]);
}

/**
 * A command with a button that copies it. The button also selects it, for browsers that refuse to copy.
 * @param {string} command
 */
function commandBlock(command) {
  const code = element('code', {}, [command]);
  const copy = button(['Copy'], () => {
    /** @type {Selection} */ (getSelection()).selectAllChildren(code);
    // Unlike navigator.clipboard, this also works on a page that is served without TLS.
    copy.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
  }, { 'aria-live': 'polite' });
  copy.addEventListener('blur', () => (copy.textContent = 'Copy'));
  return element('div', { class: 'command' }, [element('pre', { tabindex: '0' }, [code]), copy]);
}

/**
 * A name, which may wrap after each slash or underscore.
 * @param {string} name
 */
function breakable(name) {
  return name.split(/(?<=[/_])/).flatMap((part, i) => (i === 0 ? [part] : [element('wbr'), part]));
}

/**
 * A table that scrolls sideways on a narrow screen, by keyboard too.
 * @param {string} label
 * @param {Node} table
 */
function scrolling(label, table) {
  return element('div', { class: 'scroll', role: 'region', tabindex: '0', 'aria-label': label }, [table]);
}

/** @param {string} label @param {string[]} headings @param {Node[]} rows */
function proseTable(label, headings, rows) {
  const head = element('tr', {}, headings.map((heading) => element('th', { scope: 'col' }, [heading])));
  const parts = [element('thead', {}, [head]), element('tbody', {}, rows)];
  return scrolling(label, element('table', { class: 'prose' }, parts));
}

/** @param {string} id @param {string} title */
function addSection(id, title) {
  const section = element('section', { id }, [element('h2', {}, [title])]);
  document.getElementsByTagName('main')[0].append(section);
  return section;
}

/** Links to each section, and below a section's title to each of its topics. */
function addContents() {
  document.querySelectorAll('section').forEach((section) => {
    const [title] = section.children;
    byId('contents').append(element('a', { href: `#${section.id}` }, [title.textContent || '']));
    const links = [...section.querySelectorAll('.topic:has(+ h3)')].map((topic, i) => {
      /** @type {HTMLElement} */ (topic.parentElement).id = `${section.id}-topic-${i}`;
      return element('a', { href: `#${section.id}-topic-${i}` }, [topic.textContent || '']);
    });
    if (links.length > 2) {
      title.after(element('nav', { 'aria-label': `Topics of ${title.textContent}` }, links));
    }
  });
}
