"""What this theory plugs into the core."""

from slipcheck.expr.tree import Node
from slipcheck.parse.pieces import Piece
from slipcheck.read.readings import Cursor, Reader
from slipcheck.theories.transforms import convolutions, jumps, reading
from slipcheck.theories.transforms.arrows import makes_claim
from slipcheck.theories.transforms.check import examine, explain_difference
from slipcheck.theories.transforms.context import gather
from slipcheck.theories.transforms.writing import write_out_transforms
from slipcheck.theory import Theory

BY_KIND = {"number": jumps.read_sided_zero, "sign": jumps.read_whole_line, "bracket": convolutions.read_convolution_at}


def read_factor(reader: Reader, piece: Piece, cursor: Cursor) -> Node | None:
    if read := BY_KIND.get(piece.kind):
        return read(reader, piece, cursor)
    if piece.text == "j":
        return reading.read_imaginary_unit(reader, piece)
    if (following := cursor.peek()) is None or following.kind != "bracket":
        return None
    readers = (reading.read_transform, jumps.read_jump, reading.read_signal)
    return next(filter(None, (read(reader, piece, cursor) for read in readers)), None)


THEORY = Theory(
    read_factor,
    read_infix=convolutions.read_convolution,
    declare=jumps.declare_steps,
    gather=gather,
    makes_claim=makes_claim,
    write_out=write_out_transforms,
    examine=examine,
    explain_difference=explain_difference,
)
