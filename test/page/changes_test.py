"""The page for comparisons, sweeps, histories and rivals."""
from selenium.webdriver.common.keys import Keys

import invented
from invented import verdict
from reader import TRY_EVERY_OPTION, Reader

ALLOCATORS = ['glibc', 'hoard', 'jemalloc4', 'jemalloc5', 'mimalloc', 'tcmalloc']
LONG_NAME = invented.release('purge_first', 256)


class Changes(Reader):
    def test_ratios_have_their_intervals(self) -> None:
        self.open(invented.comparisons(self.folder / 'ab.json'))
        marks = [(mark.get('low'), mark['x'], mark.get('high')) for mark in self.marks('ratios')]
        self.assertIn((1.40625, 1.5, 1.59375), marks)
        self.assertRegex(self.find('#comparison').text, '1 worse.*1 better.*1 inconclusive.*1 missing')

    def test_regressions_come_first_by_size_and_a_menu_picks_a_verdict(self) -> None:
        rows = [verdict(f'BM_{i}', 0.01, 'better') for i in range(70)]
        self.open(invented.comparisons(self.folder / 'ab.json', [
            *rows, verdict('BM_same', 1, 'same'), verdict('BM_y', 1.2, 'worse'), verdict('BM_z', 3, 'worse')]))
        self.assertEqual([mark['x'] for mark in self.marks('ratios')[:3]], [3, 1.2, 0.01])
        self.menu('ratios', 'Verdict').send_keys('worse')
        self.find('#theme').send_keys(Keys.ENTER)
        self.assertEqual([mark['x'] for mark in self.marks('ratios')], [3, 1.2])

    def test_each_pair_of_each_file_has_its_own_plot(self) -> None:
        self.open(invented.comparisons(self.folder / 'a.json', [verdict('BM', 2, 'worse', 'one'),
                                                                verdict('BM', 0.5, 'better', 'two')]),
                  invented.comparisons(self.folder / 'b.json', [verdict('BM', 4, 'worse', 'three')]))
        self.assertEqual([[mark['x'] for mark in self.marks(id)] for id in ('comparison', 'comparison-2')], [[2], [4]])
        self.menu('ratios', 'Sides').send_keys('two')
        self.assertEqual([mark['x'] for mark in self.marks('comparison')], [0.5])

    def test_a_phone_shows_long_choices_whole(self) -> None:
        rows = [verdict(LONG_NAME, 2, 'worse', 'jemalloc:' + option * 3, note='A long note. ' * 9)
                for option in ('retain=false:', 'dirty_decay_ms=0:')]
        self.open(invented.comparisons(self.folder / 'ab.json', rows), width=360)
        self.assertEqual(self.overflow('html'), 0)
        self.assertEqual(self.find('#ratios output').text, self.chosen('ratios', 'Sides'))

    def test_a_sweeps_plot_keeps_its_winners_apart(self) -> None:
        self.open(invented.sweep(self.folder / 'sweep.json'))
        self.assertEqual([mark['text'] for mark in self.marks('rankings')],
                         ['1.00 s, place 1', '1.01 s, place 1', '2.00 s, place 3'])
        heights = 'return [0, 1].map(i => Chart.getChart(arguments[0]).getDatasetMeta(i).data[0].y)'
        first, second = self.driver.execute_script(heights, self.find('#rankings canvas'))
        self.assertGreater(second - first, 20)

    def test_a_change_in_a_history_names_its_commit_and_has_its_series(self) -> None:
        self.open(invented.history(self.folder / 'history'))
        self.assertIn('c0ffee15', self.find('#over-time').text)
        self.assertIn('BM_copy', self.find('#history').text)
        self.assertEqual(self.texts('#count'), ['2 of 2 rows match'])

    def test_rivals_stand_side_by_side_with_curves_and_a_time_that_is_not_zero(self) -> None:
        self.open(invented.rivals(self.folder / 'rivals', ALLOCATORS))
        self.assertEqual(self.texts('#environment thead th')[1:], ALLOCATORS)
        self.assertEqual(self.texts('#history'), [])
        self.assertIn('--as history', self.find('header').text)
        self.assertRegex(self.find('#findings').text, r'geometric mean.*\nglibc .*\nhoard ')
        self.assertEqual([self.chosen('any-case', label) for label in ('Metric', 'Against')], ['cpu_time', 'threads'])
        self.assertEqual([mark['x'] for mark in self.marks('any-case')], [1, 4, 256] * 6)
        self.assertEqual(self.menu('any-case', 'arg1').text.split(), ['16', '256'])
        self.driver.execute_script(TRY_EVERY_OPTION)

    def test_the_reader_overrules_the_guess(self) -> None:
        self.open(invented.rivals(self.folder / 'rivals', ALLOCATORS), '--as', 'history')
        self.assertEqual(len(self.marks('history')), 6)
        hashes = invented.rivals(self.folder / 'commits', ['0a1', '9fe', 'c33', '7d0', '41b', 'e2e'])
        self.open(hashes)
        self.assertEqual(len(self.marks('history')), 6)
        self.assertIn('--as sides', self.find('header').text)
        self.open(hashes, '--as', 'sides')
        self.assertEqual(self.texts('#count'), ['36 of 36 rows match'])
