"""The grader's fixed messages, which the terminal and the page share."""

from .page_data import MessageData

MESSAGES = MessageData(
    not_a_number="{text} is not a number. Type one such as 0.8, 4/5 or -12.",
    ambiguous_comma=(
        "{text} could be read in two ways. "
        "Type a point before decimals, and nothing between thousands."
    ),
    too_long="That is too long. A number may have up to {limit} characters.",
    right="Right.",
    wrong="Wrong.",
    too_rough="That is too rough to judge. Give more digits, even if they are zeros.",
    rounded_too_early=(
        "That is too rough to judge. "
        "Work from the numbers in the question, and round only at the end."
    ),
    check_entry="Check {entry} (you typed {text}).",
    several_mistakes="More than one slip gives that answer. ",
    mistake_separator=" Or: ",
    not_asked="This step is too long to work by hand, so it is not asked.",
)
