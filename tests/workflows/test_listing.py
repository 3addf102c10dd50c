from study.annotation.project import Project
from study.annotation.records import Track, Turn
from study.events import Event
from study.folder import PROJECT_FILE
from study.participant import Participant
from study.progress import unwatched
from study.session.corrections import ExcludedStretch, log_correction
from tests.annotating import annotator, entries_for, staff
from tests.studies import change_person, stressed_people, stressed_visit, work_out
from workflows.listing import fill_in, list_study


def filled(study):
    fill_in(study, rows := list_study(study), unwatched)
    return rows


def test_everyone_has_a_row_and_a_damaged_file_hides_nobody(study):
    paths = stressed_people(study, more=[Event(130, "repeat", {"step": "maths"})])
    study.save_participant(Participant(code="P4").consenting("1", ["physiology", "training"]))
    change_person(study, "P2", excluded="asleep")
    log_correction(paths[0], ExcludedStretch(start_s=60, end_s=105))
    work_out(study)
    paths[2].write_text("not a database at all")
    rows = filled(study)
    assert [(row.participant, row.standing) for row in rows] == [
        ("P1", ""),
        ("P2", "Excluded"),
        ("P3", ""),
        ("P4", "No voice, listening, sharing"),
        ("P10", ""),
    ]
    assert (rows[2].outcome, rows[3].path) == ("cannot be read", None)
    assert (rows[0].summary.deviations, rows[0].summary.ratings) == (1, (2, 2))
    assert 0.7 < rows[0].signals.coverage < 0.8 < 0.95 < rows[4].signals.coverage
    assert not (study.folder / PROJECT_FILE).exists()


def test_annotation_progress_counts_the_ratings_that_are_wanted(study):
    path, project = stressed_visit(study, "P1"), Project(study.folder)
    track = Track("t", "P1 maths", 60, 1, participant="P1", session=path.name)
    project.save(tracks=[track], turns=[Turn("a", "t", 0, 2), Turn("b", "t", 3, 5)])
    staff(project, "Ann", "Bo", "Cy")
    project.save(entries=entries_for(project.jobs(annotator(project, "Ann").id)[0].id, 2, [1], 1))
    work_out(study)
    assert filled(study)[0].annotated == (1, 6)
