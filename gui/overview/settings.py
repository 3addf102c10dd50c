"""What holds for every session of a study."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QBoxLayout, QFileDialog, QLineEdit, QPlainTextEdit, QWidget

from acquisition.sounds import open_music
from gui.look.dialog import Dialog
from gui.look.theme import px
from gui.look.widgets import button, captioned, card, column, fill, label, row, tick_box
from study.backup import set_backup_folder
from study.folder import EMERGENCY_INSTRUCTIONS, Study
from study.remote import is_remote


class SettingsDialog(Dialog):
    def __init__(self, study: Study, parent: QWidget) -> None:
        super().__init__("Study settings", parent, 52)
        self._study, settings = study, study.settings
        self.hide_predictions = tick_box(
            "Hide predicted stress from the supervisor: it is still made and saved",
            settings.hide_predictions,
        )
        self.photodiode_patch = tick_box(
            "Show a corner patch for a photodiode on the participant’s screen",
            settings.photodiode_patch,
        )
        self.publish = tick_box(
            "Publish steps and scores to LSL, where the whole network can read them",
            settings.publish_to_lsl,
        )
        self.emergency = QPlainTextEdit(settings.emergency_instructions, tabChangesFocus=True)
        self.emergency.setMaximumHeight(px(6.2))
        self.music = QLineEdit(str(settings.music_file or ""))
        self.music.setPlaceholderText("None: a calm, generated sound")
        self.backup = QLineEdit(str(settings.backup_folder or ""), placeholderText="None")
        must_record_locally = is_remote(study.folder)
        self.record_locally = tick_box(
            "This study’s folder is synced: record on this computer, then move in",
            settings.record_locally or must_record_locally,
        )
        self.record_locally.setEnabled(not must_record_locally)
        self.save = button("Save", self._save, "primary")
        self.save.setDefault(True)
        backup_caption = "Backup folder, which gets a checked copy of each finished session"
        sessions = column(
            label("In a session", "heading"),
            captioned("Emergency instructions: add your lab’s numbers", self.emergency),
            _with_chooser("Relaxing music", self.music, self._choose_music),
            self.hide_predictions,
            self.photodiode_patch,
            self.publish,
        )
        storage = column(
            label("Keeping the data", "heading"),
            _with_chooser(backup_caption, self.backup, self._choose_backup),
            self.record_locally,
        )
        buttons = row((self.tasks, 1), button("Cancel", self.reject), self.save)
        fill(
            self,
            column(label("Study settings", "title"), card(sessions), card(storage), buttons),
            20,
        )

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
        with self.tasks.catching():
            if music_file:
                open_music(music_file)
            if (backup := self.backup.text().strip()) != str(settings.backup_folder or ""):
                set_backup_folder(self._study, Path(backup) if backup else None)
            settings.music_file = music_file
            settings.record_locally = (
                self.record_locally.isChecked() and self.record_locally.isEnabled()
            )
            settings.photodiode_patch = self.photodiode_patch.isChecked()
            settings.publish_to_lsl = self.publish.isChecked()
            settings.hide_predictions = self.hide_predictions.isChecked()
            instructions = self.emergency.toPlainText().strip()[:10_000]
            settings.emergency_instructions = instructions or EMERGENCY_INSTRUCTIONS
            self._study.save_settings()
            self.accept()


def _with_chooser(caption: str, field: QLineEdit, ask: Callable[[], None]) -> QBoxLayout:
    return row((captioned(caption, field), 1), column(1, button("Choose…", ask)))
