"""Holds the programs in the folder that $PROGRAMS names to the manual's names, and to the files that releases wrote."""
import copy
import csv
import html
import io
import json
import os
import statistics
import subprocess
import tempfile
import unittest
from collections.abc import Iterable
from pathlib import Path
from typing import Any

RELEASED = Path(__file__).resolve().parent
SUFFIX = '/iterations:1/manual_time'
# Keys of a row that are Google Benchmark's, and no figure of the case.
BOOKKEEPING = {'name', 'run_name', 'run_type', 'family_index', 'per_family_instance_index', 'repetitions',
               'repetition_index', 'threads', 'iterations', 'cpu_time', 'time_unit'}
# A row lacks these where the kernel does not tell them, or where the machine is too small or too busy.
MAY_BE_UNKNOWN = {'tlb_shootdowns', 'call_interrupts', 'runqueue_wait_ns', 'caller_runqueue_wait_ns', 'peer_cost_ns',
                  'time_to_safepoint_ns', 'card_ns', 'huge_ratio'}


def read_json(file: Path) -> Any:
    return json.loads(file.read_text(encoding='utf-8'))


def read_lines(name: str) -> list[str]:
    lines = (RELEASED / name).read_text(encoding='utf-8').replace('\\\n', '').splitlines()
    return [line for line in lines if line and not line.startswith('#')]


def rounds_of(run: Any) -> list[dict[str, Any]]:
    return [row for row in run['benchmarks'] if row['run_type'] == 'iteration']


class PromiseTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix='vmcost promises ')
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def shell(self, line: str, code: int = 0) -> str:
        environment = {**os.environ, 'RELEASED': str(RELEASED),
                       'PATH': f'{Path(os.environ["PROGRAMS"]).resolve()}:{os.environ["PATH"]}'}
        result = subprocess.run(['bash', '-o', 'pipefail', '-c', line], cwd=self.folder, env=environment,
                                stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, code, f'{line}\n{result.stdout[-2000:]}{result.stderr[-2000:]}')
        return result.stdout

    def assert_kept(self, released: Iterable[str], today: Iterable[str]) -> None:
        promised = set(released)
        self.assertTrue(promised)
        self.assertEqual(sorted(promised - set(today)), [])


class Names(PromiseTest):
    def setUp(self) -> None:
        super().setUp()
        lines = (line.split() for line in read_lines('names.txt'))
        self.promised = [(question, kind, word) for question, kind, *words in lines for word in words]
        self.programs = {f'vmcost-{question.split("/")[0]}' for question, _, _ in self.promised}

    def test_a_default_run_keeps_its_cases(self) -> None:
        names = [f'{question}/{word}' for question, kind, word in self.promised if kind == 'case']
        self.assert_kept(names, self.shell('vmcost list --names').split())
        listed = ''.join(self.shell(f'{program} --benchmark_list_tests') for program in self.programs)
        self.assert_kept((name + SUFFIX for name in names), listed.split())

    def test_each_question_keeps_its_axes_values_defaults_and_counters(self) -> None:
        today = []
        for program in self.programs:
            for question in json.loads(self.shell(f'{program} --describe'))['questions']:
                words = [('counter', counter['name']) for counter in question['counters']]
                for axis in question['axes']:
                    words += [('axis', axis['name']), ('default', f'{axis["name"]}:{axis.get("default")}')]
                    words += [('value', f'{axis["name"]}:{value["name"]}') for value in axis['values']]
                today += [f'{question["name"]} {kind} {word}' for kind, word in words]
        self.assert_kept((' '.join(name) for name in self.promised if name[1] != 'case'), today)

    def test_a_new_run_has_the_keys_and_counters_of_a_released_one(self) -> None:
        released = read_json(RELEASED / 'result-1.json')
        rows = {row['name']: row for row in rounds_of(released)}
        self.shell(f'vmcost run --allocator jemalloc:retain=false --filter "^({"|".join(rows)})$" --rounds 2 '
                   '--min-time 5ms --label commit=4f2a1c --out new')
        today = read_json(self.folder / 'new/jemalloc_retain=false.json')
        machine_facts = {'hypervisor', 'mitigations', 'huge_page_size', 'thp_enabled', 'thp_defrag', 'cpu_limit',
                         'memory_limit', 'cpu_scaling_enabled', 'cpu_model'}
        self.assert_kept(set(released['context']) - machine_facts, today['context'])
        for key in ('allocator', 'allocator_label', 'allocator_spec', 'allocator_options', 'label.commit'):
            self.assertEqual(today['context'][key], released['context'][key])
        skipped = {case['name'] for case in today['context']['skipped']}
        self.assert_kept(set(rows) - skipped, (row['name'] for row in rounds_of(today)))
        for row in rounds_of(today):
            with self.subTest(row['name']):
                self.assert_kept(set(rows[row['name']]) - MAY_BE_UNKNOWN, row)


