"""Quizzes: their choices or their numeric answer, and their keys where the edition has them."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import NamedTuple

from markupsafe import Markup

from engine.markup.tree import Node
from engine.render.page import Page
from engine.render.prose import Prose
from engine.render.references import References

WITHIN = re.compile(r"\s(?:within|±|\+/?-)\s*+(?=\S)")
_NUMBER = re.compile(
    r"[^\d]*?(-?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,3})?)\D*"
)


class Choice(NamedTuple):
    html: Markup
    right: bool | None
    """None where the edition hides the key."""
    why: Markup


class Reply(NamedTuple):
    """A numeric answer. Its fields are empty where the edition hides the key."""

    html: Markup
    value: str
    tolerance: str
    why: Markup


class Quizzes:
    def __init__(
        self,
        page: Page,
        prose: Prose,
        references: References,
        write: Callable[[Iterable[Node]], Markup],
    ) -> None:
        self._page, self._prose, self._references, self._write = page, prose, references, write

    def write(self, quiz: Node) -> str:
        page, line = self._page, self._page.line
        keyed = not (quiz.is_graded and page.course.edition == "student")
        if not keyed:
            page.inventory.unlisted_rows.append(range(quiz.row, quiz.end_row))
        page.inventory.assets.add("quiz.js")
        number = self._references.count("quiz")
        question = self._write(quiz.children)
        choices = [self._choice(choice, keyed, quiz.is_graded) for choice in quiz.parts("choice")]
        hidden = Reply(Markup(), "", "", Markup())
        with page.answer(quiz.is_graded):
            replies = [self._reply(reply) if keyed else hidden for reply in quiz.parts("reply")]
        right = sum(bool(choice.right) for choice in choices)
        multiple = "multiple" in quiz.options or right > 1
        if len(replies) + bool(choices) != 1:
            page.fault(line, "a quiz has choices or one numeric answer. Split this one.")
        elif right > 1 and quiz.options == ["graded"]:
            page.fault(line, "several choices are right. Write ::: quiz multiple graded.")
        elif choices and keyed and not (right or multiple):
            page.fault(line, "no choice of this quiz is right. Mark one with [x].")
        return page.part(
            "quiz",
            number=number,
            anchor=page.id(page.anchor(f"question {number}")),
            question=question,
            choices=choices,
            reply=replies[0] if replies else None,
            multiple=multiple,
            keyed=keyed,
            edition=page.course.edition,
        )

    def _choice(self, choice: Node, keyed: bool, graded: bool) -> Choice:
        shown = [node for node in choice.children if node.kind != "why" and not node.is_comment]
        shown[0].tight = len(shown) == 1
        with self._page.anonymously(not keyed):
            html = self._write(shown)
        if not keyed:
            return Choice(html, None, Markup())
        with self._page.answer(graded):
            return Choice(html, bool(choice.text.strip()), self._why(choice.parts("why")))

    def _why(self, nodes: list[Node]) -> Markup:
        """An explanation is typed as a quotation, and shown as plain text."""
        return self._write(_opened(_opened(nodes, "why"), "quote"))

    def _reply(self, reply: Node) -> Reply:
        page = self._page
        page.row = reply.row
        line = page.line
        typed, within = [*WITHIN.split(reply.text, 1), ""][:2]
        answer = Markup(self._prose.write(typed).html)
        text, tolerance = self._prose.plain(typed), self._prose.plain(within)
        if not re.search(r"\d", text):  # in words
            text = " ".join(each.shown.value for each in page.found_in(typed) if each.shown)
        # The reader types the number as the page would show it: 48 for 48%.
        value, why = _number(text), self._why(reply.children)
        margin = _number(tolerance)
        if value is None or (tolerance and margin is None):
            problem = 'this answer is not one number. Write "answer: {{ result }} within 0.01".'
        elif tolerance.endswith("%") and "%" not in text:
            problem = "this answer is no percentage. Give the tolerance in the answer's own units."
        else:
            half_a_digit = Decimal(5).scaleb(int(value.as_tuple().exponent) - 1)
            return Reply(
                answer, f"{value:f}", f"{half_a_digit if margin is None else abs(margin):f}", why
            )
        if not page.faults:
            page.fault(line, problem)
        return Reply(answer, "", "", why)


def _opened(nodes: list[Node], kind: str) -> list[Node]:
    """With the children of each node of this kind in its place."""
    return [each for node in nodes for each in (node.children if node.kind == kind else [node])]


def _number(text: str) -> Decimal | None:
    found = _NUMBER.fullmatch(text.replace("−", "-"))
    return Decimal(found[1].replace(",", "")) if found else None
