"""Generated English words with their analyses: real stems and spelling rules, freely combined.

Nobody collected or checked these, and some, such as `rewalking`, are possible words and not actual ones.
"""

import random
import re

from morph.data.analysis import Analysis

_VERBS = """
accept act add admire adopt agree allow amuse annoy answer apply approve argue arrange attach bake beg blend
block boil brush bury call carry charge chase chat check cheer chop clap classify clean climb close collect
compare connect cook copy count cover crush cry dance decide deny deploy drag dress drop dry employ enjoy
envy explore fill finish fix fold form fry govern grab grade guard help hire hop hope hug hunt hurry improve
invite join jump kick kiss learn lift like load lock love manage mark marry match measure mix modify move
name nod notify open pack paint pass place plan plant play plug polish pour press print pull push rely
remark rob roll rub save scan settle shape ship shop sign skip slip smile solve sort spell spot start step
stir stop study supply talk tap taste test touch trap trim trust try turn use value verify visit walk wash
watch wish work worry wrap zip
"""
_ADJECTIVES = """
angry big bitter bold brave bright busy calm cheap clear clumsy cold cool crazy dark deep dim dirty easy
empty fair fine firm fit flat fresh friendly glad great happy harsh heavy hot hungry kind late lazy light
loud lucky mad mild neat nice noisy odd pale plain polite pretty proud quick quiet rich ripe rough rude sad
safe sharp short slim slow smart smooth soft steady strange strict sweet tall thick thin tidy tight warm
weak wet wide wild wise
"""
_NOUNS = """
art beauty bird body bone box branch bush care city class cloud colour doubt dream duty faith family fear
flower friend fruit grace harm heart home joy law leader member mercy mind noise pain party peace penny
pity power purpose river shame skill sound speech spoon star stone story thought tree window wonder
"""
_PATTERNS = {
    _VERBS: "_, _ s, _ ed, _ ing, _ er, _ er s, _ able, re _, re _ ed, re _ ing, un _ ed, un _ able",
    _ADJECTIVES: "_, _ er, _ est, _ ly, _ ness, _ ish, un _, un _ ness",
    _NOUNS: "_, _ s, _ ful, _ less, _ ful ly, _ less ness",
}
_SPELLING = [
    (r"^((?:re |un )?[^aeiou ]+[aeiou])([bdgmnprt]) (?=[aei])", r"\1\2\2 "),  # stop ing: stopping
    (r"([^aeiou])y s\b", r"\1ies"),
    (r"([^aeiou])y (?=[^i])", r"\1i "),  # happy ness: happiness
    (r"(?<=\w\w)(?<!e)e (?=[aei])|(?<=e)e (?=e)", " "),  # hope ing: hoping
    (r"(s|x|ch|sh) s\b", r"\1es"),
]


def generated_sample(size: int, seed: int = 0) -> list[Analysis]:
    """Up to `size` distinct words, in random order."""
    analyses = {}
    for stems, patterns in _PATTERNS.items():
        for stem in stems.split():
            for pattern in patterns.split(", "):
                written = canonical = pattern.replace("_", stem)
                for rule, change in _SPELLING:
                    written = re.sub(rule, change, written)
                analyses[written.replace(" ", "")] = tuple(canonical.split())
    chosen = random.Random(seed).sample(sorted(analyses), min(size, len(analyses)))
    return [Analysis(word, analyses[word]) for word in chosen]
