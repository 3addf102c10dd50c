"""What holds for every session of a study."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QLineEdit, QPlainTextEdit, QWidget

from acquisition.sounds import check_music
from gui.look.theme import px
from gui.look.widgets import button, captioned, column, fill, label, row, show_text
from study.backup import set_backup_folder
from study.errors import StresslabError
from study.folder import EMERGENCY_INSTRUCTIONS, Study
from study.remote import is_remote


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
        self.emergency.setMaximumHeight(px(7.5))
        self.music = QLineEdit(str(settings.music_file or ""))
        self.music.setPlaceholderText("None: a calm, generated sound")
        self.backup = QLineEdit(str(settings.backup_folder or ""))
        self.backup.setPlaceholderText("None")
        self.record_locally = QCheckBox(
            "This folder is synced: record on this computer, then move in"
        )
        if is_remote(study.folder):
            self.record_locally.setEnabled(False)
        self.record_locally.setChecked(settings.record_locally or is_remote(study.folder))
        self.publish = QCheckBox(
            "Publish steps and scores to LSL, where the whole network can read them"
        )
        self.publish.setChecked(settings.publish_to_lsl)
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
            label("Backup folder, which gets a checked copy of each finished session", "small"),
            row((self.backup, 1), button("Choose…", self._choose_backup)),
            self.record_locally,
            self.publish,
            self.problem,
            row(1, button("Cancel", self.reject), self.save),
        )
        fill(self, content, 20)

    def _choose_music(self) -> None:
        kinds = "Sound (*.wav *.flac *.mp3 *.ogg)"
        if name := QFileDialog.getOpenFileName(self, "Relaxing music", "", kinds)[0]:
            self.music.setText(name)

    def _choose_backup(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Backup folder"):
            self.backup.setText(folder)

    def _save(self) -> None:
        name, settings = self.music.text().strip(), self._study.settings
        music_file = Path(name).expanduser().absolute() if name else None
        try:
            if music_file:
                check_music(music_file)
            if (backup := self.backup.text().strip()) != str(settings.backup_folder or ""):
                set_backup_folder(self._study, Path(backup) if backup else None)
            settings.music_file = music_file
            settings.record_locally = (
                self.record_locally.isChecked() and self.record_locally.isEnabled()
            )
            settings.publish_to_lsl = self.publish.isChecked()
            settings.hide_predictions = self.hide_predictions.isChecked()
            instructions = self.emergency.toPlainText().strip()[:10_000]
            settings.emergency_instructions = instructions or EMERGENCY_INSTRUCTIONS
            self._study.save_settings()
        except StresslabError as error:
            show_text(self.problem, str(error), "danger")
        else:
            self.accept()
