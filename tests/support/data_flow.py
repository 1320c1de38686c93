"""Classify the reads in a piece of code."""

import dis

from autograd.data_flow import classify_reads


def find_uses(code, is_script=False):
    """Return the uses of the `.data` reads in `code` or, if it has none, of its first call."""
    instructions = list(dis.get_instructions(code))
    reads = [each for each in instructions if (each.opname, each.argval) == ("LOAD_ATTR", "data")]
    calls = [each for each in instructions if each.opname == "CALL"]
    uses = classify_reads(code, is_script)
    return {uses[instruction.offset] for instruction in reads or calls[:1]}
