"""What an error means for one candidate's row."""

from collections.abc import Awaitable

from verimill.errors import ModelDown, Rejection, Unavailable
from verimill.nodes.records import Record
from verimill.nodes.step import rejected


async def fields_or_fault(work: Awaitable[Record]) -> Record:
    """The fields that `work` finds, or else a `reason`, or the `error` of an outage."""
    try:
        return await work
    except Rejection as rejection:
        return rejected(rejection)
    except ModelDown:
        raise
    except Unavailable as error:
        return {"error": str(error)}
