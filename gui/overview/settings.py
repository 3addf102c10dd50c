"""What holds for every session of a study."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QLineEdit, QPlainTextEdit, QWidget

from acquisition.sounds import check_music
from gui.look.theme import px
from gui.look.widgets import button, captioned, column, fill, label, row, show_text
from study.errors import StresslabError
from study.folder import EMERGENCY_INSTRUCTIONS, Study


class SettingsDialog(QDialog):
    def __init__(self, study: Study, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Study settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(px(50))
        self._study, settings = study, study.settings
        self.hide_predictions = QCheckBox("Hide predicted stress from the supervisor")
        self.hide_predictions.setChecked(settings.hide_predictions)
        self.emergency = QPlainTextEdit(settings.emergency_instructions, tabChangesFocus=True)
        self.music = QLineEdit(str(settings.music_file or ""))
        self.music.setPlaceholderText("None: a calm, generated sound")
        self.problem = label(role="banner", wrap=True)
        self.problem.hide()
        self.save = button("Save", self._save, "primary")
        self.save.setDefault(True)
        content = column(
            label("Study settings", "title"),
            self.hide_predictions,
            label(
                "Scores are still made and saved. The console and review leave them out.", "small"
            ),
            captioned("Emergency instructions: add your lab’s numbers", self.emergency),
            label("Relaxing music", "small"),
            row((self.music, 1), button("Choose…", self._choose_music)),
            self.problem,
            row(1, button("Cancel", self.reject), self.save),
        )
        fill(self, content, 20)

    def _choose_music(self) -> None:
        kinds = "Sound (*.wav *.flac *.mp3 *.ogg)"
        if name := QFileDialog.getOpenFileName(self, "Relaxing music", "", kinds)[0]:
            self.music.setText(name)

    def _save(self) -> None:
        name, settings = self.music.text().strip(), self._study.settings
        music_file = Path(name).expanduser().absolute() if name else None
        try:
            if music_file:
                check_music(music_file)
            settings.music_file = music_file
            settings.hide_predictions = self.hide_predictions.isChecked()
            instructions = self.emergency.toPlainText().strip()[:10_000]
            settings.emergency_instructions = instructions or EMERGENCY_INSTRUCTIONS
            self._study.save_settings()
        except StresslabError as error:
            show_text(self.problem, str(error), "danger")
        else:
            self.accept()
