"""Turn the output of race.py or jobs.py into Markdown: report.py RESULTS [--chart OUT.svg].

Only the output of race.py has a chart.
"""

from __future__ import annotations

import argparse
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from statistics import geometric_mean

OURS = re.compile(r"(\S+) +([\d.]+) ms")
RIVAL = re.compile(r"([\d.]+)x (\S+) \(([\d.]+) ms\)")
JOB = re.compile(r"(\w+) +(\S+) +(\d+) ms +([\d.]+)x +\((.+)\)")
SIDES = (("best native", "#d9822b"), ("best Go", "#8a94a0"))
OUR_COLOUR = "#1f6feb"


@dataclass(frozen=True)
class Rival:
    ratio: float
    name: str
    ms: float


@dataclass(frozen=True)
class Result:
    workload: str
    ms: float
    rivals: list[Rival]


@dataclass(frozen=True)
class Job:
    kind: str
    file: str
    ms: int
    ratio: float
    rivals: dict[str, int]


def parse(text: str) -> list[Result]:
    results = []
    for line in text.splitlines():
        if ours := OURS.match(line):
            rivals = [Rival(float(ratio), name, float(ms)) for ratio, name, ms in RIVAL.findall(line)]
            results.append(Result(ours[1], float(ours[2]), rivals))
    return results


def parse_jobs(text: str) -> list[Job]:
    jobs = []
    for line in text.splitlines():
        if job := JOB.match(line):
            times = (rival.rsplit(" ", 1) for rival in job[5].split(", "))
            jobs.append(
                Job(job[1], job[2], int(job[3]), float(job[4]), {name: int(ms) for name, ms in times})
            )
    return jobs


def markdown(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def job_rows(jobs: list[Job]) -> list[list[str]]:
    rivals = list(dict.fromkeys(name for job in jobs for name in job.rivals))
    rows = [
        ["job", "file", *(f"{name}, ms" for name in ("parqvec", *rivals)), "ratio"],
        ["---", "---", *["---:"] * (len(rivals) + 2)],
    ]
    for job in jobs:
        times = (str(job.rivals.get(name, "")) for name in rivals)
        rows.append([job.kind, job.file, str(job.ms), *times, f"{job.ratio:.2f}"])
    return rows


def job_tables(jobs: list[Job]) -> str:
    """The loops compare parqvec with itself, so they have their own table and are not in the mean."""
    tables = []
    if races := [job for job in jobs if job.kind != "loop"]:
        rows = job_rows(races)
        mean = geometric_mean(job.ratio for job in races)
        tables.append([*rows, ["geometric mean", *[""] * (len(rows[0]) - 2), f"**{mean:.2f}**"]])
    if loops := [job for job in jobs if job.kind == "loop"]:
        tables.append(job_rows(loops))
    return "\n\n".join(map(markdown, tables))


def table(results: list[Result]) -> str:
    sides = range(len(results[0].rivals))
    rows = [["workload", "parqvec, ms"], ["---", "---:"]]
    for side in sides:
        rows[0] += [SIDES[side][0], "ms", "ratio"]
        rows[1] += ["---", "---:", "---:"]
    for result in results:
        cells = [cell for r in result.rivals for cell in (r.name, f"{r.ms:.1f}", f"{r.ratio:.2f}")]
        rows.append([result.workload, f"{result.ms:.1f}", *cells])
    means = (geometric_mean(result.rivals[side].ratio for result in results) for side in sides)
    rows.append(["geometric mean", "", *(cell for mean in means for cell in ("", "", f"**{mean:.2f}**"))])
    return markdown(rows)


def chart(results: list[Result]) -> str:
    """Draw each reader's time as a bar. Every workload has its own scale, which its slowest bar fills."""
    left, longest, bar, top = 150, 400, 13, 40
    group = bar * (1 + len(results[0].rivals)) + 10
    width, height = left + longest + 200, top + group * len(results)
    shapes = [f'<rect width="{width}" height="{height}" fill="white"/>']

    def draw(x: float, y: float, length: float, colour: str, label: str) -> None:
        shapes.append(f'<rect x="{x}" y="{y}" width="{length:.1f}" height="{bar - 2}" fill="{colour}"/>')
        shapes.append(f'<text x="{x + length + 5:.1f}" y="{y + bar - 3}">{escape(label)}</text>')

    for index, (label, colour) in enumerate((("parqvec", OUR_COLOUR), *SIDES[: len(results[0].rivals)])):
        draw(left + 110 * index, 12, bar - 2, colour, label)
    shapes.append(
        f'<text x="{left + 330}" y="{12 + bar - 3}">time to scan the file; shorter is faster</text>'
    )
    for index, result in enumerate(results):
        y = top + group * index
        scale = longest / max(result.ms, *(rival.ms for rival in result.rivals))
        name = escape(result.workload)
        shapes.append(f'<text x="{left - 8}" y="{y + bar - 3}" text-anchor="end">{name}</text>')
        draw(left, y, result.ms * scale, OUR_COLOUR, f"{result.ms:.0f} ms")
        for side, rival in enumerate(result.rivals):
            label = f"{rival.ms:.0f} ms, {rival.name}"
            draw(left, y + bar * (side + 1), rival.ms * scale, SIDES[side][1], label)
    size = f'width="{width}" height="{height}" font-family="sans-serif" font-size="11"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--chart", type=Path)
    args = parser.parse_args()
    text = args.results.read_text()
    if jobs := parse_jobs(text):
        if args.chart:
            parser.error("the output of jobs.py has no chart: leave out --chart")
        print(job_tables(jobs))
        return
    results = parse(text)
    if not results:
        parser.error(f"{args.results} holds no result")
    print(table(results))
    if args.chart:
        args.chart.write_text(chart(results))


if __name__ == "__main__":
    main()
