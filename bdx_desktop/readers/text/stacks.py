"""Finds the blocks of a text in which channels stand one below another, and says where each starts."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from bdx_desktop.readers.blocks import SHORTEST_BLOCK
from bdx_desktop.readers.limits import MAX_CHANNELS
from bdx_desktop.readers.text.dialect import BLANK, COMMENT, MOMENT, NUMBER, TEXT, Dialect, kind_of, split

_LONGER_THAN_A_PAGE = 2048
_FEW = 8
_STARTS_AS_NUMBER = re.compile(r'[\s",;]*[-+]?\.?\d')


@dataclass
class Block:
    """`first_line` counts from 0, and is that of the `heading` lines. `label` stands beside every row."""

    first_line: int
    heading: list[str]
    label: str = ""
    rows: int = 0


def find_blocks(
    stream: TextIO, dialect: Dialect, label_column: int | None = None, at_blank_lines: bool = False
) -> list[Block]:
    """Empty unless there are several, all long enough to be recordings and not pages."""
    stream.seek(0)
    above = [line for line in islice(stream, dialect.first_row) if line.strip()]
    blocks, between = [Block(0, above)], list[str]()
    for number, line in enumerate(stream, dialect.first_row):
        if not _STARTS_AS_NUMBER.match(line) and not _is_row(line, dialect):
            between.append(line)
            continue
        block = blocks[-1]
        cells = split(line, dialect.separator) if label_column is not None else []
        label = cells[label_column] if label_column is not None and label_column < len(cells) else block.label
        is_parted = between and (_has_blank(between) if at_blank_lines else _is_heading(between, above))
        if block.rows and (label != block.label or is_parted):
            if block.rows < SHORTEST_BLOCK or len(blocks) > MAX_CHANNELS:
                return []
            block = Block(number - len(between), [each for each in between if each.strip(BLANK)])
            blocks.append(block)
        block.label, block.rows, between = label, block.rows + 1, []
    return blocks if len(blocks) > 1 and max(block.rows for block in blocks[1:]) >= SHORTEST_BLOCK else []


def have_one_heading(blocks: list[Block]) -> bool:
    """Whether the later blocks only repeat the first one's last line."""
    return all(block.heading[-1:] in ([], blocks[0].heading[-1:]) for block in blocks)


def last_filled_line(stream: TextIO) -> int:
    """Counted from 1. Beside the number of rows, it shows at little cost whether any lines are blank."""
    stream.seek(0)
    line_ends = last = 0
    while text := stream.read(2**18):
        line_ends += text.count("\n")
        if filled := len(text.rstrip(BLANK)):
            last = line_ends - text.count("\n", filled) + 1
    return last


def are_recordings(blocks: list[Block]) -> bool:
    """Whether blocks that only blank lines part are long, or few and of one length, unlike pages."""
    lengths = [block.rows for block in blocks if block.rows >= SHORTEST_BLOCK]
    return min(lengths) >= _LONGER_THAN_A_PAGE or (len(set(lengths)) == 1 and len(lengths) <= _FEW)


def _has_blank(lines: list[str]) -> bool:
    return not all(line.strip(BLANK) for line in lines)


def _is_row(line: str, dialect: Dialect) -> bool:
    cells = split(line, dialect.separator) if not COMMENT.match(line) else []
    kinds = [kind_of(cells[column]) for column in dialect.columns if column < len(cells)]
    is_whole = len(kinds) == len(dialect.columns)
    return is_whole and TEXT not in kinds and (NUMBER in kinds or MOMENT in kinds)


def _is_heading(lines: list[str], above: list[str]) -> bool:
    """Words begin a block if the first block has some too; a comment, if it has one like it."""
    known = {_without_figures(line) for line in above}
    return bool(above) and any(
        _without_figures(line) in known if COMMENT.match(line) else _has_words(line) for line in lines
    )


def _has_words(line: str) -> bool:
    cells = re.split(r"[,;|\t]", line)
    return any(kind_of(cell.strip(' "\n')) == TEXT and re.search(r"[^\W\d]", cell) for cell in cells)


def _without_figures(line: str) -> str:
    return re.sub(r"[\d\s]+|(?<=[:=]).*", "", line)
