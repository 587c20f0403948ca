"""Result files made up for the page's tests. No figure here was measured."""
import json
import random
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SUFFIX = '/iterations:1/manual_time'


def rounds(name: str, **metrics: float) -> list[Json]:
    """Five repetitions, whose times wobble."""
    noise = random.Random(name + repr(metrics))
    return [{'name': name, 'run_name': name, 'run_type': 'iteration', 'repetition_index': index, 'time_unit': 'ns',
             **{key: value * noise.uniform(0.9, 1.1) if key.endswith(('_ns', '_time')) else value
                for key, value in metrics.items()}}
            for index in range(5)]


def write(file: Path, rows: list[Json], **context: Any) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({'context': {'date': '2025-03-01T10:00:00Z', **context}, 'benchmarks': rows}))
    return file


def watched(file: Path, name: str) -> Path:
    """A stall that a call caused, and a wait for a CPU. The program, its thread and a function all have this name."""
    call = {'call': 'free', 'bytes': 2**30, 'start_ns': 1e8, 'duration_ns': 4.1e7, 'stall_ns': 4e7, 'thread': name,
            'allocator': 'glibc', 'stack': [name, 'main']}
    stalls = [{'start_ns': 1e8, 'stall_ns': 4e7, 'waited_for': 'lock', 'cause': call},
              {'start_ns': 5e8, 'stall_ns': 3e6, 'waited_for': 'cpu', 'cause': None}]
    file.write_text(json.dumps({'vmcost_watch_format': '1', 'command': [name], 'stalls': stalls, 'calls': [call]}))
    return file


def release(strategy: str, size: int, threads: int = 1) -> str:
    return (f'release/stall/source:heap/strategy:{strategy}/bystander:mmap/pages:small/size:{size}MiB/threads:{threads}'
            + SUFFIX)


def suite(file: Path, label: str, stalls: bool, **context: Any) -> Path:
    """A little of each family, under an allocator whose free does or does not stall others."""
    rows: list[Json] = []
    traces: list[Json] = []
    for strategy in ('direct', 'purge_first'):
        for size in (16, 64, 256):
            name = release(strategy, size)
            call = size * 4e4
            stall = call if stalls and strategy == 'direct' else 1e5
            rows += rounds(name, real_time=call, stall_max_ns=stall, idle_stall_max_ns=2e4, returned_ratio=1)
            traces.append({'name': name, 'span_ns': call, 'release_ns': call, 'drain_ns': 0,
                           'latency_ns': [3e3, stall, stall, 4e3], 'idle_latency_ns': [3e3, 2e4, 2e3, 4e3]})
    for method, time, backed in (('read', 1e7, 0), ('store', 3e7, 1), ('auto', 2e7, 1)):
        first_write = 1e6 if backed else 4e7
        rows += rounds(f'pretouch/touch/source:mmap/method:{method}/pages:small/size:64MiB/threads:1' + SUFFIX,
                       real_time=time, backed_ratio=backed, first_write_ns=first_write, total_ns=time + first_write)
    for method, time in (('local', 10), ('private_expedited', 2e3), ('global', 1e7)):
        rows += rounds(f'fence/cost/method:{method}/peers:1/peer_state:running/threads:1' + SUFFIX,
                       real_time=time, peer_cost_ns=1e3 if method == 'private_expedited' else 0)
        rows += rounds(f'fence/litmus/method:{method}' + SUFFIX, real_time=time, trials=1000,
                       violations=9 if method == 'local' else 0, conclusive=int(method != 'global'))
    skipped = [{'name': 'release/stall/size:1TiB' + SUFFIX, 'reason': 'needs 1 TiB'}]
    return write(file, rows, vmcost_format='1', allocator_label=label, allocator_spec=label, traces=traces,
                 skipped=skipped, **context)


def heap(file: Path, label: str, scale: float) -> Path:
    """The larger `scale` is, the slower the allocator, and the less its heap ages."""
    phases = {f'phase_{phase}_overhead_ratio': 1 + phase / scale for phase in (1, 2, 3)}
    rows = rounds('heap/churn/sizes:small/threads:1' + SUFFIX, real_time=10 * scale)
    rows += rounds('heap/aging/phases:3' + SUFFIX, real_time=50, overhead_ratio=1 + 3 / scale, **phases)
    return write(file, rows, vmcost_format='1', allocator_label=label, allocator_spec=label)


def history(folder: Path) -> Path:
    """Twenty runs of another program. One case gets quicker in the eighth, and another slower in the fifteenth."""
    for day in range(1, 21):
        rows = rounds('BM_add/64', real_time=(300 if day < 8 else 100) + day % 3)
        rows += rounds('BM_copy/64', real_time=(100 if day < 15 else 150) + day % 3)
        write(folder / f'{day}.json', rows, date=f'2025-03-{day:02}T10:00:00Z', executable='./bench',
              compiler='old' if day < 15 else 'new', **{'label.commit': f'c0ffee{day}'})
    return folder


def rivals(folder: Path, names: list[str]) -> Path:
    """One program under several allocators, with a size and a thread count. It rounds its times to whole numbers."""
    for rank, name in enumerate(names):
        rows = [{'name': f'BM_churn/{size}/threads:{threads}', 'time_unit': 'ns',
                 'cpu_time': size * (rank + 2) + threads, 'real_time': size * (rank + 2) // threads}
                for size in (16, 256) for threads in (1, 4, 256)]
        write(folder / f'{name}.json', rows, date=f'2025-03-01T10:0{rank}:00Z', executable='./bench')
    return folder


def verdict(name: str, ratio: float | None, word: str, candidate: str = 'new', **more: Any) -> Json:
    return {'name': name, 'metric': 'real_time', 'baseline': 'old', 'candidate': candidate, 'ratio': ratio,
            'ci': [ratio - ratio / 16, ratio + ratio / 16] if ratio else [None, None], 'verdict': word, **more}


def comparisons(file: Path, rows: list[Json] | None = None, **more: Any) -> Path:
    rows = rows or [verdict('BM_a', 1.5, 'worse'), verdict('BM_b', 0.5, 'better'),
                    verdict('BM_c', 1.1, 'inconclusive', ci=[0.7, None]), verdict('BM_d', None, 'missing')]
    file.write_text(json.dumps({'comparisons': rows, **more}))
    return file


def sweep(file: Path) -> Path:
    """Three sides of a command, of which the two quicker ones tie."""
    sides = [('lazy', 1, 1e9, 3e8), ('lazier', 1, 1.01e9, 6e8), ('old', 3, 2e9, 1e8)]
    standings = [{'label': label, 'allocator': f'glibc:{label}=1', 'place': place,
                  'figures': {'real_time': time, 'peak_rss_bytes': peak, 'stall_max_ns': time / 100}}
                 for label, place, time, peak in sides]
    ranking = {'name': './job', 'metric': 'real_time', 'standings': standings,
               'exec': 'vmcost exec --allocator glibc:lazy=1 -- ./job'}
    return comparisons(file, [verdict('./job', 0.5, 'better', label) for label in ('lazy', 'lazier')],
                       rankings=[ranking])
