"""Questions on MetaQA, beside a linear model and an MLP, as Markdown tables."""

import argparse
import random
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import measure
from measure import row, table
from torch import nn

import kanlp
from kanlp.files.text import read_text
from kanlp.qa.network import GRID, kan_layer
from kanlp.qa.pairs import read_pairs
from kanlp.qa.train import taught

SETS, HOPS = Path(__file__).with_name("questions"), (1, 2, 3)
NAME = re.compile(r"\[(.*)\]")
NAMES = re.compile(r"\[(.*?)\]")


def mlp_layer(inputs, outputs, _):
    """With as many weights as the KAN layer, which has GRID + 3 on each edge."""
    hidden = (GRID + 3) * inputs * outputs // (inputs + outputs)
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def linear_layer(inputs, outputs, _):
    return nn.Linear(inputs, outputs)


LAYERS = {"KAN": kan_layer, "MLP": mlp_layer, "linear": linear_layer}


class Films:
    """The facts, followed without kanlp."""

    def __init__(self, path):
        self.facts = [tuple(line.split("|")) for line in read_text(path).splitlines()]
        self.edges = defaultdict(lambda: defaultdict(set))
        for film, relation, value in self.facts:
            self.edges[relation][film].add(value)
            self.edges["~" + relation][value].add(film)

    def follow(self, start, chain):
        reached = {start}
        for step in chain:
            reached = {end for name in reached for end in self.edges[step].get(name, ())} - {start}
        return reached

    def answers(self, question, chain):
        first, *second = NAMES.findall(question)
        reached = self.follow(first, chain)
        if second:
            return ["yes" if second[0] in reached else "no"]
        return [str(len(reached))] if re.search("how many|number of|count ", question.lower()) else sorted(reached)

    def written(self, name):
        """Each question with its answers, or with None if it is to be declined."""
        lines = (line.partition("\t") for line in (SETS / name).read_text(encoding="utf-8").splitlines())
        return [(question, self.answers(question, chain.split()) if chain else None) for question, _, chain in lines]

    def filled(self, each=10):
        rng = random.Random(0)
        for line in (SETS / "yes-no-count-train.tsv").read_text(encoding="utf-8").splitlines():
            wording, _, chain = line.partition("\t")
            chain = chain.split()
            starts, ends = sorted(self.edges[chain[0]]), sorted(set().union(*self.edges[chain[-1]].values()))
            for number, start in enumerate(rng.sample([name for name in starts if "[" not in name], each)):
                end = rng.choice(sorted(self.follow(start, chain)) or ends if number % 2 else ends)
                question = wording.replace("[A]", f"[{start}]").replace("[B]", f"[{end}]")
                yield question, self.answers(question, chain)


def pairs_of(data, hop, part):
    return [pair[:2] for pair in read_pairs(data / f"{hop}hop-{part}.tsv.gz")]


def bare(pairs):
    return [(re.sub(r"\[(.*)\]" if question.count("[") == 1 else NAMES, r"\1", question), a) for question, a in pairs]


def variants(model, profiles=None):
    """The same lessons, taught to each kind of network."""
    for name, layers in LAYERS.items():
        yield name, taught(model.parts.knowledge, model.parts.lessons, profiles, 0, [], layers)


def hits(model, pairs):
    return f"{model.evaluate(pairs).hits_at_1:.4f}"


def written_scores(model, sets):
    """The shares that are answered with just the right answers, and that are declined where they should be."""
    for pairs in sets:
        replies = model.ask_all([question for question, _ in pairs], top=0)
        found = [{answer.text for answer in reply.answers} or None for reply in replies]
        yield sum(own == (answers and set(answers)) for own, (_, answers) in zip(found, pairs, strict=True)) / len(
            pairs
        )


