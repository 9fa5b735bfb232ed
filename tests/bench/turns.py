"""Shares a machine's changing conditions evenly among the things compared."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import TypeVar

WARM_UP_ROUNDS = 2

Player = TypeVar("Player")
Sample = Sequence[float]


def take_turns(
    players: Sequence[Player], rounds: int, turn: Callable[[Player, int], Sequence[Sample]]
) -> list[list[float]]:
    """For each player, the median of each figure in the samples that its turns returned.

    `turn` is given the round's number. A different player starts each round.
    """
    samples: list[list[Sample]] = [[] for _ in players]
    for number in range(WARM_UP_ROUNDS + rounds):
        for offset in range(len(players)):
            index = (number + offset) % len(players)
            taken = turn(players[index], number)
            if number >= WARM_UP_ROUNDS:
                samples[index] += taken
    return [[median(figure) for figure in zip(*own, strict=True)] for own in samples]
