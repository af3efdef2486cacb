"""Do what a refusal says, as a user would. conftest.py does this for every refusal in the suite."""

import functools
import re
import shlex

import click

from comparator import InputError
from comparator.cli import commands
from comparator.options import FLAGS

_FLAG = r"--[a-z][a-z-]*(?: (?!--|(?:or|and|if|to|for|with|as|of|names?|is|can|on|in)\b)(?:'[^']*'|[^\s']*[^\s'.,;:]))?"
_OFFER = re.compile(rf"(?i:(leave out|drop) )?({_FLAG}(?: {_FLAG})*)")
_TO_FILL_IN = re.compile(r"\b(NAME|KEY|COLUMN|FRACTION|FILE|LOWEST|DIR|VALUE)\b|=X\b|RxK")
_PICK = re.compile(r"End the source with one, as (.+)\.$")


def offers(message):
    """Each change of options that the message spells out in full. None in place of a value takes an option away."""
    for removal, text in _OFFER.findall(message.partition(". ")[2]):
        if removal:
            yield {name: None for name, flag in FLAGS.items() if f"--{flag}" in text.split()}
        elif not _TO_FILL_IN.search(text) and (options := _parsed(text)):
            yield options


def _parsed(text):
    try:
        context = commands.commands["gate"].make_context("gate", ["a", "b", *shlex.split(text)])
    except (click.BadOptionUsage, click.NoSuchOption):
        return None  # a flag that is only mentioned, or is no option of a comparison
    return {name: value for name, value in context.params.items() if name in FLAGS and value is not None}


def with_offer(options, offer):
    merged = {
        name: {**options[name], **offer[name]} for name in ("columns", "where") if options.get(name) and offer.get(name)
    }
    return options | offer | merged


def _attempts(message, sources, options):
    for offer in filter(None, offers(message)):
        yield sources, with_offer(options, offer)
    if picked := _PICK.search(message):
        (advised,) = shlex.split(picked[1])
        file = advised.rpartition("#")[0]
        for place, source in enumerate(sources):
            if isinstance(source, str) and source.partition("#")[0] == file and source != advised:
                return (yield (*sources[:place], advised, *sources[place + 1 :]), options)


def following_advice(verb, **harmless):
    """The same function, which fails the test if a refusal's advice leaves the user where they were."""

    @functools.wraps(verb)
    def checked(*sources, **options):
        try:
            return verb(*sources, **options)
        except InputError as refusal:
            _follow(str(refusal), verb, sources, options | harmless)
            raise

    return checked


def _follow(message, verb, sources, options):
    for other_sources, other_options in _attempts(message, sources, options):
        assert _refusal(verb, other_sources, other_options) != message, other_options


def _refusal(verb, sources, options):
    try:
        verb(*sources, **options)
    except InputError as error:
        return str(error)
    return None
