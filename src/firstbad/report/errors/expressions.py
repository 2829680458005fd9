"""What can be wrong with a `${{ }}` expression."""

from enum import Enum


class ExpressionFault(Enum):
    NOT_CLOSED = "The expression `{text:.60}` is not closed."
    TOO_LONG = "An expression is past the length limit of {limit:,} characters."
    TOO_DEEP = "The expression depth limit of {limit} is passed in `{source}`."
    CUT_SHORT = "Something is missing at the end in `{source}`."
    UNEXPECTED = "`{token:.40}` is out of place in `{source}`."
    NO_FUNCTION = "There is no function `{name:.40}` in `{source}`."
    ARGUMENT_COUNT = "`{name}` has the wrong number of arguments in `{source}`."
    NO_CONTEXT = "There is no context `{name:.40}` for an expression to read."
    CASE_NOT_BOOLEAN = "A test of `case` is neither true nor false."
    BAD_FORMAT = "`{text:.80}` is not a valid format string."
    FORMAT_ARGUMENT = "The format string `{text:.80}` names more arguments than it has."
    NOT_JSON = "`fromJSON` was given `{text:.60}`, which is not JSON."
    JSON_TOO_DEEP = "`fromJSON` was given data past the depth limit of {limit}."
    NOT_MAPPING = "`{text:.60}` stands where names with values belong."
    RESULT_TOO_LONG = "An expression's result is past the limit of {limit:,} characters."

    def words(self, **values: object) -> str:
        return self.value.format(**values)