def main_figures(data, films, work, _):
    (work / "more.tsv").write_text("".join(f"{q}\t{'|'.join(a)}\n" for q, a in films.filled()), encoding="utf-8")
    files = [word for hop in HOPS for word in ("--questions", data / f"{hop}hop-train.tsv.gz")]
    trained = measure.kanlp(
        "qa", "train", data / "kb.txt.gz", *files, "--questions", work / "more.tsv", "-o", work / "qa"
    )
    tests = [pairs_of(data, hop, "test") for hop in HOPS]
    asked = [question for own in tests for question, _ in bare(own)]
    (work / "asked.txt").write_text("\n".join(asked), encoding="utf-8")
    batch = measure.kanlp("qa", "ask", work / "qa", "--file", work / "asked.txt", "--json")
    one = measure.kanlp("qa", "ask", work / "qa", asked[0])
    table("Whole processes", "training, wall s", "questions a second, without brackets", "one question, wall s")
    row(f"{trained.wall:.0f}", f"{len(asked) / batch.wall:,.0f}", f"{one.wall:.1f}")
    table("Hits@1", "network", *(f"{hop}-hop{way}" for way in ("", ", no brackets") for hop in HOPS))
    for name, model in variants(kanlp.load(work / "qa")):
        row(name, *(hits(model, own) for own in (*tests, *map(bare, tests))))


def new_wordings(data, films, _, __):
    train, test = ([pair for hop in HOPS for pair in pairs_of(data, hop, part)] for part in ("train", "test"))
    wordings = sorted({NAME.sub("", question) for question, _ in train})
    held = set(random.Random(0).sample(wordings, len(wordings) // 5))
    model = kanlp.train_questions(films.facts, [pair for pair in train if NAME.sub("", pair[0]) not in held])
    table(f"{len(held)} of {len(wordings)} wordings kept out of training", "network", "Hits@1 on those")
    for name, own in variants(model):
        row(name, hits(own, [pair for pair in test if NAME.sub("", pair[0]) in held]))


def free_questions(data, films, work, profiles):
    sets = [bare(films.written(name)) for name in ("paraphrases.tsv", "declined.tsv", "yes-no-count.tsv")]
    parts = kanlp.load(work / "qa").parts
    table(
        "Model-written questions, without brackets", "profiles", "network", "paraphrases", "declined", "yes/no, count"
    )
    for path in (None, *profiles):
        for name, layers in LAYERS.items() if path in (None, *profiles[:1]) else [("KAN", kan_layer)]:
            model = taught(parts.knowledge, parts.lessons, path and kanlp.load(path), 0, [], layers)
            row(path.name if path else "none", name, *(f"{share:.2f}" for share in written_scores(model, sets)))


def missing_facts(data, films, work, _):
    rng, targets = random.Random(0), ["written_by", "has_genre"]
    kept = [fact for fact in films.facts if fact[1] not in targets or rng.random() >= 0.3]
    train = [pair for hop in HOPS[:2] for pair in pairs_of(data, hop, "train")]
    whole, plain = kanlp.load(work / "qa"), kanlp.train_questions(kept, train)
    ruled = kanlp.train_questions(kanlp.learn(kept, targets, time=30), train)
    table("30% of written_by and has_genre removed", "questions", "Hits@1: all facts", "left", "with rules", "won back")
    for hop in HOPS[:2]:
        test = pairs_of(data, hop, "test")[::5]
        full, left, helped = (model.evaluate(test).hits_at_1 for model in (whole, plain, ruled))
        row(f"{hop}-hop", *(f"{share:.3f}" for share in (full, left, helped, (helped - left) / (full - left))))


def update(data, films, _, __):
    before = kanlp.train_questions(films.facts, [pair for hop in HOPS[:2] for pair in pairs_of(data, hop, "train")])
    after = kanlp.train_questions(before, pairs_of(data, 3, "train"))
    table("Hits@1 before and after an update with 3-hop questions", "", *(f"{hop}-hop" for hop in HOPS))
    for name, model in (("before", before), ("after", after)):
        row(name, *(hits(model, pairs_of(data, hop, "test")) for hop in HOPS))


PARTS = {
    "main": main_figures,
    "wordings": new_wordings,
    "free": free_questions,
    "rules": missing_facts,
    "update": update,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="MetaQA's folder")
    parser.add_argument("--profiles", type=Path, nargs="*", default=[], help="profiles for the model-written questions")
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=list(PARTS), help="free and rules need main's model"
    )
    parser.add_argument("--keep", type=Path, help="where that model is kept between runs")
    arguments = parser.parse_args()
    films = Films(arguments.data / "kb.txt.gz")
    with tempfile.TemporaryDirectory() as temporary:
        for name in arguments.parts:
            PARTS[name](arguments.data, films, arguments.keep or Path(temporary), arguments.profiles)


if __name__ == "__main__":
    main()
