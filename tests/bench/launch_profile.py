"""Where a call's time goes: each launch's time on the GPU, and the gap before it."""

import statistics

import torch
from graphs import Graph
from torch.profiler import ProfilerActivity, profile

REPLAYS = 4


def print_launches(title: str, graph: Graph) -> None:
    """Medians over the calls. A negative gap is an overlap. The profiler adds some time of its own."""
    with profile(activities=[ProfilerActivity.CUDA]) as profiler:
        for _ in range(REPLAYS):
            graph.graph.replay()
        torch.cuda.synchronize()
    on_gpu = (event for event in profiler.events() if event.device_type == torch.autograd.DeviceType.CUDA)
    events = sorted(on_gpu, key=lambda event: event.time_range.start)
    launches, rest = divmod(len(events), REPLAYS * graph.calls)
    if rest or not launches:
        print(f"{title}: the profiler saw {len(events)} launches in {REPLAYS * graph.calls} calls")
        return
    print(f"\n| {title} | Gap before | Runs for | Ends after the launch before |\n|---|--:|--:|--:|")
    # A replay's first call follows the host, and not another call.
    firsts = [call * launches for call in range(REPLAYS * graph.calls) if call % graph.calls]
    for launch in range(launches):
        spans = [(events[i + launch - 1].time_range, events[i + launch].time_range) for i in firsts]
        times = [(now.start - last.end, now.end - now.start, now.end - last.end) for last, now in spans]
        cells = " | ".join(f"{statistics.median(column):.2f}" for column in zip(*times, strict=True))
        print(f"| {events[launch].name[:100]} | {cells} |")