class Files(PromiseTest):
    def test_every_figure_of_a_released_run_is_read(self) -> None:
        sheet = csv.DictReader(io.StringIO(self.shell('vmcost export "$RELEASED/result-1.json" --format csv')))
        self.assert_kept(['label', 'date', 'name', 'question', 'size', 'metric', 'unit', 'value', 'low', 'high',
                          'rounds'], sheet.fieldnames or [])
        read = {(line['name'].removesuffix(SUFFIX), line['metric']): float(line['value']) for line in sheet}
        written: dict[tuple[str, str], list[float]] = {}
        for row in rounds_of(read_json(RELEASED / 'result-1.json')):
            for metric in set(row) - BOOKKEEPING:
                written.setdefault((row['name'].removesuffix(SUFFIX), metric), []).append(row[metric])
        for key, values in written.items():
            others = [] if key[1] == 'real_time' else [sum(values), max(values), min(values)]
            folds = [statistics.median(values), *others]
            self.assertTrue(any(abs(read[key] - fold) <= abs(read[key]) * 1e-5 for fold in folds),
                            f'{key}: {read[key]} from {values}')

    def test_the_page_of_a_released_run_holds_every_case_and_its_context(self) -> None:
        self.shell('vmcost report "$RELEASED/result-1.json"')
        page = (self.folder / 'report.html').read_text(encoding='utf-8')
        run = read_json(RELEASED / 'result-1.json')
        facts = [run['context'][key] for key in ('allocator_label', 'allocator_version', 'kernel', 'label.commit')]
        facts += [row['name'].removesuffix(SUFFIX) for row in rounds_of(run)]
        self.assertEqual([fact for fact in facts if fact not in page], [])

    def test_the_page_of_a_released_comparison_holds_every_row(self) -> None:
        printed = self.shell('vmcost report "$RELEASED/comparison-1.json"')
        page = (self.folder / 'report.html').read_text(encoding='utf-8')
        rows = read_json(RELEASED / 'comparison-1.json')['comparisons']
        facts = [row[key].removesuffix(SUFFIX) for row in rows
                 for key in ('name', 'metric', 'baseline', 'candidate', 'verdict')]
        self.assertEqual([fact for fact in facts if fact not in page], [])
        self.assertIn('jemalloc', printed)

    def test_a_new_comparison_has_the_keys_of_a_released_one(self) -> None:
        self.shell('vmcost compare "$RELEASED/result-1.json" "$RELEASED/result-1.json" --json new.json')
        released, today = read_json(RELEASED / 'comparison-1.json'), read_json(self.folder / 'new.json')
        self.assert_kept(released, today)
        self.assert_kept(released['comparisons'][0], today['comparisons'][0])

    def test_the_page_of_a_released_watch_holds_every_call_and_frame(self) -> None:
        self.shell('vmcost report "$RELEASED/watch-1.json"')
        page = html.unescape((self.folder / 'report.html').read_text(encoding='utf-8'))
        calls = read_json(RELEASED / 'watch-1.json')['calls']
        facts = [fact for call in calls for fact in (call['call'], call['thread'], *call['stack'])]
        self.assert_kept(facts, (fact for fact in facts if fact in page))

    def test_a_new_watch_has_the_keys_of_a_released_one(self) -> None:
        self.shell('vmcost watch --json new.json -- true')
        self.assert_kept(read_json(RELEASED / 'watch-1.json'), read_json(self.folder / 'new.json'))


class CommandLines(PromiseTest):
    def write_history(self) -> None:
        """Twelve days of the released run's first case, steady to 1%, and ten times as slow from the ninth on."""
        released = read_json(RELEASED / 'result-1.json')
        # That row was measured on a busy machine. Left as it is, it would count as disturbed and get no verdict.
        calm = {'runqueue_wait_ns': 0, 'caller_runqueue_wait_ns': 0, 'idle_stall_max_ns': 50e3}
        first = {**rounds_of(released)[0], **calm}
        (self.folder / 'history').mkdir()
        for day in range(1, 13):
            run = copy.deepcopy(released)
            run['context'].update(date=f'2026-01-{day:02}T12:00:00+00:00', traces=[])
            time = first['real_time'] * (10 if day >= 9 else 1) * (1 + day % 3 / 200)
            run['benchmarks'] = [{**first, 'repetitions': 5, 'repetition_index': i, 'real_time': time * (1 + i / 500)}
                                 for i in range(5)]
            (self.folder / f'history/{day:02}.json').write_text(json.dumps(run), encoding='utf-8')

    def test_each_line_ends_as_it_did(self) -> None:
        self.write_history()
        for line in read_lines('commands.txt'):
            code, command = line.split(maxsplit=1)
            with self.subTest(command):
                self.shell(command, int(code))


if __name__ == '__main__':
    unittest.main()
