"""What beginners' errors usually mean. Each sentence follows from the error itself."""

import re

from ..crash import Crash
from .finding import Finding, Line

NOT_PYTHON = "`{0}` belongs to another programming language. Python has its own way to say this."
NO_VALUE_YET = (
    "`{0}` is used before it has a value. It needs one on every way to this line, also when a "
    "loop or an `if` above does not run."
)
# A name, a pattern for "Kind: message", and a sentence. `{0}` is the pattern's first group, which
# must be a word of the student's own code.
CATALOGUE = [
    ("endless_loop", r"^EndlessLoop", "a loop here never ends. What has to change for it to stop?"),
    (
        "endless_recursion",
        r"^RecursionError",
        "it calls itself without end. Which input should stop it?",
    ),
    (
        "unfinished",
        r"^NotImplementedError",
        "it is not finished: it still reaches `raise NotImplementedError()`.",
    ),
    (
        "not_python",
        r"(?:^NameError: name|has no attribute) '(null|length|equals|charAt|push|toUpperCase"
        r"|toLowerCase|toString|substring|indexOf|lastIndexOf|containsKey|contains|nrow|ncol|numel)'",
        NOT_PYTHON,
    ),
    (
        "undefined_name",
        r"^NameError: name '(\w+)'",
        "`{0}` is not defined in this function or in the notebook. A name from a formula or "
        "another notebook has to be given a value first.",
    ),
    (
        "variable_without_a_value",
        r"^UnboundLocalError.*'(\w+)'",
        NO_VALUE_YET,
    ),
    (
        "array_in_a_condition",
        r"truth value of (?:an? )?(?:array|Series|DataFrame)",
        "a whole array is used where Python needs a single True or False, as in `if`, `and`, "
        "`max` or `min`. Use an operation that works on each entry.",
    ),
    (
        "array_for_a_number",
        r"only (?:0-dimensional|length-1|size-1) arrays|"
        r"setting an array element with a sequence\.$|doesn't define __round__",
        "a whole array is given to something that takes a single number, such as `float`, `int`, "
        "`round` or a function of `math`.",
    ),
    (
        "product_shapes",
        r"not aligned|mismatch in its core dimension|matrices are not aligned",
        "the shapes do not fit a matrix product: the left side needs as many columns as the right "
        "has rows. Look at the order, and at transposes.",
    ),
    (
        "broadcast_shapes",
        r"could not be broadcast|could not broadcast|non-broadcastable",
        "two arrays of different shapes are combined entry by entry. Write down each shape: is a "
        "matrix product, a transpose or a column meant?",
    ),
    (
        "uneven_items",
        r"inhomogeneous shape",
        "NumPy is given items of different shapes. Is one of them a tuple that should have been "
        "unpacked?",
    ),
    (
        "tuple_changed",
        r"'(?:tuple|str)' object (?:does(?: not|n't) support item|has no attribute '(?:append|"
        r"insert|extend|remove|pop|sort|reverse)')",
        "it tries to change a tuple or a string, and neither can be changed. Build a new one.",
    ),
    (
        "set_has_no_order",
        r"'set' object is not subscriptable",
        "it asks for a position in a set, but a set keeps no order.",
    ),
    (
        "tuple_for_an_array",
        r"^(?:TypeError|AttributeError).*'tuple'",
        "a tuple is used as if it were one of its items. A function that returns several things "
        "has to be unpacked.",
    ),
    (
        "unpacking_count",
        r"values to unpack|cannot unpack",
        "the number of names on the left differs from the number of values on the right.",
    ),
    (
        "none_used",
        r"'NoneType'|\bNoneType\b",
        "a value here is None. That can come from a function with no `return`, from `.get` with a "
        "missing key, or from a method that works in place, such as `.sort()` or `inplace=True`.",
    ),
    (
        "method_not_called",
        r"(?<!argument )'(?:builtin_function_or_)?method'|'function'",
        "a method or function is used without its `()`, so it has not run.",
    ),
    (
        "table_method_on_an_array",
        r"'numpy.\w+' object has no attribute '(iloc|loc|iterrows|values|columns|drop|fillna|"
        r"apply|head|corr|count|append|index)'",
        "`.{0}` belongs to a pandas table or a list, but this is a NumPy array.",
    ),
    (
        "removed_from_library",
        r"was removed in|module 'numpy' has no attribute '(?:float|int|object)'|"
        r"'DataFrame' object has no attribute '(?:append|ix|as_matrix|iteritems)'|"
        r"keyword argument 'method'",
        "it uses something that today's NumPy or pandas has removed. Older tutorials still show "
        "it; use the form in the lesson.",
    ),
    (
        "no_such_attribute",
        r"has no attribute '(\w+)'",
        "this value has no `.{0}`. Is it the kind of value that you think, and is the name "
        "spelled right?",
    ),
    (
        "not_a_function",
        r"object is not callable",
        "round brackets follow a value that is not a function. Is a `*` missing, are square "
        "brackets meant, or does a variable hide a function's name?",
    ),
    (
        "no_items",
        r"not subscriptable|invalid index to scalar|too many indices",
        "it takes an item from something that has none, or uses more indices than the array has "
        "dimensions.",
    ),
    (
        "loop_over_a_number",
        r"object is not iterable|has no len\(\)|len\(\) of unsized",
        "a single value is used as if it held several.",
    ),
    (
        "float_for_a_whole_number",
        r"'(?:numpy\.)?float\d*' object cannot be interpreted|slice indices must be|of type float|"
        r"integers or slices, not float",
        "a count or a position is a decimal number. `/`, and multiplying by a fraction, always "
        "give one.",
    ),
    (
        "wrong_kind_of_index",
        r"indices must be|only integers, slices|cannot be interpreted as an integer",
        "something that is not a whole number is used as a position. Is it an item, or a key?",
    ),
    (
        "empty_sequence",
        r"empty (?:sequence|list|iterable)|iterable argument is empty",
        "it needs at least one item here, and there is none. What should happen for an empty "
        "input?",
    ),
    (
        "index_out_of_range",
        r"^IndexError.*out.of.(?:range|bounds)",
        "it asks for a position that does not exist. Positions run from 0 to the length minus 1, "
        "and an empty list has none.",
    ),
    (
        "item_not_found",
        r"not in (?:list|tuple)|substring not found",
        "it looks for an item that is not there. What should happen then?",
    ),
    (
        "column_not_found",
        r"not found in axis|not in index|are in the \[columns\]",
        "the table has no such label along that axis. Check the spelling, and whether it looks "
        "among the rows or the columns.",
    ),
    (
        "key_typed_in",
        r"^KeyError: '([^\W\d]+[2-9])'",
        "the key '{0}' is typed in, but this input has no such key. The function has to work "
        "however many there are.",
    ),
    (
        "missing_key",
        r"^KeyError",
        "it looks up a key that is not there. Is it spelled and numbered as the keys that exist "
        "are? If it may be absent, what should happen then?",
    ),
    (
        "number_too_large",
        r"^OverflowError",
        "a number grows too large for Python here. Which input makes it so large?",
    ),
    (
        "division_by_zero",
        r"^ZeroDivisionError",
        "it divides by zero. For which input is the divisor 0, and what should happen then?",
    ),
    (
        "text_and_numbers",
        r"concatenate str|could not convert string|invalid literal for|Could not convert|"
        r"with dtype str|(?:\bfor .*|instances of .*)'str'|Invalid value .* for dtype",
        "text and numbers are mixed here. Is a value still text, where a number is needed?",
    ),
    (
        "list_and_number",
        r"(?:\bfor .*|instances of .*)'list'|concatenate (?:list|tuple)|multiply sequence",
        "a list or tuple is combined with another kind of value. It does not do arithmetic as an "
        "array does.",
    ),
    (
        "whole_number_array",
        r"Cannot cast ufunc",
        "decimal numbers are put into an array of whole numbers.",
    ),
    (
        "unknown_keyword",
        r"unexpected keyword argument '(\w+)'",
        "that function has no argument called `{0}`. Check its spelling in the lesson.",
    ),
    (
        "rows_and_columns_without_loc",
        r"^InvalidIndexError",
        "plain square brackets on a table take rows or columns, not both. Look up `.loc`.",
    ),
    (
        "samples_in_columns",
        r"X has \d+ features, but",
        "scikit-learn takes each row as a sample, and each column as a feature. Is yours that way?",
    ),
    (
        "argument_count",
        r"(\w+)\(\) missing \d+ required",
        "this call gives `{0}` fewer arguments than it takes. Is `{0}` the function that you mean? "
        "Compare the call with its `def` line.",
    ),
    (
        "argument_count",
        r"(\w+)\(\) takes .* positional arguments? but",
        "this call gives `{0}` more arguments than it takes. Is `{0}` the function that you mean? "
        "Compare the call with its `def` line.",
    ),
    (
        "argument_count",
        r"required (?:positional|keyword)|positional arguments? but|unexpected keyword|"
        r"multiple values for",
        "a call does not match the arguments that its function takes. Compare it with that "
        "function's `def` line.",
    ),
    (
        "cannot_reshape",
        r"cannot reshape",
        "`reshape` is asked for another number of entries than the array has. Is a size typed in?",
    ),
    ("no_such_axis", r"AxisError|No axis named", "it names an axis that this array does not have."),
    (
        "lengths_differ",
        r"must have same first dimension|must be the same size|FixedLocator locations",
        "the two lists that it draws together have different lengths. Is a length typed in?",
    ),
    (
        "file_not_found",
        r"^FileNotFoundError",
        "it opens a file that is not there. Use the path that the function is given.",
    ),
    (
        "asks_for_input",
        r"^(?:EOFError|StdinNotImplementedError)",
        "it asks for typed input. Its values arrive as arguments.",
    ),
    ("own_assert_fails", r"^AssertionError", "your own `assert` fails."),
    (
        "changed_while_looping",
        r"changed size during iteration",
        "it changes a dictionary or a set while a loop goes through it.",
    ),
]


def explain_error(crash: Crash, line: Line | None, words: set[str]) -> Finding | None:
    """The credit is decided elsewhere: an error says nothing about the rest of the function."""
    for name, pattern, says in CATALOGUE:
        match = re.search(pattern, f"{crash.kind}: {crash.message}", re.MULTILINE)
        if match and words.issuperset(match.groups()):
            return Finding(name, says.format(*match.groups()), 0, line)
    return None
