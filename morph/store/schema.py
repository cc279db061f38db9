"""Format 2: every field of a model file and of a workdir's records, with its type and meaning.

Within a record, dimensions of one name are equal, and a list's name is a dimension too. To change a
released format, raise FORMAT and add a module like `format1.py`.
"""

from typing import Any, Literal, NotRequired, TypedDict

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8

FORMAT = 2


class Header(TypedDict):
    """The metadata of a model file, as JSON under the key "morph"."""

    format: int
    release: str  # of the morph that wrote it
    sha256: str  # of all its arrays, since safetensors would not notice a flipped bit


class WordDefinition(TypedDict):
    """The characters that are letters in this language, besides those that Unicode calls so."""

    inner: str  # between letters
    initial: str
    final: str
    exceptions: list[str]  # training words that those would break up


class Orthography(TypedDict):
    distinct_capitals: str  # those that are letters in their own right
    dotless: bool  # I is the capital of ı
    keeps_capitals: bool  # a capital in a word is one in its analysis
    casefolded: bool  # ß is ss and ς is σ
    words: WordDefinition


class Morphemes(TypedDict):
    """Those of the training words, most frequent first."""

    morphs: list[str]
    roles: list[str]  # empty where not known
    types: Int[np.ndarray, "morphs"]  # the training words that have each
    examples: list[list[str]]  # up to three of those


class Probe(TypedDict):
    """A word as the model analysed it when it was saved."""

    word: str
    morphs: list[str]  # of the best analysis
    numbers: list[float]  # the confidence, scores and boundaries of each of the best few
    tolerance: float  # what rounding may have done to those, on the device that computed them


class Context(TypedDict):
    """What was learned from sentences and glosses."""

    data_hash: str  # of those
    words: list[str]  # of each distinct analysis in them; the next six are its parts, or empty
    morphs: list[list[str]]
    glosses: list[list[str]]
    roles: list[list[str]]
    marks: list[list[str]]
    tags: list[list[str]]
    homographs: list[list[str]]
    tokens: Int[np.ndarray, "words"]
    translated: dict[str, int]  # the count of each word of the translations
    templates: dict[str, list[str]]  # the features, by group
    keys: Int[np.ndarray, "keys"]  # sorted: the hashes of the conjunctions that have a weight
    key_weights: Float[np.ndarray, "keys"]
    measure_weights: Float[np.ndarray, "6"]  # in the order of `context.candidates.MEASURES`
    calibration: dict[str, Float[np.ndarray, "8"]]  # of the confidence in morphs, in glosses, and in both


class ModelFile(TypedDict):
    """The JSON in the byte array "json". Each other array is named by its place in this record."""

    verb: Literal["train", "induce"]
    settings: dict[str, Any]  # every field of the verb's config; None where the method has no use for it
    data_hash: str
    orthography: Orthography
    morphemes: Morphemes
    scores: dict[str, float]  # such as accuracy on held-out words
    selected: dict[str, str]  # settings that the run chose for itself
    probes: list[Probe]
    segmenter: Any  # a Supervised, an Adaptor, or whatever a user's method keeps
    context: Context | None


# Supervised models


class Calibration(TypedDict):
    """Weights of a softmax over a word's candidates and the outcome that none is right."""

    sharpness: float  # of a candidate's score
    none: float  # the bias of that outcome
    none_by_log_prob: float
    none_by_entropy: float


class SeenAnalyses(TypedDict):
    counts: dict[str, dict[str, int]]  # by training word, then by its morphs with spaces between
    model_weight: float  # what the model's opinion is worth beside those, in tokens


class Roles(TypedDict):
    """A hidden Markov model over morphs."""

    follows: dict[str, dict[str, float]]  # the log-probability of a role after another
    spells: dict[str, dict[str, float]]  # of a morph, given its role
    of_word: dict[str, str]  # the roles of each training analysis


class Marks(TypedDict):
    """Naive Bayes over the boundaries between morphs. Empty unless the data had marks such as = or ~."""

    counts: dict[str, dict[str, int]]  # of each mark, by a feature of its boundary
    of_word: dict[str, str]  # the marks of each training analysis


