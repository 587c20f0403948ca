"""The page for the results of a run."""
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import invented
from reader import TRY_EVERY_OPTION, Reader


class Results(Reader):
    def test_every_plot_is_drawn_with_every_choice(self) -> None:
        self.open(*self.suite())
        for figure in ('trade', 'stall-by-size', 'pretouch-cost', 'fence-cost'):
            self.assertTrue(any(mark.get('low', 0) < mark.get('high', 0) for mark in self.marks(figure)), figure)
        self.assertEqual(max(mark['y'] for mark in self.marks('timeline')), 256 * 4e4)
        scale = 'return Chart.getChart(arguments[0]).scales.x.type'
        self.assertEqual(self.driver.execute_script(scale, self.find('#fence-cost canvas')), 'logarithmic')
        self.assertGreater(self.driver.execute_script(TRY_EVERY_OPTION), 10)
        self.assertIn('needs 1 TiB', self.find('#not-measured').text)

    def test_a_watched_program_gets_a_timeline_and_a_stack_that_stays_open(self) -> None:
        name = '<script><img src=x>{{data}}'
        self.open(invented.watched(self.folder / 'seen.json', name))
        self.assertEqual([(mark['x'], mark['y']) for mark in self.marks('stalls')], [(1e8, 4e7), (5e8, 3e6)])
        self.find('summary').send_keys(Keys.ENTER)
        self.find('#theme').send_keys(Keys.ENTER)
        self.driver.print_page()
        self.assertEqual(self.find('details ol').text.splitlines(), [name, 'main'])
        self.assertEqual(self.driver.execute_script(TRY_EVERY_OPTION), 3)
        self.assertEqual(self.texts('img'), [])

    def test_it_opens_with_the_scorecard_which_fits_a_phone_and_needs_no_colour(self) -> None:
        scales = {'glibc': 1, 'jemalloc': 2, 'mimalloc': 4, 'tcmalloc': 8}
        self.open(*(invented.heap(self.folder / f'{name}.json', name, scale) for name, scale in scales.items()),
                  width=360)
        self.assertEqual(self.texts('h2')[0], 'Scorecard')
        self.assertEqual(self.texts('#scorecard th'), list(scales))
        self.assertEqual(self.texts('#scorecard tbody tr:last-child td'),
                         ['overhead after aging (phases:3)', '400%', '2.9×', '250%', '1.82×', '175%', '1.27×', '138%',
                          'best'])
        self.assertEqual((self.overflow('html'), self.overflow('#scorecard .scroll')), (0, 0))
        self.assertEqual([(mark['x'], mark['y']) for mark in self.marks('aging')][:3], [(1, 2), (2, 3), (3, 4)])

    def test_the_bytes_hold_no_host_name_and_no_folder(self) -> None:
        library = '/home/private-ann/lib/libmine.so'
        files = [invented.suite(self.folder / 'private-a/a.json', 'mine', stalls=True, host_name='private-laptop',
                                allocator_path=library, allocator_options=f'log={library}.log'),
                 invented.write(self.folder / 'private-b/b.json', invented.rounds('BM_a', real_time=5),
                                host_name='private-server', executable='C:\\private work\\bench.exe'),
                 Path(os.path.relpath(invented.history(self.folder / 'private-history'))),
                 invented.watched(self.folder / 'seen.json', '/home/private-ann/job'),
                 invented.comparisons(self.folder / 'ab.json', [
                     invented.verdict("'/home/ann/private work/job' ~/private/input", 2, 'worse')],
                     context={'host_name': 'private-laptop'})]
        self.open(*files)
        page = (self.folder / 'report.html').read_text().replace('<wbr>', '')
        self.assertEqual(re.findall(r'.{0,40}(?:private[-/ ](?!_)|vmcost page ).{0,40}', page), [])
        self.assertIn('./libmine.so', self.texts('#environment td'))

    def test_a_case_that_was_measured_once_is_not_labelled_with_one_allocator(self) -> None:
        self.open(invented.suite(self.folder / 'one.json', 'one', stalls=True),
                  invented.suite(self.folder / 'two.json', 'two', stalls=False, allocator_free_cases_from='one'))
        self.assertEqual(self.texts('#fence-cost .legend li'), ['▲once for all allocators'])
        self.find('#filter').send_keys('fence/cost')
        self.assertEqual(self.texts('tr.case td:nth-child(2)'), ['once for all allocators'] * 3)

    def test_a_number_in_the_filter_matches_no_longer_number(self) -> None:
        rows = [row for threads in (1, 16, 128) for row in invented.rounds(f'BM/threads:{threads}', real_time=5)]
        self.open(invented.write(self.folder / 'a.json', rows))
        self.find('#filter').send_keys('threads:1')
        self.assertEqual(self.texts('tr.case button'), ['BM/threads:1'])

    def test_the_table_filters_sorts_and_opens_by_keyboard_and_stays_so(self) -> None:
        self.open(*self.suite())
        self.find('#filter').send_keys('FENCE/cost two')
        self.assertEqual(self.texts('#count'), ['3 of 30 rows match'])
        self.find('#cases thead th:nth-child(3) button').send_keys(Keys.ENTER)
        self.assertIn('method:local', self.texts('tr.case')[0])
        self.driver.switch_to.active_element.send_keys(Keys.ENTER)
        self.assertIn('method:global', self.texts('tr.case')[0])
        self.find('tr.case button').send_keys(Keys.SPACE)
        self.find('#theme').send_keys(Keys.ENTER)
        self.driver.print_page()
        self.assertEqual(self.texts('.detail code'), [
            'vmcost-fence --case=fence/cost/method:global/peers:1/peer_state:running/threads:1 --allocator=two'])

    def test_every_link_leads_somewhere(self) -> None:
        self.open(*self.suite(), invented.history(self.folder / 'history'), invented.comparisons(self.folder / 'ab'))
        links = self.driver.find_elements(By.CSS_SELECTOR, 'a')
        self.assertGreater(len(links), 8)
        for link in links:
            self.find(link.get_dom_attribute('href'))

    def test_a_findings_plot_opens_on_its_own_rows(self) -> None:
        self.open(*self.suite())
        self.assertIn('frees 256 MiB', self.texts('#findings h3')[0])
        self.assertEqual(self.chosen('trade', 'size'), '256MiB')
        self.menu('trade', 'size').send_keys(Keys.HOME)
        self.assertEqual(self.driver.switch_to.active_element.get_property('value'), '16MiB')

    def test_an_axis_at_its_default_is_on_the_curve(self) -> None:
        name = 'pretouch/touch/source:mmap/method:auto/pages:small/size:1GiB/threads:2'
        chunks = ('/chunk:2MiB', '', '/chunk:16MiB')
        rows = [row for chunk in chunks for row in invented.rounds(name + chunk, real_time=5)]
        self.open(invented.write(self.folder / 'a.json', rows, vmcost_format='1'))
        self.assertEqual([mark['x'] / 2**20 for mark in self.marks('any-case')], [2, 4, 16])

    def test_it_fits_a_phone_in_either_theme(self) -> None:
        self.open(*self.suite(), width=360, theme='dark')
        self.assertEqual(self.overflow('html'), 0)
        size = 'return parseFloat(getComputedStyle(arguments[0]).fontSize)'
        self.assertGreaterEqual(self.driver.execute_script(size, self.find('#cases small')), 12)
        self.assertEqual(self.find('body').value_of_css_property('color-scheme'), 'dark')
        self.find('#theme').send_keys(Keys.ENTER)
        self.assertEqual(self.find('body').value_of_css_property('color-scheme'), 'light')

    def test_machines_stand_side_by_side_and_are_not_compared(self) -> None:
        self.open(invented.suite(self.folder / 'a/glibc.json', 'glibc', stalls=True, host_name='laptop'),
                  invented.suite(self.folder / 'b/glibc.json', 'glibc', stalls=False, host_name='server'))
        self.assertEqual(self.texts('#environment thead th')[1:], ['glibc (machine 1)', 'glibc (machine 2)'])
        self.assertEqual(self.texts('h2')[:2], ['Findings on machine 1', 'Findings on machine 2'])
        self.assertNotIn('machine 2', ' '.join(self.texts('#findings h3')))

    def test_another_programs_file_gets_curves_and_commands(self) -> None:
        rows = [row for size in (8, 64, 512) for row in invented.rounds(f'BM_sum<a+b>/{size}', real_time=size)]
        self.open(invented.write(self.folder / 'theirs.json', rows, executable='./my bench'))
        self.assertEqual([mark['x'] for mark in self.marks('any-case')], [8, 64, 512])
        self.find('tr.case button').send_keys(Keys.ENTER)
        self.assertEqual(self.texts('.detail code'), [r"'./my bench' '--benchmark_filter=^BM_sum<a\+b>/8$'"])

    def test_users_text_stays_text(self) -> None:
        text = '</script><img src=x><!-- "\' &amp; | {{data}}'
        rows = invented.rounds(text, real_time=5, constructor=1, **{'__proto__': 2, text: 3})
        self.open(invented.suite(self.folder / 'a.json', text, stalls=True, **{text: text}),
                  invented.write(self.folder / 'b.json', rows))
        self.driver.execute_script(TRY_EVERY_OPTION)
        self.assertEqual(self.texts('img'), [])
        self.assertIn(text, self.texts('#environment td'))
        self.assertIn(f'While {text} frees', self.find('#findings').text)
        self.find('#filter').send_keys('<img')
        self.assertIn(text, self.texts('tr.case td'))

    def test_a_rows_command_is_copied_by_keyboard_and_runs(self) -> None:
        programs = Path(os.environ['VMCOST']).parent
        if not (programs / 'vmcost-release').exists():
            self.skipTest('the benchmark programs were not built')
        if os.environ.get('VMCOST_SANITIZE'):
            self.skipTest('a sanitizer takes the place of the allocator')
        subprocess.run([programs / 'vmcost', 'run', '--allocator', 'glibc:arena_max=2', '--filter', 'retention',
                        '--set', 'size=1MiB', '--rounds', '1', '--min-time', '1ms', '--out', self.folder / 'run'],
                       check=True, capture_output=True)
        self.open(self.folder / 'run')
        self.find('tr.case button').send_keys(Keys.ENTER)
        name = self.texts('tr.case button')[0]
        for key in (Keys.TAB, Keys.TAB, Keys.ENTER):
            self.driver.switch_to.active_element.send_keys(key)
        self.find('#filter').send_keys(Keys.CONTROL, 'v')
        command = self.find('#filter').get_property('value') + ' --benchmark_format=json'
        again = json.loads(subprocess.run(command, shell=True, check=True, capture_output=True,
                                          env=os.environ | {'PATH': str(programs)}).stdout)
        self.assertEqual([row['name'] for row in again['benchmarks']], [name + invented.SUFFIX])
        self.assertIn('arena_max=2', again['context']['allocator_options'])

    def test_stall_and_release_time_are_plotted_against_threads(self) -> None:
        rows = [row for threads in (1, 2, 4) for row in invented.rounds(
            invented.release('direct', 64, threads), real_time=threads * 1e6, stall_max_ns=threads * 1e6)]
        self.open(invented.write(self.folder / 'a.json', rows, vmcost_format='1'))
        self.assertEqual([mark['x'] for mark in self.marks('stall-by-threads')], [1, 2, 4])
        self.assertEqual(self.texts('#stall-by-threads .panels h4'),
                         ['the other thread waits', 'the last caller returns'])

    def test_a_timeline_says_why_an_allocator_has_little_to_show(self) -> None:
        name = invented.release('direct', 256)
        rows = invented.rounds(name, real_time=4e3, stall_max_ns=2e3, idle_stall_max_ns=2e3, returned_ratio=0)
        trace = {'name': name, 'span_ns': 4e3, 'latency_ns': [2e3, 0], 'idle_latency_ns': [2e3, 0]}
        self.open(*self.suite(), invented.write(self.folder / 'z.json', rows, vmcost_format='1', traces=[trace],
                                                allocator_label='hoarder'))
        panel = self.find('#timeline .panels > :last-child').text
        self.assertIn('the call was over after 4 us', panel)
        self.assertIn('Less than half of the memory went back', panel)

    def test_a_figure_stands_by_its_mark_however_wide_the_interval(self) -> None:
        rows = [{'name': 'BM_a', 'real_time': time, 'time_unit': 'ns'} for time in (40, 99, 100, 101, 290)]
        self.open(invented.write(self.folder / 'a.json', rows))
        distance = """
          const chart = Chart.getChart(arguments[0]);
          let left;
          chart.ctx.fillText = (text, x) => (left = text === '100 ns' && chart.ctx.font.startsWith('11') ? x : left);
          chart.draw();
          return left - chart.getDatasetMeta(0).data[0].x;"""
        self.assertLess(abs(self.driver.execute_script(distance, self.find('#any-case canvas'))), 30)
        self.assertEqual(self.ticks('any-case', 'x')[-1], '300 ns')

    def test_a_dark_page_is_printed_light(self) -> None:
        self.open(*self.suite(), theme='dark')
        self.driver.execute_script("""addEventListener('beforeprint', () => (window.inks = Chart.getChart(
          document.querySelector('#timeline canvas')).data.datasets.map((line) => line.borderColor)))""")
        self.driver.print_page()
        self.assertIn('#1a2029', self.driver.execute_script('return window.inks'))
        self.assertEqual(self.find('body').value_of_css_property('color-scheme'), 'dark')

    def test_a_race_that_failed_late_keeps_its_violations_and_shows_the_failure(self) -> None:
        name = 'fence/litmus/method:signal' + invented.SUFFIX
        rows = invented.rounds(name, real_time=9, trials=1000, violations=1)
        failure: dict[str, Any] = {'error_occurred': True, 'error_message': 'killed by SIGSEGV'}
        self.open(invented.write(self.folder / 'a.json', [*rows[:4], rows[4] | failure], vmcost_format='1'))
        self.assertIn('with signal, which should have prevented that', self.find('#findings').text)
        self.assertIn('1 measurement failed', self.find('.subtitle').text)
        self.assertIn('killed by SIGSEGV', self.find('#not-measured').text)
        self.assertEqual(self.texts('tr.case .flag'), ['failed'])

    def test_an_interrupted_run_without_figures_says_so(self) -> None:
        skipped = [{'name': invented.release('direct', 64), 'reason': 'needs 64 MiB'}]
        self.open(invented.write(self.folder / 'a.json', [], vmcost_format='1', incomplete='true', skipped=skipped))
        self.assertIn('interrupted', self.find('.subtitle').text)
        self.assertIn('There are no findings', self.find('main').text)

    def test_a_disturbed_stall_is_flagged_and_not_judged(self) -> None:
        rows = invented.rounds(invented.release('direct', 64), real_time=5e6, stall_max_ns=5e6, idle_stall_max_ns=2e4,
                               disturbed=1)
        self.open(invented.write(self.folder / 'a.json', rows, vmcost_format='1'))
        self.assertEqual(self.texts('h3'), ['Other work took a CPU from 1 row, on which no finding rests.'])
        self.assertIn('Other work took a CPU', self.find('#trade').text)
