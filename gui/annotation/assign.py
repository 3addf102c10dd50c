"""The annotators, how much each has to do, and their packs."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from gui.annotation.intake import Intake
from gui.annotation.pack_dialog import PackDialog
from gui.look.background import Background
from gui.look.rows import Rows
from gui.look.task_bar import TaskBar
from gui.look.widgets import (
    button,
    captioned,
    card,
    choices,
    choose,
    column,
    fill,
    label,
    row,
    show_text,
)
from study.annotation.pack import RATINGS_SUFFIX
from study.annotation.project import Project
from study.annotation.records import LONGEST_TURN_S, Annotator
from workflows.annotation import assigning
from workflows.annotation.assigning import Standing, Workload
from workflows.annotation.packs import make_pack
from workflows.wording import counted, minutes

_HOW = (
    "Each annotator gets an even share in an order of their own, with a few turns repeated without"
    " their knowing. Assigning again keeps what has been rated or is out in a pack."
)
_PACKS = (
    "A pack holds one annotator’s turns, encrypted. They open it in Stresslab and send back one"
    " small file."
)


def _cells(load: Workload) -> list[str]:
    name = load.annotator.name + "  (gets no turns)" * (not load.annotator.active)
    counts = (f"{count:,}" for count in (load.jobs, load.done))
    return [name, *counts, minutes(load.speech_s), f"{load.packed:,}" if load.packed else ""]


class AssignPage(QWidget):
    def __init__(self, project: Project, tasks: TaskBar, intake: Intake) -> None:
        super().__init__()
        self._project, self._tasks = project, tasks
        self._loading = Background(self)
        self._loading.done.connect(self._show)
        self._loading.failed.connect(self._show_problem)
        self.table = Rows(
            {"Annotator": 0, "Turns": 6, "Done": 6, "Speech": 6, "In a pack": 7}, _cells
        )
        self.table.chosen.connect(self._offer)
        self.name = QLineEdit(placeholderText="An annotator’s name or code", maxLength=60)
        self.name.returnPressed.connect(self._add)
        self.setFocusProxy(self.name)
        self._remove = button("Remove", self._remove_chosen)
        self._pack = button("Make a pack…", self._ask_about_pack)
        self.per_turn = choices((str(count), count) for count in range(1, 16))
        self.per_turn.activated.connect(self._set_ratings_per_turn)
        self._standing, self._waiting = label(wrap=True), label(role="verdict", wrap=True)
        people = column(row((self.name, 1), button("Add", self._add), self._remove), self.table)
        dealing = column(
            label("Assign", "heading"),
            self._standing,
            self._waiting,
            row(
                captioned("Ratings for each turn", self.per_turn),
                1,
                button("Assign turns", self._assign, "primary"),
            ),
            label(_HOW, "small", wrap=True),
            1,
        )
        receive = button(
            "Import returned ratings…", partial(intake.ask_for_files, (RATINGS_SUFFIX,))
        )
        packs = column(
            label("Annotators elsewhere", "heading"),
            label(_PACKS, "small", wrap=True),
            row(self._pack, receive, 1),
        )
        fill(self, row((card(people), 3), (column((card(dealing), 1), card(packs)), 2)))
        self._offer(None)

    def reload(self) -> None:
        choose(self.per_turn, self._project.plan().ratings_per_turn)
        self._loading.start(partial(assigning.standing, self._project))

    def _show(self, standing: Standing) -> None:
        self.table.show_items(standing.workloads, self.table.currentIndex().row())
        self._standing.setText(f"{counted(standing.turns, 'turn')} can be rated.")
        waiting = {
            "▲ Ratings not assigned yet: {}.": standing.unassigned,
            "▲ Turns held for review in Prepare: {}.": standing.withheld,
            "Turns that annotators may not hear, for lack of consent: {}.": standing.refused,
            f"▲ Turns over {LONGEST_TURN_S // 60} minutes, to be split: {{}}.": standing.too_long,
        }
        lines = [line.format(f"{count:,}") for line, count in waiting.items() if count]
        if lines or not standing.turns:
            show_text(self._waiting, "\n".join(lines), "caution")
        else:
            show_text(self._waiting, "✓ Every turn is assigned.", "good")

    def _show_problem(self, message: str) -> None:
        self._tasks.tell(message, "danger")

    def _offer(self, load: Workload | None) -> None:
        self._remove.setEnabled(load is not None)
        imported = load and not load.annotator.active
        self._remove.setText("Take out imported ratings" if imported else "Remove")
        self._pack.setEnabled(bool(load and load.done < load.jobs))

    def _add(self) -> None:
        with self._tasks.catching():
            assigning.add_annotator(self._project, self.name.text())
            self.name.clear()
            self.reload()

    def _remove_chosen(self) -> None:
        annotator = self.table.current.annotator
        with self._tasks.catching():
            self._tasks.tell(assigning.remove_annotator(self._project, annotator))
            self.reload()

    def _set_ratings_per_turn(self) -> None:
        with self._tasks.catching():
            self._project.change_plan(ratings_per_turn=self.per_turn.currentData())
            self.reload()

    def _assign(self) -> None:
        project = self._project
        self._tasks.run(
            "Assigning…", lambda _: assigning.assign(project), self._tasks.tell, self.reload
        )

    def _ask_about_pack(self) -> None:
        dialog = PackDialog(annotator := self.table.current.annotator, self)
        dialog.chosen.connect(partial(self._make_pack, annotator))
        dialog.open()

    def _make_pack(self, annotator: Annotator, path: Path, passphrase: str) -> None:
        def made(count: int) -> None:
            self._tasks.tell(f"{path} holds {counted(count, 'turn')}. Its passphrase: {passphrase}")

        work = partial(make_pack, self._project, annotator, path, passphrase)
        self._tasks.run(f"Packing {annotator.name}’s turns…", work, made, self.reload)