class Screen(TypedDict):
    """Where a compact tagger's greedy guess stands without a search."""

    least: float  # the probability that it must have
    slope: float  # of the log-odds that it is right, on the network's own
    bias: float


class Supervised(TypedDict):
    proposer: Any  # a Tagger, a Compact, a Ced or a Smt
    weights: Float[np.ndarray, "components"]  # of the proposer's scores, then of the user's scorers
    calibration: Calibration
    seen: SeenAnalyses
    roles: Roles
    marks: Marks
    screen: Screen | None


class Script(TypedDict):
    symbols: list[str]  # the boundary and the letters; an id is a place here, plus one
    free_marks: str  # combining marks that count as letters
    shortfall: int  # an analysis is at most this many characters shorter than its word


class WordRanks(TypedDict):
    words: list[str]  # sorted
    ranks: Int[np.ndarray, "words"]  # bands of frequency, as `training_data.word_list` gives them


class FeatureGroup(TypedDict):
    measures: list[str]  # real-valued features
    of_morphs: list[str]  # templates, each a conjunction of attributes of a morph in its place
    of_wholes: list[str]  # likewise, of a whole analysis


class Reranker(TypedDict):
    groups: dict[str, FeatureGroup]  # the features that this model has
    measure_weights: Float[np.ndarray, "measures"]  # in the order of the groups
    slots: Int[np.ndarray, "used"]  # the hashes of the conjunctions that have a weight
    slot_weights: Float[np.ndarray, "used"]


class Tagger(TypedDict):
    script: Script
    labels: list[str]  # what a letter can become; NUL is the letter itself, and a space a boundary
    members: dict[str, Any]  # Flax's variables, with the members stacked on axis 0
    analyses: dict[str, list[str]]  # the commonest of each training word
    word_list: WordRanks
    induced: Any  # None, or an Adaptor of the list's commonest words that is tailored to the training words
    reranker: Reranker
    margin: NotRequired[float]  # analyses that the networks put so many nats behind are not reranked


class Compact(TypedDict):
    script: Script
    labels: list[str]  # as in a Tagger
    members: dict[str, Any]  # likewise, in float16, without the table of n-grams
    levels: Float[np.ndarray, "levels"]  # the values in that table: 16 at most
    codes: UInt8[np.ndarray, "_ _ _"]  # by member and row, the levels of two numbers in each byte
    known: UInt8[np.ndarray, "bytes"]  # a Bloom filter of the morphemes, and of pairs of neighbours


class Ngrams(TypedDict):
    """A language model in backoff form."""

    order: int
    vocabulary: list[str]
    parent: Int[np.ndarray, "ngrams"]  # the n-gram less its last token
    token: Int[np.ndarray, "ngrams"]
    log_prob: Float[np.ndarray, "ngrams"]
    log_backoff: Float[np.ndarray, "ngrams"]


class Ced(TypedDict):
    script: Script
    members: dict[str, Any]  # Flax's variables, with the members stacked on axis 0
    ngrams: Ngrams  # over morphemes


class Smt(TypedDict):
    script: Script
    written: list[list[str]]  # what each option of each letter writes
    options: Int[np.ndarray, "written choices"]  # the link of each
    tokens: Int[np.ndarray, "links longest"]  # what a link writes, as the language model's tokens
    phrase_edges: Int[np.ndarray, "phrases _ 3"]  # a hashed trie over links
    phrase_scores: Float[np.ndarray, "phrases+1 5"]
    lm_edges: Int[np.ndarray, "ngrams _ 3"]  # a hashed trie over tokens
    lm_log_prob: Float[np.ndarray, "ngrams+1"]
    lm_log_backoff: Float[np.ndarray, "ngrams+1"]
    lm_start: Int[np.ndarray, "order"]  # the context of a first token


# Adaptor grammars


