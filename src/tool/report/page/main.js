// Puts the page together. Each section adds itself only if the results have something for it.

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

/**
 * By the kind of a Figure. See text/document.hpp.
 * @type {Record<string, Draw<never>>}
 */
const plotDrawers = {
  bands: topicDrawer(drawBands),
  curves: topicDrawer(drawCurves),
  timeline: topicDrawer(drawTimeline),
  steps: topicDrawer(drawSteps),
  ratios: drawRatios,
  rankings: drawRankings,
  history: drawHistory,
  stalls: drawStalls,
};

document.querySelectorAll('main pre').forEach((pre) => pre.replaceWith(commandBlock(pre.textContent || '')));
document.querySelectorAll('figure').forEach((figure) => {
  const { kind = '', plot = '' } = figure.dataset;
  const data = JSON.parse(plot);
  addFigure(figure, data.id || kind, (body, choose) => plotDrawers[kind](body, choose, /** @type {never} */ (data)));
});
addAnyCaseSection();
addCaseTable();
addAbsenceTable();
addEnvironmentTable();
addContents();
setUpTheme(redrawFigures);
redrawOnNewWidth();
