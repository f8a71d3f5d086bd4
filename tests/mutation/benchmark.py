#!/usr/bin/env python3
"""Measures `latchtrace diff` on pairs of builds whose difference is known.

docs/accuracy.md describes the method. The same options give the same pairs. The status is 1 if any
verdict is wrong.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import games
from differ import Differ
from flips import real_games, try_flips
from rounds import DIALECTS, PAIRS_A_ROUND, try_game
from tally import Tally, table


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"),
                        help="holds latchtrace and mutation_oracle")
    parser.add_argument("--machine", choices=DIALECTS, help="both by default")
    parser.add_argument("--set", choices=games.SETS, action="append", dest="sets",
                        help="may be repeated; development, unless --game or --games is given")
    parser.add_argument("--game", choices=[source.stem for source in games.sources()],
                        action="append", dest="names", default=[], metavar="NAME",
                        help="such as c64-arena; may be repeated, and those named make one set")
    parser.add_argument("--pairs", type=int, default=2010, help="for each machine and set")
    parser.add_argument("--rounds", type=int, default=10,
                        help=f"of {PAIRS_A_ROUND} pairs, before another game is generated")
    parser.add_argument("--first-game", type=int, default=0, metavar="N",
                        help="the seed; the pair c64-arena-7.3-fault is from round 3 of game 7")
    parser.add_argument("--games", type=Path, metavar="FILE", help="flip bits in these real games: "
                        '[{"name": ..., "program": ..., "options": ["--frames", "300"]}]')
    parser.add_argument("--flips", type=int, default=30, help="for each real game")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="keep each wrong or doubtful pair here, with a script that shows it")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    if min(arguments.pairs, arguments.rounds, arguments.flips, arguments.jobs) < 1:
        parser.error("counts must be at least 1")
    return arguments


def sets_of(arguments: argparse.Namespace, machine: str) -> dict[str, list[Path]]:
    """The sources in each set that has any for this machine."""
    by_default = [] if arguments.names or arguments.games else ["development"]
    sets = {name: games.sources(name, machine) for name in arguments.sets or by_default}
    named = [source for source in games.sources(machine=machine) if source.stem in arguments.names]
    return sets | ({"named": named} if named else {})


def tasks_of(arguments: argparse.Namespace) -> Iterator[tuple[str, Callable[[], Tally]]]:
    """Each with its column in the table."""
    differ = Differ(arguments.build.resolve(), arguments.keep)
    rounds = -(-arguments.pairs // PAIRS_A_ROUND)
    for machine in [arguments.machine] if arguments.machine else DIALECTS:
        for game_set, sources in sets_of(arguments, machine).items():
            for number, done in enumerate(range(0, rounds, arguments.rounds), arguments.first_game):
                source = sources[number % len(sources)]
                yield f"{machine}, {game_set}", partial(try_game, differ, source, number,
                                                        min(arguments.rounds, rounds - done))
        for game in real_games(arguments.games.resolve()) if arguments.games else []:
            if game.machine == machine:
                yield f"{machine}, flips", partial(try_flips, differ, game, arguments.flips)


def main() -> int:
    arguments = parse_arguments()
    columns: dict[str, Tally] = defaultdict(Tally)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        running = [(column, pool.submit(task)) for column, task in tasks_of(arguments)]
        try:
            for column, result in running:
                columns[column].add(result.result())
        finally:
            pool.shutdown(cancel_futures=True)
            print(table(columns))
    return 0 if all(tally.is_all_right for tally in columns.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
