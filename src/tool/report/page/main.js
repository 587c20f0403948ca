// Puts the page together. Each section adds itself only if the results have something for it.

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

document.querySelectorAll('.advice pre').forEach((pre) => pre.replaceWith(commandBlock(pre.textContent || '')));
addComparisonSection();
addHistorySection();
addTopicSections();
addAnyCaseSection();
addCaseTable();
addAbsenceTable();
addEnvironmentTable();
setUpTheme(redrawFigures);
redrawOnNewWidth();
