"""Turn the pairs that stand out into leads: who they are, and the evidence side by side."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import fsum

from scipy.cluster.hierarchy import DisjointSet

from autograder.similarity.feature_reader import FeatureReader
from autograder.similarity.features import Kind
from autograder.similarity.index import FeatureTable, Topic, tables_of, topic_of
from autograder.similarity.passages import OwnPassage
from autograder.similarity.scores import ScoredPair, unusual_pairs

CharacterRange = tuple[int, int]
Spans = dict[tuple[Topic, str], list[CharacterRange]]  # where each feature of a passage is
PASSAGES_PER_TOPIC = 5


@dataclass(frozen=True)
class Work:
    student: str  # for a group, its first member
    passages: list[OwnPassage]
    group: str = ""


@dataclass(frozen=True)
class Excerpt:
    title: str
    text: str
    marked: list[CharacterRange]

    def parts(self) -> list[str]:
        """The text, cut so that every second part is marked."""
        cuts = [0, *(cut for span in self.marked for cut in span), len(self.text)]
        return [self.text[start:end] for start, end in pairwise(cuts)]


@dataclass(frozen=True)
class Evidence:
    kinds: list[Kind]
    holders: int  # how many submissions hold the rarest marked feature, these two included
    mistake: str
    is_code: bool
    excerpts: tuple[Excerpt, Excerpt]


@dataclass(frozen=True)
class Comparison:
    students: tuple[str, str]
    score: float
    evidence: list[Evidence]  # strongest first


@dataclass(frozen=True)
class CopyingLead:
    students: list[str]
    score: float  # of its strongest pair; 1 is the least that makes a lead
    comparisons: list[Comparison]  # the strongest pairs that link all the students
    groups: dict[str, str] = field(default_factory=dict)  # for students who stand for one

    @property
    def kinds(self) -> list[Kind]:
        return list(dict.fromkeys(kind for each in self._evidence() for kind in each.kinds))

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(each.excerpts[0].title for each in self._evidence()))

    def _evidence(self) -> list[Evidence]:
        return [each for comparison in self.comparisons for each in comparison.evidence]


def find_leads(works: Sequence[Work], reader: FeatureReader) -> list[CopyingLead]:
    """Strongest first. Pairs that have a student in common are one lead."""
    tables = tables_of([work.passages for work in works], reader)
    linked, links = DisjointSet(range(len(works))), []
    for pair in unusual_pairs(tables, reader.questions, len(works)):
        first, second = (works[number].group for number in pair.works)
        if not (first and first == second) and linked.merge(*pair.works):
            links.append(pair)
    by_lead = defaultdict(list)
    for pair in links:
        by_lead[linked[pair.works[0]]].append(_comparison(pair, works, tables, reader))
    leads = []
    for root, comparisons in by_lead.items():
        members = [works[number] for number in sorted(linked.subset(root))]
        groups = {work.student: work.group for work in members if work.group}
        leads.append(
            CopyingLead([w.student for w in members], comparisons[0].score, comparisons, groups)
        )
    return leads


def _comparison(
    pair: ScoredPair,
    works: Sequence[Work],
    tables: Mapping[Topic, FeatureTable],
    reader: FeatureReader,
) -> Comparison:
    first, second = (works[number] for number in pair.works)
    left, right = ([_spans(each, reader) for each in work.passages] for work in (first, second))
    holders = {
        (topic, feature): int(tables[topic].holders[tables[topic].columns[feature]])
        for topic, feature in set().union(*left) & set().union(*right)
        if topic in pair.matches and feature in tables[topic].columns
    }
    kinds: dict[tuple[int, int], list[Kind]] = defaultdict(list)
    for topic in sorted(pair.matches, key=lambda topic: -pair.matches[topic]):
        rarity = {key: 1 / count for key, count in holders.items() if key[0] == topic}
        for passages in _passages_with(rarity, left, right)[: 1 if topic[1] == "names" else None]:
            kinds[passages].append(topic[1])
    evidence = []
    for (ours, theirs), found in kinds.items():
        shared = {key: holders[key] for key in holders.keys() & left[ours] & right[theirs].keys()}
        rare = [key for key, count in shared.items() if count <= max(len(works) / 3, 10)] or shared
        one, other = (
            Excerpt(passage.title, passage.text, _joined(s for key in rare for s in spans[key]))
            for passage, spans in (
                (first.passages[ours], left[ours]),
                (second.passages[theirs], right[theirs]),
            )
        )
        passage = first.passages[ours]
        mistake = passage.mistake if "mistake" in found else ""
        evidence.append(
            Evidence(found, min(shared.values()), mistake, passage.is_code, (one, other))
        )
    return Comparison((first.student, second.student), round(pair.score, 1), evidence)


def _passages_with(
    rarity: Mapping[tuple[Topic, str], float], left: Sequence[Spans], right: Sequence[Spans]
) -> list[tuple[int, int]]:
    """The passages that hold most of these features, each with its counterpart."""

    def ranked(passages: Sequence[Spans], wanted: Iterable[tuple[Topic, str]]) -> list[int]:
        keys = set(wanted)
        sums = [fsum(rarity[key] for key in spans.keys() & keys) for spans in passages]
        return sorted((n for n, total in enumerate(sums) if total), key=lambda n: -sums[n])

    chosen = ranked(left, rarity)[:PASSAGES_PER_TOPIC]
    return [(ours, ranked(right, rarity.keys() & left[ours])[0]) for ours in chosen]


def _spans(passage: OwnPassage, reader: FeatureReader) -> Spans:
    spans = defaultdict(list)
    for kind, offset, features in reader.pieces(passage):
        for feature, start, end in features:
            spans[topic_of(passage, kind), feature].append((offset + start, offset + end))
    return spans


def _joined(spans: Iterable[CharacterRange]) -> list[CharacterRange]:
    joined: list[CharacterRange] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif start < end:
            joined.append((start, end))
    return joined