class Automaton(TypedDict):
    """A grammar, unfolded. A kind is the word, or an adapted nonterminal."""

    between: Int[np.ndarray, "kinds nodes nodes parallel"]  # the edges from one node to another
    target: Int[np.ndarray, "edges"]
    rules: Int[np.ndarray, "edges applied"]  # those that an edge applies
    own_rules: Int[np.ndarray, "edges applied"]  # those outside any table that it opens
    opens: Int[np.ndarray, "edges depths"]  # the kinds of those tables
    tags: Int[np.ndarray, "edges depths"]  # the roles of the children that start there
    cuts: Bool[np.ndarray, "edges"]  # whether a morph ends or starts there
    joins: Int[np.ndarray, "nodes"]  # the kind whose tables a node emits
    around: Int[np.ndarray, "nodes"]  # the role of the morph around it
    hides_cuts: Bool[np.ndarray, "nodes"]  # whether what it emits may hold several morphs
    parent: Int[np.ndarray, "productions"]  # each rule's
    pseudo_count: Float[np.ndarray, "productions"]
    discount: Float[np.ndarray, "kinds"]  # the Pitman-Yor parameters that the chain started from
    concentration: Float[np.ndarray, "kinds"]
    toll: Float[np.ndarray, "productions"]  # in nats, off each rule's log-probability


class LearnedGrammar(TypedDict):
    """The last sample of one chain."""

    automaton: Automaton
    log_edge: Float[np.ndarray, "edges"]
    entry: Int[np.ndarray, "entries"]  # a substring that a node emits, as substring * nodes + node
    weight: Float[np.ndarray, "entries"]
    first: Int[np.ndarray, "entries+1"]  # where each entry's letters begin in `evidence`
    evidence: Float[np.ndarray, "letters 4"]  # the posterior of a cut before a letter, and of its three roles


class Substrings(TypedDict):
    keys: Int[np.ndarray, "substrings"]  # sorted: the parent's id * radix + the last letter
    radix: int


class HashedTable(TypedDict):
    keys: Int[np.ndarray, "rows"]  # sorted hashes of strings; the last stands for all others
    values: Float[np.ndarray, "rows columns"]


class ListStatistics(TypedDict):
    """Sums over the places of the word list, as `tailoring/statistics.py` describes them."""

    nats: Float[np.ndarray, "symbols"]  # of each letter
    windows: list[HashedTable]  # by the few letters around a place
    sides: list[HashedTable]  # by all the letters before it, and by all those after
    partners: list[HashedTable]  # likewise: the signs that the other side is a stem
    chance: Float[np.ndarray, "sides 2 bands"]  # how usual two of those signs are, by a side's length
    profile: dict[str, float]  # of the list as a whole


class CutNetwork(TypedDict):
    """Gives the log-odds of a cut."""

    features: list[str]
    centre: Float[np.ndarray, "features"]
    scale: Float[np.ndarray, "features"]
    hidden: Float[np.ndarray, "units features+1"]  # the bias comes first
    output: Float[np.ndarray, "1+features+units"]


class Tailored(TypedDict):
    """How the default model judges new words."""

    statistics: ListStatistics
    stand_in: dict[str, float]  # the weights of a regression that imitates the grammars, by feature
    stand_in_bias: float
    network: CutNetwork
    strings: list[HashedTable]  # what the letters around a place add to the log-odds; empty with no examples


class Adaptor(TypedDict):
    words: list[str]  # the training words
    start: Int[np.ndarray, "words"]  # where each one's letters begin in `evidence`
    evidence: Float[np.ndarray, "4 positions"]  # the chance of a cut before a letter, and of its three roles
    threshold: float  # a cut is made where its probability is above this
    alphabet: list[str]
    trie: Substrings | None  # of all that the members emit
    members: list[LearnedGrammar]  # they parse new words, unless there is the next
    tailored: Tailored | None
    stem_weight: float  # of a vote for a second stem, against one for an affix
    surprisal: Float[np.ndarray, "alphabet+1"] | None  # of each letter, if cuts in short words are discounted
    sharpness: float  # a factor on the log-odds from which confidence is computed
    examples: int  # so many of the first words were given with their analyses
    questions: list[str]  # the words whose analyses would teach it most
    tailored_to: str  # a hash of the examples and the words' counts


# Workdirs


class Run(TypedDict):
    """What is read of run.json. For people, it also has the command, the versions and the devices."""

    format: int
    verb: Literal["train", "induce"]
    settings: dict[str, Any]  # as in a model file, but with whole paths
    data_hash: str
