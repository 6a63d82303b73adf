"""How two lower-cased English words are related: by grammar, by dialect or as opposites."""

import re

from typomine.data_pipeline.dictionary import is_english


def _words(row: str) -> frozenset[str]:
    return frozenset(row.split())


def _groups(rows: str) -> list[frozenset[str]]:
    return [_words(row) for row in rows.split(",")]


# Within a group, the sentence decides which word is right.
_GRAMMAR = _groups(
    "a an the, is are be been being am, was were, has have, do does, don't doesn't, isn't aren't, hasn't haven't,"
    "this these, that those, it its it's, their there they're, you your you're, who whose who's, to too two,"
    "then than that, were where we're, of off, form from, which witch, lose loose, affect effect, affects effects,"
    "whether weather, accept except, know now, through though thorough throw, write right, much many, less fewer"
)
# One is often typed for the other, but as often chosen over it.
_SLIPS = _groups("the that, the there, the their they, but by")
_PREPOSITIONS = _words("in on of to for at by with from into as")
_IRREGULAR = _groups(
    "write writes wrote written, choose chooses chose chosen, find finds found, hide hides hid hidden, do did done,"
    "break breaks broke broken, take takes took taken, give gives gave given, make makes made, keep keeps kept,"
    "throw throws threw thrown, bind binds bound, catch catches caught, leave leaves left, go goes went gone,"
    "begin begins began begun, freeze freezes froze frozen, hold holds held, lose loses lost, say says said,"
    "send sends sent, build builds built, run runs ran, get gets got, know knows knew known, show shows shown,"
    "see sees saw seen, mean means meant, override overrides overrode overridden, child children, index indices,"
    "overwrite overwrites overwrote overwritten, lead leads led, spend spends spent, vertex vertices, matrix matrices"
)
# Words that can be left out, or be one too many, without a change of meaning.
GLUE_WORDS = _PREPOSITIONS | _words("a an the is are be been was has have it that and if we you do does")
FUNCTION_WORDS = GLUE_WORDS | _words(
    "or not no so but can will would when then than this these they them there their its it's your our us any all "
    "out up one some only also which what where were had he"
)
_ENDINGS = (
    ("'s", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"),
    ("ly", ""), ("ly", "le"), ("ily", "y"), ("ally", ""),
)  # fmt: skip
_OPPOSITES = _groups(
    "in out, on off, min max, get set, un, in, de, dis, non, re, en de, en dis, in de, in ex, im ex, a"
)
_EITHER_SPELLING = re.compile(r"(?<=\w\w\w[iy])z(?=e|ing|a[bt])|(?<=\w\w[^aefhiostuy]o)u(?=r)|(?<=\w[aiv][iov]o)u(?=r)")
_DIALECTS = (
    ("our", "or"), ("ll", "l"), ("re", "er"), ("red", "ered"), ("ence", "ense"), ("enci", "ensi"), ("ogue", "og"),
    ("grey", "gray"), ("gement", "gment"), ("eable", "able"), ("artefact", "artifact"), ("programme", "program"),
    ("wards", "ward"), ("amongst", "among"), ("learnt", "learned"), ("spelt", "spelled"), ("indices", "indexes"),
    ("adaptor", "adapter"), ("disc", "disk"), ("practis", "practic"), ("ssed", "sed"), ("ageing", "aging"),
    ("queueing", "queuing"), ("thru", "through"), ("till", "until"), ("whilst", "while"),
)  # fmt: skip


def same_grammar_group(one: str, other: str) -> bool:
    return any(one in group and other in group for group in _GRAMMAR)


def interchangeable(one: str, other: str) -> bool:
    """Whether they are function words that can also be swapped for taste or for meaning."""
    return any(one in group and other in group for group in (_PREPOSITIONS, *_SLIPS))


def inflections(one: str, other: str) -> bool:
    shared = _stems(one) & _stems(other)
    return any(map(is_english, shared)) or any(one in group and other in group for group in _IRREGULAR)


def _stems(word: str) -> set[str]:
    stems = {word.removesuffix(ending) + stem for ending, stem in _ENDINGS if word.endswith(ending)}
    undoubled = {stem[:-1] for stem in stems if stem[-1:] == stem[-2:-1]}
    return {stem for stem in stems | undoubled | {word} if len(stem) > 2}


def opposites(one: str, other: str) -> bool:
    """Whether they differ only by a prefix that changes the meaning: `lock` and `unlock`, `encode` and `decode`."""
    for group in _OPPOSITES:
        prefixes = group if len(group) > 1 else {*group, ""}
        rests = [{word[len(p) :] for p in prefixes if word.startswith(p)} for word in (one, other)]
        if any(not rest or (len(rest) > 2 and is_english(rest)) for rest in rests[0] & rests[1]):
            return True
    return False


def dialects(one: str, other: str) -> bool:
    """Whether both are accepted spellings of one word."""
    if len({_EITHER_SPELLING.sub(lambda found: "s" if found[0] == "z" else "", word) for word in (one, other)}) == 1:
        return True
    if not (is_english(one) and is_english(other)):
        return False
    longer = max(len(one), len(other))
    return any(
        (longer > 5 or len(first) > 3)
        and any(a[: at.start()] + second + a[at.end() :] == b for at in re.finditer(first, a))
        for first, second in _DIALECTS
        for a, b in ((one, other), (other, one))
    )
